"""The files of a sweep: its table, its runs, and the page that compares them."""

import warnings
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

from matplotlib.axes import Axes

from motekey.common import writing
from motekey.common.staging import staged
from motekey.common.text import as_cell, excerpt
from motekey.sim import plots, report
from motekey.sim.outputs import write_csv
from motekey.sweep.design import Cell, Run, methods
from motekey.sweep.metrics import METRICS, OF_KEYING, OF_NETWORK, Metric, Row, durations, notes
from motekey.sweep.worker import Outcome

TABLE, RUNS, PAGE = FILES = "sweep.csv", "runs.csv", "comparison.html"
_COLOURS = "#0f7b8a", "#d1495b", "#30638e", "#c98a12", "#6b4e9b", "#5c6b77"
_MAX_PLOTTED_ROWS = 100
_MAX_DOTS = 50  # in a row
_MAX_LISTED_FAILURES = 100


def _cell_columns(cell: Cell) -> dict[str, object]:
    return {"scenario": as_cell(cell.scenario), "suite": cell.suite, "loss": f"{cell.loss:.12g}"}


def _node_columns(cell: Cell) -> dict[str, object]:
    defines = as_cell(" ".join(cell.defines))
    return {
        "method": cell.method,
        "credentials": cell.credentials,
        "defines": defines,
        "security": cell.security,
        "noise": as_cell(cell.inputs.options.noise.name),
        "drift_ppm": f"{cell.inputs.options.drift_ppm:.12g}",
    }


def _table_line(row: Row) -> dict[str, object]:
    line = _cell_columns(row.cell) | {"runs": row.runs, "failed": row.failed}
    for name, found in row.estimates.items():
        line |= {name: found.mean, f"{name}_low": found.low, f"{name}_high": found.high}
        line[f"{name}_n"] = found.samples
    return line | _node_columns(row.cell)


def _run_line(run: Run, outcome: Outcome) -> dict[str, object]:
    summary = outcome.get("summary")
    return {
        **_cell_columns(run.cell),
        "seed": run.seed,
        "duration_s": summary["duration_s"] if summary else None,
        **{metric.name: metric.sample(summary) if summary else None for metric in METRICS},
        "error": as_cell(outcome.get("error", "")),
        **_node_columns(run.cell),
    }


def _plot(metric: Metric, rows: Sequence[Row]) -> Axes:
    groups = list(dict.fromkeys((row.cell.scenario, row.cell.nodes) for row in rows))
    rows = [row for row in rows if row.cell.suite or metric in OF_NETWORK]
    lines = 1 + max(len(row.cell.varied) for row in rows)
    axes = plots.new_axes(4.9, 0.9 + (0.12 + 0.15 * lines) * len(rows))
    for y, row in enumerate(rows):
        colour = _COLOURS[groups.index((row.cell.scenario, row.cell.nodes)) % len(_COLOURS)]
        found = row.estimates[metric.name]
        if not metric.yes_or_no:
            dots = [value * metric.scale for value in row.samples[metric.name][:_MAX_DOTS]]
            axes.plot(dots, [y + 0.27] * len(dots), "|", color=colour, alpha=0.5, markersize=4)
        if found.low is not None and found.high is not None:
            ends = found.low * metric.scale, found.high * metric.scale
            axes.plot(ends, [y, y], color=colour, linewidth=2, solid_capstyle="butt")
        if found.mean is not None:
            axes.plot(found.mean * metric.scale, y, "o", color=colour, markersize=5.5)
    labels = [
        f"{excerpt(row.cell.scenario, 20)}, {row.cell.stack}, {100 * row.cell.loss:g}%"
        + "".join(f"\n{word}" for word in row.cell.varied)
        for row in rows
    ]
    axes.set_yticks(range(len(rows)), labels)
    axes.set(xlabel=metric.unit, ylim=(len(rows) - 0.4, -0.6))
    if metric.unit == "%":
        axes.set_xlim(-3, 103)
    axes.locator_params(axis="x", nbins=5)
    axes.grid(axis="x")
    return axes


def _page(rows: Sequence[Row], outcomes: Mapping[Run, Outcome]) -> str:
    plotted = rows[:_MAX_PLOTTED_ROWS]
    with warnings.catch_warnings():
        # The browser draws the text, with its own fonts.
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figures = {
            metric.name: plots.svg_of(metric.name, partial(_plot, metric, plotted))
            for metric in METRICS
            if any(row.samples[metric.name] for row in plotted)
        }
    failures = [(run, outcome["error"]) for run, outcome in outcomes.items() if "error" in outcome]
    template = report.templates("motekey.sweep").get_template("comparison.html.jinja")
    return template.render(
        rows=rows,
        plotted=len(plotted),
        max_dots=_MAX_DOTS,
        of_network=OF_NETWORK,
        of_keying=OF_KEYING,
        figures=figures,
        notes=notes(rows),
        failures=failures[:_MAX_LISTED_FAILURES],
        seeds=sorted({run.seed for run in outcomes}),
        methods=methods(row.cell for row in rows),
        credentials=sorted({row.cell.credentials for row in rows} - {""}),
        has_baseline=any(not row.cell.suite for row in rows),
        defines=[d for d in rows[0].cell.defines if d not in rows[0].cell.varied],
        durations=durations(rows),
        noises=sorted({row.cell.inputs.options.noise.name for row in rows}),
        drifts=[f"{ppm:g}" for ppm in sorted({row.cell.inputs.options.drift_ppm for row in rows})],
        options=rows[0].cell.inputs.options,
    )


def write(out: Path, rows: Sequence[Row], outcomes: Mapping[Run, Outcome]) -> None:
    tables = {
        TABLE: [_table_line(row) for row in rows],
        RUNS: [_run_line(run, outcome) for run, outcome in outcomes.items()],
    }
    with staged(out, FILES) as folder:
        for name, lines in tables.items():
            write_csv(folder / name, lines[0], (line.values() for line in lines))
        writing.write(folder / PAGE, _page(rows, outcomes))
