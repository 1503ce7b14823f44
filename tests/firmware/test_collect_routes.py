"""How collect keeps its readings and its routes when nodes fill up, reboot, move or share slots."""

import re
from collections import Counter

import pytest

from motekey.emulator import Medium, Network
from motekey.emulator.media import Movement
from support.firmware import Bench, eeproms, image

FAST = ("COLLECT_CONF_PERIOD=5",)
ROOM = Medium(transmitting_range=400, interference_range=400)
ADVERT = 6  # bytes of payload


def samples(lines, nodes=None):
    found = ((line.node, re.search(rb"\] sample number=(\d+)", line.data)) for line in lines)
    return [(node, int(match[1])) for node, match in found if match and node in (nodes or [node])]


def printed(bench, lines=None):
    said = bench.said(1, r"\] reading ", lines)
    return Counter(tuple(map(int, re.findall(r"=(\d+)", line)[:2])) for line in said)


def heard_from_all(bench, within):
    def done():
        return len({node for node, _ in printed(bench)}) == len(bench.nodes)

    while not done() and bench.network.time < within:
        bench.run(10)
    assert done()
    return bench


def line_of(count, **options):
    bench = Bench("collect", eeproms(*range(1, count + 1)), width=count, **options)
    return heard_from_all(bench, 300)


def test_a_relay_that_is_full_leaves_readings_with_their_senders_and_keeps_room_for_its_own():
    bench = line_of(4, defines=FAST)
    first = len(bench.lines)
    bench.nodes[1].reboot(off_for=13)  # three nodes take more readings meanwhile than one holds
    taken = samples(bench.run(45), nodes=[2, 3, 4])
    bench.run(30)
    counts = printed(bench, bench.lines[first:])
    assert len(taken) >= 26 and {counts[sample] for sample in taken} == {1}
    assert not any(bench.said(node, "dropped") for node in bench.nodes)


def test_when_the_sink_reboots_no_reading_is_lost_and_no_route_changes():
    bench = heard_from_all(Bench("collect", eeproms(1, 2, 3, 4), medium=ROOM, defines=FAST), 300)
    bench.run(60)
    first, taken = len(bench.lines), []
    for _ in range(5):
        bench.nodes[1].reboot()
        taken += samples(bench.run(41), nodes=[2, 3, 4])
    bench.run(10)
    counts = printed(bench, bench.lines[first:])
    assert len(taken) > 120 and {counts[sample] for sample in taken} == {1}
    assert not any(bench.said(node, "route|handshake", bench.lines[first:]) for node in (2, 3, 4))


def test_a_relay_that_reboots_each_minute_goes_on_relaying():
    bench = line_of(3)
    first, taken = len(bench.lines), []
    for _ in range(10):
        bench.nodes[2].reboot()
        taken += samples(bench.run(60), nodes=[3])
    bench.run(10)
    counts = printed(bench, bench.lines[first:])
    assert len(taken) >= 19 and {counts[sample] for sample in taken} == {1}
    assert not bench.said(3, "route", bench.lines[first:])


@pytest.mark.long
def test_a_parent_that_has_evicted_a_node_stays_its_parent():
    bench = Bench("collect", eeproms(2, 1, 3), defines=("MK_CONF_NEIGHBOURS=1",))
    heard_from_all(bench, 400)
    first = len(bench.lines)
    taken = samples(bench.run(300))
    bench.run(20)
    lines = bench.lines[first:]
    assert len(bench.said(1, "cause=evicted", lines)) >= 15
    assert {printed(bench, lines)[sample] for sample in taken} == {1}
    assert not any(bench.said(node, "route", lines) for node in (2, 3))


def test_routes_stand_while_half_of_the_frames_are_lost():
    bench = heard_from_all(
        Bench("collect", eeproms(1, 2, 3, 4), width=2, medium=Medium(success_ratio_tx=0.5)), 600
    )
    bench.run(200)
    first = len(bench.lines)
    taken = samples(bench.run(900))
    bench.run(60)
    lines = bench.lines[first:]
    assert {printed(bench, lines)[sample] for sample in taken} == {1}
    assert not any(bench.said(node, "route", lines) for node in bench.nodes)


def test_a_node_that_walks_along_a_line_is_heard_all_the_way():
    moves = [(150 + second, 5, second / 4, 20) for second in range(0, 4 * 120, 4)]
    bench = Bench("collect", {})
    bench.network = Network(None, 1, Movement(moves))
    bench.nodes = bench.network.nodes
    for node, eeprom in eeproms(1, 2, 3, 4, 5).items():
        place = (40 * (node - 1), 0) if node < 5 else (0, 20)
        bench.network.add(node, image("collect"), place, eeprom, boot=node * 0.013)
    times = {s: line.time for line in bench.run(700) for s in samples([line], nodes=[5])}
    bench.run(40)
    assert len(times) >= 19 and bench.said(5, "route")[-1].endswith(("hops=3", "hops=4"))
    for (node, number), taken in times.items():
        text = f"reading node={node} number={number} ".encode()
        (arrived,) = (line.time for line in bench.lines if text in line.data)
        assert arrived - taken < 60


def broadcast_adverts(frames):
    return {
        (frame.node, frame.data[2], int(frame.time / 60))
        for frame in frames
        if frame.data[0] & 0x28 == 0x08 and len(frame.data) == 15 + 6 + ADVERT + 8 + 2
    }


@pytest.mark.long
def test_in_a_room_adverts_do_not_grow_with_the_links():
    bench = heard_from_all(Bench("collect", eeproms(*range(1, 13)), medium=ROOM), 300)
    bench.run(600 - bench.network.time)
    ends = sum(len(bench.said(node, r"\] keyed")) for node in bench.nodes)
    trains = len(broadcast_adverts(bench.frames))
    print("link ends:", ends, "adverts:", trains)
    assert ends >= 100 and 12 <= trains < ends
