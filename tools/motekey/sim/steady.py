"""The current that each node draws once its network has settled, if the run can tell.

It is the mean over a window that ends with the run. docs/guide/studies.md gives the rules and how
far they have been measured to hold.
"""

import bisect
import math
from array import array
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from motekey.emulator.room import NO_NOISE, QUIET
from motekey.sim.handshakes import Handshake, Link, link
from motekey.sim.plan import Plan
from motekey.sim.record import EVICTED, FULL, OK, RESUMED, SECOND, Mark, Reading, Sample
from motekey.sim.scenario import MAX_DURATION_S

HALF_HOUR_S = 1800
_HOUR_S = 3600

# A calm network. Its radios come to rest and its beacons slow down within 255 s, and hellos come
# within 600 s.
_SETTLING_S = 260
_SEEKING_S = 60  # more after a neighbour has gone: offers to it keep the radio quick for 300 s
_WINDOW_S = 600
_LOSSY_WINDOW_S = 1200  # retries come by chance
_NEIGHBOUR_TIMEOUT_S = 600  # by default; only the advice rests on it

# One that goes on with handshakes. Its back-offs grow for most of an hour, to 68 minutes and
# more, and the 32 handshakes that a node may save up must be little beside the whole window.
_RESTLESS_SETTLING_S = _HOUR_S
_RESTLESS_WINDOW_S = 4.5 * _HOUR_S
_SHORT_LIFETIME_S = _HOUR_S

# How far a node's use may stray from an even pace, as a share of all that it used in the window.
# One burst more or less moves the mean by as much, and a change of pace half-way by twice that.
_UNEVENNESS = 0.05
# Beside that, one broadcast to resting neighbours: beacons are too rare for any short window.
# With loss, also one search for a neighbour that has missed its tries, which takes as long.
_BROADCAST_S = 0.55
# Where handshakes go on, also one of those and the quick checks after it, in seconds of listening.
_HANDSHAKE_S = 6

_MOST_SAMPLES = 512


@dataclass(frozen=True)
class Steady:
    from_s: float
    to_s: float
    microamps: Mapping[int, float]  # of each node that is not revoked, stopped or on mains


@dataclass(frozen=True)
class Unknown:
    cause: str
    needs_s: int  # the duration to try next


def advice(cause: str, needs_s: int) -> str:
    if needs_s > MAX_DURATION_S:
        return f"No estimate of battery life: {cause}. No run is long enough for one."
    return f"No estimate of battery life: {cause}. It needs --duration {needs_s} or more."


def _rounded_up(seconds: float) -> int:
    return math.ceil(seconds / HALF_HOUR_S) * HALF_HOUR_S


def _unevenness(times: Sequence[float], used: Sequence[float], spare_mj: float) -> float:
    total = used[-1] - used[0]
    pace = total / (times[-1] - times[0])
    ahead = [mj - pace * time for time, mj in zip(times, used, strict=True)]
    return (max(ahead) - min(ahead) - spare_mj) / total if total > 0 else 0


class _History:
    """Each node's meter over time, at steps that grow so that a long run needs no more memory."""

    def __init__(self, nodes: Sequence[int]) -> None:
        self._times = array("d")
        self._used = {node: array("d") for node in nodes}
        self._count, self._stride = 0, 1

    def add(self, time_s: float, readings: Mapping[int, Reading]) -> None:
        columns = [self._times, *self._used.values()]
        if (self._count - 1) % self._stride:  # the last was there only for being the last
            for column in columns:
                column.pop()
        elif len(self._times) > _MOST_SAMPLES:
            self._stride *= 2
            for column in columns:
                del column[1::2]
        self._count += 1
        self._times.append(time_s)
        for node, column in self._used.items():
            column.append(readings[node].total_mj)

    def since(self, time_s: float) -> tuple[Sequence[float], dict[int, Sequence[float]]]:
        first = bisect.bisect_left(self._times, time_s)
        return self._times[first:], {node: used[first:] for node, used in self._used.items()}


