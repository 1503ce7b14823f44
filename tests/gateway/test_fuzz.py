"""Runs fuzz_console.py."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

HERE = Path(__file__).parent
STEPS = [
    (0, b"text\n\xff"),
    (1, b"up node=2 hops=1 bytes=000160"),
    (1, b"down sink=1 taken=0"),
    (1, b"list at=0 bytes=01"),
    (1, b"delivery status=-2 next=0 number=1 mark=00000000"),
    (2, b"\x14\x01\x60"),
    (2, b"\x14\x01\x80\0\1\1\0\0\0\3abc"),
    (2, b"\x15\x01\x42\0\0\1\5" + bytes(14)),
    *((3, bytes([number])) for number in range(24)),
    (4, b"\x02\xff\0\0\0\5\0\1reading"),
    (4, b"\x03\xff" + bytes(11) + b"\1\2\0\2\0\4"),
    (4, b"\x02\xb1a\xff\0\0\0\5\0\1"),
    (5, b"\3open"),
    (6, b"mk 800000\n"),
    (7, b"\xff"),
]


def fuzz(folder, *options):
    steps = [bytes([kind, len(data)]) + data for kind, data in STEPS]
    for number, seed in enumerate([*steps, b"".join(steps)]):
        (folder / f"seed-{number}").write_bytes(seed)
    paths = os.pathsep.join([str(HERE.parent), *sys.path])
    done = subprocess.run(
        [sys.executable, HERE / "fuzz_console.py", folder, "-max_len=600", "-timeout=20", *options],
        cwd=folder,
        env={**os.environ, "PYTHONPATH": paths},
        capture_output=True,
        text=True,
        errors="replace",
    )
    assert done.returncode == 0, (done.stdout + done.stderr)[-4000:]
    return done.stderr


def test_a_short_seeded_run(tmp_path):
    assert int(re.search(r"Done (\d+) runs", fuzz(tmp_path, "-seed=1", "-runs=500"))[1]) >= 500


@pytest.mark.long
def test_a_long_run(tmp_path):
    fuzz(tmp_path, f"-max_total_time={int(os.environ.get('FUZZ_SECONDS', 300))}")
