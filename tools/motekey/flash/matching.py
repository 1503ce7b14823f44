"""Whether a firmware image can serve an identity."""

import hashlib
import struct
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from motekey import baselines, suites
from motekey.common.errors import MotekeyError
from motekey.elf import Image
from motekey.formats import identity

# The compiled-in authority: two pointers, then its public key.
_TABLE_SYMBOL = "mk_edhoc_authority"
_TABLE_KEY_AT = 4

# An identity's record starts with the address, PAN id, flags, method and suite.
_IDENTITY_START = struct.Struct(">8s2xBxb")
_SIMULATED = 0x01

_REMEDY = "build it with `motekey firmware`, or `make firmware CA=dir`"


@dataclass(frozen=True)
class Member:
    """What an EEPROM says of its node, secrets apart."""

    address: bytes
    suite: int
    authority_key: bytes
    simulated: bool
    fingerprint: bytes  # of the key and the certificate, which change when a node is reissued

    def is_same_node(self, other: "Member") -> bool:
        return (self.address, self.authority_key) == (other.address, other.authority_key)


def member(eeprom: bytes) -> Member | None:
    """Reads an EEPROM, or its start. None if it holds no whole identity."""
    records: dict[int, bytes] = {}
    with suppress(MotekeyError):  # keeps those before the first that is damaged or cut off
        records.update(identity.records(eeprom))
    if len(records.get(identity.IDENTITY, b"")) < _IDENTITY_START.size:
        return None
    address, flags, suite = _IDENTITY_START.unpack_from(records[identity.IDENTITY])
    fingerprint = hashlib.sha256(records[identity.IDENTITY]).digest()
    authority_key = records.get(identity.AUTHORITY, b"")
    return Member(address, suite, authority_key, bool(flags & _SIMULATED), fingerprint)


def load(path: Path) -> Image:
    if path.suffix.lower() in (".hex", ".ihex"):
        raise MotekeyError(f"give {path.with_suffix('.elf')}: a .hex file does not name its suite")
    image = Image(path)
    if (security := baselines.security_of(image)) != baselines.MOTEKEY:
        raise MotekeyError(
            f"{path} is a baseline with {baselines.IN_WORDS[security]}, for simulations only:"
            " build the application with `motekey firmware`"
        )
    identity.eemem_of(image)  # refuses variables that would overwrite the identity
    return image


def _linked_suites(firmware: Image) -> dict[int, str]:
    """Standard suites' symbols end in their number, and private ones in their name."""
    return {
        number: name
        for name, suite in suites.SUITES.items()
        for number in suite.ids
        if f"mk_edhoc_suite_{number if number >= 0 else name}" in firmware.symbols
    }


def check(firmware: Image, node: Member) -> None:
    if node.simulated:
        raise MotekeyError("these keys come from a simulation's seed, and are no secret")
    linked = _linked_suites(firmware)
    if not linked:
        raise MotekeyError(f"{firmware.path} does not use motekey, or its symbols were stripped")
    if node.suite not in linked:
        names = " and ".join(sorted(set(linked.values())))
        raise MotekeyError(f"{firmware.path} is for {names}, not for the node's suite: {_REMEDY}")
    table = firmware.symbols.get(_TABLE_SYMBOL)
    if table and not firmware.flash.startswith(node.authority_key, table.address + _TABLE_KEY_AT):
        raise MotekeyError(f"{firmware.path} was built for another authority: {_REMEDY}")
