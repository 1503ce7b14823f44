"""Which pairs of nodes count as links: those that the medium lets hear each other."""

import math
from bisect import bisect
from collections.abc import Mapping, Sequence
from statistics import NormalDist, fmean

from motekey.emulator.media import (
    ANY_CHANNEL,
    AnyMedium,
    ConstantLoss,
    DirectedGraph,
    LogisticLoss,
    settings,
)
from motekey.sim.mobility import Position

LEAST_SHARE = 0.1  # of frames that arrive, where a medium has no sharp edge
_QUANTILES = 1000


def _logistic_reach(medium: LogisticLoss) -> float:
    noise = [NormalDist().inv_cdf((i + 0.5) / _QUANTILES) for i in range(_QUANTILES)]

    def share(distance: float) -> float:
        gain = -10 * medium.path_loss_exponent * math.log10(distance / medium.transmitting_range)
        margin = medium.rx_sensitivity + gain - medium.rssi_inflection_point
        # The logistic function, in a form that cannot overflow.
        return fmean((1 + math.tanh((margin + medium.awgn_sigma * n) / 2)) / 2 for n in noise)

    near, far = 0.0, medium.transmitting_range
    for _ in range(40 if far else 0):
        middle = (near + far) / 2
        near, far = (middle, far) if share(middle) >= LEAST_SHARE else (near, middle)
    return near


def _within(reach: float, places: Mapping[int, Position]) -> dict[int, list[int]]:
    # Only those in a strip across the network's longest side need measuring.
    spreads = [max(c) - min(c) for c in zip(*places.values(), strict=True)]
    axis = spreads.index(max(spreads))
    ordered = sorted(places, key=lambda node: places[node][axis])
    along = [places[node][axis] for node in ordered]
    margin = reach + 1e-3  # more than rounding can lose at MAX_DISTANCE_M
    found = {}
    for node, here in places.items():
        strip = ordered[bisect(along, here[axis] - margin) : bisect(along, here[axis] + margin)]
        others = ((math.dist(here, places[other]), other) for other in strip if other != node)
        found[node] = [other for _, other in sorted(pair for pair in others if pair[0] <= reach)]
    return found


def _both_ways(graph: DirectedGraph, nodes: Sequence[int]) -> dict[int, list[int]]:
    usable = sorted((e for e in graph.edges if e.ratio), key=lambda e: (-e.ratio, e.dest))
    channels: dict[tuple[int, int], set[int]] = {}
    for edge in usable:
        channels.setdefault((edge.source, edge.dest), set()).add(edge.channel)
    found: dict[int, list[int]] = {node: [] for node in nodes}
    for (source, dest), out in channels.items():
        if (back := channels.get((dest, source))) and (out & back or ANY_CHANNEL in out | back):
            found[source].append(dest)
    return found


def neighbours(medium: AnyMedium, places: Mapping[int, Position]) -> dict[int, list[int]]:
    """For each node, the other ends of its links, the best first."""
    if isinstance(medium, DirectedGraph):
        return _both_ways(medium, list(places))
    if isinstance(medium, LogisticLoss):
        return _within(_logistic_reach(medium), places)
    return _within(medium.transmitting_range, places)


def and_the_rest(
    linked: Mapping[int, Sequence[int]], places: Mapping[int, Position]
) -> dict[int, list[int]]:
    """Each node's neighbours, and after them all other nodes, the nearest first."""
    everyone = _within(math.inf, places)
    return {node: list(dict.fromkeys((*linked[node], *everyone[node]))) for node in linked}


def loses_everything(medium: AnyMedium) -> bool:
    """Whether no frame arrives even over a link."""
    is_deaf = isinstance(medium, ConstantLoss) and not medium.success_ratio_rx
    return is_deaf or not medium.success_ratio_tx


def rule(medium: AnyMedium) -> str:
    """What makes a pair of nodes a link, to end a sentence."""
    if isinstance(medium, DirectedGraph):
        return "with an edge each way"
    if isinstance(medium, LogisticLoss):
        reach = _logistic_reach(medium)
        return f"within {reach:.3g} m of each other, where {LEAST_SHARE:.0%} of frames arrive"
    return f"within {medium.transmitting_range:g} m of each other"


def describe(medium: AnyMedium) -> str:
    if isinstance(medium, DirectedGraph):
        return f"{medium.NAME}: {len(medium.edges)} edges"
    values = ", ".join(f"{name} {value:g}" for name, value in settings(medium).items())
    return f"{medium.NAME}: {values}"
