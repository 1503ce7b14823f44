"""The other media, and movement. Expected shares come from the formulas, worked out by scipy."""

import math
import statistics

import pytest
from scipy import special, stats

from motekey.common.errors import MotekeyError
from motekey.emulator import Network, with_fcs
from motekey.emulator.media import ConstantLoss, DirectedGraph, Edge, LogisticLoss, Move, Movement
from motekey.emulator.room import NO_NOISE, Room
from support.stations import heard, station

SEEDS = range(8)


def shares(medium, places):
    """Of 2,000 frames from node 1 at the origin, at listeners 2, 3, ..."""
    counts = []
    for seed in SEEDS:
        net = Network(medium, seed, room=Room(NO_NOISE))  # so that only the medium loses any
        station(net, (0, 0), frames=250)
        listeners = [station(net, place) for place in places]
        net.run(1)
        counts.append([len(heard(node)) for node in listeners])
    return [sum(column) / 2000 for column in zip(*counts, strict=True)]


def test_constant_loss_is_the_same_at_every_distance_in_range():
    found = shares(ConstantLoss(success_ratio_rx=0.3), [(1, 0), (25, 0), (50, 0), (51, 0)])
    assert found[:3] == pytest.approx([0.3] * 3, abs=0.035) and found[3] == 0


@pytest.mark.parametrize("sigma", [0, 3, 8])
def test_logistic_reception_follows_the_formula(sigma):
    def expected(distance):
        margin = -100 + 30 * math.log10(20 / distance) + 92
        return stats.norm.expect(lambda z: special.expit(margin + sigma * z))

    distances = (5, 9, 11, 13, 19.9)
    *found, at_range = shares(LogisticLoss(awgn_sigma=sigma), [(d, 0) for d in (*distances, 20)])
    assert found == pytest.approx([expected(d) for d in distances], abs=0.035)
    assert at_range == 0


@pytest.mark.parametrize(("power", "dbm"), [(31, -50), (15, -56)])
def test_logistic_signal_and_its_noise(power, dbm):
    """A hundredth of the range is 40 dB; 15/31 of the power's scale costs 6.3."""
    net = Network(LogisticLoss(100, rx_sensitivity=-90, path_loss_exponent=2, awgn_sigma=4))
    station(net, (0, 0), frames=250, power=power)
    listener = station(net, (1, 0))
    net.run(1)
    assert statistics.fmean(heard(listener)) == pytest.approx(dbm, abs=1)
    assert statistics.stdev(heard(listener)) == pytest.approx(4, abs=0.6)


@pytest.mark.parametrize(
    ("first", "second", "received"), [(1, 2, [-40]), (1, 1.1, []), (2, 1, []), (1, 100, [-40])]
)
def test_only_an_earlier_and_stronger_frame_survives(first, second, received):
    net = Network(LogisticLoss(100, awgn_sigma=0))
    listener = station(net, (0, 0))
    station(net, (first, 0), frames=1)
    station(net, (-second, 0), frames=1, boot=0.0001)
    net.run(0.1)
    assert heard(listener) == received


def test_the_variation_is_a_bounded_walk_that_both_ends_share():
    def offsets(bound):
        medium = LogisticLoss(100, 1, -100, -92, 3, 0, True, -bound, bound)
        found = []
        for seed in range(60):
            net = Network(medium, seed)
            pair = [station(net, (x, 0), frames=1, boot=3000 + x / 1000) for x in (0, 1)]
            net.run(3000.1)
            there, back = map(heard, pair)
            assert there == back
            found.append(there[0] + 40)
        return found

    # 300 steps, each uniform over 1 dB, have a variance of 300 / 12.
    assert statistics.stdev(offsets(100)) == pytest.approx(5, abs=1.3)
    assert set(offsets(1)) == {-1, 0, 1}


def test_a_graph_carries_frames_along_its_edges_only():
    edges = Edge(1, 2, 0.6), Edge(3, 1), Edge(1, 4, channel=25), Edge(1, 5, channel=26)
    found = shares(DirectedGraph(edges), [(9000, 0), (0, 0), (0, 0), (0, 0)])
    assert found[0] == pytest.approx(0.6, abs=0.035) and found[1:] == [0, 0, 1]


@pytest.mark.parametrize(
    ("first", "second", "received"), [(1, 1, []), (1, 0, []), (0, 1, [-30]), (1, None, [-70])]
)
def test_overlaps_in_a_graph(first, second, received):
    edges = [Edge(2, 1, first, -70), *([] if second is None else [Edge(3, 1, second, -30)])]
    net = Network(DirectedGraph(tuple(edges)))
    listener = station(net, (0, 0))
    station(net, (0, 0), frames=1)
    station(net, (0, 0), frames=1, boot=0.0001)
    net.run(0.1)
    assert heard(listener) == received


@pytest.mark.parametrize(
    ("delay", "boot", "received"),
    [(20_000, 0, [-30, -70]), (0, 0.02, [-70, -30]), (20_000, 0.02, [])],
)
def test_an_edges_delay_decides_the_order_and_what_overlaps(delay, boot, received):
    net = Network(DirectedGraph((Edge(2, 1, signal=-70, delay=delay), Edge(3, 1, signal=-30))))
    listener = station(net, (0, 0))
    station(net, (0, 0), frames=1)
    station(net, (0, 0), frames=1, boot=boot)
    net.run(0.1)
    assert heard(listener) == received


def test_a_graph_has_no_place_for_an_injected_frame():
    with pytest.raises(MotekeyError, match="directed graph"):
        Network(DirectedGraph()).inject(with_fcs(b"abc"), (0, 0))


@pytest.mark.parametrize("mover", [1, 2])
@pytest.mark.parametrize("period", [0.1, 0.0007])
def test_moves_repeat_and_each_frame_goes_by_its_start(mover, period):
    moves = (Move(0.25 * period, mover, 500, 0), Move(0.5 * period, mover, 0, 20))
    moves += (Move(0.75 * period, mover, 10, 0),)
    net = Network(movement=Movement(moves, period))
    station(net, (0, 40) if mover == 1 else (0, 0), frames=250)
    listener = station(net, (0, 40) if mover == 2 else (0, 0))
    net.run(1)

    def dbm(time):
        return -78 if time < period / 4 else [-27, None, -44, -27][int(time / period * 4) % 4]

    assert heard(listener) == [d for frame in net.take_frames() if (d := dbm(frame.time))]
