"""A reader's way through docs/guide/gateway.md, in an empty folder.

A block that starts with `# terminal N` stays running there, or is what that terminal shows. Any
other text is what the block before it shows.
"""

import os
import re
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest

from motekey.common import toolchain
from motekey.emulator import Mote
from support import broker, manual
from support.processes import PATIENCE_S, Running
from support.programmer import Chip, Programmer
from support.sink import console_port

PAGE = manual.DOCS / "guide/gateway.md"
TERMINAL = re.compile(r"# terminal (\d)\n")


class Reader:
    def __init__(self, folder, stack):
        self.folder, self.stack = folder, stack
        self.terminals, self.latest, self.printed = {}, None, ""
        self.chip, self.port = Chip(efuse=0xFD), broker.free_port()
        kept = {k: v for k, v in os.environ.items() if not k.startswith("MOTEKEY_")}
        path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        own = {"PATH": path, "MOTEKEY_BUILD": str(toolchain.directory())}
        self.place = {"cwd": folder, "env": kept | own}

    def save(self, code):
        path = self.folder / re.match(r"/\* (\S+) \*/", code)[1]
        path.parent.mkdir()
        path.write_text(code)

    def plugged_in(self, script):
        """The page's two ports lead to a model programmer, and to the node that it wrote."""
        if "/dev/ttyUSB0" in script:
            return script.replace(
                "/dev/ttyUSB0", self.stack.enter_context(Programmer(self.chip)).port
            )
        if "/dev/ttyUSB1" in script:
            sink = Mote(self.folder / "firmware/tap.elf", bytes(self.chip.eeprom))
            return script.replace("/dev/ttyUSB1", self.stack.enter_context(console_port(sink)))
        return script

    def type(self, script):
        script = self.plugged_in(script)
        assert "/dev/tty" not in script
        if terminal := TERMINAL.match(script):
            if earlier := self.terminals.get(terminal[1]):
                assert earlier.stop() == 0, earlier.said
            command = ["sh", "-c", f"exec {script[terminal.end() :]}"]
            self.latest = self.terminals[terminal[1]] = Running(command, **self.place)
            self.stack.callback(self.latest.stop)
            return
        done = subprocess.run(
            ["sh", "-e", "-c", script], input="", capture_output=True, text=True, **self.place
        )
        assert done.returncode == 0, script + done.stdout + done.stderr
        self.latest, self.printed = None, done.stdout

    def see(self, text):
        terminal = TERMINAL.match(text)
        running = self.terminals[terminal[1]] if terminal else self.latest
        for line in TERMINAL.sub("", text).splitlines():
            pattern = re.escape(line).replace(re.escape("..."), ".*")
            if running:
                running.expect(pattern, 2 * PATIENCE_S, anywhere=True)
            else:
                assert re.search(pattern, self.printed), f"no {line} in:\n{self.printed}"

    def follow(self, *steps):
        """Installing, in the `console` blocks, is left to the caller."""
        actions = {"c": self.save, "sh": self.type, "text": self.see, "console": len}
        step = 0
        for block in manual.blocks(PAGE):
            step += block.type == "heading_open" and block.tag == "h2"
            if block.type == "fence" and step in steps:
                actions[block.info](block.content.replace("1884", str(self.port)))
        return self


@pytest.fixture
def reader(tmp_path):
    with ExitStack() as stack:
        yield Reader(tmp_path, stack)


def test_the_simulated_run(reader):
    reader.follow(1, 2)
    assert b"open=1".hex() in (reader.folder / "results/messages.jsonl").read_text()


@pytest.mark.long
def test_the_live_run_the_broker_and_the_revocation(reader):
    broker.program("mosquitto"), broker.program("mosquitto_sub")
    simulation = reader.follow(1, 2, 3, 4, 5).terminals["2"]
    assert simulation.stop() == 0
    valve = re.findall(r"node (\d): the valve is (\w+)", simulation.said)
    assert valve == [("3", "closed"), ("3", "open")]
    assert "The network worked.\n3 of 3 nodes keyed with the gateway" in simulation.said


@pytest.mark.long
def test_the_steps_for_real_boards(reader):
    gateway = reader.follow(1, 6).terminals["3"]
    assert "The sink has list 1: 1 revoked" in reader.printed
    gateway.expect('"node": 1, .*open=1')
