"""Nodes at rest: what they draw, and that they still hear. Give -s to see the figures."""

import statistics

import pytest

from motekey.emulator import with_fcs
from motekey.emulator.room import NO_NOISE, Room
from support import crowds, scenarios
from support.crowds import GOT, PUT, READING, SAMPLE, Run, share
from support.firmware import SPACING, Bench, eeproms, image, is_ack, on_share

LONG = pytest.mark.long
RESTED = 300  # seconds after the last handshake


def currents(run):
    return [float(row["steady_ua"]) for row in scenarios.rows(run.out / "nodes.csv")]


def seconds_a_hop(run):
    taken = {(node, match[1]): time for time, node, match in run.find(SAMPLE)}
    return statistics.mean(
        (time - taken[int(match["source"]), match["number"]]) / int(match["hops"])
        for time, _, match in run.find(READING + r".* hops=(?P<hops>[1-9])")
        if time > 600
    )


@pytest.mark.parametrize("seed", [1, *(pytest.param(n, marks=LONG) for n in range(2, 11))])
def test_a_settled_grid_draws_under_300_ua(tmp_path, seed):
    run = Run(tmp_path, crowds.grid(3), "collect", 1800, seed)
    keyed, arrived = scenarios.summary(run.out)["all_keyed_s"], share(run.arrivals(0, 1780))
    drawn, hop = currents(run), seconds_a_hop(run)
    print(f"keyed in {keyed:.0f} s; {min(drawn):.0f} to {max(drawn):.0f} µA;", end=" ")
    print(f"{arrived:.2%} arrive, at {hop:.2f} s a hop")
    assert keyed <= 90 and max(drawn) <= 300 and arrived >= 0.99 and hop <= 0.5


# The limits are what the same runs drew, on average, when every check was a quick one.
@LONG
@pytest.mark.parametrize(("nodes", "period", "limit"), [(2, 10, 768), (9, 10, 946), (2, 35, 553)])
def test_frequent_broadcasts_cost_no_more_than_among_quick_nodes(tmp_path, nodes, period, limit):
    flags = "--define", f"CRIER_PERIOD={period}"
    run = Run(tmp_path, crowds.grid(3)[:nodes], "crier", 1800, 1, *flags)
    print(f"{statistics.mean(currents(run)):.0f} µA")
    assert statistics.mean(currents(run)) <= limit
    assert share(run.arrivals(300, 1780, PUT, GOT, receivers=[1], senders=[2])) >= 0.97


def couriers(*rates, boots=(0, 0), room=None):
    """A keyed pair, at rest."""
    bench = Bench("courier", {}, room=room)
    for (node, eeprom), rate, boot in zip(eeproms(1, 2).items(), rates, boots, strict=True):
        built = image("courier", () if rate == 2 else (f"MK_CONF_CHECK_RATE={rate}",))
        bench.network.add(node, built, (node * SPACING, 0), eeprom, boot=boot)
        bench.nodes[node].serial_connect()
    bench.key(links=1, within=max(boots) + 40)
    bench.run(RESTED)
    return bench


def numbers(bench, node):
    return [int(line.split()[1]) for line in bench.said(node, "^got")]


@pytest.mark.parametrize(
    "rates", [(2, 1), *(pytest.param(r, marks=LONG) for r in [(1, 8), (8, 1), (1, 2), (4, 2)])]
)
def test_nodes_with_different_rates_talk(rates):
    """The second is switched on when the first has long been at rest."""
    bench = couriers(*rates, boots=(0, 700))
    for _ in range(5):
        for node in 1, 2:
            bench.type(node, f"s {3 - node} 10 0", 23.3)
            bench.type(node, "s 0 10 0", 23.3)
    assert numbers(bench, 1) == numbers(bench, 2) == list(range(1, 11))
    before = {node: board.meter for node, board in bench.nodes.items()}
    bench.run(60)
    for (node, board), rate in zip(bench.nodes.items(), rates, strict=True):
        assert 0.001 * rate < on_share(board.meter - before[node], 60) < 0.0012 * rate + 0.001


def test_a_backlog_reaches_a_resting_node_in_one_wake_up():
    """But for one in about fifty, where noise stretches a gap over the second check."""
    bench, spans = couriers(2, 2), []
    for _ in range(20):
        first = len(bench.lines)
        bench.type(1, "b 2 1 6", 20.0371)
        times = [line.time for line in bench.lines[first:] if line.data.startswith(b"got")]
        spans.append(times[-1] - times[0])
    assert numbers(bench, 2) == list(range(1, 121)) and sum(span < 0.125 for span in spans) >= 18


