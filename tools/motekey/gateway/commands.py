"""Commands: one at a time for each node, and carried out at most once, within their life."""

import sqlite3
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from motekey.gateway import bodies, oscore
from motekey.gateway.clocks import Stamp
from motekey.gateway.outbox import Lane, Parcel
from motekey.gateway.outcomes import LIFE_S, MAX_PAYLOAD, Outcome, Result
from motekey.gateway.parts import Parts
from motekey.gateway.store import Node

MAX_WAITING = 16  # for one node
MAX_IN_ALL = 4096

# A sequence number is never below this count of ticks of the wall clock. No node can be sent
# commands that fast, so a database that was restored from a backup does not repeat one either.
_TICKS_A_SECOND = 256
_HIGHEST_FLOOR = 2**40 - 2**32
_LAST_DEADLINE = 2**32 - 1
_ASK = 0  # the deadline that only asks for the clock
_FIRST_REPEAT_S, _HOP_S, _SLOWER = 2.1, 0.375, 1.25  # a node answers once in 2 s


@dataclass
class _Try:
    """A request under one sequence number. Each repeat has the same bytes."""

    keys: tuple[bytes | None, bytes | None]  # the node's secret and its boot id
    context: oscore.Context
    binding: Any
    deadline: int
    parcel: Parcel
    pause_s: float
    repeat_at: float = float("inf")  # until its sequence number is on the disk


@dataclass
class _Command:
    payload: bytes
    given: float
    done: Callable[[Outcome], None]
    out: _Try | None = None

    @property
    def may_have_arrived(self) -> bool:
        return self.out is not None and self.out.deadline != _ASK and self.out.parcel.has_left


