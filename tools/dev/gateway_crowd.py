"""A sink and thousands of nodes for `dev.gateway_bench`, on a network that loses nothing."""

import os
import secrets
import select
import struct
import time
from collections import deque
from collections.abc import Callable, Generator
from dataclasses import replace

from aiocoap import POST, Message

from motekey.authority.core import Authority
from motekey.common.errors import MotekeyError
from motekey.gateway import bodies, edhoc, oscore
from motekey.gateway.credentials import Credentials

_OURS = b"[INFO: motekey   ] "
RECEIPT = _OURS + b"down sink=1 taken=1\n"
_CHILDREN = 4
_PIECE = 69
_STUCK_S = 30

_Talk = Generator[list[bytes], bytes, bytes]  # yields bodies, and is sent the answer to them


class _NodeKeys(oscore.Keys):
    sender_id, recipient_id = bodies.NODE_ID, bodies.GATEWAY_ID
    sender_sequence_number = 0


def _exchange(number: int, message: bytes) -> _Talk:
    """It asks for each piece of the answer, which would otherwise come at a radio's pace."""
    heard = yield [
        bodies.Piece(1, number, offset, len(message), message[offset:][:_PIECE]).encode()
        for offset in range(0, len(message), _PIECE)
    ]
    answer, length = heard[bodies.PIECE_HEAD_BYTES :], int.from_bytes(heard[6:8])
    while len(answer) < length:
        heard = yield [bodies.Piece(1, number + 1, len(answer)).encode()]
        answer += heard[bodies.PIECE_HEAD_BYTES :]
    return answer


class Node:
    def __init__(self, number: int, authority: Authority, gateway: Credentials) -> None:
        own = authority.identity(number)
        held = replace(gateway, certificate=own.credential, private_key=own.private_key)
        self._endpoint = edhoc.Endpoint(held, secrets.token_bytes)
        self.number, self._parent, self._hops = number, (number + _CHILDREN - 2) // _CHILDREN, 0
        while number > 1:
            number, self._hops = (number + _CHILDREN - 2) // _CHILDREN, self._hops + 1
        self._keys, self._count = _NodeKeys(), 0

    def line(self, body: bytes) -> bytes:
        text = f"up node={self.number} hops={self._hops} bytes={self._parent:04x}{body.hex()}\n"
        return _OURS + text.encode()

    def keying(self) -> _Talk:
        yield [bodies.INVITATION]  # a knock has the same byte
        party = edhoc.Party(self._endpoint, None)
        for number in 1, 3:
            party.receive((yield from _exchange(number, party.output)))
        secret = party.conclude().secret
        self._keys.id_context = secrets.token_bytes(bodies.BOOT_BYTES)
        self._keys.derive_keys(secret[oscore.SECRET_BYTES :], secret[: oscore.SECRET_BYTES])
        return b""

    def message(self, payload: bytes) -> bytes:
        self._count += 1
        inner = Message(code=POST, payload=struct.pack(">IH", self._count, self._count) + payload)
        outer, _ = self._keys.protect(inner)
        return self.line(bodies.request(outer.opt.oscore, outer.payload))


class Sink:
    """On a pty, which has no speed. With `bytes_a_second`, each line takes its time both ways."""

    def __init__(self, descriptor: int) -> None:
        os.set_blocking(descriptor, False)
        self.bytes_a_second = float("inf")
        self._descriptor = descriptor
        self._lines: deque[tuple[float, bytes]] = deque()  # and when each will have been printed
        self._typed: deque[tuple[float, bytes]] = deque()
        self._unfinished = self._unsent = b""
        self._free_at = 0.0
        self.is_greeted = False

    def print(self, line: bytes) -> None:
        self._free_at = max(self._free_at, time.monotonic()) + len(line) / self.bytes_a_second
        self._lines.append((self._free_at, line))

    def _answer(self, line: bytes, deliver: Callable[[int, bytes], None]) -> None:
        if line.startswith(b"mk 8000"):
            self.print(_OURS + b"list at=0 bytes=\n")
            self.is_greeted = True
        elif line.startswith(b"mk fffd"):
            self.print(RECEIPT)
            packet = bytes.fromhex(line[7:].decode())
            end = 2 + 2 * packet[1]
            if packet[end:]:
                deliver(int.from_bytes(packet[end - 2 : end]) or 1, packet[end:])

    def turn(self, deliver: Callable[[int, bytes], None], until: float = float("inf")) -> None:
        """Waits for one thing to do, but no longer than that."""
        now = time.monotonic()
        while self._typed and self._typed[0][0] <= now:
            self._answer(self._typed.popleft()[1], deliver)
            until = now
        while self._lines and self._lines[0][0] <= time.monotonic():
            self._unsent += self._lines.popleft()[1]
        wake_at = min([until, *(queue[0][0] for queue in (self._lines, self._typed) if queue)])
        wait_s = min(max(wake_at - time.monotonic(), 0), _STUCK_S)
        own = [self._descriptor]
        readable, writable, _ = select.select(own, own if self._unsent else [], [], wait_s)
        if writable:
            self._unsent = self._unsent[os.write(self._descriptor, self._unsent) :]
        if readable:
            data = self._unfinished + os.read(self._descriptor, 4096)
            *lines, self._unfinished = data.split(b"\n")
            now = time.monotonic()
            self._typed.extend((now + len(line) / self.bytes_a_second, line) for line in lines)
        elif not writable and wait_s == _STUCK_S:
            raise MotekeyError("the gateway has stopped answering")
