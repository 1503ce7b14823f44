"""`motekey sweep`: runs seeds, scenarios, losses and variants of the nodes in every combination."""

from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

import click

from motekey.common import parameters, staging, terminal
from motekey.common.errors import MotekeyError
from motekey.common.text import excerpt
from motekey.emulator.room import DEFAULT_DRIFT_PPM
from motekey.sim import options as shared
from motekey.sim import plan, scenario
from motekey.sim.verdict import Finding, misaddressed
from motekey.suites import CHOICES
from motekey.sweep import design, metrics, outputs, pools, store, variants
from motekey.sweep.design import Run
from motekey.sweep.worker import Outcome

MAX_RUNS = 100_000
# Two tables, since one would not fit 80 columns.
_OF_PACKETS = "delivery_ratio", "delay_s", "node_mj", "steady_ua", "components"
_OF_KEYS = "all_keyed_s", "latency_s", "handshake_mj", "estimated_battery_days"


def _loss(word: str) -> float:
    try:
        return float(word)
    except ValueError:
        raise MotekeyError(
            f"--loss takes shares such as 0,0.1,0.2, not '{excerpt(word)}'"
        ) from None


def _brief(summary: metrics.Summary) -> str:
    if summary["links_keyed"] is not None:
        if summary["full_tables"] and not summary["unkeyed_links"]:
            return f"{summary['links_keyed']} links keyed, and any others on demand"
        return f"{summary['links_keyed']} of {summary['links']} links keyed"
    found = summary["delivery"]
    return f"{found['delivered']} of {found['sent']} packets delivered" if found else "done"


def _complete(
    runs: Sequence[Run], saved: store.Store, opening: AbstractContextManager[pools.Pool]
) -> dict[Run, Outcome]:
    """The outcome of each run, doing only those that are not saved."""
    known: dict[str, Outcome] = {
        run.key: {"summary": summary} for run in runs if (summary := saved.load(run.key))
    }
    missing = {run.key: run for run in runs if run.key not in known}
    total = len(known) + len(missing)
    if not missing:
        terminal.say(f"Runs: {total} saved, 0 to do.")
    else:
        with opening as pool:
            terminal.say(f"Runs: {len(known)} saved, {len(missing)} to do, {pool.description}.")
            for run, outcome in pool.outcomes(missing.values()):
                known[run.key] = outcome
                line = f"[{len(known)}/{total}] {run.cell.label}, seed {run.seed}: "
                if summary := outcome.get("summary"):
                    saved.save(run.key, summary)
                    terminal.say(line + _brief(summary))
                else:
                    terminal.say(f"{line}failed: {outcome['error']}", stderr=True)
    return {run: known[run.key] for run in runs}


def _table(rows: Sequence[metrics.Row], names: Sequence[str], count_keyed: bool) -> None:
    shown = [metric for name in names for metric in metrics.METRICS if metric.name == name]
    console = terminal.console_for()
    table = terminal.plain_table()
    table.add_column("Setting", overflow="fold")
    for heading in (
        "Runs\nfully\nkeyed" if count_keyed else "Runs",
        *(f"{m.title}\n{m.unit}".replace(" ", "\n", 1) for m in shown),
    ):
        table.add_column(heading, justify="right", overflow="fold")
    for row in rows:
        found = row.estimates
        table.add_row(
            row.cell.label.encode(console.encoding, "backslashreplace").decode(console.encoding),
            f"{sum(row.samples['fully_keyed'])}/{row.runs}" if count_keyed else str(row.runs),
            *(f"{m.number(found[m.name].mean)}\n{m.interval(found[m.name], '-')}" for m in shown),
        )
    console.print(table)


def _show(rows: Sequence[metrics.Row]) -> None:
    _table(rows, _OF_PACKETS, count_keyed=False)
    if keying := [row for row in rows if row.cell.suite]:
        _table(keying, _OF_KEYS, count_keyed=True)
    terminal.say("Means over runs, with 95% confidence intervals.")
    for note in metrics.notes(rows):
        terminal.say(note)
    pairs = {(row.cell.suite, row.cell.method) for row in keying}
    if len(pairs) == len(dict(pairs)) and len({method for _, method in pairs}) > 1:
        terminal.say(f"The methods differ: {design.methods(row.cell for row in rows)}.")


def _tell_of_addresses(outcomes: Mapping[Run, Outcome]) -> None:
    """Of each cell, by its first run that sent to an address which no node has."""
    told: dict[str, list[Finding]] = {}
    for run, outcome in outcomes.items():
        if "summary" in outcome and not told.get(run.cell.label):
            told[run.cell.label] = list(misaddressed(outcome["summary"]))
    for label, findings in told.items():
        for finding in findings:
            terminal.say(f"{label}: {finding.text}")