class Commands:
    def __init__(self, parts: Parts) -> None:
        self._parts, self._now = parts, parts.world.monotonic
        self._queues: dict[int, deque[_Command]] = {}
        self._stamps: dict[int, Stamp] = {}
        self._stirred: dict[int, None] = {}  # the nodes whose first command needs a look
        self.deadline = float("inf")

    def add(self, node: int, payload: bytes, given: float, done: Callable[[Outcome], None]) -> None:
        if len(payload) > MAX_PAYLOAD:
            cause = f"a command has at most {MAX_PAYLOAD} bytes, and this has {len(payload)}"
        elif len(self._queues.get(node, ())) >= MAX_WAITING:
            cause = f"{MAX_WAITING} commands are already waiting for node {node}"
        elif sum(map(len, self._queues.values())) >= MAX_IN_ALL:
            cause = f"{MAX_IN_ALL} commands are already waiting"
        else:
            self._queues.setdefault(node, deque()).append(_Command(payload, given, done))
            self._stirred[node] = None
            return
        done(Outcome(Result.NOT_SENT, cause))

    def stamp(self, node: int, boot: bytes, clock: int) -> None:
        """From a fresh request of the node's present boot."""
        self._stamps[node] = Stamp(boot, clock, self._now()).or_better(self._stamps.get(node))
        if node in self._queues:
            self._stirred[node] = None

    def review(self) -> None:
        self._stirred.update(dict.fromkeys(self._queues))

    def _end(self, node: int, result: Result, detail: str) -> None:
        command = self._queues[node].popleft()
        if command.out:
            command.out.parcel.cancel()
            command.out = None
        if self._queues[node]:
            self._stirred[node] = None
        else:
            del self._queues[node]
        command.done(Outcome(result, detail))

    def _give_up(self, node: int, cause: str) -> None:
        if self._queues[node][0].may_have_arrived:
            unknown = f"{cause}, so it is unknown whether the command was carried out"
            self._end(node, Result.NOT_CONFIRMED, unknown)
        else:
            self._end(node, Result.NOT_SENT, cause)

    def close(self, cause: str) -> None:
        while self._queues:
            self._give_up(next(iter(self._queues)), cause)

    def take(self, origin: bodies.Origin, response: bodies.Response) -> None:
        number = origin.node
        if number not in self._queues or not (out := self._queues[number][0].out):
            return
        opened, node = out.context.open(response, out.binding), self._parts.store.node(number)
        if not (opened and node) or len(opened.payload) != 4:
            return
        if node.serial in self._parts.standing.serials:
            return
        stamp = Stamp(out.keys[1] or b"", int.from_bytes(opened.payload), self._now())
        is_current = out.keys == (node.secret, node.boot)
        if is_current:
            # A refusal shows what was believed to be wrong, as for a simulation that was paused.
            is_refusal = opened.code == oscore.UNAUTHORIZED
            self._stamps[number] = stamp.or_better(None if is_refusal else self._stamps.get(number))
        if out.deadline == _ASK or opened.code == oscore.UNAUTHORIZED:
            out.parcel.cancel()
            self._queues[number][0].out, self._stirred[number] = None, None
        elif opened.code == oscore.CHANGED:
            self._end(number, Result.ARRIVED, f"node {number} has had the command")
        elif opened.code == oscore.NOT_FOUND:
            detail = f"the application on node {number} has no input callback"
            self._end(number, Result.TAKES_NO_COMMANDS, detail)
        else:
            self._give_up(number, f"node {number} answered with the code {opened.code:#04x}")
        if is_current:
            self._parts.save_heard(node, origin)

    def _obstacle(self, number: int, node: Node | None) -> str | None:
        standing = self._parts.standing
        if standing.is_revoked(number, node):
            return f"node {number} is revoked"
        if not node and number not in standing.roster.members:
            return f"node {number} is unknown: `motekey status` lists the nodes"
        if not node or not (
            node.next_secret or (node.secret and node.serial not in standing.serials)
        ):
            return f"node {number} has not keyed with the gateway yet"
        return None

    def _look(self, number: int) -> None:
        command, node = self._queues[number][0], self._parts.store.node(number)
        if cause := self._obstacle(number, node):
            self._give_up(number, cause)
            return
        assert node is not None
        if command.out and command.out.keys != (node.secret, node.boot):
            if command.may_have_arrived:
                self._give_up(number, f"node {number} restarted or keyed anew before it answered")
                return
            command.out.parcel.cancel()
            command.out = None
        if not command.out:
            self._start(command, node)

    def _start(self, command: _Command, node: Node) -> None:
        parts, number = self._parts, node.node
        if not (context := parts.keyring.context(node.serial, node.secret, node.boot or b"")):
            return  # it has just keyed, and its first request is on the way
        if (path := parts.routes.path(number)) is None:
            self._give_up(number, f"no path to node {number} is known")
            return
        deadline, payload = _ASK, b""
        if (stamp := self._stamps.get(number)) and stamp.boot == node.boot:
            deadline, payload = stamp.deadline(command.given, LIFE_S), command.payload
            if not stamp.at_least(self._now()) < deadline <= _LAST_DEADLINE:
                self._give_up(number, f"the command did not reach node {number} in time")
                return
        floor = min(int(parts.world.wall() * _TICKS_A_SECOND), _HIGHEST_FLOOR)
        node.sequence = max(node.sequence + 1, floor)
        body, binding = context.command(node.sequence, deadline.to_bytes(4) + payload)
        parcel = Parcel(number, body, command.given + LIFE_S)
        pause_s = _FIRST_REPEAT_S + _HOP_S * len(path)
        out = _Try((node.secret, node.boot), context, binding, deadline, parcel, pause_s)

        def reserved(is_kept: bool) -> None:
            if command.out is out and is_kept:
                out.repeat_at = self.deadline = self._now()
            elif command.out is out:
                self._give_up(number, "the gateway cannot write to its database")

        parts.store.save(node)
        command.out = out
        parts.store.then(reserved)

    def _tend(self, number: int) -> None:
        now = self._now()
        while number in self._queues and now >= self._queues[number][0].given + LIFE_S:
            out = self._queues[number][0].out
            silent = "the sink" if out and not out.parcel.has_left else f"node {number}"
            self._give_up(number, f"{silent} did not answer within {LIFE_S} s")
        if number in self._queues and (out := self._queues[number][0].out) and now >= out.repeat_at:
            self._parts.outbox.put(Lane.COMMANDS, number, out.parcel)
            out.repeat_at, out.pause_s = now + out.pause_s, out.pause_s * _SLOWER

    def _look_at_stirred(self) -> None:
        while self._stirred:
            del self._stirred[number := next(iter(self._stirred))]
            if number not in self._queues:
                continue
            self.deadline = self._now()
            if self._now() >= self._queues[number][0].given + LIFE_S:
                continue
            try:
                self._look(number)
            except sqlite3.Error:
                self._give_up(number, "the gateway cannot use its database")
                raise

    def poll(self) -> None:
        self._look_at_stirred()
        while self._now() >= self.deadline:
            for number in list(self._queues):
                self._tend(number)
            self._look_at_stirred()
            heads = [queue[0] for queue in self._queues.values()]
            times = [each.given + LIFE_S for each in heads]
            times += [each.out.repeat_at for each in heads if each.out]
            self.deadline = min(times, default=float("inf"))
