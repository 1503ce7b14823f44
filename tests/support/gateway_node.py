"""A node, as docs/reference/gateway-protocol.md and RFC 8613 state it.

It shares nothing with the gateway: its EDHOC is the tests' model, and its OSCORE is here.
"""

import random
import struct
from collections import deque

import cbor2
from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.ciphers.aead import AESCCM
from cryptography.hazmat.primitives.kdf.hkdf import HKDF

from support import edhoc_model

KNOCK = b"\x60"
POST, PUT, CHANGED, UNAUTHORIZED, NOT_FOUND = 0x02, 0x03, 0x44, 0x81, 0x84
NODE, GATEWAY = b"\x01", b""
PIECE_ROOM = 69


def modelled(own, suite, method):
    """Takes a node's or a gateway's identity, as its `private_key` and its certificate."""
    certificate = getattr(own, "credential", None) or own.certificate
    curve = edhoc_model.curve_of(suite, method)
    return edhoc_model.Identity(own.private_key, None, certificate, curve)


def piece(handshake, message, offset, length=0, data=b""):
    return struct.pack(">BHBHH", 0x80, handshake, message, offset, length) + data


class Keys:
    def __init__(self, secret, salt, boot):
        def derive(holder, kind, size):
            info = cbor2.dumps([holder, boot, 10, kind, size])
            return HKDF(hashes.SHA256(), size, salt, info).derive(secret)

        self.ciphers = {each: AESCCM(derive(each, "Key", 16), 8) for each in (NODE, GATEWAY)}
        self.iv = derive(b"", "IV", 13)

    def _inputs(self, nonce_from, request):
        """Each argument is a sender id and a partial IV."""
        holder, partial = nonce_from
        padded = bytes([len(holder)]) + holder.rjust(7, b"\0") + partial.rjust(5, b"\0")
        external = cbor2.dumps([1, [10], *request, b""])
        nonce = bytes(a ^ b for a, b in zip(padded, self.iv, strict=True))
        return nonce, cbor2.dumps(["Encrypt0", b"", external])

    def seal(self, plaintext, nonce_from, request):
        nonce, data = self._inputs(nonce_from, request)
        return self.ciphers[NODE].encrypt(nonce, plaintext, data)

    def open(self, ciphertext, request):
        nonce, data = self._inputs(request, request)
        try:
            return self.ciphers[GATEWAY].decrypt(nonce, ciphertext, data)
        except InvalidTag:
            return None


