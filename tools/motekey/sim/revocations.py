"""--revoke: the lists of a run, their delivery to the sink, and what came of them."""

import itertools
import re
from collections import deque
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from motekey.authority.core import Authority
from motekey.formats.identity import SINK
from motekey.revocation import lists
from motekey.revocation.session import Session
from motekey.sim.record import SECOND

_IN_FORCE = re.compile(r"\[INFO: motekey   \] revocations number=(\d{1,5}) count=\d+ epoch=\d+\Z")


@dataclass(frozen=True)
class Revocation:
    time_ns: int
    nodes: Sequence[int]
    signed: bytes
    admission_key: bytes = field(repr=False)
    node_keys: Mapping[bytes, bytes] = field(repr=False)


def sign(authority: Authority, wanted: Iterable[tuple[int, int]]) -> list[Revocation]:
    """One list for each time in `wanted`, which holds times and nodes in order."""
    made = []
    for time_ns, group in itertools.groupby(wanted, lambda entry: entry[0]):
        nodes = [node for _, node in group]
        authority.revoke(nodes)
        authority.give_out()
        key = authority.admission_key()[1]
        made.append(Revocation(time_ns, nodes, authority.revocations(), key, authority.node_keys()))
    return made


def is_new_list(text: str) -> bool:
    """Whether a node says that a list has come into force."""
    return _IN_FORCE.search(text) is not None


class Courier:
    """Does what `motekey deliver` does, in simulated time. `send` types at the sink."""

    def __init__(self, send: Callable[[bytes], None]) -> None:
        self._send = send
        self._sessions: deque[Session] = deque()

    @property
    def is_busy(self) -> bool:
        return bool(self._sessions)

    def add(self, revocation: Revocation) -> None:
        challenge = revocation.time_ns.to_bytes(lists.PROOF_BYTES)  # the same in every run
        cargo = revocation.signed, revocation.admission_key, revocation.node_keys
        self._sessions.append(Session(*cargo, challenge))
        if len(self._sessions) == 1:
            self.repeat()

    def repeat(self) -> None:
        if self._sessions:
            self._send(self._sessions[0].call())

    def hear(self, text: str) -> None:
        if not self._sessions:
            return
        if self._sessions[0].hear(text):
            self.repeat()
        elif self._sessions[0].done:
            self._sessions.popleft()
            self.repeat()


class Spread:
    """Follows what the consoles say of lists and of revoked neighbours."""

    def __init__(
        self, revocations: Sequence[Revocation], nodes: Iterable[int], earlier: Iterable[int] = ()
    ) -> None:
        self._revocations = revocations
        self._nodes = set(nodes)
        self.revoked = {node for revocation in revocations for node in revocation.nodes}
        self.revoked.update(earlier)
        self.changed_ns = 0
        self._numbers: dict[int, list[tuple[int, int]]] = {}  # by node: time, number
        self._ended: dict[int, dict[int, int]] = {}  # by revoked node and neighbour: time

    def line(self, time_ns: int, node: int, text: str) -> None:
        if match := _IN_FORCE.search(text):
            self._numbers.setdefault(node, []).append((time_ns, int(match[1])))
            self.changed_ns = time_ns

    def link_ended(self, time_ns: int, node: int, revoked: int) -> None:
        self._ended.setdefault(revoked, {}).setdefault(node, time_ns)

    def _informed(self, revocation: Revocation) -> dict[int, int]:
        """Since when each node has had this list, or a later one."""
        number = lists.contents(revocation.signed).number
        return {
            node: min(time for time, held in history if held >= number)
            for node, history in self._numbers.items()
            if history[-1][1] >= number
        }

    def _uninformed(self, revocation: Revocation) -> list[int]:
        return sorted(self._nodes - self.revoked - self._informed(revocation).keys())

    @property
    def is_complete(self) -> bool:
        return not self._revocations or not self._uninformed(self._revocations[-1])

    def _rows(self, revocation: Revocation) -> Iterable[dict[str, Any]]:
        informed, uninformed = self._informed(revocation), self._uninformed(revocation)
        last_ns = max(informed.values(), default=0)
        for node in revocation.nodes:
            yield {
                "node": node,
                "time_s": revocation.time_ns / SECOND,
                "delivered_s": round(informed[SINK] / SECOND, 6) if SINK in informed else None,
                "all_informed_s": None if uninformed else round(last_ns / SECOND, 6),
                "uninformed_nodes": uninformed,
                "links_ended": [
                    {"neighbour": neighbour, "time_s": round(time / SECOND, 6)}
                    for neighbour, time in sorted(self._ended.get(node, {}).items())
                ],
            }

    def summary(self) -> list[dict[str, Any]]:
        return [row for revocation in self._revocations for row in self._rows(revocation)]


def describe(row: dict[str, Any]) -> str:
    """A row of the summary, as a sentence."""
    start = f"Node {row['node']} was revoked at {row['time_s']:.10g} s"
    if row["delivered_s"] is None:
        return (
            f"{start}, but node {SINK} had not taken the list by the end."
            " Its application must call mk_net_accept_revocations()."
        )
    if missing := len(row["uninformed_nodes"]):
        spread = f"{missing} of the others never got the list"
    else:
        spread = f"all others had the list at {row['all_informed_s']:.1f} s"
    ended = ", ".join(f"{end['neighbour']} at {end['time_s']:.1f} s" for end in row["links_ended"])
    return f"{start}; {spread}. Neighbours that ended their link to it: {ended or 'none'}."
