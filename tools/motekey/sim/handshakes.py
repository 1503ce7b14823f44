"""Pairs what two consoles say into handshakes, and works out what each one cost.

A full handshake runs from the initiator's start until both sides have ended it. A node's cost is
all that it used in that time, plus the part of its work done ahead that lies before that time.

A resumption costs so little that its confirmation matters. So it runs until both sides have said
`keyed`. A node's cost runs on until it has parked the new keys in its EEPROM, or begins something
else that is metered. Work done ahead is no part of it.
"""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from motekey.sim.record import FULL, OK, RESUMED, SECOND, Mark, Meter
from motekey.sim.spread import spread

REBOOT = "reboot"
UNFINISHED = "unfinished"
UNCONFIRMED = "unconfirmed"

Link = tuple[int, int]  # the lower id first


def link(a: int, b: int) -> Link:
    return (a, b) if a < b else (b, a)


@dataclass(frozen=True, slots=True)
class Cost:
    mj: float
    cycles: int


@dataclass(frozen=True, slots=True)
class Handshake:
    initiator: int
    responder: int
    outcome: str
    start_ns: int
    end_ns: int
    initiator_cost: Cost
    responder_cost: Cost
    kind: str = FULL

    @property
    def latency_ns(self) -> int:
        return self.end_ns - self.start_ns


@dataclass(frozen=True, slots=True)
class _Instant:
    time_ns: int
    meters: Mapping[int, Meter]


@dataclass(slots=True)
class _Preparation:
    start: _Instant
    end: _Instant | None = None


@dataclass(slots=True)
class _Attempt:
    initiator: int
    responder: int
    start: _Instant
    kind: str
    working: set[int] = field(default_factory=set)
    outcomes: dict[int, str] = field(default_factory=dict)  # by node, in the order given
    ends: dict[int, _Instant] = field(default_factory=dict)  # by node
    parked: dict[int, _Instant] = field(default_factory=dict)
    row: int | None = None  # its place among those that are done
    ahead: list[tuple[int, _Preparation]] = field(default_factory=list)

    def cost(self, node: int, end: _Instant) -> Cost:
        if self.kind == RESUMED:
            end = (self.ends | self.parked).get(node, end)
        spans = [(self.start, end)]
        for owner, work in self.ahead:
            if owner == node and work.start.time_ns < self.start.time_ns:
                # Whatever ran on into the handshake is in the first span already.
                if work.end is not None and work.end.time_ns < self.start.time_ns:
                    spans.append((work.start, work.end))
                else:
                    spans.append((work.start, self.start))
        readings = [(a.meters[node], b.meters[node]) for a, b in spans]
        return Cost(
            sum(b.total_mj - a.total_mj for a, b in readings),
            sum(b.awake_cycles - a.awake_cycles for a, b in readings),
        )

    def outcome(self) -> str:
        """The first cause of failure. One side's word alone does not make a key."""
        agreed = OK if len(self.outcomes) == 2 else UNFINISHED
        return next((cause for cause in self.outcomes.values() if cause != OK), agreed)


