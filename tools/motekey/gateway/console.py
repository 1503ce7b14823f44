"""The sink's console: its lines, and whose turn it is to be sent one."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import Enum, auto

from motekey.common.errors import MotekeyError
from motekey.formats.identity import MAX_NODE_ID
from motekey.gateway import bodies
from motekey.gateway.outbox import Outbox
from motekey.gateway.routes import MAX_HOPS, Routes
from motekey.gateway.surroundings import Notes, Surroundings
from motekey.revocation import session

_LONGEST_LINE = 1024
_ANSWER_S = 1.5
_FULL_S = 0.1  # before a packet is offered again
_KEEP_AWAKE_S = 10
_AWAKE_S = 20  # a MICAz listens for 28
_SILENCE_S = 20
_GUEST_S = 3  # how long after a delivery's last line the console's other talk is left to it
_READ_AGAIN_S = 30
_READ_TRIES = 3

_DOWN = b"mk fffd"
_NOTHING = _DOWN + b"0000\n"
_OURS = "[INFO: motekey   ] "
_UP = re.compile(
    rf"up node=(\d{{1,5}}) hops=(\d{{1,3}}) bytes=((?:[0-9a-f]{{2}}){{2,{bodies.MAX_UP}}})"
)
_TAKEN = re.compile(r"down sink=(\d{1,5}) taken=([01])")
_NO_GATEWAY = "list at=32765 bytes="
_GUEST_LINE = re.compile(rb"mk (?!fffd)(?:[0-9a-f]{2}){3,18}")
_NOT_TEXT = re.compile("[\x00-\x06\x0e-\x1a\x1c-\x1f\ufffd]")
_GARBAGE = "the port carries something other than a sink's lines: check --port and --baud"


@dataclass(frozen=True)
class Up:
    origin: bodies.Origin
    body: bytes


class _Sent(Enum):
    NOTHING = auto()
    PACKET = auto()
    QUESTION = auto()  # of the revocations' protocol


class Console:
    """The sink takes one line at a time. Packets and the revocations' protocol take turns."""

    def __init__(
        self,
        world: Surroundings,
        note: Notes,
        routes: Routes,
        outbox: Outbox,
        on_list: Callable[[bytes], bool],
    ) -> None:
        """`on_list` is given the sink's list, and tells whether that arrived whole."""
        self._now, self._on_line, self._note = world.monotonic, world.on_line, note
        self._routes, self._outbox, self._on_list = routes, outbox, on_list
        self._guest_at = self._read_at = float("-inf")
        self._guest_line: bytes | None = None
        self._reading = session.Reading()
        self._reads_left = 0
        self._reset(is_open=False)

    def _reset(self, is_open: bool) -> None:
        self.is_open = is_open
        self._unfinished = b""
        self._sent: _Sent | None = None  # what awaits its answer
        self._last = _Sent.NOTHING
        self._sent_at = self._offer_at = float("-inf")
        self._answered_at = self._now()
        self._is_awake = self._is_greeted = False

    def connect(self) -> None:
        self._reset(is_open=True)
        self._read_at = float("-inf")
        self.read_list()

    def disconnect(self) -> None:
        self._reset(is_open=False)

    @property
    def is_reading(self) -> bool:
        return self._reads_left > 0

    @property
    def has_guest(self) -> bool:
        return self._now() < self._guest_at + _GUEST_S

    def read_list(self) -> None:
        if not self._reads_left:
            self._reading = session.Reading()
        self._reads_left = _READ_TRIES

    def relay(self, data: bytes) -> None:
        """Lines from a delivery, of which only the last is still wanted."""
        for line in data.split(b"\n"):
            if _GUEST_LINE.fullmatch(line):
                self._guest_line, self._guest_at = line + b"\n", self._now()

    def receive(self, data: bytes) -> Iterator[Up]:
        *lines, unfinished = (self._unfinished + data).split(b"\n")
        if len(unfinished) > 2 * _LONGEST_LINE:
            self._note(_GARBAGE, "garbage")
            unfinished = unfinished[-_LONGEST_LINE:]
        self._unfinished = unfinished
        for line in lines:
            before, ours, text = line[-_LONGEST_LINE:].decode(errors="replace").rpartition(_OURS)
            if len(line) > _LONGEST_LINE or _NOT_TEXT.search(before + text):
                self._note(_GARBAGE, "garbage")
            if ours and (up := self._take(text.rstrip())):
                yield up

    def _take(self, text: str) -> Up | None:
        if (up := _UP.fullmatch(text)) and 1 <= int(up[1]) <= MAX_NODE_ID:
            body, hops = bytes.fromhex(up[3]), min(int(up[2]), MAX_HOPS)
            return Up(bodies.Origin(int(up[1]), hops, int.from_bytes(body[:2])), body[2:])
        if (down := _TAKEN.fullmatch(text)) and 1 <= int(down[1]) <= MAX_NODE_ID:
            self._take_receipt(int(down[1]), down[2] == "1")
        elif text.startswith(("up ", "down ")):
            self._note("a line from the sink arrived damaged", "damaged")
        elif text == _NO_GATEWAY:
            self._note("the sink's application does not use mk_gateway.h", "no gateway")
            self._answered(_Sent.NOTHING)
        elif session.is_answer(_OURS + text):
            self._take_answer(_OURS + text)
        return None

    def _answered(self, *kinds: _Sent) -> None:
        self._answered_at, self._is_awake = self._now(), True
        if self._sent in kinds:
            self._sent = None

    def _take_receipt(self, sink: int, is_taken: bool) -> None:
        self._routes.sink = sink
        if not self._is_greeted:
            self._is_greeted = True
            self._note(f"the sink answers: it is node {sink}")
        if self._sent == _Sent.PACKET and is_taken:
            self._outbox.taken()
        elif self._sent == _Sent.PACKET:
            self._offer_at = self._now() + _FULL_S
        self._answered(_Sent.NOTHING, _Sent.PACKET)

    def _take_answer(self, text: str) -> None:
        was_asked = self._sent == _Sent.QUESTION
        self._answered(_Sent.QUESTION)
        if self.has_guest:
            self._on_line(text)
        elif was_asked and self.is_reading:
            try:
                has_moved = self._reading.hear(text)
            except MotekeyError:
                has_moved = False
            if self._reading.done and self._on_list(self._reading.signed):
                self._reads_left, self._read_at = 0, self._now()
            elif not has_moved:
                self._misread()

    def _misread(self) -> None:
        self._reading, self._reads_left = session.Reading(), self._reads_left - 1
        if not self._reads_left:
            self._read_at = self._now()
            self._note("cannot read a revocation list of this authority's from the sink", "list")

    def _reading_time(self) -> float:
        if not (self.is_reading and self._is_awake):
            return float("inf")
        return max(self._read_at + _READ_AGAIN_S, self._guest_at + _GUEST_S)

    def _question(self) -> tuple[_Sent, bytes] | None:
        if line := self._guest_line:
            self._guest_line = None
            if self.has_guest:
                self._reading = session.Reading()  # the list may change under it
                return _Sent.QUESTION, line
        return (_Sent.QUESTION, self._reading.line) if self._now() >= self._reading_time() else None

    def _packet(self) -> tuple[_Sent, bytes] | None:
        if self._is_awake and self._now() >= self._offer_at and (packet := self._outbox.packet()):
            return _Sent.PACKET, _DOWN + packet.hex().encode() + b"\n"
        return None

    def _give_up_waiting(self) -> None:
        if self._sent == _Sent.QUESTION and self.is_reading and not self.has_guest:
            self._misread()
        self._sent, self._is_awake = None, False
        if self._now() - self._answered_at > _SILENCE_S:
            self._note("the sink does not answer: check --port, --baud and its power", "silent")
            self._is_greeted = False
            self.read_list()  # another may have used it meanwhile

    def poll(self) -> bytes:
        """The bytes to send now."""
        now = self._now()
        if self._sent and now >= self._sent_at + _ANSWER_S:
            self._give_up_waiting()
        if self._sent or not self.is_open:
            return b""
        self._is_awake &= now < self._answered_at + _AWAKE_S
        if self._last == _Sent.QUESTION:
            chosen = self._packet() or self._question()
        else:
            chosen = self._question() or self._packet()
        if not chosen and self._is_awake and now < self._sent_at + _KEEP_AWAKE_S:
            return b""
        self._last, line = chosen or (_Sent.NOTHING, _NOTHING)
        self._sent, self._sent_at = self._last, now
        return line if self._is_awake else session.WAKE + line

    @property
    def deadline(self) -> float:
        if not self.is_open:
            return float("inf")
        if self._sent:
            return self._sent_at + _ANSWER_S
        offer_at = self._offer_at if self._outbox else float("inf")
        return min(offer_at, self._reading_time(), self._sent_at + _KEEP_AWAKE_S)
