"""The ways down to the nodes, from what they have said of their parents and neighbours."""

import heapq
from collections import defaultdict
from collections.abc import Callable, Sequence

from motekey.formats.identity import SINK
from motekey.gateway.bodies import Origin
from motekey.gateway.strangers import Strangers

MAX_HOPS = 255

_PACKET_ROOM = 82  # for a path and a body
_SEARCH_LASTS_S = 1
_PARENT, _HINT, _NEIGHBOUR, _LEFT = 1, 2, 5, 100  # what a hop costs, by how it is known


def room(hops: int) -> int:
    """For a body, beside the whole path."""
    return _PACKET_ROOM - 2 * hops


def packets(path: Sequence[int], body: bytes) -> list[bytes]:
    """Those that set the signposts, if any are needed, and then the body's."""

    def packet(start: int, end: int, load: bytes) -> bytes:
        return bytes([start, end - start]) + b"".join(n.to_bytes(2) for n in path[start:end]) + load

    skip, most = max(0, len(path) - (_PACKET_ROOM - len(body)) // 2), _PACKET_ROOM // 2
    posts = [packet(start, min(start + most, skip), b"") for start in range(0, skip, most)]
    return [*posts, packet(skip, len(path), body)]


class Routes:
    def __init__(self, monotonic: Callable[[], float], is_listed: Callable[[int], bool]) -> None:
        self.sink = SINK
        self._monotonic, self._is_listed = monotonic, is_listed
        self._parents: dict[int, int] = {}  # from authentic, fresh packets
        self._left: dict[int, int] = {}  # the parent before, whose link may be why it changed
        self._neighbours: dict[int, Sequence[int]] = {}
        self._hints: dict[int, int] = {}  # from knocks and pieces, which anybody can make
        self._strangers = Strangers()
        self._tree: dict[int, int] = {}
        self._tree_until = float("-inf")

    def learn(self, node: int, parent: int, neighbours: Sequence[int] | None = None) -> None:
        if (before := self._parents.get(node, parent)) != parent:
            self._left[node] = before
        self._parents[node] = parent
        self._hints.pop(node, None)
        if neighbours is not None:
            self._neighbours[node] = neighbours

    def forget(self, node: int) -> None:
        self._parents.pop(node, None)
        self._neighbours.pop(node, None)

    def hint(self, origin: Origin) -> None:
        self._hints[origin.node] = origin.parent
        is_stranger = origin.node not in self._parents and not self._is_listed(origin.node)
        for forgotten in self._strangers.hear(origin.node, is_stranger):
            self._hints.pop(forgotten, None)

    def _parent(self, node: int) -> int | None:
        return self._parents.get(node, self._hints.get(node))

    def _climb(self, node: int, parent_of: Callable[[int], int | None]) -> list[int] | None:
        path: dict[int, None] = {}
        while node != self.sink:
            if node in path or len(path) == MAX_HOPS or not (parent := parent_of(node)):
                return None
            path[node], node = None, parent
        return list(path)[::-1]

    def _search(self) -> dict[int, int]:
        """Each node's step towards the sink, by all that is known. A link serves both ways."""
        links = defaultdict(list)
        for known, cost in (self._parents, _PARENT), (self._hints, _HINT):
            for node, parent in known.items():
                links[parent].append((cost, node))
                if cost == _PARENT:
                    links[node].append((_NEIGHBOUR, parent))
        for node, neighbours in self._neighbours.items():
            for other in neighbours:
                is_left = self._left.get(node) == other or self._left.get(other) == node
                links[other].append((cost := _LEFT if is_left else _NEIGHBOUR, node))
                links[node].append((cost, other))
        tree, frontier = {0: 0}, [(0, self.sink, 0)]  # 0 is nobody
        while frontier:
            far, node, parent = heapq.heappop(frontier)
            if node not in tree:
                tree[node] = parent
                for cost, other in links[node]:
                    if other not in tree:
                        heapq.heappush(frontier, (far + cost, other, node))
        return tree

    def path(self, node: int, via: int | None = None) -> list[int] | None:
        """From the sink's child to the node. `via` is the parent for an answer to go through."""
        found = self._climb(node, lambda n: via if via and n == node else self._parent(n))
        if found is not None:
            return found
        # A parent that has changed unheard leaves a loop, and a silent relay a gap.
        if self._monotonic() >= self._tree_until:
            self._tree, self._tree_until = self._search(), self._monotonic() + _SEARCH_LASTS_S
        return self._climb(node, self._tree.get)