class Tracker:
    """Follows the marks of a run. `done` grows as handshakes end."""

    def __init__(self) -> None:
        self.done: list[Handshake] = []
        self._open: dict[tuple[int, int, bool], _Attempt] = {}  # by node, peer, is initiator
        self._confirming: dict[int, tuple[tuple[int, int, bool], _Instant]] = {}  # since when
        self._parking: dict[int, _Attempt] = {}
        self._prepared: dict[int, list[_Preparation]] = {}
        self._preparing: dict[int, _Preparation] = {}

    def mark(self, time_ns: int, node: int, mark: Mark, meters: Mapping[int, Meter]) -> None:
        now = _Instant(time_ns, meters)
        self._give_up_confirming(node, UNCONFIRMED)  # a node does one thing at a time
        self.parked(time_ns, node, meters)
        if mark.peer is None:
            self._prepare(node, mark.starts, now)
        elif mark.peer != node and mark.peer in meters:
            side = (node, mark.peer, mark.initiator)
            if side in self._open and mark.outcome == OK and mark.kind == RESUMED:
                self._confirming[node] = side, now
            elif side in self._open:
                self._end(side, mark.outcome or UNFINISHED, now)
            if mark.starts:
                self._start(side, mark.kind, now)

    def confirm(self, time_ns: int, node: int, peer: int, meters: Mapping[int, Meter]) -> None:
        """A node says `keyed`."""
        if node in self._confirming and self._confirming[node][0][1] == peer:
            side, _ = self._confirming.pop(node)
            self._parking[node] = self._open[side]
            self._end(side, OK, _Instant(time_ns, meters))

    def parked(self, time_ns: int, node: int, meters: Mapping[int, Meter]) -> None:
        """Ends what the node's last resumption costs it, if that is still open."""
        if attempt := self._parking.pop(node, None):
            now = attempt.parked[node] = _Instant(time_ns, meters)
            if attempt.row is not None:
                row, cost = self.done[attempt.row], attempt.cost(node, now)
                self.done[attempt.row] = (
                    replace(row, initiator_cost=cost)
                    if node == attempt.initiator
                    else replace(row, responder_cost=cost)
                )

    def reboot(self, time_ns: int, node: int, meters: Mapping[int, Meter]) -> None:
        now = _Instant(time_ns, meters)
        self._give_up_confirming(node, REBOOT)
        self.parked(time_ns, node, meters)
        for attempt in self._open.values():
            if attempt.outcomes.get(node) == OK:  # confirmed, but lost before the peer's turn
                attempt.outcomes[node] = REBOOT
        for side in [side for side in self._open if side[0] == node]:
            self._end(side, REBOOT, now)
        self._prepare(node, False, now)
        self._prepared.pop(node, None)

    def finish(self, time_ns: int, meters: Mapping[int, Meter]) -> None:
        for node in list(self._parking):
            self.parked(time_ns, node, meters)
        for node in list(self._confirming):
            self._give_up_confirming(node, UNCONFIRMED)
        for side in list(self._open):
            self._end(side, UNFINISHED, _Instant(time_ns, meters))
        self.done.sort(key=lambda h: (h.start_ns, h.initiator, h.responder))

    def _give_up_confirming(self, node: int, outcome: str) -> None:
        """The console does not say when a node stopped waiting, so it ends as of its last word."""
        if node in self._confirming:
            side, since = self._confirming.pop(node)
            self._end(side, outcome, since)

    def _prepare(self, node: int, starts: bool, now: _Instant) -> None:
        if work := self._preparing.pop(node, None):
            work.end = now
        if starts:
            work = self._preparing[node] = _Preparation(now)
            self._prepared.setdefault(node, []).append(work)

    def _start(self, side: tuple[int, int, bool], kind: str, now: _Instant) -> None:
        node, peer, initiator = side
        waiting = self._open.get((peer, node, True))
        if initiator:
            attempt = _Attempt(node, peer, now, kind)
        elif waiting and waiting.kind == kind and peer not in self._confirming:
            attempt = waiting
            attempt.outcomes.pop(node, None)  # a responder may have a second go
        else:
            # With no initiator waiting, the request was stale, and answering it is a cost apart.
            attempt = _Attempt(peer, node, now, kind)
        attempt.working.add(node)
        if kind == FULL:
            attempt.ahead += [(node, work) for work in self._prepared.pop(node, [])]
        self._open[side] = attempt

    def _end(self, side: tuple[int, int, bool], outcome: str, now: _Instant) -> None:
        attempt = self._open.pop(side)
        attempt.working.remove(side[0])
        attempt.outcomes[side[0]] = outcome
        attempt.ends[side[0]] = now
        if attempt.working:
            return
        now = max(attempt.ends.values(), key=lambda end: end.time_ns)
        handshake = Handshake(
            attempt.initiator,
            attempt.responder,
            attempt.outcome(),
            attempt.start.time_ns,
            now.time_ns,
            attempt.cost(attempt.initiator, now),
            attempt.cost(attempt.responder, now),
            attempt.kind,
        )
        attempt.row = len(self.done)
        self.done.append(handshake)


def figures(handshakes: Iterable[Handshake], kind: str) -> dict[str, Any]:
    """Of those of one kind, as summary.json has them. Latency and costs are of the successful."""
    chosen = [h for h in handshakes if h.kind == kind]
    good = [h for h in chosen if h.outcome == OK]
    costs = [cost for h in good for cost in (h.initiator_cost, h.responder_cost)]
    return {
        "handshakes": len(chosen),
        "outcomes": dict(sorted(Counter(h.outcome for h in chosen).items())),
        "latency_s": spread([h.latency_ns / SECOND for h in good]),
        "handshake_mj": spread([cost.mj for cost in costs]),
        "handshake_cycles": spread([cost.cycles for cost in costs]),
    }
