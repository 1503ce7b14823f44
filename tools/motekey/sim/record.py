"""The record of a run: what an engine yields, in order of time, and all that outputs may use.

It is a stream, so a long run needs no more memory than a short one. Times are nanoseconds from the
start of the simulation.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from motekey.common.text import printable
from motekey.formats.identity import node_id_of

SECOND = 1_000_000_000
OUTSIDER = 0  # in place of a node, for a frame that none of them sent
OK = "ok"  # the outcome of a handshake that gave a key
FULL, RESUMED = "full", "resumed"  # the kinds of handshake
EVICTED, REVOKED = "evicted", "revoked"  # two causes of a loss


@dataclass(frozen=True, slots=True)
class Meter:
    """What a node has used since the run began. A reboot does not reset it."""

    cpu_mj: float = 0.0
    radio_tx_mj: float = 0.0
    radio_rx_mj: float = 0.0
    other_mj: float = 0.0
    awake_cycles: int = 0
    cpu_awake_mj: float = 0.0  # these three make up cpu_mj
    cpu_idle_mj: float = 0.0
    cpu_asleep_mj: float = 0.0

    @property
    def total_mj(self) -> float:
        return self.cpu_mj + self.radio_tx_mj + self.radio_rx_mj + self.other_mj


@dataclass(frozen=True, slots=True)
class Line:
    """A console line, when it ends. A Mark or a `keyed` has the meters of the nodes it concerns."""

    time_ns: int
    node: int
    text: str
    meters: Mapping[int, Meter] = field(default_factory=dict)

    def logged(self) -> str:
        """As serial.log has it."""
        return f"{format_seconds(self.time_ns)}\tID:{self.node}\t{printable(self.text)}"


class Frame(NamedTuple):
    """A frame as it goes on the air, from the frame control field to the FCS."""

    time_ns: int
    node: int
    data: bytes


@dataclass(frozen=True, slots=True)
class LinkKey:
    """The key in a node's RAM when it has just agreed on it."""

    node: int
    peer: int
    key: bytes = field(repr=False)


@dataclass(frozen=True, slots=True)
class BroadcastKey:
    """The key under which a node broadcasts, from its RAM. The same one may come again."""

    index: int
    key: bytes = field(repr=False)


@dataclass(frozen=True, slots=True)
class SharedKey:
    """A baseline's one key, from the RAM of a node that has just booted. It may come again."""

    key: bytes = field(repr=False)


@dataclass(frozen=True, slots=True)
class Table:
    """How many neighbours a node keys at once, if further ones take turns. It may come again."""

    node: int
    limit: int


@dataclass(frozen=True, slots=True)
class Parked:
    """A node has written to its EEPROM what its last resumption left it to write."""

    time_ns: int
    node: int
    meter: Meter


@dataclass(frozen=True, slots=True)
class Reboot:
    """A node has lost its RAM. The meters are those of every node."""

    time_ns: int
    node: int
    meters: Mapping[int, Meter]
    stays_off: bool = False  # it was stopped, not rebooted


@dataclass(frozen=True, slots=True)
class Reading:
    """What a node has used so far, and what it has yet to do."""

    total_mj: float
    timer_s: float  # the interval of the longest timer that it has set
    key_lifetime_s: int | None  # None if its image does not tell


@dataclass(frozen=True, slots=True)
class Sample:
    """A reading of every node, taken every few seconds."""

    time_ns: int
    readings: Mapping[int, Reading]


@dataclass(frozen=True, slots=True)
class End:
    """The last event of a run."""

    time_ns: int
    meters: Mapping[int, Meter]
    peak_ram_bytes: Mapping[int, int]


@dataclass(frozen=True, slots=True)
class Message:
    """The gateway has stored a node's message."""

    time_ns: int
    node: int
    payload: bytes


@dataclass(frozen=True, slots=True)
class Outcome:
    """The gateway has said what came of a command."""

    time_ns: int
    command: int  # its place among the run's commands
    result: str
    detail: str


@dataclass(frozen=True, slots=True)
class Notice:
    """What the gateway would say on its terminal."""

    time_ns: int
    text: str


_Key = LinkKey | BroadcastKey | SharedKey
Event = Line | Frame | _Key | Table | Parked | Reboot | Sample | Message | Outcome | Notice | End


@dataclass(frozen=True, slots=True)
class Mark:
    """A console line with which the firmware says that work starts or ends."""

    starts: bool
    peer: int | None = None  # None for work done ahead
    initiator: bool = False
    outcome: str = ""
    kind: str = FULL
    address: bytes = field(default=b"", compare=False)  # the peer's


# The address of a numbered node, in either scheme.
_PEER = "peer=(?P<peer>020000000000[0-9a-fA-F]{4}|[0-9a-fA-F]{4}000000000000)"


def _peer(match: re.Match[str]) -> int:
    return node_id_of(bytes.fromhex(match["peer"]))


# An outcome goes into a CSV as it stands: it starts with a letter, so it is never a formula.
# The line may follow output that the application left unfinished.
_MARK = re.compile(
    r"\[INFO: motekey   \] (?:prepare (?P<prepare>start|end)"
    r"|(?P<kind>handshake|resumption) (?P<edge>start|end)"
    f" {_PEER}"
    r" role=(?P<role>initiator|responder)(?: outcome=(?P<outcome>[a-z][a-z0-9-]{0,39}))?)\Z"
)


def parse_mark(text: str) -> Mark | None:
    match = _MARK.search(text)
    if match is None:
        return None
    if match["prepare"]:
        return Mark(match["prepare"] == "start")
    starts = match["edge"] == "start"
    if starts == bool(match["outcome"]):
        return None
    peer, initiator = _peer(match), match["role"] == "initiator"
    kind = FULL if match["kind"] == "handshake" else RESUMED
    return Mark(starts, peer, initiator, match["outcome"] or "", kind, bytes.fromhex(match["peer"]))


_KEYED = re.compile(rf"\[INFO: motekey   \] keyed {_PEER}\Z")


def parse_keyed(text: str) -> int | None:
    """The neighbour with which a node says that it has confirmed a key."""
    match = _KEYED.search(text)
    return _peer(match) if match else None


_LOSS = re.compile(rf"\[INFO: motekey   \] lost {_PEER} cause=(?P<cause>[a-z][a-z0-9-]{{0,39}})\Z")


def parse_loss(text: str) -> tuple[int, str] | None:
    """The neighbour that a node says it has lost, and the cause."""
    match = _LOSS.search(text)
    return (_peer(match), match["cause"]) if match else None


def is_ready(text: str) -> bool:
    """Whether a node says that it has its address, and has begun to listen."""
    return "[INFO: motekey   ] ready address=" in text


_REFUSAL = re.compile(
    r"\[INFO: motekey   \] (refused|turned-away) peer=[0-9a-fA-F]{16}"
    r" cause=([a-z][a-z0-9-]{0,39})\Z"
)


def parse_refusal(text: str) -> tuple[bool, str] | None:
    """Whether a node says that it refused another, or else that it was turned away; the cause."""
    match = _REFUSAL.search(text)
    return (match[1] == "refused", match[2]) if match else None


def format_seconds(time_ns: int) -> str:
    """Seconds to the microsecond, cut as the capture's time stamps are."""
    return f"{time_ns // SECOND}.{time_ns % SECOND // 1000:06}"
