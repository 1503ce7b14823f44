"""The two ends of the recorder's protocol, Python and Java, against each other without Cooja."""

import subprocess
from pathlib import Path
from types import SimpleNamespace

import pytest

from motekey.common.errors import MotekeyError
from motekey.cooja import extension, jdk
from motekey.emulator import FaultError
from motekey.sim.cooja_protocol import RemoteMotes
from motekey.sim.record import Frame
from motekey.sim.recorder import RawLine


def test_a_scripted_run(tmp_path):
    kit = jdk.find(17, "this test")
    flags = ["-Xlint:all", "-Werror", "-sourcepath", str(extension.SOURCES / "src")]
    kit.compile([Path(__file__).with_name("ScriptedRun.java")], tmp_path, flags)
    command = [*kit.java(), "-cp", tmp_path, "ScriptedRun"]
    with subprocess.Popen(command, 0, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as java:
        images = {7: SimpleNamespace(function_at=hex, symbols={})}
        motes = RemoteMotes(java.stdin, java.stdout, images, lambda: MotekeyError("lost"))

        run = motes.advance(300_000)
        assert next(run) == RawLine(100_000, 7, b"one")
        assert motes.meter(7).cycles == (100, 1, 2**40)
        # At a line, the run may be given a nearer end.
        assert list(motes.advance(150_000)) == [RawLine(100_000, 7, b"")]
        assert list(motes.advance(300_000)) == [Frame(200_000, 7, b"\x41\xff")]
        assert [motes.unfinished_line(7), motes.unfinished_line(7)] == [b"tw", b""]

        # Lines that no visit has yet handed over come before the pause, and not after its time.
        assert list(motes.advance(360_500)) == [RawLine(360_500, 7, t) for t in (b"one", b"")]
        motes.reboot(7)
        assert motes.meter(7).cycles[:2] == (361, 2)
        assert (motes.peak_ram(7), motes.read(7, 200, 2)) == (26, bytes([200, 2]))
        with pytest.raises(MotekeyError, match="not in RAM"):
            motes.read(7, 0x10FF, 2)
        motes.switch_off(7)
        assert motes.meter(7).cycles[:2] == (361, 3)

        with pytest.raises(FaultError) as crash:
            list(motes.advance(1_000_000))
        assert str(crash.value) == "node 7 crashed at 0.000500 s in 0x1234: the stack is full"
        assert crash.value.fault.kind == "stack-overflow"
    assert java.returncode == 0
