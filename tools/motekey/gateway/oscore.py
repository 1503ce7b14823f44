"""OSCORE (RFC 8613) by aiocoap, for the bodies' short form of a CoAP message."""

from dataclasses import dataclass
from typing import Any

from aiocoap import Message, error, oscore
from aiocoap.message import Direction

from motekey.gateway import bodies

POST, PUT = 0x02, 0x03
CHANGED, UNAUTHORIZED, NOT_FOUND = 0x44, 0x81, 0x84
SECRET_BYTES, SALT_BYTES = 16, 8
_PAYLOAD_MARKER = b"\xff"


@dataclass(frozen=True)
class Opened:
    code: int
    payload: bytes
    binding: Any  # what ties a response to its request


class Keys(oscore.CanProtect, oscore.CanUnprotect, oscore.SecurityContextUtils):  # type: ignore[misc]
    alg_aead = oscore.algorithms["AES-CCM-16-64-128"]
    hashfun = oscore.hashfunctions["sha256"]
    sender_id, recipient_id = bodies.GATEWAY_ID, bodies.NODE_ID
    echo_recovery = None

    def post_seqnoincrease(self) -> None:
        """The caller has stored the number."""

    def _post_decrypt_checks(self, _aad: bytes, plaintext: bytes, *_: Any) -> None:
        """No body has options, and aiocoap would keep each new content format for good."""
        if plaintext[1:2] not in (b"", _PAYLOAD_MARKER):
            raise oscore.ProtectionInvalid("it has options")


class Context:
    """The keys of one boot of one node. Sequence numbers and replays are the database's matter."""

    def __init__(self, secret_and_salt: bytes, boot: bytes) -> None:
        self._keys = Keys()
        self._keys.id_context = boot
        self._keys.derive_keys(secret_and_salt[SECRET_BYTES:], secret_and_salt[:SECRET_BYTES])

    def open(self, sealed: bodies.Request | bodies.Response, binding: Any = None) -> Opened | None:
        """A response needs its request's binding."""
        outer = Message(code=POST if binding is None else CHANGED, payload=sealed.ciphertext)
        outer.opt.oscore, outer.direction = sealed.option, Direction.INCOMING
        self._keys.recipient_replay_window = window = oscore.ReplayWindow(1, lambda: None)
        window.initialize_empty()
        try:
            inner, binding = self._keys.unprotect(outer, binding)
        except error.Error:
            return None
        return Opened(int(inner.code), inner.payload, binding)

    def confirmation(self, request: bodies.Request, opened: Opened) -> bytes:
        """Always the same text, so the request's nonce may be used for it again."""
        outer, _ = self._keys.protect(Message(code=CHANGED), opened.binding)
        return bodies.response(request.sequence, outer.opt.oscore, outer.payload)

    def command(self, sequence: int, payload: bytes) -> tuple[bytes, Any]:
        """The body, and the binding for its response. Never give one number twice."""
        self._keys.sender_sequence_number = sequence
        outer, binding = self._keys.protect(Message(code=POST, payload=payload), kid_context=False)
        return bodies.request(outer.opt.oscore, outer.payload), binding
