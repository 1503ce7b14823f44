"""Follows an application's packets from their sender to the node that prints them.

A packet is known by its sender and its number. Numbers start again after a reboot, and wrap round,
so an arrival belongs to the latest packet that was sent with its number.
"""

from array import array
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Self

from motekey.common.text import printable
from motekey.formats.identity import SINK
from motekey.sim import patterns
from motekey.sim.patterns import Packet, Patterns
from motekey.sim.plan import Plan
from motekey.sim.record import SECOND, Event, Line, Message
from motekey.sim.spread import spread

_LEAST_WAIT_S = 5  # before a packet that has not arrived counts as lost


@dataclass(slots=True)
class Tally:
    """Of the packets that one node has sent."""

    sent: int = 0
    duplicates: int = 0
    delays_s: "array[float]" = field(default_factory=lambda: array("d"))

    @property
    def delivered(self) -> int:
        return len(self.delays_s)


@dataclass(slots=True)
class _Journey:
    sent_ns: int
    receivers: tuple[int, ...] = ()


def _runs(plan: Plan, process: str, line: bytes) -> bool:
    """By a symbol, since a sweep keeps images but not their names; and by the line for sending,
    which an application that began as a copy of ours may lack."""
    images = {node.image for node in plan.nodes if node.image}
    return any(process in image.symbols and line in image.flash for image in images)


class Delivery:
    def __init__(
        self,
        nodes: Iterable[int],
        own: Patterns | None,
        sink: int | None,
        pings: bool = False,
        collects: bool = False,
        sees_messages: bool = False,
    ) -> None:
        ours = [patterns.VALVE] if sees_messages else [patterns.COLLECT, patterns.PING]
        self._patterns = [own] if own else ours
        self._journeys: dict[Packet, _Journey] = {}
        self._expected = bool(own or collects or pings)
        self.sink = sink or (SINK if collects else None)
        self.tallies = {node: Tally() for node in nodes}
        self.unmatched = 0  # arrivals of packets that nobody was seen to send

    @classmethod
    def of(cls, plan: Plan) -> Self:
        return cls(
            (node.id for node in plan.nodes),
            patterns.given(plan.options.sent_pattern, plan.options.received_pattern),
            plan.options.sink or (SINK if plan.has_gateway else None),
            _runs(plan, "ping_process", b"sending %u"),
            _runs(plan, "collect_process", b"sample number="),
            plan.options.gateway,  # a live run sees no message arrive
        )

    @property
    def is_measured(self) -> bool:
        """Whether we know how this application speaks of its packets."""
        return self._expected or any(tally.sent for tally in self.tallies.values())

    def is_silent(self, node: int) -> bool:
        return node != self.sink and not self.tallies[node].sent

    def add(self, event: Event) -> None:
        if isinstance(event, Line) and event.node in self.tallies:
            self._line(event.time_ns, event.node, printable(event.text))
        elif isinstance(event, Message):  # patterns see it as a line of the sink's
            text = printable(event.payload.decode(errors="backslashreplace"))
            self._line(event.time_ns, SINK, f"message node={event.node} text={text}")

    def _line(self, time_ns: int, node: int, text: str) -> None:
        for kind in self._patterns:
            # First, since a loose pattern for sending may fit the other line too.
            if packet := kind.receiving(text):
                self._receive(time_ns, node, packet)
            elif packet := kind.sending(node, text):
                if kind is patterns.COLLECT:  # even from a stripped image
                    self.sink = self.sink or SINK
                self._send(time_ns, packet)

    def _send(self, time_ns: int, packet: Packet) -> None:
        if packet[0] != self.sink:
            self.tallies[packet[0]].sent += 1
            self._journeys[packet] = _Journey(time_ns)

    def _receive(self, time_ns: int, node: int, packet: Packet) -> None:
        origin = packet[0]
        if origin == self.sink or self.sink not in (None, node):
            return
        journey = self._journeys.get(packet)
        if journey is None:
            self.unmatched += 1
        elif node in journey.receivers:
            self.tallies[origin].duplicates += 1
        else:
            if not journey.receivers:
                self.tallies[origin].delays_s.append((time_ns - journey.sent_ns) / SECOND)
            journey.receivers += (node,)

    @property
    def delays_s(self) -> list[float]:
        return [delay for tally in self.tallies.values() for delay in tally.delays_s]

    def under_way(self, now_ns: int) -> int:
        """The packets that have not arrived, but have had no longer than some that did."""
        since_ns = now_ns - max([_LEAST_WAIT_S, *self.delays_s]) * SECOND
        return sum(not j.receivers and j.sent_ns >= since_ns for j in self._journeys.values())

    def columns(self, node: int) -> dict[str, Any]:
        """Its part of a row of nodes.csv."""
        tally = self.tallies[node]
        delay = spread(tally.delays_s) or {}
        found = {
            "packets_sent": tally.sent,
            "packets_delivered": tally.delivered,
            "duplicates": tally.duplicates,
            "delivery_ratio": tally.delivered / tally.sent if tally.sent else None,
            **{f"delay_{name}_s": delay.get(name) for name in ("median", "mean", "max")},
        }
        return found if self.is_measured else dict.fromkeys(found)

    def summary(self, now_ns: int, running: Iterable[int]) -> dict[str, Any] | None:
        """Its part of summary.json."""
        if not self.is_measured:
            return None
        tallies, delays_s = self.tallies.values(), self.delays_s
        sent = sum(tally.sent for tally in tallies)
        return {
            "sent": sent,
            "delivered": len(delays_s),
            "duplicates": sum(tally.duplicates for tally in tallies),
            "ratio": round(len(delays_s) / sent, 6) if sent else None,
            "delay_s": spread(delays_s),
            "under_way": self.under_way(now_ns),
            "unmatched": self.unmatched,
            "silent_nodes": sorted(filter(self.is_silent, running)),
        }
