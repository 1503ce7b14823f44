"""Which nodes may start a handshake now. The relays near the sink can carry only a few."""

from collections.abc import Callable
from dataclasses import dataclass

from motekey.gateway import bodies
from motekey.gateway.outbox import Lane, Outbox, Parcel
from motekey.gateway.routes import Routes
from motekey.gateway.strangers import Strangers
from motekey.gateway.trust import Standing

PLACES = 4
_SURE_PLACES = 2  # the others only while the sink keeps up
_STRANGERS_PLACES = 3  # new numbers never run out, and each would go before a second try
_MOST_PLACES = 8  # with those that are taken back

_START_S = 15  # and 2 for each hop: the node first finishes a neighbour's handshake
_SILENCE_S = 45  # and 2 for each hop: the node's longest computation
_LONGEST_S = 120  # and 20 for each hop
_WANTS_S = 300  # a node that still wants a place has knocked again by then
_AGAIN_S = 3
_UNOPENED_S = 20  # between invitations for one node's requests
_REFUSED_S = 60
_LOOK_S = 1
_MOST_PIECES = 48  # message_2 in the smallest pieces, several times over
_MOST_HOPS = 8  # that count in these times, since anybody can claim more


@dataclass
class _Place:
    until: float
    latest: float
    has_started: bool = False
    pieces: int = 0  # that have been sent to it


@dataclass
class _Caller:
    origin: bodies.Origin
    since: float = 0
    wants_until: float = float("-inf")
    knocked_at: float = float("-inf")
    invited_at: float = float("-inf")
    not_before: float = float("-inf")
    wasted: int = 0  # places that it was given in vain
    lapsed: _Place | None = None  # the last of those, unless it ended in a refusal


def _hops(origin: bodies.Origin) -> int:
    return min(origin.hops, _MOST_HOPS)


class Invitations:
    def __init__(
        self, monotonic: Callable[[], float], standing: Standing, routes: Routes, outbox: Outbox
    ) -> None:
        self._now, self._standing, self._routes, self._outbox = monotonic, standing, routes, outbox
        self._callers: dict[int, _Caller] = {}
        self._strangers = Strangers()
        self._places: dict[int, _Place] = {}
        self._look_at = float("inf")

    @property
    def deadline(self) -> float:
        return min([self._look_at, *(place.until for place in self._places.values())])

    def knock(self, origin: bodies.Origin) -> None:
        self._call(origin)
        self._callers[origin.node].knocked_at = self._now()

    def _is_stranger(self, node: int) -> bool:
        return node not in self._standing.roster.members

    def _call(self, origin: bodies.Origin) -> None:
        now, node = self._now(), origin.node
        for forgotten in self._strangers.hear(node, self._is_stranger(node)):
            self._callers.pop(forgotten, None)
        caller = self._callers.setdefault(node, _Caller(origin))
        caller.origin = origin
        if (place := self._places.get(node)) and not place.has_started:
            if now >= caller.invited_at + _AGAIN_S:  # the invitation was lost
                self._invite(caller)
            return
        if caller.wants_until <= now:
            caller.since = now
        caller.wants_until = now + _WANTS_S
        if self._look_at > now + _LOOK_S:  # so that a flood of knocks does not cost a look each
            self._look_at = now

    def unopened(self, origin: bodies.Origin) -> None:
        caller = self._callers.get(origin.node)
        if not caller or self._now() >= caller.invited_at + _UNOPENED_S:
            self._call(origin)

    def progress(self, origin: bodies.Origin) -> None:
        """One that starts late loads the relays too, and so takes its place back."""
        lapsed = caller.lapsed if (caller := self._callers.get(origin.node)) else None
        if lapsed and self._now() < lapsed.latest and self._has_place_for(origin.node):
            self._places.setdefault(origin.node, lapsed)
        if place := self._places.get(origin.node):
            place.has_started = True
            place.until = min(self._now() + _SILENCE_S + 2 * _hops(origin), place.latest)

    def admits_piece(self, node: int) -> bool:
        """Counts one for that node. Without a limit, one place could fill the lane of all."""
        if not (place := self._places.get(node)):
            return False
        place.pieces += 1
        return place.pieces <= _MOST_PIECES

    def keyed(self, node: int) -> None:
        self._callers.pop(node, None)
        self._places.pop(node, None)
        self._look_at = self._now()

    def refused(self, node: int) -> None:
        if node in self._places:
            self._give_up(node, is_refused=True)

    def _give_up(self, node: int, is_refused: bool = False) -> None:
        place = self._places.pop(node)
        self._look_at = self._now()
        if caller := self._callers.get(node):
            caller.wasted += 1
            caller.lapsed = None if is_refused else place
            caller.not_before = self._now() + (_REFUSED_S if is_refused else 0)

    def _invite(self, caller: _Caller) -> None:
        origin, caller.invited_at = caller.origin, self._now()
        # One that knocks is invited until it comes. One whose request did not open tries again.
        caller.wants_until = caller.knocked_at + _WANTS_S
        expires = caller.invited_at + _START_S
        parcel = Parcel(origin.node, bodies.INVITATION, expires, origin.parent)
        self._outbox.put(Lane.HANDSHAKES, origin.node, parcel)

    def _rank(self, caller: _Caller) -> tuple[int, int, float]:
        """The nearest first, but no knocks that lead to nothing may hold up the others."""
        origin = caller.origin
        return 2 * caller.wasted + self._is_stranger(origin.node), origin.hops, caller.since

    def _has_place_for(self, node: int) -> bool:
        if (
            self._is_stranger(node)
            and sum(map(self._is_stranger, self._places)) >= _STRANGERS_PLACES
        ):
            return False
        return len(self._places) < _MOST_PLACES

    def poll(self) -> None:
        now = self._now()
        for node in [node for node, place in self._places.items() if now >= place.until]:
            self._give_up(node)
        if now < self._look_at:
            return
        self._look_at = float("inf")
        if len(self._places) >= PLACES:
            return
        if len(self._places) >= _SURE_PLACES and self._outbox.is_backed_up:
            self._look_at = now + _LOOK_S
            return
        waiting = [caller for caller in self._callers.values() if caller.wants_until > now]
        for caller in sorted(waiting, key=self._rank):
            node, hops, parent = caller.origin.node, _hops(caller.origin), caller.origin.parent
            if node in self._places or now < caller.not_before or not self._has_place_for(node):
                self._look_at = now + _LOOK_S
            elif (path := self._routes.path(node, parent)) is None:
                self._look_at, caller.not_before = now + _LOOK_S, now + _AGAIN_S
            else:
                hops = min(hops, len(path))
                self._places[node] = _Place(now + _START_S + 2 * hops, now + _LONGEST_S + 20 * hops)
                self._invite(caller)
                if len(self._places) >= PLACES:
                    return
