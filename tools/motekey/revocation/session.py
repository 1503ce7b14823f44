"""The sender's side of the serial protocol (docs/reference/formats.md). It does no I/O."""

import hmac
import re
import secrets
from collections.abc import Callable, Generator, Mapping
from dataclasses import dataclass
from types import MappingProxyType
from typing import TypeVar

from motekey.common.errors import MotekeyError
from motekey.revocation import lists

_PIECE_BYTES = 16
_LONGEST_LIST = lists.HEAD_BYTES + 2 * lists.CAPACITY
_READ_FROM, _NEIGHBOUR, _CHALLENGE = 0x8000, 0xFFFE, 0xFFFF  # offsets that ask
_RADIO_PIECES = 6
_RADIO_TRIES = 12  # for each; a neighbour that has no list never answers
_ATTEMPTS = 3  # noise on the line looks like a forgery to either end
WAKE = bytes(3000) + b"\n"  # 0.26 s, longer than a MICAz ever sleeps
_OK, _AGAIN, _STATE, _SPACE, _CREDENTIAL = 0, 1, -2, -3, -10  # of mk_status
_ANSWER = re.compile(
    r"\] (?:delivery status=(?P<status>-?\d{1,3}) next=(?P<next>\d{1,5})"
    r" number=(?P<number>\d{1,5}) mark=[0-9a-f]{8}"
    r"|list at=(?P<at>\d{1,5}) bytes=(?P<bytes>(?:[0-9a-f]{2}){0,16})"
    r"|neighbour rank=(?P<rank>\d{1,3}) asked=(?P<asked>[01])"
    r"|neighbour piece=(?P<piece>\d) bytes=(?P<part>(?:[0-9a-f]{2}){0,68})"
    r"|sink address=(?P<address>[0-9a-f]{16}) proof=(?P<proof>[0-9a-f]{32}))\Z"
)
_RECONCILE = "If this folder is an old copy, use the latest, or `motekey deliver --reconcile`"

_T = TypeVar("_T")
_Script = Generator[bytes, re.Match[str], _T]  # yields each line, and is sent each answer


@dataclass(frozen=True)
class Sink:
    """What the device on the port says of itself."""

    address: bytes
    signed: bytes  # its list; empty if it has none
    doubt: str | None  # None once it has proved both with the key of a node that is not revoked


def is_answer(text: str) -> bool:
    return _ANSWER.search(text) is not None


def _line(offset: int, piece: bytes) -> bytes:
    return f"mk {offset:04x}{piece.hex()}\n".encode()


class Inquiry:
    """Finds out who is on the port, and reads its list. It sends no secret.

    Send `call()`; then again at once when `hear` says so, or else after about a second.
    `node_keys` has the private keys of the nodes to trust, by address.
    """

    def __init__(self, node_keys: Mapping[bytes, bytes], challenge: bytes | None = None) -> None:
        self.answered = False
        self.done = False
        self.part = 0  # of the conversation; a time limit holds for each part on its own
        self.sink: Sink | None = None
        self._node_keys = node_keys
        self._challenge = challenge or secrets.token_bytes(lists.PROOF_BYTES)
        self._awake = False
        self._understands = False
        self._running = self._script()
        self.line = next(self._running)

    def call(self) -> bytes:
        """The line, after what wakes the sink unless that has just answered."""
        awake, self._awake = self._awake, False
        return self.line if awake else WAKE + self.line

    def hear(self, text: str) -> bool:
        """Takes any line of the sink's console, and tells whether to send now."""
        answer = _ANSWER.search(text)
        if answer is None or self.done:
            return False
        self.answered = self._awake = True
        before = self.line
        try:
            self.line = self._running.send(answer)
        except StopIteration:
            self.done = True
        return self.line != before

    def _script(self) -> _Script[None]:
        self.sink = yield from self._identify()

    def _ask(self, line: bytes, field: str, value: str | None = None) -> _Script[re.Match[str]]:
        """Repeats the line until an answer has that field, passing over late ones to others."""
        refusals = 0
        while refusals < 2 * _ATTEMPTS:
            answer = yield line
            if answer[field] is not None and value in (None, answer[field]):
                self._understands = True
                return answer
            refusals += not self._understands and int(answer["status"] or 0) < 0
        raise MotekeyError(
            "the sink's firmware takes the admission key only in clear: flash it again"
        )

    def _read_list(self) -> _Script[bytes]:
        signed = b""
        while len(signed) <= _LONGEST_LIST:
            at = len(signed)
            answer = yield from self._ask(_line(_READ_FROM + at, b"\0"), "at", str(at))
            signed += bytes.fromhex(answer["bytes"])
            if len(signed) < at + _PIECE_BYTES:
                break
        return signed

    def _doubt(self, address: bytes, signed: bytes, proof: bytes) -> str | None:
        name = address.hex(":")
        if address not in self._node_keys:
            return f"the device on the port is {name}, which is revoked or was not provisioned here"
        expected = lists.proof(signed, self._challenge, self._node_keys[address])
        if not hmac.compare_digest(proof, expected):
            return (
                f"the device on the port does not have the key of {name}:"
                " it is in another network, or has an identity that was revoked"
            )
        if signed and not self._is_sound(signed):
            return "the sink's list arrives damaged: check the cable"
        return None

    def _is_sound(self, signed: bytes) -> bool:
        return lists.is_whole(signed)

    def _identify(self) -> _Script[Sink]:
        for _ in range(_ATTEMPTS):
            signed = yield from self._read_list()
            answer = yield from self._ask(_line(_CHALLENGE, self._challenge), "proof")
            address, proof = bytes.fromhex(answer["address"]), bytes.fromhex(answer["proof"])
            if not (doubt := self._doubt(address, signed, proof)):
                break
        return Sink(address, signed, doubt)


