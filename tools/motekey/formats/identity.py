"""A node's identity, and the EEPROM image that holds it (docs/reference/formats.md)."""

import struct
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field

import cbor2

from motekey import suites
from motekey.common import store_layout
from motekey.common.errors import MotekeyError
from motekey.elf import Image
from motekey.keys.curves import Curve
from motekey.revocation import lists

EEPROM_BYTES = 4096
STORE_BYTES = store_layout.SIZE  # the application's bytes follow
DEFAULT_PAN_ID = 0xABCD
MAX_NODE_ID = 0xFFFF
MAX_SERIAL = 0xFFFE
SINK = 1  # its node_id
GATEWAY_ADDRESS = b"\xff" * 8  # no node's, since on the air it means everyone
MOTEKEY_ADDRESSES, COOJA_ADDRESSES = SCHEMES = "motekey", "cooja"  # how numbers become addresses

_MAGIC = b"MKEY"
_HEADER = b"\xff" * store_layout.HEADER_AT + _MAGIC + bytes([store_layout.VERSION])
_FULL_RESERVE = bytes(store_layout.RATION_LEN)  # of boots
IDENTITY, PEER, AUTHORITY, ADMISSION, Y = map(
    store_layout.record_type, ("IDENTITY", "PEER", "AUTHORITY", "ADMISSION", "Y")
)
_SIMULATED = 0x01

_PROTECTED = cbor2.dumps({1: -7})  # ECDSA with SHA-256
_CONTEXT = b"motekey certificate"
_PURPOSE_CLAIM = -65537
_GATEWAY_USE = 16  # added to the method


def address_of(node: int, scheme: str = MOTEKEY_ADDRESSES) -> bytes:
    """A numbered node's: a locally administered EUI-64, or that of a NullNet mote in Cooja."""
    if not 1 <= node <= MAX_NODE_ID:
        raise MotekeyError(f"the node id {node} is outside 1 to {MAX_NODE_ID}")
    return node.to_bytes(8, "little") if scheme == COOJA_ADDRESSES else b"\x02" + node.to_bytes(7)


def node_id_of(address: bytes) -> int:
    """The `node_id` that a firmware with this address has."""
    return int.from_bytes(address[-2:]) or int.from_bytes(address[:2], "little")


def scheme_of(address: bytes) -> str | None:
    """The one that gives some node this address. No two do."""
    node = node_id_of(address)
    return next((s for s in SCHEMES if node and address_of(node, s) == address), None)


@dataclass(frozen=True)
class Identity:
    address: bytes
    kid: bytes  # empty if the credential is a certificate
    credential: bytes
    private_key: bytes = field(repr=False)
    method: int = 0
    suite: int = 2
    pan_id: int = DEFAULT_PAN_ID
    simulated: bool = False  # the key follows from a simulation's seed, so it is no secret
    serial: int = 0  # the certificate's


@dataclass(frozen=True)
class Trust:
    """What all the nodes of a network hold alike."""

    authority_key: bytes
    admission_epoch: int
    admission_key: bytes = field(repr=False)
    revocations: bytes = b""  # the signed list, if there is one


def _cose_key(curve: Curve, private_key: bytes) -> dict[int, int | bytes]:
    coordinates = curve.coordinates(int.from_bytes(private_key))
    return {-1: curve.cose_id, **dict(zip((-2, -3), coordinates, strict=False))}


def claims_set(node: Identity) -> bytes:
    """The unsigned credential that peers find by the node's kid."""
    key = _cose_key(suites.credential_curve(node.suite, node.method), node.private_key)
    return cbor2.dumps({2: node.address.hex("-").upper(), 8: {1: {1: 2, 2: node.kid, **key}}})


def _y_left_out(node: Identity) -> bytes:
    """The coordinate of which the node's certificate has only the parity, if there is one."""
    signs = not node.kid and node.method == suites.SIGNATURE_METHOD
    for suite in suites.SUITES.values():
        if signs and node.suite in suite.ids and suite.signature.standard:
            return suite.signature.coordinates(int.from_bytes(node.private_key))[1]
    return b""


def certificate(node: Identity, sign: Callable[[bytes], bytes]) -> bytes:
    """The CWT that binds the node's key to its address, serial, suite and method."""
    curve = suites.credential_curve(node.suite, node.method)
    key = _cose_key(curve, node.private_key)
    if y := _y_left_out(node):
        key[-3] = bool(y[-1] & 1)
    use = node.method + (_GATEWAY_USE if node.address == GATEWAY_ADDRESS else 0)
    claims = {
        2: node.address.hex().upper(),
        7: node.serial.to_bytes(2),
        8: {1: {1: 2, **key}},
        _PURPOSE_CLAIM: [node.suite, use],
    }
    payload = cbor2.dumps(claims)
    signature = sign(cbor2.dumps(["Signature1", _PROTECTED, _CONTEXT, payload]))
    return cbor2.dumps([_PROTECTED, {}, payload, signature])


