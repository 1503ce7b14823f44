"""Which links have a key, and which rest: they were evicted, and sending resumes them."""

from collections import Counter
from collections.abc import Mapping

from motekey.sim.handshakes import Link, link
from motekey.sim.record import EVICTED, REVOKED


class Standing:
    """Follows what the consoles say of neighbours that are keyed and lost."""

    def __init__(self) -> None:
        # Each has since when. A link that takes turns keeps the time of its first key.
        self.keyed: dict[Link, int] = {}
        self.resting: dict[Link, int] = {}
        self._held: set[tuple[int, int]] = set()  # a node, and one that has a slot in its table
        self._awaited: set[tuple[int, int]] = set()  # likewise, one that has yet to say `keyed`

    def confirm(self, time_ns: int, node: int, peer: int) -> None:
        self._held.add((node, peer))
        if (peer, node) not in self._awaited:
            self._awaited.add((node, peer))
            return
        self._awaited.remove((peer, node))
        pair = link(node, peer)
        self.keyed.setdefault(pair, self.resting.pop(pair, time_ns))

    def lose(self, node: int, peer: int, cause: str) -> None:
        self._held.discard((node, peer))
        self._awaited.discard((node, peer))
        pair = link(node, peer)
        since = self.keyed.pop(pair, None)
        if cause == EVICTED and since is not None:
            self.resting[pair] = since
        elif cause == REVOKED:
            self.resting.pop(pair, None)

    def reboot(self, node: int) -> None:
        """Its keys go. What it has stored for resting links stays."""
        self._held = {side for side in self._held if side[0] != node}
        self._awaited = {side for side in self._awaited if side[0] != node}
        self.keyed = {pair: since for pair, since in self.keyed.items() if node not in pair}

    def full(self, limits: Mapping[int, int]) -> set[int]:
        """The nodes that have as many neighbours keyed as their limits allow."""
        held = Counter(node for node, _ in self._held)
        return {node for node, limit in limits.items() if held[node] >= limit}