def test_a_neighbour_that_has_fallen_back_to_rest_hears_frequent_broadcasts_again():
    """The period is a multiple of its own, so chance would not help."""
    bench = couriers(2, 2)

    def broadcast(times):
        for _ in range(times):
            bench.type(1, "s 0 10 0", 10)

    broadcast(6)
    bench.type(1, "p -25", 0.5)
    broadcast(13)
    assert numbers(bench, 2) == [1, 2, 3, 4, 5, 6]
    bench.type(1, "p 0", 0.5)
    broadcast(40)
    assert numbers(bench, 2)[-14:] == list(range(46, 60))


def test_a_busy_node_checks_quickly_and_says_so_only_while_it_will():
    bench = couriers(2, 2)

    def schedule():
        answer = next(f for f in reversed(bench.frames) if f.node == 2 and is_ack(f))
        return int.from_bytes(answer.data[3:5], "little")

    bench.type(1, "s 2 10 0", 2)
    assert schedule() & 0xBE00 == 512
    for _ in range(40):
        bench.type(1, "s 2 10 0", 0.9)
    assert schedule() & 0x8000
    bench.run(90)
    before = bench.nodes[2].meter
    bench.run(5)
    assert on_share(bench.nodes[2].meter - before, 5) > 0.008
    bench.run(30)
    bench.type(1, "s 2 10 0", 2)
    assert schedule() & 0xBE00 == 512 and len(numbers(bench, 2)) == 42


@pytest.mark.parametrize("repeats", [False, True])
def test_frames_that_come_again_make_a_node_busy_sooner(repeats):
    """One every 3 s, as from a sender whose acknowledgements are lost or else arrive."""
    bench = couriers(2, 2)
    bench.type(1, "s 2 10 0", 2)
    sent = next(f.data for f in reversed(bench.frames) if f.node == 1 and not is_ack(f))
    for step in range(50):
        frame = with_fcs(sent[:2] + bytes([0 if repeats else step]) + sent[3:-2])
        answer = bench.inject_train(frame, (2 * SPACING, 1), 0.52)
        bench.run(2.5)
    assert bool(int.from_bytes(answer.data[3:5], "little") & 0x8000) == repeats


def test_a_broadcast_that_waits_behind_another_arrives_at_any_phase():
    """Without noise, which would make gaps in the trains."""
    bench = couriers(2, 2, room=Room(NO_NOISE))
    for step in range(25):
        bench.nodes[1].serial_write(b"s 0 10 0\ns 0 10 0\n")
        bench.run(150 + step * 0.0207)
    assert numbers(bench, 2) == list(range(1, 51))


def test_a_roused_node_reaches_a_resting_one_whose_phase_it_has_lost():
    bench, rouse = couriers(2, 2), with_fcs(b"\x51\xd8\0\xff\xff\xff\xff" + bytes(25))
    for step in range(8):
        bench.type(2, "m 0", 0.1)
        bench.type(2, "m 1", 130 + step * 0.06)
        bench.inject_train(rouse, (0, 0), 0.52)  # out of node 2's range
        bench.type(1, "s 2 10 0", 10)
    assert numbers(bench, 2) == list(range(1, 9))


def test_a_node_that_stops_its_checks_before_a_second_one_hears_at_once_when_they_start_again():
    bench = couriers(2, 2)
    bench.type(2, "m 2", 0.1)
    bench.type(1, "s 2 10 0", 40)
    bench.type(2, "m 1", 0.1)
    bench.type(1, "s 2 10 0", 5)
    assert numbers(bench, 2) == [1, 2]


@LONG
def test_the_links_timers_wrap_unnoticed(tmp_path):
    """They have 24 bits of milliseconds, which last 4.7 hours. A newcomer comes just then."""
    start = 2**24 // 1000 - 5
    run = Run(tmp_path, crowds.grid(3)[:3], "collect", start + 3000, 1, "--start", f"3@{start}")
    assert not run.find("lost peer|outcome=(?!ok)")
    assert run.first_heard()[3] < start + 60 and share(run.arrivals(0, start + 2900)) == 1
