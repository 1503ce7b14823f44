"""Turns what the motes do into the record of a run, whichever engine hosts them."""

from bisect import insort
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Protocol

from motekey import emulator
from motekey.emulator.button import pin_of
from motekey.formats.identity import SINK
from motekey.sim import keys, periods
from motekey.sim.buttons import Button
from motekey.sim.plan import Plan
from motekey.sim.port import Holder
from motekey.sim.record import (
    OK,
    RESUMED,
    SECOND,
    BroadcastKey,
    End,
    Event,
    Frame,
    Line,
    LinkKey,
    Meter,
    Parked,
    Reading,
    Reboot,
    Sample,
    SharedKey,
    Table,
    is_ready,
    parse_keyed,
    parse_mark,
)
from motekey.sim.revocations import Courier, Revocation, is_new_list
from motekey.sim.schedule import Input, Switch, late_starts
from motekey.sim.sensors import Level

_SAMPLE_NS = 10 * SECOND
_CONFIRMING_NS = 60 * SECOND  # more than a node waits for its peer's hello
_WATCH_NS = SECOND // 20  # between looks at a node that parks the keys of a resumed link


@dataclass(frozen=True, slots=True)
class RawLine:
    """A console line as the UART sent it, less its ending."""

    time_ns: int
    node: int
    data: bytes


@dataclass(frozen=True, slots=True)
class _PowerCut:
    time_ns: int
    node: int


_Action = Switch | _PowerCut | Input | Button | Level | Revocation


class Host(Protocol):
    """The motes of a plan on a radio medium. Time passes only in `advance`."""

    def advance(self, until_ns: int) -> Iterator[RawLine | Frame]:
        """Runs to a time, standing still at each line, where a new call may take over.

        Raises FaultError when a node crashes.
        """

    def meter(self, node: int) -> emulator.Meter: ...

    def peak_ram(self, node: int) -> int: ...

    def read(self, node: int, address: int, size: int) -> bytes:
        """Bytes of RAM."""

    def unfinished_line(self, node: int) -> bytes:
        """Takes what the node has printed since its last line."""

    def type(self, node: int, data: bytes) -> None:
        """Connects the node's console, for good, and sends it the bytes, if any."""

    def ground_pin(self, node: int, port: int, pin: int, is_grounded: bool) -> None:
        """Closes or opens a switch from an input to ground."""

    def reboot(self, node: int) -> None:
        """Cuts the power, if there is any, and brings it back."""

    def switch_off(self, node: int) -> None:
        """Cuts the power until the next reboot."""

    def set_adc(self, node: int, channel: int, value: int) -> None:
        """What conversions give from now on, exactly, through any cut of power."""


def _text(data: bytes) -> str:
    return data.decode(errors="backslashreplace")


