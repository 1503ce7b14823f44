"""`motekey report`."""

import json
from pathlib import Path
from typing import Any

import click

from motekey.common import parameters, terminal, writing
from motekey.common.errors import MotekeyError
from motekey.common.staging import staged
from motekey.common.text import as_cell, printable
from motekey.report import log
from motekey.report.findings import Findings
from motekey.sim import options as shared
from motekey.sim import outputs, patterns
from motekey.sim.record import SECOND, format_seconds

NODES, HANDSHAKES, SUMMARY = FILES = "nodes.csv", "handshakes.csv", "summary.json"


def _write(out: Path, found: Findings) -> None:
    nodes = found.nodes()
    columns = "initiator", "responder", "outcome", "start_s", "latency_s", "kind"
    handshakes = (
        (
            h.initiator,
            h.responder,
            as_cell(h.outcome),
            format_seconds(h.start_ns),
            h.latency_ns / SECOND,
            h.kind,
        )
        for h in found.handshakes
    )
    with staged(out, FILES) as folder:
        outputs.write_csv(folder / NODES, nodes[0], (row.values() for row in nodes))
        outputs.write_csv(folder / HANDSHAKES, columns, handshakes)
        writing.write(folder / SUMMARY, json.dumps(found.summary(), indent=2) + "\n")


def _show(summary: dict[str, Any]) -> None:
    terminal.say(
        f"Motes: {summary['nodes']}. Their lines: {summary['lines']}, from"
        f" {summary['first_line_s']:.1f} to {summary['last_line_s']:.1f} s."
        f" Other lines, skipped: {summary['skipped_lines']}."
    )
    outcomes = "".join(f", {count} {name}" for name, count in summary["outcomes"].items())
    terminal.say(
        f"Handshakes: {summary['handshakes']}{outcomes}. Pairs keyed: {summary['pairs_keyed']}."
    )
    if latency := summary["latency_s"]:
        terminal.say(f"Median latency: {latency['median']:.2f} s.")
    if (resumed := summary["resumed"])["handshakes"]:
        outcomes = "".join(f", {count} {name}" for name, count in resumed["outcomes"].items())
        latency = resumed["latency_s"]
        median = f" Median latency: {latency['median']:.2f} s." if latency else ""
        terminal.say(f"Resumptions: {resumed['handshakes']}{outcomes}.{median}")
    if unknown := summary["unknown_peers"]:
        terminal.say(f"Peers left out, since no 'ready' line has their address: {len(unknown)}.")
    if (delivery := summary["delivery"]) is None:
        terminal.say("Delivery is not measured: give --sent-pattern and --received-pattern.")
        return
    terminal.say(
        f"Packets: {delivery['delivered']} of {delivery['sent']} delivered,"
        f" {delivery['under_way']} perhaps still under way."
        f" Arrivals that match no sending: {delivery['unmatched']}."
    )
    if delay := delivery["delay_s"]:
        terminal.say(f"Median delay: {delay['median']:.2f} s.")


@click.command()
@click.argument("file", type=parameters.PATH, metavar="LOG")
@click.option(
    "--out",
    required=True,
    type=parameters.PATH,
    metavar="DIR",
    help="The folder for the results. Other files in it are left alone.",
)
@shared.traffic
@click.option(
    "--time-unit",
    type=click.Choice(list(log.UNITS_NS)),
    help="Of times that are whole numbers: ms from the log listener, us from a script.",
)
def report(
    file: Path,
    out: Path,
    sent_pattern: str | None,
    received_pattern: str | None,
    sink: int | None,
    time_unit: str | None,
) -> None:
    """Count handshakes and delivery in the log of your own Cooja run."""
    own = patterns.given(sent_pattern, received_pattern)
    if (out / outputs.REPORT).exists():
        raise MotekeyError(
            f"{printable(str(out))} holds a simulation's results: give another --out"
        )
    try:
        found = Findings(log.read(file, time_unit), own, sink)
    except MotekeyError as error:
        raise MotekeyError(f"{printable(str(file))}: {error}") from None
    _write(out, found)
    _show(found.summary())
    terminal.say(f"Results: {out}")
