"""EDHOC, by the host's build of the library that the nodes run."""

import ctypes
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import ClassVar

from motekey.common import toolchain
from motekey.gateway import bodies
from motekey.gateway.credentials import Credentials
from motekey.gateway.oscore import SALT_BYTES, SECRET_BYTES

OK, UNSUPPORTED, PEER_ERROR = 0, -4, -14  # of mk_status
NOT_THE_PEERS = -8, -9, PEER_ERROR  # after these the party is as it was

_Random = ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_size_t)


@cache
def _library() -> ctypes.CDLL:
    toolchain.require(*toolchain.CC)
    source = Path(__file__).with_name("party.c")
    library = ctypes.CDLL(str(toolchain.program("host", [source], ["-shared"])))
    library.party_size.restype = library.party_output.restype = ctypes.c_size_t
    return library


class _Identity(ctypes.Structure):
    _fields_: ClassVar = [
        ("random", _Random),
        *((name, ctypes.c_char_p) for name in ("key", "certificate", "authority")),
        *((name, ctypes.c_size_t) for name in ("key_len", "certificate_len", "authority_len")),
        ("suite", ctypes.c_int),
        ("method", ctypes.c_int),
    ]


@dataclass(frozen=True)
class Peer:
    address: bytes
    serial: int
    secret: bytes = field(repr=False)  # OSCORE's master secret, and its salt


class Endpoint:
    """What all of one holder's handshakes share."""

    def __init__(self, own: Credentials, entropy: Callable[[int], bytes]) -> None:
        self.failure: BaseException | None = None

        def draw(out: int, size: int) -> None:
            try:
                ctypes.memmove(out, entropy(size), size)
            except BaseException as error:  # ctypes would go on without the bytes
                self.failure = error

        self.library = _library()
        held = own.private_key, own.certificate, own.network.public_key
        settings = own.suite, own.network.method
        self.identity = _Identity(_Random(draw), *held, *map(len, held), *settings)


class Party:
    """One handshake. `status` and `output` are those of its last step."""

    def __init__(self, endpoint: Endpoint, message_1: bytes | None) -> None:
        """With no message it is the initiator, as a node is."""
        self._endpoint = endpoint
        self._memory = ctypes.create_string_buffer(endpoint.library.party_size())
        size = ctypes.c_size_t(len(message_1 or b""))
        self._step("party_start", ctypes.byref(endpoint.identity), message_1, size)

    def _step(self, function: str, *arguments: object) -> None:
        library = self._endpoint.library
        self.status: int = getattr(library, function)(self._memory, *arguments)
        if self._endpoint.failure:
            raise self._endpoint.failure
        out = ctypes.create_string_buffer(bodies.MAX_EDHOC)
        size = library.party_output(self._memory, out)
        self.output = out.raw[:size]

    def receive(self, message: bytes) -> None:
        self._step("party_receive", message, ctypes.c_size_t(len(message)))

    def conclude(self) -> Peer:
        out = ctypes.create_string_buffer(10 + SECRET_BYTES + SALT_BYTES)
        if self._endpoint.library.party_conclude(self._memory, out) != OK:
            raise ValueError("the handshake is not complete")
        return Peer(out.raw[:8], int.from_bytes(out.raw[8:10]), out.raw[10:])
