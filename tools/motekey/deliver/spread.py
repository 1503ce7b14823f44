"""Which nodes have a list, by their reports to the gateway."""

import time
from pathlib import Path

import click

from motekey.gateway import folder, status
from motekey.revocation import lists

_LOOK_S = 0.5
_MOST_NAMED = 50


def _named(nodes: list[int]) -> str:
    more = f" and {len(nodes) - _MOST_NAMED} more" if len(nodes) > _MOST_NAMED else ""
    return ", ".join(map(str, nodes[:_MOST_NAMED])) + more


def watch(path: Path, delivered: lists.Contents, wait_s: float) -> None:
    if folder.read_credentials(path).serial in delivered.serials:
        click.echo("The gateway is revoked and stops, so it cannot tell which nodes have the list.")
        return
    end = time.monotonic() + wait_s
    while True:
        with status.reading(path) as (store, roster):
            rows = [row for row in status.nodes(store, roster) if not row["revoked"]]
        behind = [row for row in rows if (row["list"] or 0) < delivered.number]
        lacking = [row["node"] for row in behind if row["keyed"]]
        if not lacking or time.monotonic() >= end:
            break
        time.sleep(_LOOK_S)
    click.echo(f"{len(rows) - len(behind)} of {len(rows)} nodes have reported that they have it.")
    if lacking:
        click.echo(f"Still lacking it: {_named(lacking)}. `motekey status` follows them.")
    if silent := [row["node"] for row in behind if not row["keyed"]]:
        click.echo(f"Not keyed with the gateway, and so unknown: {_named(silent)}.")