class _Recorder:
    def __init__(self, host: Host, plan: Plan, holder: Holder | None) -> None:
        self.host = host
        self.holder = holder
        self.currents = plan.currents
        self.images = {node.id: node.image for node in plan.nodes}
        self.running = plan.running
        self.now_ns = 0  # of the last advance
        self.resuming: dict[int, int] = {}  # the nodes that have yet to say `keyed`: until when
        self.parking: set[int] = set()  # and those that have
        self.courier = Courier(self.type_at_sink)

    def type_at_sink(self, data: bytes) -> None:
        if SINK in self.running(self.now_ns):
            self.host.type(SINK, data)

    def meters(self, nodes: Iterable[int]) -> dict[int, Meter]:
        readings = {}
        for node in nodes:
            meter = self.host.meter(node)
            used = self.currents.energy(meter)
            readings[node] = Meter(**vars(used), awake_cycles=meter.awake_cycles)
        return readings

    def sample(self, time_ns: int) -> Sample:
        readings, running = {}, self.running(time_ns)
        for node, meter in self.meters(self.images).items():
            image, read = self.images[node], partial(self.host.read, node)
            # Without power, RAM holds noise.
            timer_s = periods.longest_timer_s(image, read) if node in running else 0
            readings[node] = Reading(meter.total_mj, timer_s, periods.key_lifetime_s(image))
        return Sample(time_ns, readings)

    def line(self, time_ns: int, node: int, text: str) -> Iterator[Event]:
        if node == SINK:
            self.courier.hear(text)
        image, read = self.images[node], partial(self.host.read, node)
        if (peer := parse_keyed(text)) and peer in self.images:
            yield Line(time_ns, node, text, self.meters([node, peer]))
            if limit := keys.links_limit(image, read):
                yield Table(node, limit)
            if self.resuming.pop(node, None):
                self.parking.add(node)
            return
        mark = parse_mark(text)
        if mark is None:
            yield Line(time_ns, node, text)
            if is_ready(text) and (key := keys.shared_key(image, read)):
                yield SharedKey(key)
            elif is_new_list(text):
                yield from self.broadcast_keys(node)
            return
        self.stop_watching(node)
        if mark.kind == RESUMED and (mark.starts or mark.outcome == OK):
            self.resuming[node] = time_ns + _CONFIRMING_NS
        peers = [mark.peer] if mark.peer and mark.peer in self.images else []
        yield Line(time_ns, node, text, self.meters([node, *peers]))
        if mark.outcome == OK and peers:
            if key := keys.new_link_key(image, read, mark.address):
                yield LinkKey(node, peers[0], key)
            yield from self.broadcast_keys(node)

    def broadcast_keys(self, node: int) -> Iterator[BroadcastKey]:
        for index, key in keys.broadcast_keys(self.images[node], partial(self.host.read, node)):
            yield BroadcastKey(index, key)

    def stop_watching(self, node: int) -> None:
        self.resuming.pop(node, None)
        self.parking.discard(node)

    def is_watching(self) -> bool:
        return bool(self.parking) or max(self.resuming.values(), default=0) > self.now_ns

    def parked(self) -> Iterator[Parked]:
        for node in sorted(self.parking):
            if not keys.is_parking(self.images[node], partial(self.host.read, node)):
                self.parking.remove(node)
                yield Parked(self.now_ns, node, self.meters([node])[node])

    def serve(self, holder: Holder, time_ns: int) -> Iterator[Event]:
        for given in holder.serve(time_ns):
            if not isinstance(given, bytes):
                yield given
            elif SINK in self.running(time_ns):
                self.host.type(SINK, given)

    def attended(self, holder: Holder, until_ns: int) -> Iterator[RawLine | Event]:
        """The host's advance, which also stands still whenever the port's holder is due."""
        while True:
            stop_ns = min(holder.due_ns, until_ns)
            for seen in self.host.advance(stop_ns):
                yield seen
                if isinstance(seen, RawLine) and seen.node == SINK:
                    holder.hear(seen.time_ns, seen.data)
                    yield from self.serve(holder, seen.time_ns)
                    if holder.due_ns < stop_ns:
                        break
            else:
                if holder.due_ns <= stop_ns:
                    yield from self.serve(holder, stop_ns)
                if stop_ns == until_ns:
                    return

    def advance(self, until_ns: int) -> Iterator[Event]:
        senders = set()  # RAM can be read only where the host stands still
        holder = self.holder
        for seen in self.attended(holder, until_ns) if holder else self.host.advance(until_ns):
            if isinstance(seen, Frame):
                if seen.node in self.images and keys.may_show_broadcast_key(seen.data):
                    senders.add(seen.node)
                yield seen
            elif isinstance(seen, RawLine):
                yield from self.line(seen.time_ns, seen.node, _text(seen.data))
            else:
                yield seen
        self.now_ns = until_ns
        for node in sorted(senders):
            yield from self.broadcast_keys(node)

    def unfinished_line(self, now_ns: int, node: int) -> Iterator[Line]:
        if data := self.host.unfinished_line(node):
            yield Line(now_ns, node, _text(data))

    def act(self, action: _Action) -> Iterator[Event]:
        match action:
            case Revocation():
                self.courier.add(action)
            case Input(_, node, data):
                self.host.type(node, data)
            case Level(_, node, channel, counts):
                self.host.set_adc(node, channel, counts)
            case Button(_, node, is_down):
                self.host.ground_pin(node, *pin_of(self.images[node]), is_down)
            case Switch(_, node, on=True):
                self.host.reboot(node)
            case Switch(time_ns, node) | _PowerCut(time_ns, node):
                stays_off = isinstance(action, Switch)
                yield from self.unfinished_line(time_ns, node)
                self.stop_watching(node)
                yield Reboot(time_ns, node, self.meters(self.images), stays_off)
                (self.host.switch_off if stays_off else self.host.reboot)(node)


