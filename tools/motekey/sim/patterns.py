"""The console lines with which an application says that it sends or receives a packet."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from ipaddress import AddressValueError, IPv6Address

from motekey.common.errors import MotekeyError
from motekey.common.text import excerpt
from motekey.formats.identity import node_id_of

Packet = tuple[int, str]  # the node that it comes from, and its number there

_ID = re.compile(r"[0-9]{1,5}")
_ADDRESS = re.compile(r"(?:[0-9a-f]{2}[.:]?){7}[0-9a-f]{2}", re.IGNORECASE)
_LOCAL_BIT = 1 << 57  # of an EUI-64, which IPv6 inverts


def _node_id(text: str) -> int:
    """That of a link address, or of the one in an IPv6 address, and 0 for any other text."""
    if _ADDRESS.fullmatch(text):
        return node_id_of(bytes.fromhex(re.sub("[.:]", "", text)))
    try:
        return node_id_of((int(IPv6Address(text)) % 2**64 ^ _LOCAL_BIT).to_bytes(8))
    except AddressValueError:
        return 0


def _number(match: re.Match[str]) -> str:
    """One side may pad it."""
    return (match["number"] or "").strip().lstrip("0") or "0"


@dataclass(frozen=True)
class Patterns:
    sent: re.Pattern[str]
    received: re.Pattern[str]
    # A mote's id is the node_id that its address gives, unless that is listed here.
    owners: Mapping[int, int] = field(default_factory=dict)

    def sending(self, node: int, text: str) -> Packet | None:
        match = self.sent.search(text)
        return (node, _number(match)) if match else None

    def receiving(self, text: str) -> Packet | None:
        """Its node is 0, which no mote is, if the line does not name one."""
        match = self.received.search(text)
        return (self._node((match["node"] or "").strip()), _number(match)) if match else None

    def _node(self, text: str) -> int:
        if _ID.fullmatch(text):
            return int(text)
        node_id = _node_id(text)
        return self.owners.get(node_id, node_id)


COLLECT = Patterns(
    re.compile(r"\[INFO: collect   \] sample number=(?P<number>\d+)$"),
    re.compile(r"\[INFO: collect   \] reading node=(?P<node>\d+) number=(?P<number>\d+) "),
)
PING = Patterns(
    re.compile(r"\[INFO: ping      \] sending (?P<number>\d+)$"),
    re.compile(r"\[INFO: ping      \] ping (?P<number>\d+) from (?P<node>[0-9a-f.]{19})$"),
)

VALVE = Patterns(
    re.compile(r"\[INFO: valve     \] queued n=(?P<number>\d+)$"),
    re.compile(r"^message node=(?P<node>\d+) text=n=(?P<number>\d+) "),
)


def _compiled(option: str, text: str, *groups: str) -> re.Pattern[str]:
    where = f"{option} '{excerpt(text)}'"
    try:
        pattern = re.compile(text)
    except (re.error, OverflowError, RecursionError) as error:
        raise MotekeyError(f"{where} is not a regular expression: {excerpt(str(error))}") from None
    for group in groups:
        if group not in pattern.groupindex:
            raise MotekeyError(f"{where} lacks the group (?P<{group}>...)")
    for group in pattern.groupindex:
        if group not in groups:
            known = " and ".join(groups)
            raise MotekeyError(f"{where} has the group {excerpt(group)}, but takes only {known}")
    return pattern


def given(sent: str | None, received: str | None) -> Patterns | None:
    """Those of the command line, if any."""
    if sent is None and received is None:
        return None
    if sent is None or received is None:
        raise MotekeyError("--sent-pattern and --received-pattern go together: give both")
    return Patterns(
        _compiled("--sent-pattern", sent, "number"),
        _compiled("--received-pattern", received, "node", "number"),
    )
