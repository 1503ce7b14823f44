"""The bodies of packets, and what they hold (docs/reference/gateway-protocol.md)."""

import struct
from dataclasses import dataclass

MAX_UP = 79
MAX_EDHOC = 267
BOOT_BYTES = 8
NODE_ID, GATEWAY_ID = b"\x01", b""  # OSCORE's sender ids

_REQUEST, _RESPONSE, _KNOCK, _PIECE = 0x20, 0x40, 0x60, 0x80
_LENGTH = 0x1F  # the rest of the kind's byte
_HAS_KID, _HAS_CONTEXT = 0x08, 0x10  # in an option's first byte, above its partial IV's length
_PIECE_HEAD = struct.Struct(">BHBHH")
_REPORT = struct.Struct(">IHIHB")

INVITATION = bytes([_KNOCK])
PIECE_HEAD_BYTES = _PIECE_HEAD.size


@dataclass(frozen=True)
class Origin:
    """Where a packet says that it comes from. Nothing vouches for this."""

    node: int
    hops: int
    parent: int


@dataclass(frozen=True)
class Request:
    sequence: int
    boot: bytes
    option: bytes
    ciphertext: bytes


@dataclass(frozen=True)
class Response:
    option: bytes
    ciphertext: bytes


class Knock:
    pass


@dataclass(frozen=True)
class Piece:
    handshake: int
    message: int
    offset: int
    length: int = 0
    data: bytes = b""

    @property
    def end(self) -> int:
        return self.offset + len(self.data)

    def encode(self) -> bytes:
        fields = self.handshake, self.message, self.offset, self.length
        return _PIECE_HEAD.pack(_PIECE, *fields) + self.data


@dataclass(frozen=True)
class Report:
    battery_mv: int | None
    firmware: int
    list_number: int
    neighbour_count: int
    neighbours: tuple[int, ...]  # the parent first; there may be more than these


def _request(option: bytes, ciphertext: bytes) -> Request | None:
    size = len(option) - 2 - BOOT_BYTES - len(NODE_ID)  # of the partial IV
    if not 1 <= size <= 5 or option[0] != _HAS_CONTEXT | _HAS_KID | size:
        return None
    if option[1 + size] != BOOT_BYTES or not option.endswith(NODE_ID):
        return None
    sequence, boot = int.from_bytes(option[1 : 1 + size]), option[2 + size :][:BOOT_BYTES]
    return Request(sequence, boot, option, ciphertext)


def _response(option: bytes, ciphertext: bytes) -> Response | None:
    is_partial_iv = 2 <= len(option) <= 6 and option[0] == len(option) - 1
    return Response(option, ciphertext) if is_partial_iv else None


def _piece(body: bytes) -> Piece | None:
    if len(body) < PIECE_HEAD_BYTES:
        return None
    _, handshake, message, offset, length = _PIECE_HEAD.unpack_from(body)
    data = body[PIECE_HEAD_BYTES:]
    asks = message in (2, 4) and not data and not length
    brings = message in (1, 3) and data and offset + len(data) <= length <= MAX_EDHOC
    return Piece(handshake, message, offset, length, data) if asks or brings else None


def decode(body: bytes) -> Request | Response | Knock | Piece | None:
    """`body` starts at its kind. None if it is malformed, or of another kind."""
    if body == INVITATION:
        return Knock()
    if not body:
        return None
    kind, size = body[0] & ~_LENGTH, body[0] & _LENGTH
    if kind == _REQUEST and len(body) > 1 + size:
        return _request(body[1 : 1 + size], body[1 + size :])
    if kind == _RESPONSE and len(body) > 3 + size:
        return _response(body[3 : 3 + size], body[3 + size :])
    return _piece(body) if body[0] == _PIECE else None


def request(option: bytes, ciphertext: bytes) -> bytes:
    return bytes([_REQUEST | len(option)]) + option + ciphertext


def response(sequence: int, option: bytes, ciphertext: bytes) -> bytes:
    return struct.pack(">BH", _RESPONSE | len(option), sequence & 0xFFFF) + option + ciphertext


def report(payload: bytes) -> Report | None:
    if len(payload) < _REPORT.size + 2:
        return None
    _, battery, firmware, number, count = _REPORT.unpack_from(payload)
    listed = struct.unpack_from(f">{(len(payload) - _REPORT.size) // 2}H", payload, _REPORT.size)
    return Report(battery or None, firmware, number, count, tuple(filter(None, listed)))
