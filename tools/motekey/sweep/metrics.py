"""What a sweep compares. A run gives one sample of each figure.

The handshakes of a run share a channel, processors and a seed. They are not independent, and
intervals that counted each of them would be too narrow.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from operator import itemgetter
from typing import Any

from motekey.sim import steady
from motekey.sim.record import OK
from motekey.sweep import intervals
from motekey.sweep.design import Cell, Run
from motekey.sweep.worker import Outcome

Summary = Mapping[str, Any]  # as in summary.json


@dataclass(frozen=True)
class Metric:
    name: str  # in the tables
    title: str
    unit: str  # "%" for a share, which the CSV files give from 0 to 1
    places: int
    meaning: str
    sample: Callable[[Summary], float | None]
    yes_or_no: bool = False
    of_every_run: bool = False  # if some runs lack it, the rest are no fair sample

    @property
    def scale(self) -> int:
        return 100 if self.unit == "%" else 1

    def estimate(self, samples: Sequence[float]) -> intervals.Estimate:
        if self.yes_or_no:
            return intervals.of_share(round(sum(samples)), len(samples))
        return intervals.of_mean(samples, 0, 1 if self.unit == "%" else math.inf)

    def number(self, value: float | None) -> str:
        return "-" if value is None else f"{value * self.scale:,.{self.places}f}"

    def interval(self, estimate: intervals.Estimate, between: str = " to ") -> str:
        if estimate.low is None:
            return ""
        return f"{self.number(estimate.low)}{between}{self.number(estimate.high)}"


def _of_spread(key: str, statistic: str) -> Callable[[Summary], float | None]:
    return lambda summary: summary[key][statistic] if summary[key] else None


def _of_settled(key: str, statistic: str) -> Callable[[Summary], float | None]:
    """A summary without `steady_ua` may hold a battery life that averages the first handshakes."""
    sample = _of_spread(key, statistic)
    return lambda summary: sample(summary) if summary.get("steady_ua") else None


def _of_resumed(key: str) -> Callable[[Summary], float | None]:
    sample = _of_spread(key, "mean")
    return lambda summary: sample(summary["resumed"]) if "resumed" in summary else None


def _ratio(part: float, whole: float) -> float | None:
    return part / whole if whole else None


def _has_keys(summary: Summary) -> bool:
    """Whether it has links to key, which a baseline has not."""
    return bool(summary["links"]) and summary["links_keyed"] is not None


def _delivery_ratio(summary: Summary) -> float | None:
    """To leave out the runs that never got as far as sending would flatter a setting."""
    delivery = summary.get("delivery")
    return (delivery["ratio"] or 0.0) if delivery else None


METRICS = (
    Metric(
        "fully_keyed",
        "Runs fully keyed",
        "%",
        0,
        "The runs that ended with a key on every link that full tables leave room for.",
        lambda s: int(not s["unkeyed_links"]) if _has_keys(s) else None,
        yes_or_no=True,
    ),
    Metric(
        "keyed_share",
        "Links keyed",
        "%",
        1,
        "The links that had a key when a run ended, or did without one since a table was full.",
        lambda s: (
            _ratio(s["links"] - len(s["unkeyed_links"]), s["links"]) if _has_keys(s) else None
        ),
    ),
    Metric(
        "all_keyed_s",
        "Time to key all",
        "s",
        1,
        "Of fully keyed runs only: too low if some were not.",
        lambda s: s["all_keyed_s"],
    ),
    Metric(
        "ok_share",
        "Handshakes ok",
        "%",
        1,
        "The full handshakes of a run that gave a key.",
        lambda s: _ratio(s["outcomes"].get(OK, 0), s["handshakes"]),
    ),
    Metric(
        "latency_s",
        "Handshake latency",
        "s",
        2,
        "A run's mean over its successful full handshakes.",
        _of_spread("latency_s", "mean"),
    ),
    Metric(
        "handshake_mj",
        "Handshake energy",
        "mJ",
        0,
        "A run's mean for one side of a successful full handshake.",
        _of_spread("handshake_mj", "mean"),
    ),
    Metric(
        "node_mj",
        "Energy per node",
        "mJ",
        0,
        "Over a whole run, so it grows with the run's length.",
        lambda s: s["energy"]["total_mj"] / s["nodes"],
    ),
    Metric(
        "estimated_battery_days",
        "Battery life, estimated",
        "days",
        2,
        "For the first node to run out, at its settled current.",
        _of_settled("estimated_battery_days", "min"),
        of_every_run=True,
    ),
    Metric(
        "steady_ua",
        "Settled current",
        "µA",
        0,
        "Of the node that draws most, once the network has settled.",
        _of_settled("steady_ua", "max"),
        of_every_run=True,
    ),
    Metric(
        "delivery_ratio",
        "Packets delivered",
        "%",
        1,
        "Of those sent, so a node that sends none does not lower it. A run with none gives 0.",
        _delivery_ratio,
    ),
    Metric(
        "delay_s",
        "Packet delay",
        "s",
        2,
        "A run's mean from sending to first arrival, over the packets that arrived.",
        lambda s: _of_spread("delay_s", "mean")(s["delivery"]) if s.get("delivery") else None,
    ),
    Metric(
        "components",
        "Network parts",
        "parts",
        1,
        "How many the running nodes formed at the end, by the links that could carry data.",
        lambda s: s.get("components"),
    ),
    Metric(
        "resumption_s",
        "Resumption latency",
        "s",
        2,
        "A run's mean over its successful resumptions, if it had any.",
        _of_resumed("latency_s"),
    ),
    Metric(
        "resumption_mj",
        "Resumption energy",
        "mJ",
        1,
        "A run's mean for one side of a successful resumption.",
        _of_resumed("handshake_mj"),
    ),
)

# As the page groups them. A baseline has only the first. The CSV files keep the order of METRICS.
_BY_NAME = {metric.name: metric for metric in METRICS}
OF_NETWORK = tuple(
    _BY_NAME[name]
    for name in (
        "delivery_ratio",
        "delay_s",
        "node_mj",
        "steady_ua",
        "estimated_battery_days",
        "components",
    )
)
OF_KEYING = tuple(metric for metric in METRICS if metric not in OF_NETWORK)


@dataclass(frozen=True)
class Row:
    """A cell's line in the table. The mappings go by a metric's name."""

    cell: Cell
    runs: int  # that ended
    failed: int
    samples: Mapping[str, Sequence[float]]
    estimates: Mapping[str, intervals.Estimate]
    duration_s: float | None  # of each run; None if all failed
    advice: str | None  # why it has no battery figures, and what would give them


def _samples(metric: Metric, summaries: Sequence[Summary]) -> list[float]:
    values = [value for value in map(metric.sample, summaries) if value is not None]
    return [] if metric.of_every_run and len(values) < len(summaries) else values


def _advice(summaries: Sequence[Summary]) -> str | None:
    unknown = [found for summary in summaries if (found := summary.get("steady_unknown"))]
    return steady.advice(**max(unknown, key=itemgetter("needs_s"))) if unknown else None


def rows(outcomes: Mapping[Run, Outcome]) -> list[Row]:
    by_cell: dict[Cell, list[Outcome]] = {}
    for run, outcome in outcomes.items():
        by_cell.setdefault(run.cell, []).append(outcome)
    table = []
    for cell, own in by_cell.items():
        summaries = [outcome["summary"] for outcome in own if "summary" in outcome]
        samples = {metric.name: _samples(metric, summaries) for metric in METRICS}
        estimates = {metric.name: metric.estimate(samples[metric.name]) for metric in METRICS}
        failed = len(own) - len(summaries)
        lasted = summaries[0]["duration_s"] if summaries else None
        table.append(
            Row(cell, len(summaries), failed, samples, estimates, lasted, _advice(summaries))
        )
    return table


def durations(table: Sequence[Row]) -> str:
    """In words. They differ only if scenarios have times of their own."""
    return " or ".join(f"{s:.10g}" for s in sorted({r.duration_s for r in table if r.duration_s}))


def notes(table: Sequence[Row]) -> list[str]:
    """What a reader of the table must know."""
    found = _battery_notes(table)
    if len({row.duration_s for row in table if row.duration_s}) > 1:
        found.append(f"The scenarios last {durations(table)} s: give --duration for equal times.")
    return found


def _battery_notes(table: Sequence[Row]) -> list[str]:
    """Why rows lack battery figures. Said once if it is the same for all."""
    if len({row.advice for row in table}) == 1:
        return [table[0].advice] if table[0].advice else []
    return [f"{row.cell.label}: {row.advice}" for row in table if row.advice]
