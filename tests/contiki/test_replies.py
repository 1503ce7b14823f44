"""A reply reaches the node that it is meant for and no other, with the module and on the MICAz."""

import re

import pytest

from motekey.emulator import Medium
from support import authority
from support.contiki import Air, built, is_unicast_data
from support.firmware import ALWAYS_ON, APPS, Bench, eeproms

SOURCE = APPS / "replies" / "replies.c"
WAYS = re.findall(r"^    ([A-Z_]+),", SOURCE.read_text(), re.MULTILINE)
NODES = 1, 2, 3

ANSWER, TO_ALL = "unicast an answer", "broadcast an answer"
ECHO = "unicast a question so long that a copy of it in packetbuf overlaps itself"
GONE = "not sent: the destination is gone"

# What the node that asked hears, and what the one that stands by does.
EXPECTED = {
    "FROM": ([ANSWER], []),
    "TWICE": ([ANSWER, ANSWER], []),
    "PACKETBUF_SENDER": ([ANSWER], []),
    "ECHO": ([ECHO], []),
    "ECHO_AND_RELAY": ([ECHO], [ECHO]),
    "READ_AFTER_SENDING": ([ANSWER, ECHO], []),
    "ADDRESS_IN_DATA": ([ANSWER], []),
    "ALL_IN_PACKETBUF": ([ECHO], []),
    "BY_THE_MAC": ([ANSWER], []),
    "TO": ([], []),  # its own address
    "SAVED_DATA": ([ECHO], []),
    "SAVED_PACKETBUF_SENDER": ([], []),
    "SAVED_PACKETBUF_RECEIVER": ([], []),
    "BROADCAST_FROM": ([ANSWER], []),
    "BROADCAST_TO": ([TO_ALL], [TO_ALL]),
    "BROADCAST_PACKETBUF_RECEIVER": ([TO_ALL], [TO_ALL]),
    "SAVED_FROM": ([ANSWER], []),
}


def last_is_answered(lines):
    return any(line.startswith(f"heard {len(WAYS) - 1} ") for line in lines)


@pytest.fixture(scope="module")
def air(tmp_path_factory):
    folder = tmp_path_factory.mktemp("replies")
    authority.provisioned(folder / "keys", dict.fromkeys(NODES))
    built(folder, "cooja", f"APPLICATION={SOURCE}")
    with Air() as air:
        for node in NODES:
            air.boot(folder, node)
        air.run(200, lambda: last_is_answered(air.lines[2] + air.lines[3]))
        yield air


@pytest.fixture(scope="module")
def module(air):
    return {node: list(lines) for node, lines in air.lines.items()}


@pytest.fixture(scope="module")
def micaz():
    bench = Bench(
        "replies", eeproms(*NODES), medium=Medium(transmitting_range=100), defines=ALWAYS_ON
    )
    bench.run(200, lambda: last_is_answered([bench.lines[-1].data.decode(errors="replace")]))
    bench.run(0.5)
    return {node: bench.said(node) for node in NODES}


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("system", ["module", "micaz"])
def test_who_hears_the_answer(request, system, way):
    lines, start = request.getfixturevalue(system), f"heard {WAYS.index(way)} "
    heard = tuple(
        [line.removeprefix(start) for line in lines[node] if line.startswith(start)]
        for node in (2, 3)
    )
    assert heard == EXPECTED[way]


@pytest.mark.parametrize("system", ["module", "micaz"])
def test_what_is_not_sent_is_reported(request, system):
    refusals = [line for line in request.getfixturevalue(system)[1] if "not sent" in line]
    expected = ["not sent: no key for 0200.0000.0000.0001", GONE, GONE]
    assert [line[line.index("not sent") :] for line in refusals] == expected


@pytest.mark.usefixtures("module")
def test_a_saved_sender_that_has_left_does_not_become_everybody(air):
    """Node 3's packets prompt the sending, which would keep node 2's place. So they pause."""
    del air.boards[2]
    earlier = len(air.lines[1])
    air.carries = lambda sender, frame: not is_unicast_data(frame)
    air.run(1300)
    air.carries = lambda sender, frame: True
    air.run(10, lambda: any(GONE in line for line in air.lines[1][earlier:]))
    assert any(GONE in line for line in air.lines[1][earlier:])
    assert not any(line.startswith(f"heard {len(WAYS) - 1} ") for line in air.lines[3])
