"""The radio's driver in recorded noise, beside jammers, and with crystals that drift.

With -s, it prints the figures of docs/internals/node.md.
"""

from array import array
from functools import cache
from statistics import fmean

import pytest

from motekey.common.toolchain import ROOT
from motekey.emulator import Currents, Medium, Room
from motekey.emulator.room import NO_NOISE, Noise
from motekey.experiment import Simulation
from motekey.sim import noise
from support.firmware import SPACING, Bench, eeproms, is_ack, plain_frame
from support.shared import shared_file

CASINO, TTX4, MEYER = "casino-lab", "TTX4-DemoNoiseTrace", "meyer-heavy"
SILENCE = Room(NO_NOISE, 0)


def heard_at(dbm):
    """The medium in which a neighbour's frames have that strength. The range ends at -95."""
    return Medium(SPACING * 85 / (-10 - dbm), 2 * SPACING)


def path_of(trace):
    return shared_file(f"noise/{trace}.txt")


def recorded(trace):
    return Room(noise.read(path_of(trace)), 40)


def keyed_pair(app, room, medium=None):
    bench = Bench(app, eeproms(1, 2), medium=medium, room=room)
    bench.key(links=1, within=120)
    bench.run(2)  # for the hellos that confirm it
    return bench


@cache
def idle_ua(room, medium):
    """Of the hungrier of two keyed nodes whose application sends nothing: in all, and in the
    stretches without a frame. One beacon more or less outweighs what a quiet room costs."""
    bench, currents = keyed_pair("idler", room, medium), Currents.load()
    bench.run(300)
    nodes, stretches = list(bench.nodes.values()), []
    for _ in range(60):
        before, frames = [node.meter for node in nodes], len(bench.frames)
        bench.run(10)
        spent = (currents.energy(n.meter - m) for n, m in zip(nodes, before, strict=True))
        ua = [1000 * energy.total_mj / currents.volts / 10 for energy in spent]
        stretches.append((ua, len(bench.frames) == frames))

    def hungriest(chosen):
        return max(map(fmean, zip(*chosen, strict=True)))

    return hungriest(ua for ua, _ in stretches), hungriest(ua for ua, still in stretches if still)


@pytest.mark.parametrize(
    ("trace", "most", "dbm"),
    [(CASINO, 1.1, -78), (CASINO, 1.1, -92), (TTX4, 1.3, -78), (TTX4, 1.3, -92), (MEYER, 1.7, -78)],
)
def test_noise_costs_an_idle_node_little(trace, most, dbm):
    medium = heard_at(dbm)
    silent, silent_checks = idle_ua(SILENCE, medium)
    noisy, noisy_checks = idle_ua(recorded(trace), medium)
    print(f"\n{trace}, {dbm} dBm: {noisy:.0f} uA, {noisy / silent:.2f} times {silent:.0f}")
    assert silent_checks < noisy_checks and noisy <= most * silent


@pytest.mark.parametrize(
    ("trace", "dbm", "least"), [(CASINO, -92, 99), (TTX4, -92, 99), (MEYER, -86, 70)]
)
def test_a_link_near_the_edge_of_the_range_works(trace, dbm, least):
    bench = keyed_pair("shell", recorded(trace), heard_at(dbm))
    for number in range(100):
        bench.type(1, f"s 2 5 {number}", 6.0137)
    arrived = len(set(bench.said(2, "^got")))
    print(f"\n{trace}, {dbm} dBm: {arrived} of 100 packets")
    assert arrived >= least


@pytest.mark.parametrize("trace", [CASINO, TTX4])
def test_a_stranger_near_the_edge_is_heard_by_a_node_that_is_used_to_the_noise(trace):
    bench = Bench("shell", eeproms(1), room=recorded(trace))
    bench.run(300)
    assert any(bench.inject_train(plain_frame(number), (48, 0), 0.506) for number in range(2))


def test_the_threshold_stays_below_a_weak_neighbour_that_it_has_heard():
    """Noise at -85 dBm for three quarters of the time, which leaves gaps for frames of -90."""
    room = Room(Noise("gaps", array("b", [-85] * 27 + [-98] * 10).tobytes()))

    bench = Bench("shell", eeproms(1), room=room)
    bench.run(5, until=lambda: bench.said(1, "ready"))
    assert any(bench.inject_train(plain_frame(99), (47, 0)) for _ in range(20))
    bench.run(200)
    heard = 0
    for number in range(40):
        bench.run(1.0137)
        heard += bool(bench.inject_train(plain_frame(number), (47, 0), 0.4))
    assert heard >= 25