class Node:
    """`up(body)` sends, and `now()` is the true time. `tick` repeats what has had no answer."""

    def __init__(self, own, gateway, up, now):
        self.own, self.gateway, self.up, self.now = own, gateway, up, now
        self.random = random.Random(own.private_key)
        self.secret = self.error = None
        self.handshakes = self.invitations = 0
        self.commands, self.confirmed = [], []
        self.command_numbers = []  # of every request of the gateway's that opened
        self.takes_commands = self.takes_invitations = True
        self.rate, self.patience = 1.0, 8
        self.battery, self.firmware, self.list, self.neighbours = 2950, 0xC0FFEE42, 0, [0]
        self.reboot()

    def reboot(self):
        self.boot, self.booted = self.random.randbytes(8), self.now()
        self.sequence = self.number = self.unconfirmed = 0
        self.queue, self.tries = deque(), {}
        self.model, self.due = None, self.now()
        self._use_secret()

    def _use_secret(self):
        self.keys = self.secret and Keys(*self.secret, self.boot)
        self.highest, self.code = -1, None
        if self.keys:
            self.report()

    @property
    def clock(self):
        return int((self.now() - self.booted) * self.rate)

    def _partial(self):
        self.sequence += 1
        return (self.sequence - 1).to_bytes(5).lstrip(b"\0") or b"\0"

    def request(self, code, payload, options=b""):
        """The body of a request under a new sequence number. It is not sent."""
        partial = self._partial()
        option = bytes([0x18 | len(partial)]) + partial + b"\x08" + self.boot + NODE
        plaintext = bytes([code]) + options + b"\xff" + self.clock.to_bytes(4) + payload
        sealed = self.keys.seal(plaintext, (NODE, partial), (NODE, partial))
        self.tries[int.from_bytes(partial) & 0xFFFF] = partial
        return bytes([0x20 | len(option)]) + option + sealed

    def _enqueue(self, code, payload):
        if not self.queue and not self.model:
            self.due = self.now()
        self.queue.append((code, payload))

    def send(self, data):
        self.number += 1
        self._enqueue(POST, (self.number & 0xFFFF).to_bytes(2) + data)

    def report(self):
        count = sum(map(bool, self.neighbours))
        head = struct.pack(">HIHB", self.battery, self.firmware, self.list, count)
        self._enqueue(PUT, head + b"".join(each.to_bytes(2) for each in self.neighbours))

    def tick(self):
        if self.now() < self.due:
            return
        self.due = self.now() + self.patience
        if self.model and self.now() > self.started + 100 + 10 * self.patience:
            self.model = None
        if self.model:
            self.up(self.piece)
        elif not self.keys:
            self.up(KNOCK)
        elif self.queue:
            self.unconfirmed += 1
            self.up(self.request(*self.queue[0]))
        else:
            self.due = float("inf")

    def hear(self, body):
        kind, size = body[0] >> 5, body[0] & 0x1F
        if kind == 1 and self.keys:
            self._hear_command(body[1 : 1 + size], body[1 + size :])
        elif kind == 2 and self.keys and (partial := self.tries.get(int.from_bytes(body[1:3]))):
            if size == 0 and self.keys.open(body[3:], (NODE, partial)) == bytes([CHANGED]):
                self._hear_confirmation()
        elif body == KNOCK:
            self.invitations += 1
            needs = not self.keys or self.unconfirmed >= 2
            if needs and self.takes_invitations and not self.model:
                self.start()
        elif kind == 4 and self.model:
            self._hear_piece(*struct.unpack_from(">HBHH", body, 1), body[8:])

    def _hear_confirmation(self):
        self.tries, self.unconfirmed = {}, 0
        if self.queue:
            code, payload = self.queue.popleft()
            self.confirmed += [payload[2:]] * (code == POST)
        self.due = self.now()

    def _hear_command(self, option, ciphertext):
        partial = option[1:]
        assert option[0] == 0x08 | len(partial)
        if not (plaintext := self.keys.open(ciphertext, (GATEWAY, partial))):
            return
        assert plaintext[:2] == b"\x02\xff"
        self.command_numbers.append(number := int.from_bytes(partial))
        if number < self.highest:
            return
        if number > self.highest:
            is_timely = 1 <= int.from_bytes(plaintext[2:6]) - self.clock <= 60
            self.highest, self.code = number, CHANGED if self.takes_commands else NOT_FOUND
            self.code = self.code if is_timely else UNAUTHORIZED
            self.commands += [plaintext[6:]] * (self.code == CHANGED)
        own = self._partial()
        answer = bytes([self.code, 0xFF]) + self.clock.to_bytes(4)
        head = struct.pack(">BHB", 0x40 | 1 + len(own), number & 0xFFFF, len(own)) + own
        self.up(head + self.keys.seal(answer, (NODE, own), (GATEWAY, partial)))

    def start(self):
        suite, method = self.own.suite, self.own.method
        ends = modelled(self.own, suite, method), modelled(self.gateway, suite, method)
        self.model = edhoc_model.Model(method, *ends, self.random.randbytes(32), (suite,), b"")
        self.id, self.started = self.random.getrandbits(16), self.now()
        self._put(1, self.model.message_1())

    def _put(self, number, message):
        self.step, self.message, self.gathered = number, message, b""
        self._offer(0)

    def _offer(self, offset):
        for start in range(offset, len(self.message), PIECE_ROOM):
            data = self.message[start:][:PIECE_ROOM]
            self._say(piece(self.id, self.step, start, len(self.message), data))

    def _say(self, body):
        self.piece, self.due = body, self.now() + self.patience
        self.up(body)

    def _hear_piece(self, handshake, number, offset, length, data):
        if handshake != self.id:
            return
        if number == self.step and not data:
            if offset < len(self.message):
                self._offer(offset)
        elif number == self.step + 1 and offset == len(self.gathered):
            assert len(data) >= 16 or offset + len(data) == length
            self.gathered += data
            if len(self.gathered) < length:
                self.piece = piece(self.id, number, len(self.gathered))
                self.due = self.now() + self.patience
            elif self.gathered[0] < 0x40:
                self.error, self.model = self.gathered, None
            elif number == 2:
                self._put(3, self.model.message_3(self.gathered))
                assert self.model.peer_connection_id == NODE
            else:
                self.model.confirm(self.gathered)
                self.secret = self.model.export(0, b"", 16), self.model.export(1, b"", 8)
                self.model, self.due, self.unconfirmed = None, self.now(), 0
                self.handshakes += 1
                self._use_secret()