def _conclude(out: Path, outcomes: Mapping[Run, Outcome]) -> None:
    causes = [outcome["error"] for outcome in outcomes.values() if "error" in outcome]
    if len(causes) == len(outcomes):
        raise MotekeyError(f"every run failed; the first: {causes[0]}")
    rows = metrics.rows(outcomes)
    outputs.write(out, rows, outcomes)
    _show(rows)
    _tell_of_addresses(outcomes)
    terminal.say(f"Table: {out / outputs.TABLE}")
    terminal.say(f"Comparison: {out / outputs.PAGE}")
    if causes:
        raise MotekeyError(
            f"{len(causes)} of {len(outcomes)} runs failed and are left out: {out / outputs.RUNS}"
            " has the causes, and the same command tries them again"
        )


@click.command()
@click.argument("files", nargs=-1, required=True, type=parameters.PATH, metavar="FILE.csc...")
@shared.common
@shared.app
@shared.traffic
@shared.gateway
@click.option(
    "--seeds",
    default=10,
    callback=parameters.bounded(int, 1, MAX_RUNS),
    metavar="N",
    help="How many seeds, and so runs of each setting. By default 10.",
)
@click.option(
    "--first-seed",
    default=1,
    callback=parameters.bounded(int, scenario.MIN_SEED, scenario.MAX_SEED - MAX_RUNS),
    metavar="N",
    help="The seeds count up from this. By default 1.",
)
@click.option(
    "--security",
    "securities",
    multiple=True,
    metavar="NAME,...",
    help="Each motekey, or a baseline: shared-key or none. By default motekey.",
)
@click.option(
    "--suite",
    "suites",
    multiple=True,
    metavar="NAME,...",
    help=f"The cipher suites, each {CHOICES}. By default the scenario's own.",
)
@click.option(
    "--method",
    "methods",
    multiple=True,
    metavar="N,...",
    help="EDHOC's methods, each 0 or 3. By default 0, but ted127 has only 3.",
)
@click.option(
    "--credentials",
    multiple=True,
    metavar="KIND,...",
    help="Each certificate or kid. By default the scenario's own.",
)
@click.option(
    "--define",
    "defines",
    multiple=True,
    metavar="NAME=VALUE,...",
    help="A build setting, and the values to compare. May be repeated.",
)
@click.option(
    "--loss",
    "losses",
    multiple=True,
    metavar="SHARE,...",
    help="Shares of frames that nobody receives, such as 0,0.1. By default the scenario's own.",
)
@click.option(
    "--noise",
    "noises",
    multiple=True,
    metavar="NOISE,...",
    help="The noise on the air, each quiet, none or a file. By default quiet.",
)
@click.option(
    "--drift",
    "drifts",
    multiple=True,
    metavar="PPM,...",
    help=f"How far each crystal may be off. By default {DEFAULT_DRIFT_PPM:g}.",
)
@click.option(
    "--jobs",
    type=int,
    callback=parameters.bounded(int, 1, MAX_RUNS),
    metavar="N",
    help="How many runs at a time. By default, one for each core.",
)
@click.option("--scheduler", metavar="ADDRESS", help="Does the runs on this Dask cluster.")
def sweep(
    files: Sequence[Path],
    out: Path,
    seeds: int,
    first_seed: int,
    securities: Sequence[str],
    suites: Sequence[str],
    methods: Sequence[str],
    credentials: Sequence[str],
    defines: Sequence[str],
    losses: Sequence[str],
    noises: Sequence[str],
    drifts: Sequence[str],
    jobs: int | None,
    scheduler: str | None,
    **options: Any,
) -> None:
    """Compare scenarios, baselines, suites, build settings, noise and losses over many seeds.

    Without --duration, a run lasts for its scenario's own time, or else for 1800 s.

    Each finished run is saved in DIR, so the same command resumes after an interruption.
    """
    if scheduler is not None and not scheduler.strip():
        raise MotekeyError("--scheduler is empty: give an address such as tcp://HOST:8786")
    with terminal.attended():
        shares = [_loss(word) for word in variants.words(losses)]
        rooms = variants.rooms(noises, drifts)
        kinds = variants.combinations(
            plan.Options(**options), securities, suites, methods, credentials, defines, rooms
        )
        cells = design.cells(files, kinds, shares)
        if (count := len(cells) * seeds) > MAX_RUNS:
            raise MotekeyError(f"{count} runs are over the limit of {MAX_RUNS}")
        runs = [Run(cell, first_seed + n) for cell in cells for n in range(seeds)]
        staging.check(out, outputs.FILES)
        pool = pools.dask(scheduler, jobs) if scheduler else pools.local(jobs or pools.cores())
        with store.opened(out) as saved:
            try:
                _conclude(out, _complete(runs, saved, pool))
            except KeyboardInterrupt:
                terminal.say("Interrupted. The same command resumes the sweep.", stderr=True)
                raise SystemExit(130) from None