def _checked(data: bytes) -> bytes:
    return data + zlib.crc32(data).to_bytes(4, "little")


def _record(kind: int, body: bytes) -> bytes:
    return _checked(struct.pack(">BH", kind, len(body)) + body)


def _counted(data: bytes) -> bytes:
    return bytes([len(data)]) + data


def _own_records(node: Identity, trust: Trust | None) -> bytes:
    flags = _SIMULATED if node.simulated else 0
    fixed = struct.pack(">8sHBBb", node.address, node.pan_id, flags, node.method, node.suite)
    fields = _counted(node.private_key) + _counted(node.kid) + node.credential
    records = _record(IDENTITY, fixed + fields)
    if trust:
        records += _record(AUTHORITY, trust.authority_key)
        records += _record(ADMISSION, trust.admission_epoch.to_bytes(2) + trust.admission_key)
    return records + (_record(Y, y) if (y := _y_left_out(node)) else b"")


def _peer_record(peer: Identity) -> bytes:
    return _record(PEER, _counted(peer.kid) + peer.credential)


def peers_that_fit(
    node: Identity, peers: Iterable[Identity], trust: Trust | None = None
) -> list[Identity]:
    """The first of `peers`, as many as the node's EEPROM has room for."""
    room = lists.AREA_AT - store_layout.RECORDS_AT - len(_own_records(node, trust))
    fitting = []
    for peer in peers:
        room -= len(_peer_record(peer))
        if room < 0:
            break
        fitting.append(peer)
    return fitting


def eeprom_image(
    node: Identity, peers: Sequence[Identity], seed: bytes | None, trust: Trust | None = None
) -> bytes:
    """The whole EEPROM. `seed` is 32 bytes that no other image may ever hold."""
    if seed is not None and len(seed) != 32:
        raise ValueError("a seed is 32 bytes")
    if (room := len(peers_that_fit(node, peers, trust))) < len(peers):
        raise MotekeyError(f"a node's EEPROM holds {room} peers, not {len(peers)}")
    image = _HEADER.ljust(store_layout.RATION_AT, b"\xff") + _FULL_RESERVE
    if seed is not None:
        image = image.ljust(store_layout.SLOTS_AT, b"\xff") + _checked(seed)
    image = image.ljust(store_layout.RECORDS_AT, b"\xff") + _own_records(node, trust)
    image = (image + b"".join(map(_peer_record, peers))).ljust(lists.AREA_AT, b"\xff")
    area = lists.eeprom_area(trust.revocations, trust.admission_key) if trust else b""
    return (image + area).ljust(EEPROM_BYTES, b"\xff")


def eemem_of(firmware: Image) -> bytes:
    """The application's part of a new EEPROM: its EEMEM variables' first values, or else erased."""
    start, end = firmware.eemem_at, firmware.eemem_at + len(firmware.eemem)
    if firmware.eemem and not STORE_BYTES <= start < end <= EEPROM_BYTES:
        raise MotekeyError(
            f"{firmware.path} has EEMEM variables at {start} to {end - 1}, but an application's "
            f"bytes are {STORE_BYTES} to {EEPROM_BYTES - 1}: build it again"
        )
    return (b"\xff" * (start - STORE_BYTES) + firmware.eemem).ljust(
        EEPROM_BYTES - STORE_BYTES, b"\xff"
    )


def records(image: bytes) -> Iterator[tuple[int, bytes]]:
    """The type and the body of each record in an image, or in its first part, read on demand."""
    if not image.startswith(_MAGIC, store_layout.HEADER_AT) or len(image) < store_layout.RECORDS_AT:
        raise MotekeyError("this is not a node's EEPROM image")
    if (version := image[len(_HEADER) - 1]) != store_layout.VERSION:
        raise MotekeyError(f"this motekey cannot read images of version {version}")
    at = store_layout.RECORDS_AT
    while at < min(len(image), lists.AREA_AT) and image[at] != 0xFF:
        kind, length = image[at], int.from_bytes(image[at + 1 : at + 3])
        body = image[at + 3 : at + 3 + length]
        if not image.startswith(record := _record(kind, body), at):
            raise MotekeyError("the image is damaged")
        yield kind, body
        at += len(record)
