"""What the database and the roster say of each node."""

from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from sqlite3 import Error
from typing import Any

from motekey.common.errors import MotekeyError
from motekey.gateway import bodies, folder
from motekey.gateway.credentials import Roster
from motekey.gateway.store import Node, Store, explain
from motekey.gateway.trust import LIST, Standing


def standing_of(store: Store, roster: Roster) -> Standing:
    """Both lists come from the gateway's own folder, so their signatures are not checked again."""
    standing = Standing(lambda _message, _signature: True, roster)
    for signed in store.setting(LIST) or b"", roster.revocations:
        with suppress(MotekeyError):
            standing.take(signed)
    return standing


def _row(node: Node, standing: Standing) -> dict[str, Any]:
    report, revoked = bodies.report(node.report or b""), standing.is_revoked(node.node, node)
    return {
        "node": node.node,
        "name": standing.roster.name(node.node),
        "keyed": node.secret is not None and node.serial not in standing.serials,
        "keyed_at": node.keyed_at,
        "revoked": revoked,
        "heard": node.heard,
        "parent": node.parent or None,
        "hops": node.hops,
        "reported": node.reported,
        "battery_mv": report and report.battery_mv,
        "firmware": report and f"{report.firmware:08x}",
        "neighbour_count": report and report.neighbour_count,
        "neighbours": sorted(report.neighbours) if report else [],
        "list": report and report.list_number,
        "behind": not revoked and (report.list_number if report else 0) < standing.number,
    }


def nodes(store: Store, roster: Roster) -> list[dict[str, Any]]:
    standing = standing_of(store, roster)
    known = {number: Node(number) for number in roster.members}
    known.update((node.node, node) for node in store.nodes())
    return [_row(known[number], standing) for number in sorted(known)]


@contextmanager
def reading(path: Path) -> Iterator[tuple[Store, Roster]]:
    """A gateway's folder, whether or not it runs."""
    folder.check(path)
    file = path / folder.DATABASE
    with closing(Store(file, read_only=True) if file.exists() else Store(None)) as store:
        try:
            yield store, folder.read_roster(path)
        except Error as error:
            raise MotekeyError(explain(file, error)) from None
