"""What the gateway has from the authority."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from motekey.authority.core import Authority, Ledger, Network
from motekey.common.errors import MotekeyError
from motekey.common.text import excerpt
from motekey.formats import identity


@dataclass(frozen=True)
class Credentials:
    network: Network
    suite: int  # EDHOC's number
    serial: int
    certificate: bytes
    private_key: bytes = field(repr=False)

    @staticmethod
    def of(authority: Authority) -> "Credentials":
        if not (own := authority.gateway()):
            raise MotekeyError("the authority does not hold a gateway's key")
        return Credentials(
            authority.network, own.suite, own.serial, own.credential, own.private_key
        )


@dataclass(frozen=True)
class Member:
    serial: int
    name: str


@dataclass(frozen=True)
class Roster:
    """The nodes that were provisioned, by number. Certificates decide who is let in, not this."""

    members: Mapping[int, Member] = field(default_factory=dict)
    revocations: bytes = b""  # the signed list

    @staticmethod
    def of(ledger: Ledger) -> "Roster":
        entries = (*ledger.nodes().values(), *ledger.valid())  # a number may have changed hands
        members = {identity.node_id_of(e.address): Member(e.serial, e.name) for e in entries}
        return Roster(members, ledger.revocations)

    def name(self, node: int) -> str:
        return self.members[node].name if node in self.members else ""

    def find(self, text: str) -> int:
        """Digits are a number, and anything else is a name."""
        if text.isascii() and text.isdigit():
            if len(text) > 10 or not 1 <= int(text) <= identity.MAX_NODE_ID:
                raise MotekeyError(
                    f"a node's number is from 1 to {identity.MAX_NODE_ID}, not {excerpt(text, 20)}"
                )
            return int(text)
        found = sorted(node for node, each in self.members.items() if text and each.name == text)
        if not found:
            raise MotekeyError(f"no node is named '{excerpt(text)}'")
        if len(found) > 1:
            raise MotekeyError(
                f"nodes {found[0]} and {found[1]} are both named '{excerpt(text)}': give a number"
            )
        return found[0]
