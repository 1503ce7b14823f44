"""What each entry point installs, on a Debian that has nothing."""

import os
import re
import subprocess

import pytest

from motekey.common.toolchain import ROOT

BEYOND_THE_DEMO = {"verilator", "yosys", "qflow-tech-osu018", "mspdebug", "lld", "llvm"}
BEYOND_THE_DEMO |= {"gcc-arm-none-eabi", "libnewlib-arm-none-eabi"}
BEYOND_THE_DEMO |= {"clang", "default-jdk-headless", "tshark", "pari-gp", "valgrind", "cppcheck"}

# The installation fails, which ends make before it does anything else.
STAND_INS = {
    "dpkg-query": "exit 1",
    "sudo": 'exec "$@"',
    "apt-get": '[ "$1" = update ] || { echo "apt-get $*"; exit 1; }',
}


def stand_in(folder, scripts):
    folder.mkdir(parents=True, exist_ok=True)
    for name, script in scripts.items():
        (folder / name).write_text(f"#!/bin/sh\n{script}\n")
        (folder / name).chmod(0o755)


@pytest.mark.parametrize("goal", ["demo", "setup", "test"])
def test_only_the_demo_goes_without_the_other_targets_tools(goal, tmp_path):
    stand_in(tmp_path, STAND_INS)
    done = subprocess.run(
        ["make", goal, f"BUILD={tmp_path / 'build'}"],
        cwd=ROOT,
        env={"PATH": f"{tmp_path}:{os.defpath}"},
        capture_output=True,
        text=True,
    )
    (asked,) = re.findall(r"^apt-get install (.*)", done.stdout, re.MULTILINE)
    assert {"gcc-avr", "libsimavr-dev"} <= set(asked.split())
    assert BEYOND_THE_DEMO & set(asked.split()) == (set() if goal == "demo" else BEYOND_THE_DEMO)


def test_the_tests_get_their_python_packages_after_the_demo_and_keep_them(tmp_path):
    commands = tmp_path.resolve() / ".venv/bin"
    stand_in(commands, {"dpkg-query": "echo installed", "pip": f'echo "pip $*" # {commands}'})
    stand_in(commands, {"python": ""})
    (tmp_path / "pyproject.toml").touch()

    def installed(*goal):
        command = ["sh", ROOT / "make/setup.sh", *goal]
        environment = {"PATH": f"{commands}:{os.defpath}"}
        said = subprocess.check_output(command, cwd=tmp_path, env=environment, text=True)
        return re.findall(r"^pip install .* (\S+)$", said, re.MULTILINE)

    assert [installed("demo"), installed("demo")] == [["."], []]
    assert [installed(), installed("demo"), installed()] == [[".[bench,dask,dev]"], [], []]
