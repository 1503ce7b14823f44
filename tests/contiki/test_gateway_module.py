"""mk_gateway.h in the module, under the stand-in for Contiki-NG, with the real gateway."""

import shutil
import subprocess

from support.contiki import TICKS, Air, built
from support.firmware import APPS
from support.gateway_bench import Desk, authority_of


def test_messages_and_commands_cross_a_relay_and_outlast_a_reboot(tmp_path):
    shutil.copy(APPS / "meter" / "meter.c", tmp_path)
    built(tmp_path, "cooja", "APPLICATION=meter.c")
    symbols = subprocess.check_output(["nm", "-Std", tmp_path / "program"], text=True)
    assert "16384 B simSerialReceivingData" in symbols
    authority, ticks, unsent = authority_of([1, 2, 3]), 0, b""
    desk = Desk(authority, lambda: ticks / TICKS)

    def serve(seconds, until):
        nonlocal ticks, unsent
        for _ in range(seconds * TICKS):
            first, ticks = len(air.lines[1]), ticks + 1
            air.tick()
            unsent += desk.answer([line.encode() for line in air.lines[1][first:]])
            count = len(unsent) if 0 in unsent else 25  # a line may come in pieces
            air.typed[1], unsent = unsent[:count], unsent[count:]
            if until():
                return
        raise AssertionError(desk.notes, air.lines)

    with Air() as air:
        air.are_in_range = lambda sender, node: abs(sender - node) == 1
        for node in 1, 2, 3:
            (tmp_path / f"{node}.eeprom").write_bytes(authority.image(node))
            air.boot(tmp_path, node, MOTEKEY_KEYS=tmp_path)
        serve(200, lambda: all(len(desk.stored(node)) == 4 for node in (1, 2, 3)))
        assert any("up node=3 hops=2" in line for line in air.lines[1])
        air.boot(tmp_path, 3, MOTEKEY_KEYS=tmp_path)
        serve(60, lambda: len(desk.stored(3)) == 8)
        outcomes = desk.command(3, bytes(range(40)))
        serve(30, lambda: outcomes and len(desk.stored(3)) == 9)
        assert outcomes[0].result == "arrived" and desk.stored(3)[-1] == bytes(range(40))
        assert not any("gateway keyed" in line for line in air.lines[3])
