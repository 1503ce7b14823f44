"""report.html: one page that needs no network and runs no script."""

from collections.abc import Mapping
from typing import Any

import jinja2

from motekey.baselines import IN_WORDS
from motekey.common import loading
from motekey.common.text import days_text
from motekey.sim import links
from motekey.sim.record import SECOND
from motekey.sim.results import Results
from motekey.sim.revocations import describe
from motekey.sim.steady import advice
from motekey.sim.verdict import findings

_MAX_TABLE_ROWS = 500


def templates(package: str) -> jinja2.Environment:
    """The templates of a package, which may build on those of this one."""
    environment = jinja2.Environment(
        loader=jinja2.ChoiceLoader([jinja2.PackageLoader(p) for p in (package, "motekey.sim")]),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters["figure"] = lambda value, places=0: f"{value:,.{places}f}"
    environment.filters["seconds"] = lambda time_ns: f"{time_ns / SECOND:,.3f}"
    environment.filters["days"] = days_text
    environment.globals["advice"] = advice
    return environment


def _fortune(row: Mapping[str, Any]) -> tuple[bool, float]:
    joined = row["part"] == 1 if row["reaches_sink"] is None else bool(row["reaches_sink"])
    return joined, 1 if row["delivery_ratio"] is None else row["delivery_ratio"]


def render(results: Results) -> str:
    # matplotlib takes a second to load, which `--help` and a refused scenario should not pay.
    with loading.uncollected():
        from motekey.sim import plots

    summary, nodes = results.summary(), results.nodes()
    return (
        templates("motekey.sim")
        .get_template("report.html.jinja")
        .render(
            summary=summary,
            findings=findings(summary),
            baseline=IN_WORDS[summary["security"]] if results.plan.is_baseline else None,
            medium=links.describe(results.plan.scenario.medium),
            link_rule=links.rule(results.plan.scenario.medium),
            scenario=results.plan.scenario,
            programs=sorted({node.program for node in results.plan.nodes}),
            revocations=[describe(row) for row in results.spread.summary()],
            nodes=nodes,
            worst_first=sorted(nodes, key=_fortune),
            handshakes=results.handshakes[:_MAX_TABLE_ROWS],
            console=[line.logged() for line in results.opening_lines],
            figures=plots.figures(results),
            max_timeline_bars=plots.MAX_TIMELINE_BARS,
        )
    )
