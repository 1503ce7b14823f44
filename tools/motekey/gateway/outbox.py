"""What waits to go down. Its lanes take turns, so that none can starve another."""

from collections import deque
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from enum import Enum, auto

from motekey.gateway import routes
from motekey.gateway.surroundings import Notes

_LANE_LENGTH = 4096
_MOST_LATER = 64  # a node asks again for a piece that does not come
_MOST_HOPS = 16  # that are believed of a packet, for the time that its answer may wait
_TURN_S = 3  # after which a packet that the sink goes on refusing lets the others try


class Lane(Enum):
    COMMANDS = auto()
    CONFIRMATIONS = auto()
    HANDSHAKES = auto()
    UNINVITED = auto()  # answers to pieces that anybody may have sent


@dataclass
class Parcel:
    node: int
    body: bytes
    expires: float
    via: int | None = None
    has_left: bool = False  # whether the sink may have had it
    packets: list[bytes] = field(default_factory=list)

    def cancel(self) -> None:
        self.expires = float("-inf")


def useful_s(hops: int) -> float:
    """How long an answer is worth sending: by then the node has asked again."""
    return 8 + 2 * min(hops, _MOST_HOPS)


class Outbox:
    def __init__(self, ways: routes.Routes, monotonic: Callable[[], float], note: Notes) -> None:
        self._routes, self._monotonic, self._note = ways, monotonic, note
        self._lanes: dict[Lane, dict[Hashable, Parcel]] = {lane: {} for lane in Lane}
        self._turns = deque(Lane)
        self._current: tuple[Lane, Hashable, Parcel] | None = None
        self._since = 0.0
        self._later: dict[Hashable, tuple[float, Lane, Parcel]] = {}

    def __bool__(self) -> bool:
        return self._current is not None or any(self._lanes.values())

    @property
    def is_backed_up(self) -> bool:
        return self._current is not None and any(self._lanes.values())

    def put(self, lane: Lane, key: Hashable, parcel: Parcel) -> None:
        """It takes the place, in the queue too, of one with the same key."""
        if self._current and self._current[2] is parcel:
            return
        waiting = self._lanes[lane]
        waiting[key] = parcel
        if len(waiting) > _LANE_LENGTH:
            del waiting[next(iter(waiting))]

    def put_at(self, due: float, lane: Lane, key: Hashable, parcel: Parcel) -> None:
        self._later.pop(key, None)
        if due <= self._monotonic():
            self.put(lane, key, parcel)
        elif len(self._later) < _MOST_LATER // (2 if lane == Lane.UNINVITED else 1):
            self._later[key] = due, lane, parcel

    @property
    def deadline(self) -> float:
        return min((due for due, _, _ in self._later.values()), default=float("inf"))

    def poll(self) -> None:
        for key, (due, lane, parcel) in list(self._later.items()):
            if due <= self._monotonic():
                del self._later[key]
                self.put(lane, key, parcel)

    def _choose(self) -> None:
        while not self._lanes[self._turns[0]]:
            self._turns.rotate(-1)
        lane = self._turns[0]
        parcel = self._lanes[lane].pop(key := next(iter(self._lanes[lane])))
        if parcel.expires <= self._monotonic():
            return
        if (path := self._routes.path(parcel.node, parcel.via)) is None:
            self._note(f"no path to node {parcel.node} is known, to answer it", "path")
            return
        self._turns.rotate(-1)
        parcel.packets = routes.packets(path, parcel.body)
        self._current, self._since = (lane, key, parcel), self._monotonic()

    def packet(self) -> bytes | None:
        """The one to send now. It stays the same until it is `taken`, or its turn is over."""
        if self._current:
            lane, key, parcel = self._current
            if self._monotonic() >= min(parcel.expires, self._since + _TURN_S):
                self._current = None
                self._lanes[lane].setdefault(key, parcel)
        while self and not self._current:
            self._choose()
        if not self._current:
            return None
        parcel = self._current[2]
        parcel.has_left |= len(parcel.packets) == 1
        return parcel.packets[0]

    def taken(self) -> None:
        if self._current:
            packets, self._since = self._current[2].packets, self._monotonic()
            del packets[0]
            if not packets:
                self._current = None