def test_a_sender_waits_for_the_trains_of_a_node_that_is_out_of_range():
    """They only disturb it, and so raise its threshold as noise does."""
    bench, far = keyed_pair("shell", Room()), (-70, 0)
    for _ in range(100):
        bench.inject_train(plain_frame(1), far)
        bench.run(0.1537)
    for number in range(10):
        bench.inject_train(plain_frame(1), far, 0.01)
        first = len(bench.frames)
        bench.type(1, f"s 2 5 {number}", 0)
        bench.inject_train(plain_frame(1), far, 0.3)
        assert not [frame for frame in bench.frames[first:] if frame.node == 1]
        bench.run(3)
    assert len(bench.said(2, "^got")) == 10


@pytest.mark.parametrize("floor", [[-93], [-98, -94, -96, -93, -97, -95, -92, -94]])
def test_a_sender_does_not_wait_for_faint_noise_that_never_ends(floor):
    bench = keyed_pair("shell", Room(Noise("floor", array("b", floor).tobytes())))
    bench.run(30)
    for number in range(20):
        first = len(bench.frames)
        bench.type(1, f"s 2 5 {number}", 0.5137)
        if any(not is_ack(frame) and not frame.data[0] & 0x20 for frame in bench.frames[first:]):
            bench.run(1)  # a beacon, for which it does wait
        assert len(bench.said(2, "^got")) == number + 1


def jam(bench, metres, seconds):
    end = bench.network.time + seconds
    while bench.network.time < end:
        bench.network.inject(bytes(range(127)), (metres, 0))
        bench.run(0.004)  # so that each spoils the next


@pytest.mark.parametrize(("metres", "recovery"), [(5, 0), (42, 2)], ids=["loud", "-81 dBm"])
def test_a_jammer_does_not_leave_a_node_deaf(metres, recovery):
    bench = Bench("shell", eeproms(1))
    bench.run(70)
    jam(bench, metres, 10)
    bench.run(0.01 + recovery)
    assert bench.inject_train(plain_frame(1), (49, 0))


def ppm_apart(seed):
    bench = Bench("sleeper", {1: b"", 2: b""}, room=Room(drift_ppm=40), seed=seed)
    lines = [line for line in bench.run(120) if line.data.startswith(b"second")]
    first, second = ([line.time for line in lines if line.node == node] for node in (1, 2))
    return 1e6 * ((first[110] - first[10]) - (second[110] - second[10])) / 100


@pytest.mark.parametrize(("seed", "sign"), [(19, 1), (241, -1)])
def test_the_phase_lock_holds_between_crystals_that_are_far_apart(seed, sign):
    assert sign * ppm_apart(seed) > 70
    bench = Bench("shell", eeproms(1, 2), room=Room(NO_NOISE, 40), seed=seed)
    bench.key(links=1, within=60)
    for number, pause in enumerate([20, 15, 15, 31, 31, 47, 63, 100, 150, 250]):
        bench.run(pause)
        first = len(bench.frames)
        bench.type(1, f"s 2 5 {number}", 1)
        frames = bench.frames[first:]
        start = next(f.time for f in frames if f.node == 1 and len(f.data) == 41)
        answer = next(f.time for f in frames if f.node == 2 and is_ack(f) and f.time > start)
        # The first train is answered: it starts up to 92 ppm early, and the receiver is 80 late.
        assert answer - start < 0.010 + 172e-6 * (pause + 17), pause


@pytest.mark.long
@pytest.mark.parametrize("trace", ["none", CASINO, TTX4, MEYER])
def test_99_percent_of_a_grids_readings_arrive(trace):
    sent = delivered = 0
    for seed in 1, 2, 3:
        given, drift = ("none", 0) if trace == "none" else (path_of(trace), 40)
        sim = Simulation(ROOT / "cooja_sims" / "grid.csc", seed=seed, noise=given, drift=drift)
        sim.run_until(14400)  # bursts of noise make a shorter run too uneven for a settled current
        found = sim.finish()["summary"]
        delivery, microamps = found["delivery"], found["steady_ua"]["max"]
        print(f"\n{trace}: {delivery['delivered']} of {delivery['sent']}", end="")
        print(f", {delivery['delay_s']['mean']:.2f} s, at most {microamps:.0f} uA")
        assert found["links_keyed"] == 12 and not delivery["silent_nodes"]
        sent, delivered = sent + delivery["sent"], delivered + delivery["delivered"]
    assert delivered >= 0.99 * sent
