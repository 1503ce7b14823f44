"""Whom the gateway believes: the revocation list in force, and the nodes' secrets."""

import hmac
from collections.abc import Callable
from functools import lru_cache

from cryptography.hazmat.primitives import keywrap

from motekey.common.errors import MotekeyError
from motekey.gateway.credentials import Credentials, Roster
from motekey.gateway.oscore import Context
from motekey.gateway.store import Node
from motekey.revocation import lists

LIST = "revocations"  # its name among the database's settings

_CONTEXTS = 4096  # kept, to spare their derivation


class Standing:
    """The newest of the authority's lists that has been seen, and what follows from it."""

    def __init__(self, verifies: Callable[[bytes, bytes], bool], roster: Roster) -> None:
        self.roster = roster
        self.signed, self.number = b"", 0
        self.serials: frozenset[int] = frozenset()
        self._verifies = verifies

    def is_genuine(self, signed: bytes) -> bool:
        return signed == self.signed or lists.is_genuine(signed, self._verifies)

    def take(self, signed: bytes) -> bool:
        """Whether it is news. One that would take a revocation back raises MotekeyError."""
        if signed == self.signed or not self.is_genuine(signed):
            return False
        said = lists.contents(signed)
        if said.number <= self.number:
            return False
        if lacking := self.serials - set(said.serials):
            raise MotekeyError(
                f"list {said.number} is not taken: it lacks serial {min(lacking)}, which list"
                f" {self.number} revokes. See `motekey deliver --reconcile`"
            )
        self.signed, self.number, self.serials = signed, said.number, frozenset(said.serials)
        return True

    def is_revoked(self, number: int, node: Node | None) -> bool:
        """Whether every certificate that is known for this number is."""
        member = self.roster.members.get(number)
        known = {member and member.serial, node and node.serial, node and node.next_serial} - {None}
        return bool(known) and known <= self.serials


class Keyring:
    """Secrets are stored wrapped (RFC 3394), so that the database alone gives none away."""

    def __init__(self, credentials: Credentials, standing: Standing) -> None:
        self._key = hmac.digest(credentials.private_key, b"motekey gateway secrets", "sha256")
        self._standing = standing
        self._derived = lru_cache(_CONTEXTS)(self._derive)

    def wrap(self, secret: bytes) -> bytes:
        return keywrap.aes_key_wrap(self._key, secret)

    def _derive(self, wrapped: bytes, boot: bytes) -> Context | None:
        try:
            return Context(keywrap.aes_key_unwrap(self._key, wrapped), boot)
        except (keywrap.InvalidUnwrap, ValueError):  # damaged: the node is invited to key anew
            return None

    def context(self, serial: int | None, wrapped: bytes | None, boot: bytes) -> Context | None:
        if wrapped is None or serial in self._standing.serials:
            return None
        return self._derived(wrapped, boot)
