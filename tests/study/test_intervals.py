"""The confidence intervals, against R, scipy and against what an interval promises."""

import math
import random

import pytest
from scipy import stats

from motekey.sweep import intervals, metrics
from motekey.sweep.command import MAX_RUNS
from motekey.sweep.design import Cell, Run


# The expected bounds were printed by t.test and binom.test of R 4.2.2.
@pytest.mark.parametrize(
    ("values", "low", "high"),
    [
        ([1.2, 2.4, 1.3, 1.3, 0, 1, 1.8, 0.8, 4.6, 1.4], 0.700114236723, 2.459885763277),
        ([12.1, 12.9, 15.4], 9.19038876333, 17.74294457000),
    ],
)
def test_a_mean_agrees_with_r(values, low, high):
    found = intervals.of_mean(values)
    assert (found.low, found.high) == pytest.approx((low, high), rel=1e-9)


@pytest.mark.parametrize(
    ("hits", "count", "low", "high"),
    [
        (0, 5, 0, 0.521823750105),
        (5, 5, 0.478176249895, 1),
        (7, 10, 0.347547149940, 0.933260488822),
        (1, 30, 0.00084357092663, 0.17216945563341),
        (682, 925, 0.707668264079, 0.765406558242),
    ],
)
def test_a_share_agrees_with_r(hits, count, low, high):
    found = intervals.of_share(hits, count)
    assert (found.low, found.high) == pytest.approx((low, high), rel=1e-9)


@pytest.mark.parametrize(
    "count", [2, 3, 4, 5, 30, 31, 1000, pytest.param(MAX_RUNS, marks=pytest.mark.long)]
)
def test_both_agree_with_scipy_up_to_the_largest_sweep(count):
    values = [math.sqrt(n) for n in range(count)]
    found = intervals.of_mean(values)
    wanted = stats.ttest_1samp(values, 0).confidence_interval()
    assert (found.low, found.high) == pytest.approx(tuple(wanted), rel=1e-9)
    for hits in {0, 1, count // 3, count - 1, count}:
        found, misses = intervals.of_share(hits, count), count - hits
        low = stats.beta.ppf(0.025, hits, misses + 1) if hits else 0
        high = stats.beta.ppf(0.975, hits + 1, misses) if misses else 1
        assert (found.low, found.high) == pytest.approx((low, high), rel=1e-8)


@pytest.mark.parametrize("share", [0.02, 0.3, 0.5, 0.9])
def test_a_share_is_covered_at_least_95_times_in_100(share):
    found = [intervals.of_share(hits, 10) for hits in range(11)]
    covering = [hits for hits, e in enumerate(found) if e.low <= share <= e.high]
    assert sum(math.comb(10, k) * share**k * (1 - share) ** (10 - k) for k in covering) >= 0.95


def test_samples_that_cannot_give_an_interval_give_none():
    assert intervals.of_mean([]) == intervals.of_share(0, 0) == intervals.Estimate(0)
    assert intervals.of_mean([4.0]) == intervals.Estimate(1, 4.0)
    assert intervals.of_mean([1.0] * 9) == intervals.Estimate(9, 1.0)
    cut = intervals.of_mean([0.1, 0.9], 0, 1)
    assert (cut.low, cut.high) == (0, 1)


def outcome(latency, handshakes=1, unkeyed=()):
    return {
        "summary": {
            "duration_s": 60.0,
            "nodes": 3,
            "links": 2,
            "links_keyed": 2 - len(unkeyed),
            "unkeyed_links": unkeyed,
            "all_keyed_s": None if unkeyed else 20.0,
            "handshakes": handshakes,
            "outcomes": {"ok": handshakes},
            "latency_s": {"mean": latency},
            "handshake_mj": None,
            "energy": {"total_mj": 9.0},
            "estimated_battery_days": None,
        }
    }


def row(outcomes):
    cell = Cell("test", "motekey", "p256", 0, 0, "kid", (), (), None)
    (only,) = metrics.rows({Run(cell, seed): given for seed, given in enumerate(outcomes)})
    return only


def test_a_run_is_one_sample_and_a_failed_one_is_none():
    found = row([outcome(12.1, 500), outcome(12.9, 1, [(1, 2)]), {"error": "x"}, outcome(15.4, 7)])
    assert (found.runs, found.failed) == (3, 1)
    latency = found.estimates["latency_s"]
    assert (latency.samples, latency.low) == (3, pytest.approx(9.19038876333))
    assert found.estimates["all_keyed_s"].samples == 2
    assert found.estimates["fully_keyed"].mean == pytest.approx(2 / 3)
    assert found.estimates["keyed_share"].mean == pytest.approx(5 / 6)


def test_a_setting_has_battery_figures_only_if_every_run_gave_them():
    settled, short = outcome(12), outcome(12)
    settled["summary"] |= {"steady_ua": {"max": 600}, "estimated_battery_days": {"min": 31.25}}
    short["summary"] |= {"steady_ua": None, "steady_unknown": {"cause": "why", "needs_s": 3600}}
    whole, part = row([settled, settled]), row([settled, short])
    assert whole.estimates["estimated_battery_days"].mean == 31.25
    assert whole.estimates["steady_ua"].mean == 600 and metrics.notes([whole]) == []
    assert part.estimates["estimated_battery_days"].mean is part.estimates["steady_ua"].mean is None
    (note,) = metrics.notes([whole, part])
    assert note.startswith("test, p256, loss 0%: ") and "why. It needs --duration 3600" in note


def test_four_runs_cover_the_true_mean_95_times_in_100():
    draw = random.Random(1).gauss
    studies = (row([outcome(draw(12, 1), 50) for _ in range(4)]) for _ in range(2000))
    found = [study.estimates["latency_s"] for study in studies]
    assert 1870 <= sum(e.low <= 12 <= e.high for e in found) <= 1930  # three standard deviations