class Reading(Inquiry):
    """Only reads the sink's list, for one who has no node's key and goes by the signature."""

    def __init__(self) -> None:
        self.signed = b""
        super().__init__({})

    def _script(self) -> _Script[None]:
        self.signed = yield from self._read_list()


class Survey(Inquiry):
    """An inquiry that also gathers the other lists that the sink's neighbours have.

    A sink that was flashed from an old copy of the authority knows no more than that copy does.
    """

    def __init__(
        self, node_keys: Mapping[bytes, bytes], verifies: Callable[[bytes, bytes], bool]
    ) -> None:
        self.others: list[bytes] = []  # each with the authority's signature
        self._verifies = verifies
        super().__init__(node_keys)

    def _is_sound(self, signed: bytes) -> bool:
        return lists.is_genuine(signed, self._verifies)

    def _script(self) -> _Script[None]:
        self.sink = yield from self._identify()
        for rank in range(0 if self.sink.doubt else 256):
            # Neither a neighbour's nonsense nor its delays may keep a delivery from the others.
            self.part += 1
            for _ in range(_ATTEMPTS):
                signed = yield from self._read_neighbours_list(rank)
                if signed is None:
                    return
                if not signed:
                    break
                if self._is_sound(signed):
                    self.others.append(signed)
                    break

    def _read_neighbours_list(self, rank: int) -> _Script[bytes | None]:
        """None if there is no such neighbour, and nothing if it does not answer."""
        signed, piece, tries = b"", 0, 0
        while piece < _RADIO_PIECES and not lists.is_whole(signed):
            answer = yield _line(_NEIGHBOUR, bytes([rank, piece]))
            if answer["piece"] == str(piece):
                signed, piece, tries = signed + bytes.fromhex(answer["part"]), piece + 1, 0
            elif answer["rank"] == str(rank) and answer["asked"] == "0":
                return None
            elif (tries := tries + 1) > _RADIO_TRIES:
                return b""
        return signed


class Session(Inquiry):
    """A delivery. It is done once a node that is trusted has proved that it has this very list."""

    def __init__(
        self,
        signed: bytes,
        admission_key: bytes,
        node_keys: Mapping[bytes, bytes] = MappingProxyType({}),
        challenge: bytes | None = None,
    ) -> None:
        self._signed, self._admission_key = signed, admission_key
        self._number = lists.contents(signed).number
        super().__init__(node_keys, challenge)

    def _script(self) -> _Script[None]:
        for is_sent in False, True:
            self.sink = sink = yield from self._identify()
            if sink.doubt:
                raise MotekeyError(sink.doubt)
            if sink.signed[lists.SIGNED] == self._signed[lists.SIGNED]:
                return
            number = lists.contents(sink.signed).number if sink.signed else 0
            if is_sent or number >= self._number:
                raise MotekeyError(
                    f"the sink has another list, numbered {number}, and this is list"
                    f" {self._number}. {_RECONCILE}"
                )
            key = self._node_keys[sink.address]
            yield from self._send(lists.masked(self._signed, self._admission_key, key))

    def _send(self, bundle: bytes) -> _Script[None]:
        offset = failures = 0
        while True:
            answer = yield _line(offset, bundle[offset:][:_PIECE_BYTES])
            if answer["status"] is None:
                continue
            status, wanted = int(answer["status"]), int(answer["next"])
            if int(answer["number"]) >= self._number:
                return
            if status == _OK and wanted < len(bundle):
                offset = wanted
            elif status != _AGAIN and (offset or status == _SPACE):
                offset, failures = 0, failures + 1
                _give_up(status, failures)


def _give_up(status: int, failures: int) -> None:
    """Raises the error, unless another attempt may help."""
    if status == _SPACE:
        raise MotekeyError("the sink could not store the list: its EEPROM may be worn out")
    if status == _CREDENTIAL:
        raise MotekeyError(f"the sink has revocations that this list lacks. {_RECONCILE}")
    if failures < _ATTEMPTS:
        return
    if status == _STATE:
        raise MotekeyError("the sink keeps losing the delivery: is it restarting?")
    raise MotekeyError("the list keeps arriving damaged at the sink: check the cable")
