"""When a run gives a settled current, from scripted records whose true mean is known."""

import itertools
import tracemalloc
from dataclasses import replace

import pytest

from motekey.emulator import Currents
from motekey.emulator.media import DirectedGraph, Edge, LogisticLoss, Medium
from motekey.emulator.room import NO_NOISE, QUIET, Noise
from motekey.sim import plan, scenario
from motekey.sim.record import SECOND, Line, Meter, Reading, Sample, Table
from motekey.sim.results import Results
from motekey.sim.revocations import Revocation
from motekey.sim.steady import Steady, Unknown, advice
from support.scenarios import PAIR, csc, save

DAY_S = 86400
IDLE_MW = 1.5  # 500 uA at 3 V
TRIO = (*PAIR, (3, 60, 0))


def idle(time, _node):
    return IDLE_MW * time


def said(time, node, text, meters=()):
    return Line(time * SECOND, node, f"[INFO: motekey   ] {text}", dict(meters))


def handshake(start, a=1, b=2, outcome="ok", mj=0):
    for time, node, peer, text, used in (
        (start, a, b, "start peer=02{:014x} role=initiator", 0),
        (start + 1, b, a, "start peer=02{:014x} role=responder", 0),
        (start + 8, b, a, f"end peer=02{{:014x}} role=responder outcome={outcome}", mj),
        (start + 9, a, b, f"end peer=02{{:014x}} role=initiator outcome={outcome}", mj),
    ):
        meters = dict.fromkeys((a, b), Meter(used))
        yield said(time, node, "handshake " + text.format(peer), meters)
    if outcome == "ok":
        yield from (said(start + 9, n, f"keyed peer=02{a + b - n:014x}", meters) for n in (b, a))


@pytest.fixture
def follow(tmp_path):
    """Yields the time and the results at each sample. `used(time, node)` is a meter, in mJ."""

    def follow(seconds, used=idle, lines=None, motes=PAIR, timer=0, lifetime=DAY_S, **planned):
        read = scenario.read(save(tmp_path, csc(motes)))
        starts = planned.pop("starts", {})
        nodes = [
            plan.Node(m.id, m.position, "scripted", None, starts.get(m.id, 1) * SECOND, b"")
            for m in read.motes
        ]
        bare = plan.Plan(read, plan.Options(), 1, None, nodes, read.neighbours(), [], None)
        results = Results(replace(bare, **planned))
        waiting = list(handshake(2) if lines is None else lines)
        for time in range(10, seconds + 1, 10):
            while waiting and waiting[0].time_ns <= time * SECOND:
                results.add(waiting.pop(0))
            readings = {n.id: Reading(used(time, n.id), timer, lifetime) for n in nodes}
            results.add(Sample(time * SECOND, readings))
            yield time, results

    return follow


@pytest.fixture
def estimate(follow):
    def estimate(*arguments, **options):
        for _, results in follow(*arguments, **options):
            last = results
        return last.steady()

    return estimate


def test_the_first_handshakes_are_left_out_and_a_days_share_of_one_is_added(estimate):
    found = estimate(900, lambda t, n: idle(t, n) + 5000, handshake(2, mj=259.2))
    assert found == Steady(280, 900, {1: pytest.approx(501), 2: pytest.approx(501)})
    hourly = estimate(900, lines=handshake(2, mj=216), lifetime=3600)
    assert hourly.microamps[1] == pytest.approx(520)


def test_a_rekeying_that_the_window_holds_is_not_added_again(estimate):
    lines = [*handshake(2, mj=216), *handshake(20_000, mj=216)]
    found = estimate(21_600, lambda t, n: idle(t, n) + 216 * (t > 20_000), lines, lifetime=21_600)
    assert found.microamps[1] == pytest.approx(500 + 72_000 / 18_000, abs=0.1)


LOST = said(500, 1, "lost peer=0200000000000002 cause=timeout")
REFUSED = [*handshake(2), *handshake(20, 2, 3, "foreign-certificate")]
REVOKED = [Revocation(100 * SECOND, [3], b"", b"", {})]


@pytest.mark.parametrize(
    ("options", "cause", "needs_s"),
    [
        ({"lines": handshake(1000)}, "too little", 3600),
        ({"lines": [*handshake(2), *handshake(1500, outcome="timeout")]}, "too little", 3600),
        ({"reboots": [(1200 * SECOND, 2)]}, "too little", 3600),
        ({"starts": {2: 5000}, "lines": []}, "too little", 7200),
        ({"lines": [*handshake(2), LOST, *handshake(510)]}, "lost and keyed again", 21600),
        ({"motes": TRIO, "lines": REFUSED}, "link 2-3 has no key", 21600),
        ({"motes": TRIO, "lines": REFUSED, "lists": REVOKED}, "link 2-3 has no key", 21600),
        ({"lifetime": 3599}, "within 3599 s", 21600),
        ({"lifetime": None}, "lacks the symbols", 21600),
        ({"timer": 900}, "timer of 900 s", 3600),
        ({"timer": 9000}, "timer of 9000 s", 19800),
    ],
)
def test_half_an_hour_is_refused_and_the_advised_duration_is_enough(
    estimate, options, cause, needs_s
):
    options = options | {"lines": list(options.get("lines", handshake(2)))}
    found = estimate(1800, **options)
    assert isinstance(found, Unknown) and cause in found.cause and found.needs_s == needs_s
    assert isinstance(estimate(needs_s - 1800, **options), Unknown)
    assert isinstance(estimate(needs_s + 600, **options), Steady)
    microamps = estimate(needs_s, **options).microamps
    assert microamps[1] == pytest.approx(500)
    assert (3 in microamps) == ("motes" in options and "lists" not in options)


