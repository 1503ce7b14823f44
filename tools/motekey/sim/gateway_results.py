"""What passed between the nodes and the gateway in a run."""

import re
from collections import Counter
from typing import Any

from motekey.sim import gateway_plan
from motekey.sim.plan import Plan
from motekey.sim.record import SECOND, Event, Line, Message, Outcome
from motekey.sim.revocations import Spread

UNFINISHED = "unfinished"

_KEYED = re.compile(r"\[INFO: motekey   \] gateway keyed serial=\d+\Z")


def _seconds(time_ns: int) -> float:
    return round(time_ns / SECOND, 6)


def is_keyed(text: str) -> bool:
    """Whether a node says that a handshake with the gateway has ended well."""
    return _KEYED.search(text) is not None


class Exchange:
    def __init__(self, spread: Spread) -> None:
        self._spread = spread
        self.keyed: dict[int, int] = {}  # when each node first said that it was
        self._handshakes = 0
        self._messages: Counter[int] = Counter()
        self._outcomes: dict[int, Outcome] = {}

    def add(self, event: Event) -> None:
        match event:
            case Line(time_ns, node, text) if is_keyed(text):
                self.keyed.setdefault(node, time_ns)
                self._handshakes += 1
            case Message():
                self._messages[event.node] += 1
            case Outcome():
                self._outcomes[event.command] = event

    def unkeyed(self, plan: Plan, time_ns: int) -> list[int]:
        """Of the nodes that run, use mk_gateway.h and are not revoked."""
        able = {image for image in {node.image for node in plan.nodes} if gateway_plan.is_in(image)}
        waiting = plan.running(time_ns) - self._spread.revoked - self.keyed.keys()
        return sorted(node.id for node in plan.nodes if node.id in waiting and node.image in able)

    def commands(self, plan: Plan) -> list[dict[str, Any]]:
        sent = [step for step in plan.gateway_steps if step.kind == gateway_plan.SEND]
        ends = map(self._outcomes.get, range(len(sent)))
        return [
            {
                "node": step.node,
                "time_s": step.time_ns / SECOND,
                "payload": step.payload.hex(),
                "result": end.result if end else UNFINISHED,
                "detail": end.detail if end else "",
                "result_s": _seconds(end.time_ns) if end else None,
            }
            for step, end in zip(sent, ends, strict=True)
        ]

    def is_complete(self, plan: Plan, time_ns: int) -> bool:
        is_open = any(row["result"] == UNFINISHED for row in self.commands(plan))
        return not plan.has_gateway or not (is_open or self.unkeyed(plan, time_ns))

    def summary(self, plan: Plan, end_ns: int) -> dict[str, Any] | None:
        """Its part of summary.json. A live run's gateway keeps its messages to itself."""
        if not plan.has_gateway:
            return None
        unkeyed, is_live = self.unkeyed(plan, end_ns), plan.options.live
        return {
            "live": is_live,
            "nodes_keyed": len(self.keyed),
            "unkeyed_nodes": unkeyed,
            "revoked_nodes": sorted(self._spread.revoked),
            "last_keyed_s": _seconds(max(self.keyed.values())) if self.keyed else None,
            "handshakes": self._handshakes,
            "messages": None if is_live else self._messages.total(),
            "nodes_heard": None if is_live else len(self._messages),
            "commands": self.commands(plan),
            "events": [
                {"kind": step.kind, "time_s": step.time_ns / SECOND}
                for step in plan.gateway_steps
                if step.kind != gateway_plan.SEND
            ],
        }
