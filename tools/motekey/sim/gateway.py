"""--gateway: the core of `motekey gateway` on the sink's console, in simulated time."""

import math
import random
from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from motekey.gateway import folder as gateway_folder
from motekey.gateway import outcomes, store
from motekey.gateway.core import Gateway
from motekey.gateway.surroundings import Surroundings
from motekey.sim import gateway_plan
from motekey.sim.gateway_plan import REBOOT, SEND, START, STOP, Step
from motekey.sim.plan import Plan
from motekey.sim.record import SECOND, Event, Message, Notice, Outcome
from motekey.sim.revocations import Courier

_NEVER = 2**63
_MARGIN_NS = 1000  # so that rounding never serves the core just short of its deadline


class SimulatedGateway:
    """A port.Holder. Without a folder, its database is in memory."""

    def __init__(self, plan: Plan, folder: Path | None) -> None:
        assert plan.gateway_identity
        self._credentials, self._roster = plan.gateway_identity
        self._folder = folder
        self._steps = deque(plan.gateway_steps)
        self._lists = deque(plan.lists)
        self._now_ns = 0
        self._given: list[bytes | Event] = []
        self._commands = 0
        self._open: set[int] = set()  # the commands that have no outcome yet
        self._courier = Courier(self._relay)
        self._repeat_ns = 0  # when the courier is due
        self._world = Surroundings(
            monotonic=self._seconds,
            wall=self._seconds,
            entropy=random.Random(f"gateway {plan.seed}").randbytes,
            on_message=self._stored,
            on_note=self._note,
        )
        if folder:
            gateway_folder.create(folder, self._credentials, self._roster)
        self._store = self._opened()
        self._core: Gateway | None = None
        if not gateway_plan.starts_late(plan.gateway_steps):
            self._start()

    @property
    def due_ns(self) -> int:
        return min(
            self._steps[0].time_ns if self._steps else _NEVER,
            self._lists[0].time_ns if self._lists else _NEVER,
            self._repeat_ns if self._courier.is_busy else _NEVER,
            math.ceil(self._core.deadline * SECOND) + _MARGIN_NS if self._core else _NEVER,
        )

    def later(self, step: Step) -> None:
        """Adds a step after all others."""
        self._steps.append(step)

    def hear(self, time_ns: int, line: bytes) -> None:
        self._now_ns = time_ns
        if self._core:
            self._core.receive(line + b"\n")
            self._poll()
        self._courier.hear(line.decode(errors="replace"))

    def serve(self, time_ns: int) -> Iterator[bytes | Event]:
        self._now_ns = time_ns
        while self._steps and self._steps[0].time_ns <= time_ns:
            self._take(self._steps.popleft())
        if self._repeat_ns <= time_ns:
            self._repeat_ns = time_ns + SECOND
            self._courier.repeat()
        while self._lists and self._lists[0].time_ns <= time_ns:
            revocation = self._lists.popleft()
            self._courier.add(revocation)
            self._roster = replace(self._roster, revocations=revocation.signed)
            if self._core:
                self._core.learn(self._roster)
        self._poll()
        given, self._given = self._given, []
        return iter(given)

    def end(self) -> Iterator[Event]:
        """Commands that are still under way get no outcome."""
        self._open.clear()
        if self._core:
            self._core.close()
            self._core = None
        return (given for given in self._given if not isinstance(given, bytes))

    def messages(self) -> Iterator[dict[str, object]]:
        """All that the database holds, as messages.jsonl has them."""
        last = 0
        while found := self._store.messages(after=last):
            for message in found:
                time = round(message.time, 6)
                yield {"time": time, "node": message.node, "payload": message.payload.hex()}
            last = found[-1].id

    def close(self) -> None:
        self._store.close()

    def _seconds(self) -> float:
        return self._now_ns / SECOND

    def _opened(self) -> store.Store:
        return store.Store(self._folder and self._folder / gateway_folder.DATABASE, durable=False)

    def _start(self) -> None:
        self._core = Gateway(self._credentials, self._roster, self._store, self._world)
        self._core.connect()
        self._poll()

    def _stop(self, core: Gateway, is_crash: bool) -> None:
        if not is_crash:
            core.close()
        self._core = None
        for command in sorted(self._open):  # as `motekey send` would find
            unknown = outcomes.Result.NOT_CONFIRMED, "the gateway was killed before it answered"
            self._ended(command, outcomes.Outcome(*unknown))
        self._store.abandon()
        if self._folder:
            self._store.close()
            self._store = self._opened()

    def _take(self, step: Step) -> None:
        if self._core and step.kind == SEND:
            self._open.add(command := self._commands)
            self._commands += 1
            self._core.command(step.node, step.payload, partial(self._ended, command))
            self._poll()
            return
        self._note(str(step))
        if self._core and step.kind in (STOP, REBOOT):
            self._stop(self._core, is_crash=step.kind == REBOOT)
        if step.kind in (START, REBOOT):
            self._start()

    def _poll(self) -> None:
        if self._core and (typed := self._core.poll()):
            self._given.append(typed)

    def _relay(self, data: bytes) -> None:
        """As `motekey deliver` does: through the gateway if that runs, and else at the port."""
        if self._core:
            self._core.relay(data)
            self._poll()
        else:
            self._given.append(data)

    def _stored(self, message: store.Message) -> None:
        self._given.append(Message(self._now_ns, message.node, message.payload))

    def _note(self, text: str) -> None:
        self._given.append(Notice(self._now_ns, text))

    def _ended(self, command: int, outcome: outcomes.Outcome) -> None:
        if command in self._open:
            self._open.remove(command)
            self._given.append(Outcome(self._now_ns, command, str(outcome.result), outcome.detail))