@pytest.mark.parametrize(
    ("medium", "noise", "is_lossy"),
    [
        (Medium(success_ratio_tx=0.8), QUIET, True),
        (Medium(success_ratio_rx=0.8), QUIET, True),
        (LogisticLoss(transmitting_range=50), QUIET, True),
        (DirectedGraph((Edge(1, 2, 0.8), Edge(2, 1))), QUIET, True),
        (Medium(), Noise("a trace", bytes(8)), True),
        (DirectedGraph((Edge(1, 2), Edge(2, 1))), NO_NOISE, False),
    ],
)
def test_loss_of_any_kind_needs_a_longer_window(tmp_path, estimate, medium, noise, is_lossy):
    read = replace(scenario.read(save(tmp_path, csc(PAIR))), medium=medium)
    setting = {"scenario": read, "options": plan.Options(noise=noise)}
    assert isinstance(estimate(1400, **setting), Unknown if is_lossy else Steady)
    assert isinstance(estimate(1800, **setting), Steady)


def test_a_network_that_is_still_keying_is_not_taken_for_one_that_never_settles(estimate):
    assert estimate(60, motes=TRIO, lines=REFUSED).needs_s == 1800


def test_links_that_a_full_table_leaves_out_do_not_unsettle(follow):
    for limit, found in (1, Steady), (2, Unknown):
        for time, results in follow(900, motes=TRIO, lines=REFUSED):
            if time == 10:
                results.add(Table(2, limit))
        assert isinstance(results.steady(), found)
        assert results.unkeyed == ([] if limit == 1 else [(2, 3)])


def test_firmware_without_the_link_layer_needs_no_keys(estimate):
    assert estimate(900, lines=[], lifetime=None).microamps[1] == pytest.approx(500)


@pytest.mark.parametrize("share", [0.1, 0.2, 0.5, 5])
@pytest.mark.parametrize("period", [70, 290, 590, 1700])
def test_no_figure_of_a_load_in_bursts_is_far_from_its_mean(follow, period, share):
    """The bursts add `share` to the idle current. The first that counts is in every window."""
    for first in (270 + period / 50, 270 + min(period, 590)):

        def used(time, node, first=first):
            bursts = (time - first) // period + 1
            return idle(time, node) + (node == 2) * bursts * share * IDLE_MW * period

        figures = [
            results.steady_ua().get(2) for t, results in follow(15_000, used) if t % 130 == 0
        ]
        ratios = [ua / (500 * (1 + share)) for ua in figures if ua]
        assert all(1 / 1.15 < ratio < 1.15 for ratio in ratios)
        assert ratios or period * share / (1 + share) > 0.05 * 14_000


@pytest.mark.parametrize("factor", [0.5, 0.8, 1.25, 3])
def test_a_change_of_pace_gives_no_figure_until_the_new_pace_rules(follow, factor):
    def used(time, node):
        return idle(time, node) + (factor - 1) * idle(max(time - 600, 0), node)

    figures = [results.steady_ua().get(1) for t, results in follow(21_600, used) if t % 100 == 0]
    assert all(1 / 1.15 < ua / (500 * factor) < 1.15 for ua in figures if ua) and figures[-1]


def test_a_long_run_keeps_few_samples_and_the_last(follow):
    steps = follow(5 * DAY_S + 10)
    next(steps)
    tracemalloc.start()
    for time, results in steps:
        last = time, results
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    found = last[1].steady()
    assert peak < 100_000 and found.to_s == last[0] and 3600 <= found.from_s < 5400
    assert found.microamps[1] == pytest.approx(500)


def test_a_table_of_zeros_gives_no_days(follow):
    options = plan.Options(currents=replace(Currents.load(), volts=0))
    _, results = next(itertools.islice(follow(900, lambda *_: 0, options=options), 89, None))
    assert results.steady_ua() == {1: 0, 2: 0} and results.battery_days() == {}


def test_no_duration_is_advised_that_would_be_refused():
    assert "--duration 2592000" in advice("x", 30 * DAY_S)
    assert "--duration" not in advice("x", 30 * DAY_S + 1800)
