"""Routing's choice of links, its limit, and applications beside it. See also test_collect*.py."""

import re

import pytest

from codegen.depth import ENTERED_AT
from motekey import build
from motekey.emulator.media import DirectedGraph, Edge
from support.firmware import APPS, Bench, eeproms, image, peak, static
from support.gateway_bench import Wired

LONG = pytest.mark.long


def graph(*links):
    return DirectedGraph(tuple(Edge(*e, *rest) for a, b, *rest in links for e in ((a, b), (b, a))))


def numbers(lines, name):
    return [int(re.search(rf"{name}=(\d+)", line)[1]) for line in lines]


@pytest.mark.parametrize(
    ("ratio", "signal", "hops"),
    [(1, -10, 1), (0.9, -10, 1), (0.25, -10, 2), (1, -93, 2)],
    ids=["good", "fair", "lossy", "weak"],
)
def test_two_good_hops_are_better_than_a_poor_one(ratio, signal, hops):
    bench = Bench("collect", eeproms(1, 2, 3), medium=graph((1, 2), (2, 3), (1, 3, ratio, signal)))
    bench.run(900)
    assert bench.said(3, "keyed peer=0200000000000001")
    taken = numbers(bench.said(1, "reading node=3", bench.run(900)), "hops")
    assert len(taken) >= 29 and taken.count(hops) >= 0.9 * len(taken)


@LONG
def test_a_node_beyond_the_highest_rank_says_so():
    """Each weak link adds 3, and 126 is the most."""
    medium = graph(*((node, node + 1, 1, -92) for node in range(1, 44)))
    bench = Bench("collect", eeproms(*range(1, 45)), medium=medium)
    bench.run(900)
    assert bench.said(43, "route hops=42") and bench.said(1, "reading node=43")
    assert [node for node in bench.nodes if bench.said(node, "too far from the sink")] == [44]


@LONG
def test_the_longest_packets_arrive_whole_and_once():
    bench = Bench("tracker", eeproms(1, 2, 3))
    bench.run(200)
    counts = numbers(bench.said(1, "from 3 hops=2 len=79 "), "last")
    assert len(counts) > 25 and counts == list(range(len(counts)))
    assert 0 < max(numbers(bench.said(1, "^from"), "stack")) <= ENTERED_AT["routed"]


@LONG
def test_nullnet_works_beside_the_gateway_and_the_stack_is_as_counted():
    bench = Wired("meter", 3).settle()
    for node in bench.nodes:
        bench.desk.command(node, bytes(range(40)))
    bench.serve(150)
    for node in bench.nodes:
        *waited, echo = bench.desk.stored(node)
        assert bench.said(node, "queued 4") and len(waited) == 4 and echo == bytes(range(40))
        assert set(bench.said(node, "^heard")) == {
            f"heard first={first:x} len=8" for first in range(0x1B, 0x21)
        }
        assert 0 < max(numbers(bench.said(node, "^command"), "stack")) <= ENTERED_AT["command"]
    counted = re.search(r"a stack of (\d+)", build.image(APPS / "meter").report[0])
    print("stack:", peak(bench) - static(image("meter")), "of", counted[1])
    assert peak(bench) - static(image("meter")) <= int(counted[1])
