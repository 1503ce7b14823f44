"""What the last release leaves behind. It is built from the repository's history."""

import os
import subprocess
import sys

import pytest

from motekey.common.toolchain import ROOT
from motekey.emulator import Network
from support.firmware import SPACING, image
from support.scenarios import csc, save, succeed, summary
from support.tshark import dissect, secured

RELEASE = "44f5cd2"
NODES = range(1, 5)  # in a line

# The release's `motekey image` imports a library that is no longer installed.
IMAGES = """import pathlib, sys
from motekey.authority.folder import open_authority
for node in sys.argv[1:]:
    pathlib.Path(f"{node}.eeprom").write_bytes(open_authority(pathlib.Path("ca")).image(int(node)))
"""

pytestmark = pytest.mark.long


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    folder = tmp_path_factory.mktemp("release")
    archive = subprocess.run(["git", "-C", ROOT, "archive", RELEASE], capture_output=True)
    if archive.returncode:
        pytest.skip(f"needs the commit {RELEASE}")
    subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)
    goal = "firmware", "APP=collect", "BUILD=build", f"PYTHON={sys.executable}"
    subprocess.run(["make", "-j2", "-C", folder, *goal], check=True)
    return folder


def firmware(released):
    return released / "build/firmware/collect-p256.elf"


@pytest.fixture(scope="module")
def issued(released):
    """The EEPROMs of an authority that the release's own command made."""
    environment = os.environ | {"PYTHONPATH": str(released / "tools")}
    environment["MOTEKEY_BUILD"] = str(released / "build")
    for words in (
        ("-m", "motekey", "ca", "init", "ca"),
        ("-m", "motekey", "provision", *NODES, "--ca", "ca"),
        ("-c", IMAGES, *NODES),
    ):
        command = sys.executable, *map(str, words)
        subprocess.run(command, cwd=released, env=environment, check=True)
    return {node: (released / f"{node}.eeprom").read_bytes() for node in NODES}


def run(program, contents, seconds):
    """How each handshake ended, whose readings arrived, and the EEPROMs afterwards."""
    network = Network(seed=1)
    for node, eeprom in contents.items():
        network.add(node, program, (node * SPACING, 0), eeprom, node * 0.013)
    said = [(line.node, line.data.decode()) for line in network.lines(seconds)]
    ended = [(text.split()[-5], text.split()[-1]) for _, text in said if " end peer=" in text]
    heard = {n for n in NODES for node, text in said if node == 1 and f"reading node={n} " in text}
    return ended, heard, {node: board.eeprom for node, board in network.nodes.items()}


def test_eeproms_that_ran_the_release_work_after_a_firmware_only_update(released, issued):
    ends = 2 * (len(NODES) - 1)
    ended, heard, used = run(firmware(released), issued, 240)
    assert (ended, heard) == ([("handshake", "outcome=ok")] * ends, set(NODES))
    assert all(used[node] != issued[node] for node in NODES)
    for kind in "handshake", "resumption":  # the update, and the next boot
        ended, heard, used = run(image("collect"), used, 240)
        assert (ended, heard) == ([(kind, "outcome=ok")] * ends, set(NODES))


def test_the_simulator_still_reads_the_releases_image(released, tmp_path):
    scenario = csc(runs=f"<firmware>{firmware(released)}</firmware>")
    out = tmp_path / "out"
    succeed(save(tmp_path, scenario), out, "--duration", 200, "--reboot", "2@80")
    found = summary(out)
    assert (found["links_keyed"], found["components"], found["outcomes"]) == (1, 1, {"ok": 2})
    frames = secured(dissect(out, out / "wireshark"))
    assert frames and all(frame["key_number"] for frame in frames)