class Watch:
    """Follows a run's samples, and what unsettles its network."""

    def __init__(self, plan: Plan) -> None:
        self._volts = plan.currents.volts
        awake_ma = sum(plan.currents.milliamps[state] for state in ("radio.receive", "cpu.idle"))
        is_lossy = plan.scenario.medium.is_lossy or plan.options.noise not in (QUIET, NO_NOISE)
        self._awake_mw = awake_ma * self._volts
        self._spare_s = (2 if is_lossy else 1) * _BROADCAST_S
        self._calm_window_s = _LOSSY_WINDOW_S if is_lossy else _WINDOW_S
        self._is_baseline = plan.is_baseline
        self._holding: set[tuple[int, int]] = set()  # a node, and one whose key it has
        self._taking_turns: set[Link] = set()  # the links that have been evicted
        self._linking: set[int] = set()  # the nodes that are seen to run the link layer
        self._timer = 0.0, 0  # the longest: its seconds, its node
        self._latest = Sample(0, {})
        self.follow(plan)

    def follow(self, plan: Plan) -> None:
        """Begins again, with a plan whose last change is not in the past."""
        revoked = {node for revocation in plan.lists for node in revocation.nodes}
        self._stopped = plan.stopped
        left_out = revoked | self._stopped | plan.mains
        self._history = _History([node.id for node in plan.nodes if node.id not in left_out])
        self._planned_s = plan.last_change_ns / SECOND
        self._worked_s = self._planned_s
        self._lost_a_link = False

    def work(self, time_ns: int, node: int, mark: Mark) -> None:
        """A node begins or ends a handshake, or work ahead of one."""
        self._linking.add(node)
        # To resume what was evicted is the daily life of a node with more peers than slots.
        if mark.kind != RESUMED or link(node, mark.peer or node) not in self._taking_turns:
            self._worked_s = max(self._worked_s, time_ns / SECOND)
        if mark.outcome == OK and mark.peer is not None:
            self._holding.add((node, mark.peer))

    def loss(self, time_ns: int, node: int, peer: int, cause: str) -> None:
        """A node has lost a neighbour. Losing one that is off for good happens only once."""
        self._holding.discard((node, peer))
        if peer in self._stopped:
            self._worked_s = max(self._worked_s, time_ns / SECOND + _SEEKING_S)
        elif cause == EVICTED:
            self._taking_turns.add(link(node, peer))
        elif link(node, peer) in self._taking_turns and (peer, node) not in self._holding:
            pass  # it never heard the goodbye
        elif not self._is_baseline:  # where no handshake follows
            self._lost_a_link |= self._is_past_planned(time_ns)

    def reboot(self, node: int) -> None:
        """A node has lost its keys."""
        self._holding = {pair for pair in self._holding if pair[0] != node}

    def sample(self, sample: Sample) -> None:
        self._latest = sample
        timer = max((reading.timer_s, node) for node, reading in sample.readings.items())
        if self._is_past_planned(sample.time_ns):
            self._history.add(sample.time_ns / SECOND, sample.readings)
            timer = max(timer, self._timer)
        self._timer = timer

    def _is_past_planned(self, time_ns: int) -> bool:
        return time_ns / SECOND >= self._planned_s + _SETTLING_S

    def _unrest(self, keyless: Sequence[Link], keyed_s: float) -> str | None:
        """Why handshakes must be expected that a calm window would miss."""
        if keyless and self._latest.time_ns / SECOND >= keyed_s + _SETTLING_S:
            return "the link {}-{} has no key, so its nodes may go on trying".format(*keyless[0])
        if self._lost_a_link:
            return "links are lost and keyed again"
        for node, reading in self._latest.readings.items():
            lifetime_s = reading.key_lifetime_s
            if lifetime_s is None and node in self._linking:
                return f"node {node}'s image lacks the symbols that tell when it replaces its keys"
            if lifetime_s is not None and lifetime_s < _SHORT_LIFETIME_S:
                return f"node {node} replaces its keys within {lifetime_s} s"
        return None

    def _rekeying_mw(self, handshakes: Sequence[Handshake], from_s: float) -> dict[int, float]:
        """For each link that has not been rekeyed since then, its last handshake in a lifetime."""
        readings = self._latest.readings
        milliwatts = dict.fromkeys(readings, 0.0)
        good = [h for h in handshakes if h.outcome == OK]
        last = {link(h.initiator, h.responder): h for h in good if h.kind == FULL}
        in_use = {link(h.initiator, h.responder) for h in good if h.end_ns / SECOND >= from_s}
        for pair, h in last.items():
            lifetimes = [seconds for node in pair if (seconds := readings[node].key_lifetime_s)]
            # A link that rests all day is not rekeyed.
            is_kept = pair in in_use or pair in self._holding
            if lifetimes and is_kept and h.end_ns / SECOND < from_s:
                milliwatts[h.initiator] += h.initiator_cost.mj / min(lifetimes)
                milliwatts[h.responder] += h.responder_cost.mj / min(lifetimes)
        return milliwatts

    def estimate(
        self, links: set[Link], keyed: Mapping[Link, int], handshakes: Sequence[Handshake]
    ) -> Steady | Unknown:
        """From the run so far. `links` should have a key; `keyed` have one or rest, since when."""
        now_s = self._latest.time_ns / SECOND
        keyless = sorted(filter((self._linking - self._stopped).issuperset, links - keyed.keys()))
        unrest = self._unrest(
            keyless, max(self._planned_s, max(keyed.values(), default=0) / SECOND)
        )
        calm_from_s = self._worked_s + _SETTLING_S
        early = "the run shows too little of the settled network"
        if stale := [pair for pair in self._holding if pair[1] in self._stopped]:
            early = "node {} has yet to notice that node {} is off".format(*min(stale))
            noticed_s = max(now_s, self._planned_s + _NEIGHBOUR_TIMEOUT_S)
            calm_from_s = noticed_s + _SEEKING_S + _SETTLING_S
        long_from_s = self._planned_s + _RESTLESS_SETTLING_S
        timer_s, owner = self._timer
        # Two periods: a timer may start a new pace, which must fill half the window to show.
        timers_s = 2 * timer_s

        def window(to_s: float) -> tuple[float, float]:
            """Its start, and its least length. The long one serves any run that has room for it."""
            if unrest or to_s >= long_from_s + max(_RESTLESS_WINDOW_S, timers_s):
                return long_from_s, _RESTLESS_WINDOW_S
            return calm_from_s, self._calm_window_s

        def unknown(cause: str, length_s: float) -> Unknown:
            needs_s = _rounded_up(now_s + 1)
            while True:
                start_s, shortest_s = window(needs_s)
                if needs_s - start_s >= max(shortest_s, length_s):
                    return Unknown(cause, needs_s)
                needs_s += HALF_HOUR_S

        from_s, least_s = window(now_s)
        if timers_s > max(now_s - from_s, least_s):
            return unknown(f"node {owner} has a timer of {timer_s:.0f} s", timers_s)
        if now_s - from_s < least_s:
            return unknown(unrest or early, 0)

        times, used = self._history.since(from_s)
        length_s = times[-1] - times[0]
        spare_mj = (self._spare_s + (_HANDSHAKE_S if unrest else 0)) * self._awake_mw
        unevenness, worst = max(
            ((_unevenness(times, mj, spare_mj), node) for node, mj in used.items()),
            default=(0, 0),
        )
        if unevenness > _UNEVENNESS:
            cause = f"node {worst}'s current is too uneven for the length of the run"
            return unknown(cause, 1.5 * length_s * unevenness / _UNEVENNESS)

        standing = [h for h in handshakes if link(h.initiator, h.responder) in keyed]
        rekeying = self._rekeying_mw(standing, times[0])
        milliwatts = {
            node: (mj[-1] - mj[0]) / length_s + rekeying[node] for node, mj in used.items()
        }
        microamps = {node: mw and 1000 * mw / self._volts for node, mw in milliwatts.items()}
        return Steady(times[0], times[-1], microamps)
