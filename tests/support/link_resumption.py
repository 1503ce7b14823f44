"""Stored secrets and resumption, from docs/reference/formats.md, on mbedTLS's CCM."""

import struct
import zlib
from typing import NamedTuple

from motekey.formats.identity import address_of
from support import mbedtls

LINK_KEY, SECRET, PROOFS = 65280, 65281, 65282
MOST_RECORDS, RECORD_SIZE, HOME_SIZE, FREE_END = 32, 32, 54, 2600


def prf(key, label, context, length):
    blocks = (
        mbedtls.ccm_encrypt(key, struct.pack(">3H7x", label, length, at), context, b"", 16)
        for at in range(0, length, 16)
    )
    return b"".join(blocks)[:length]


def moved(secret, times=1):
    for _ in range(times):
        secret = prf(secret, 0, b"", 16)
    return secret


def claim(moves, nonce, booted=False, unheard=0):
    return bytes([moves, booted, unheard]) + nonce


class Resumption:
    """`secret` has moved as far as the greater of the two claims says."""

    def __init__(self, secret, initiator, responder, initiators_claim, responders_claim):
        ends = address_of(initiator) + address_of(responder)
        self.secret = prf(secret, 1, ends + initiators_claim + responders_claim, 16)
        proofs = prf(self.secret, PROOFS, b"", 16)
        self.initiators_proof, self.responders_proof = proofs[:8], proofs[8:]
        self.key = prf(self.secret, LINK_KEY, ends, 16)
        self.exported = prf(self.secret, 32768, b"test", 20)  # as link_node.c asks for it


class Record(NamedTuple):
    peer: int
    serial: int
    born: int
    moves: int
    secret: bytes

    def encode(self):
        body = address_of(self.peer) + struct.pack(">HBB", *self[1:4]) + self.secret
        return body + zlib.crc32(body).to_bytes(4, "little")


def era_at(eeprom):
    at = 88
    while eeprom[at] != 0xFF:
        at += 3 + int.from_bytes(eeprom[at + 1 : at + 3]) + 4
    return at + 1


def record_at(eeprom, index):
    return era_at(eeprom) + 1 + RECORD_SIZE * index


def _places(eeprom):
    first = record_at(eeprom, 0)
    return range(first, FREE_END - RECORD_SIZE + 1, RECORD_SIZE)[:MOST_RECORDS]


def records(eeprom):
    """Those that are whole, by peer."""
    found = {}
    for at in _places(eeprom):
        peer, *fields = struct.unpack_from(">x7sHBB16s", eeprom, at)
        record = Record(int.from_bytes(peer) % 2**16, *fields)
        if record.peer and record.encode() == eeprom[at : at + RECORD_SIZE]:
            assert record.peer not in found
            found[record.peer] = record
    return found


def erased(eeprom):
    """The offset and the bytes that erase every record."""
    return record_at(eeprom, 0), b"\xff" * RECORD_SIZE * len(_places(eeprom))


def homes_at(links):
    return FREE_END - HOME_SIZE * (links + 1)


def parked_keys(eeprom, links, boot_key, peer, which=0):
    """What each home holds as that key, if it is that peer's: the key and its label."""
    for slot, at in enumerate(range(homes_at(links) + 18 * which, FREE_END, HOME_SIZE)):
        pad = mbedtls.aes_encrypt(boot_key, bytes([which, 1, slot]) + bytes(5) + address_of(peer))
        key, label = struct.unpack_from("<16sH", eeprom, at)
        yield bytes(a ^ b for a, b in zip(key, pad, strict=True)), label
