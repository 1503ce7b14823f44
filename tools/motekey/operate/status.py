"""`motekey status`."""

import json
import time
from pathlib import Path
from typing import Any

import click

from motekey.common.terminal import attended, say
from motekey.gateway import control
from motekey.gateway import folder as gateways
from motekey.gateway import status as known

_HEADINGS = "node", "state", "heard", "parent", "hops", "battery", "firmware", "list", "neighbours"


def _ago(then: float | None, now: float | None) -> str:
    """A simulation has no `now`."""
    if then is None:
        return "never"
    if now is None:
        return f"at {then:.0f} s"
    seconds = max(0, now - then)
    for unit, size in ("d", 86400), ("h", 3600), ("min", 60):
        if seconds >= 2 * size:
            return f"{seconds // size:.0f} {unit} ago"
    return f"{seconds:.0f} s ago"


def _cells(row: dict[str, Any], now: float | None) -> list[str]:
    unlisted = (row["neighbour_count"] or 0) - len(row["neighbours"])
    cells = (
        row["node"],
        "revoked" if row["revoked"] else "keyed" if row["keyed"] else "not keyed",
        _ago(row["heard"], now),
        row["parent"],
        row["hops"],
        row["battery_mv"] and f"{row['battery_mv'] / 1000:.2f} V",
        row["firmware"],
        None if row["list"] is None else f"{row['list']}{' behind' * row['behind']}",
        ",".join(map(str, row["neighbours"])) + (f" +{unlisted}" if unlisted > 0 else "") or None,
    )
    return ["-" if cell is None else str(cell) for cell in cells]


@click.command()
@gateways.option
@click.option("--json", "as_json", is_flag=True, help="Prints an object, for scripts.")
def status(folder: Path, as_json: bool) -> None:
    """Show what the gateway knows of each node. It need not be running."""
    with attended():
        with known.reading(folder) as (store, roster):
            rows, number = known.nodes(store, roster), known.standing_of(store, roster).number
        if channel := control.connect(folder):
            channel.close()
    if as_json:
        click.echo(json.dumps({"running": bool(channel), "list": number, "nodes": rows}, indent=2))
        return
    now = None if (folder / gateways.SIMULATED).exists() else time.time()
    table = [[*_HEADINGS, "name"], *([*_cells(row, now), row["name"]] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    for cells in table:
        say("  ".join(map(str.ljust, cells, widths)).rstrip())
    keyed = sum(row["keyed"] for row in rows)
    state = "running" if channel else "not running"
    click.echo(
        f"\nThe gateway is {state}, and has list {number}. {keyed} of {len(rows)} are keyed."
    )
