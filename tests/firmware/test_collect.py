"""The collect application: its routes, its delivery and its memory."""

import csv
import re
from collections import Counter

import pytest

from motekey.elf import Image
from motekey.emulator import Medium
from support import crowds
from support.firmware import Bench, eeproms, image

MOST_RAM = 3344
MOST_FLASH = 92 * 1024
PERIOD = 30
READING = 47  # bytes of its frame
FAST = ("COLLECT_CONF_PERIOD=5",)


def samples(lines):
    """(node, number) of each reading taken."""
    found = ((line.node, re.search(rb"\] sample number=(\d+)", line.data)) for line in lines)
    return [(node, int(match[1])) for node, match in found if match]


def readings(bench, lines=None):
    """(node, number, light, hops) of each reading that the sink printed."""
    printed = bench.said(1, r"\] reading ", lines)
    return [tuple(map(int, re.findall(r"=(\d+)", line))) for line in printed]


def arrivals(bench, seconds, grace):
    """How often the sink printed each of the readings taken in the next `seconds`."""
    first = len(bench.lines)
    taken = samples(bench.run(seconds))
    bench.run(grace)
    printed = Counter(reading[:2] for reading in readings(bench, bench.lines[first:]))
    return {sample: printed[sample] for sample in taken}


def peak_ram(bench):
    return max(board.peak_ram for board in bench.nodes.values())


def test_the_image_fits_in_96_kb_with_the_authoritys_table():
    built = Image(image("collect"))
    assert "mk_edhoc_authority" in built.symbols
    slots = built.symbols["mk_net_neighbours"].size // built.symbols["mk_net_slot_size"].address
    assert slots == 20 + 1
    assert len(built.flash) <= MOST_FLASH


def test_a_grid_keys_itself_and_every_node_is_heard_once_by_the_shortest_way():
    bench = Bench("collect", eeproms(*range(1, 10)))
    for node, board in bench.nodes.items():
        board.set_adc(1, 100 * node)
    bench.key(links=12, within=400)
    bench.run(PERIOD + 10)

    first = len(bench.lines)
    counts = arrivals(bench, 3 * PERIOD, grace=10)
    assert set(counts.values()) == {1}
    assert all(2 <= count <= 4 for count in Counter(node for node, _ in counts).values())
    assert {node for node, _ in counts} == set(range(1, 10))
    for node, _, light, hops in readings(bench, bench.lines[first:]):
        assert (light, hops) == (100 * node, sum(divmod(node - 1, 3)))
    assert peak_ram(bench) <= MOST_RAM


def test_no_reading_is_lost_when_a_forwarder_dies_and_one_that_reboots_is_heard_again():
    bench = Bench("collect", eeproms(1, 2, 3, 4), width=2, defines=FAST)
    bench.key(links=4, within=200)
    bench.run(30)
    last = [frame for frame in bench.frames if frame.node == 4 and len(frame.data) == READING][-1]
    parent = last.data[5]  # the low byte of the destination of node 4's last reading
    assert parent in (2, 3)
    bench.nodes[parent].reboot(off_for=90)
    counts = arrivals(bench, 70, grace=10)
    assert [count for (node, _), count in counts.items() if node == 4] in [
        [1] * n for n in (14, 15)
    ]
    last = [frame for frame in bench.frames if frame.node == 4 and len(frame.data) == READING][-1]
    assert last.data[5] == 5 - parent  # the other, which is as near to the sink

    assert bench.said(1, f"node={parent} number=1 ", bench.run(120))


@pytest.mark.long
def test_a_reading_whose_acknowledgements_are_lost_is_printed_once():
    impatient = (*FAST, "MK_CONF_ALWAYS_ON=1", "CSMA_CONF_MAX_FRAME_RETRIES=0")
    bench = Bench("collect", eeproms(1, 2), medium=Medium(success_ratio_tx=0.8), defines=impatient)
    bench.key(links=1, within=400)
    bench.run(60)
    counts = arrivals(bench, 200, grace=30)
    assert len(counts) > 70 and set(counts.values()) == {1}
    sendings = [frame for frame in bench.frames if len(frame.data) == READING]
    assert 0.8 * len(sendings) > len(bench.said(2, "sample")) + 5, "the sink got too few repeats"


@pytest.mark.long
def test_a_node_with_8_neighbours_stays_within_the_ram_while_all_of_them_rekey():
    lifetime = ("MK_CONF_KEY_LIFETIME=600",)
    bench = Bench(
        "collect", eeproms(*range(1, 10)), medium=Medium(transmitting_range=60), defines=lifetime
    )
    bench.key(links=20, within=900)
    bench.run(20)
    assert len(bench.link_keys(5)) == 8
    bench.key(links=20, within=1200)
    print("peak RAM:", peak_ram(bench))
    assert peak_ram(bench) <= MOST_RAM


@pytest.mark.long
def test_a_room_with_evictions_reboots_and_a_revocation_stays_within_the_ram(tmp_path):
    """The tables are small, so that few nodes overfill them. That changes only the static data."""
    small = "MK_CONF_NEIGHBOURS=3"
    events = "--reboot", "1@200", "--reboot", "3@230", "--revoke", "6@260"
    run = crowds.Run(tmp_path, crowds.room(8, 1), "collect", 400, 1, "--define", small, *events)
    for line in "cause=evicted", "resumption end .*=ok", "cause=revoked", "sink address":
        assert run.find(line), line
    with (run.out / "nodes.csv").open() as table:
        peak = max(int(row["peak_ram_bytes"]) for row in csv.DictReader(table))
    peak += Image(image("collect")).static_end - Image(image("collect", (small,))).static_end
    print("peak RAM:", peak)
    assert peak <= MOST_RAM


@pytest.mark.long
def test_a_5x5_grid_delivers_99_percent_of_an_hours_readings_each_once():
    bench = Bench("collect", eeproms(*range(1, 26)), width=5)
    bench.key(links=40, within=900)
    counts = arrivals(bench, 3600, grace=60)
    print("readings by times printed:", Counter(counts.values()), "peak RAM:", peak_ram(bench))
    due = 25 * 3600 // PERIOD
    assert max(counts.values()) == 1
    assert sum(counts.values()) >= 0.99 * max(due, len(counts))
    assert peak_ram(bench) <= MOST_RAM
