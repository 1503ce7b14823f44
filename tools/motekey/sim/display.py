"""What a run shows on the terminal: its progress, whether it worked, and a table of nodes."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn
from rich.table import Table

from motekey.baselines import IN_WORDS
from motekey.common.terminal import console_for, plain_table, say
from motekey.common.text import days_text
from motekey.sim.outputs import REPORT
from motekey.sim.plan import Plan
from motekey.sim.record import OK, SECOND
from motekey.sim.results import CAUSES, Results
from motekey.sim.revocations import describe
from motekey.sim.steady import Steady, Unknown, advice
from motekey.sim.verdict import findings

_MOST_ROWS = 50  # more would push the verdict far off the screen


@contextmanager
def progress(plan: Plan) -> Iterator[Callable[[Results, int], None]]:
    """A bar on a terminal. In a log, a line whenever the simulated time has doubled."""
    console = console_for(stderr=True)
    columns = BarColumn(), TextColumn("{task.description}"), TimeElapsedColumn()
    next_line_ns = 8 * SECOND
    with Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    ) as bar:
        task = bar.add_task("Starting", total=1)

        def update(results: Results, now_ns: int) -> None:
            nonlocal next_line_ns
            if bar.disable and now_ns < next_line_ns:
                return
            keyed, links = len(results.links & results.keyed.keys()), len(results.links)
            text = f"{now_ns // SECOND} s simulated"
            text += "" if plan.is_baseline else f", {keyed} of {links} links keyed"
            share = now_ns / plan.duration_ns if plan.duration_ns else keyed / max(links, 1)
            bar.update(task, completed=min(share, 0.999), description=text)
            if bar.disable:
                next_line_ns *= 2
                say(text)

        yield update


def _table(results: Results) -> Table:
    table = plain_table()
    headings = "CPU\nmJ", "Radio TX\nmJ", "Radio RX\nmJ", "Other\nmJ", "Total\nmJ"
    is_baseline = results.plan.is_baseline
    links = "Links" if is_baseline else "Links\nkeyed"
    for heading in ("Node", links, "Packets\narrived", *headings, "Peak RAM\nbytes"):
        table.add_column(heading, justify="right", overflow="fold")
    for row in results.nodes():
        table.add_row(
            str(row["node"]),
            ("" if is_baseline else f"{row['links_keyed']}/") + str(row["neighbours"]),
            f"{row['packets_delivered']}/{row['packets_sent']}" if row["packets_sent"] else "-",
            *(f"{row[cause]:.1f}" for cause in (*CAUSES, "total_mj")),
            str(row["peak_ram_bytes"]),
        )
    return table


def _say_battery(results: Results) -> None:
    found, capacity = results.steady(), results.plan.currents.battery_mah
    if isinstance(found, Steady) and not found.microamps:
        say("No estimate of battery life: no node is left running on a battery.")
    elif isinstance(found, Steady):
        microamps = found.microamps.values()
        say(
            f"Settled current: {min(microamps):,.0f} to {max(microamps):,.0f} uA a node,"
            f" measured from {found.from_s:.0f} to {found.to_s:.0f} s."
        )
    if capacity is None:
        say("No estimate of battery life: the table of currents has no [battery].")
    elif isinstance(found, Unknown):
        say(advice(found.cause, found.needs_s))
    elif days := results.battery_days():
        first = min(days, key=days.__getitem__)
        say(
            f"Estimated battery life on {capacity:g} mAh: {days_text(days[first])} days"
            f" for node {first}, the first to run out."
        )


def conclude(results: Results, out: Path) -> None:
    summary = results.summary()
    if results.plan.is_baseline:
        security = f"a baseline with {IN_WORDS[summary['security']]}"
        links = f"{summary['links']} link{'' if summary['links'] == 1 else 's'}, and no handshakes,"
    else:
        security = f"suite {summary['suite']}, method {summary['method']}"
        links = f"{summary['links_keyed']} of {summary['links']} links keyed"
        if not summary["unkeyed_links"] and summary["links_resting"] + summary["links_spared"]:
            links = f"{summary['links_keyed']} links keyed, and the others on demand,"
    say(f"{summary['title']}: {security}, seed {summary['seed']}")
    for finding in findings(summary):
        say(finding.text)
    if summary["nodes"] <= _MOST_ROWS:
        console_for().print(_table(results))
    else:
        say(f"Each node's figures: {out / 'nodes.csv'}")
    last = f", the last at {summary['all_keyed_s']:.1f} s" if summary["all_keyed_s"] else ""
    say(f"{links} in {summary['duration_s']:.10g} simulated seconds{last}.")
    kinds = ("handshake", summary, 1), ("resumption", summary["resumed"], 2)
    for name, found, places in kinds:
        if found["latency_s"]:
            say(
                f"Median {name}: {found['latency_s']['median']:.2f} s; for each node"
                f" {found['handshake_mj']['median']:.0f} mJ"
                f" and {found['handshake_cycles']['median'] / 1e6:.{places}f}M cycles."
            )
    _say_battery(results)
    for name, found, _ in kinds:
        if others := [f"{count} {end}" for end, count in found["outcomes"].items() if end != OK]:
            say(f"{name.capitalize()}s that gave no key: {', '.join(others)}.")
    for revocation in summary["revocations"]:
        say(describe(revocation))
    say(f"Report: {out / REPORT}")