def _agenda(plan: Plan) -> deque[_Action]:
    """In order of time. At one instant, power comes first."""
    late = late_starts(plan.switches)
    connected = {line.node for line in plan.inputs} | ({SINK} if plan.has_gateway else set())
    actions: list[_Action] = [
        # The engine itself switches each node on for the first time.
        *(switch for switch in plan.switches if late.get(switch.node) != switch.time_ns),
        # Until then it has no power to cut.
        *(_PowerCut(time, node) for time, node in plan.reboots if node in plan.running(time - 1)),
        *(() if plan.has_gateway else plan.lists),  # or else they are its business
        *plan.levels,
        # A node that will be typed at has its console connected from the start.
        *(Input(0, node, b"") for node in sorted(connected)),
        *plan.inputs,
        *plan.buttons,
    ]
    return deque(sorted(actions, key=lambda action: action.time_ns))


class Recording:
    """The record of a plan, a stretch at a time."""

    def __init__(self, host: Host, plan: Plan, holder: Holder | None = None) -> None:
        self._recorder = _Recorder(host, plan, holder)
        self._nodes = [node.id for node in plan.nodes]
        self._agenda = _agenda(plan)
        self._step_ns = SECOND

    @property
    def now_ns(self) -> int:
        return self._recorder.now_ns

    def until(
        self, limit_ns: int, carry_on: Callable[[int], bool] = lambda _: True
    ) -> Iterator[Event]:
        recorder, agenda = self._recorder, self._agenda
        while self.now_ns < limit_ns:
            # Only whole seconds decide, so that a run does not depend on where it was paused.
            if self.now_ns % SECOND == 0:
                if not carry_on(self.now_ns):
                    break
                recorder.courier.repeat()
                self._step_ns = _WATCH_NS if recorder.is_watching() else SECOND
            next_ns = min((self.now_ns // self._step_ns + 1) * self._step_ns, limit_ns)
            while agenda and agenda[0].time_ns <= next_ns:
                time_ns = agenda[0].time_ns
                yield from recorder.advance(time_ns)
                while agenda and agenda[0].time_ns == time_ns:
                    yield from recorder.act(agenda.popleft())
            yield from recorder.advance(next_ns)
            if next_ns % self._step_ns == 0:
                yield from recorder.parked()
            if next_ns % _SAMPLE_NS == 0:
                yield recorder.sample(next_ns)

    def act(self, plan: Plan, action: Switch | Input | Button) -> Iterator[Event]:
        """Does now what `plan` has added to the one before."""
        self._recorder.running = plan.running
        return self._recorder.act(action)

    def later(self, action: Button) -> None:
        insort(self._agenda, action, key=lambda due: due.time_ns)

    def end(self) -> Iterator[Event]:
        recorder, nodes = self._recorder, self._nodes
        if recorder.holder:
            yield from recorder.holder.end()
        for node in nodes:
            yield from recorder.unfinished_line(self.now_ns, node)
        peaks = {node: recorder.host.peak_ram(node) for node in nodes}
        yield End(self.now_ns, recorder.meters(nodes), peaks)


def record(
    host: Host, plan: Plan, limit_ns: int, carry_on: Callable[[int], bool], holder: Holder | None
) -> Generator[Event, None, None]:
    """The record of `plan` up to a time limit.

    Each simulated second, once it has yielded all that came before, it asks whether to carry on.
    """
    recording = Recording(host, plan, holder)
    yield from recording.until(limit_ns, carry_on)
    yield from recording.end()
