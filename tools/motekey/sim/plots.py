"""The report's figures, as SVG to place in a page. They hold only numbers and our own words."""

import io
import itertools
import math
import re
import statistics
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.ticker import MaxNLocator

from motekey.sim.handshakes import UNFINISHED, Link, link
from motekey.sim.record import OK, SECOND
from motekey.sim.results import CAUSES, CPU_STATES, Results

MAX_TIMELINE_BARS = 3000
_MAX_NAMED = 300  # nodes on a map
_MAX_LINES = 10_000  # of each kind; past that a map is solid ink
_INK, _MUTED, _RULE = "#1d2b36", "#5c6b77", "#dde3e8"
_GOOD, _BAD, _OPEN = "#0f7b8a", "#d1495b", "#a9b4bd"
_CAUSES = (
    ("Awake", "#c9820f"),
    ("Idle", "#edae49"),
    ("Asleep", "#f7dfae"),
    ("Sending", "#d1495b"),
    ("Listening", "#30638e"),
    ("Other", _OPEN),
)
_PALE_BAD = "#fbdfe3"
_WIDE, _HALF = 10.0, 4.9  # inches
_STYLE = {
    "svg.fonttype": "none",
    "text.parse_math": False,
    "font.size": 9.5,
    "text.color": _INK,
    "axes.edgecolor": _OPEN,
    "axes.labelcolor": _MUTED,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "xtick.color": _MUTED,
    "ytick.color": _MUTED,
    "grid.color": _RULE,
    "legend.frameon": False,
}


def new_axes(width: float, height: float) -> Axes:
    figure = Figure(figsize=(width, height), dpi=72)
    FigureCanvasSVG(figure)
    return figure.subplots()


def _legend(axes: Axes) -> None:
    if axes.get_legend_handles_labels()[0]:
        spacing = {"borderaxespad": 0.2, "handlelength": 1.4, "columnspacing": 1.0}
        columns = 6 if axes.figure.bbox.width > _HALF * axes.figure.dpi else 3
        axes.legend(
            loc="lower left", bbox_to_anchor=(0, 1), ncols=columns, handletextpad=0.4, **spacing
        )


def _metres_a_point(axes: Axes) -> float:
    """Of a map, near enough: its layout is settled only when it is drawn."""
    width, height = (pixels * 72 / axes.figure.dpi for pixels in axes.bbox.size)
    return float(max(axes.dataLim.width / width, axes.dataLim.height / height))


def _apart(place: Mapping[int, tuple[float, float]], metres: float) -> set[int]:
    """Nodes that keep this far from each other. Earlier ones are preferred."""
    chosen: set[int] = set()
    for node, here in place.items():
        if all(math.dist(here, place[other]) >= metres for other in chosen):
            chosen.add(node)
    return chosen


def _nodes(axes: Axes, results: Results, place: Mapping[int, tuple[float, float]]) -> None:
    """A node whose number would cover another is a dot."""
    parts, sink = results.parts(), results.delivery.sink
    running = {node for part in parts for node in part}
    if (cut_off := results.cut_off()) is None:
        astray, why = [node for part in parts[1:] for node in part], "Outside the largest part"
    else:
        astray, why = cut_off, "Cannot reach the sink"
    sinks = running & {sink}
    diameter, font = (20, 9.5) if len(place) <= 30 else (14, 7.5)  # in points
    wanted = dict.fromkeys([*sinks, *astray, *place] if len(place) <= _MAX_NAMED else sinks)
    named = _apart({node: place[node] for node in wanted}, diameter * _metres_a_point(axes))
    for nodes, label, face, edge, marker in (
        (running - sinks - set(astray), None, "white", _INK, "o"),
        (place.keys() - running, "Off", _RULE, _OPEN, "o"),
        (set(astray), why, _PALE_BAD, _BAD, "o"),
        (sinks, "Sink", "#f7dfae", _INK, "s"),
    ):
        look: dict[str, Any] = {"facecolor": face, "edgecolor": edge, "linewidth": 0.8}
        for group, area, layer in ((nodes - named, 20, 3), (nodes & named, diameter**2, 4)):
            if group:
                xs, ys = zip(*(place[node] for node in sorted(group)), strict=True)
                axes.scatter(xs, ys, s=area, marker=marker, zorder=layer, **look)
        if nodes:
            axes.scatter([], [], s=50, marker=marker, label=label, **look)
    for node in sorted(named):
        size = font * min(1, 2.6 / len(str(node)))
        axes.text(*place[node], str(node), ha="center", va="center_baseline", size=size, zorder=5)


def _topology(results: Results) -> Axes:
    places = results.plan.scenario.places(results.end.time_ns / SECOND)
    place = {node: position[:2] for node, position in places.items()}
    count = len(place)
    axes = new_axes(_HALF, 4.2) if count <= 30 else new_axes(_WIDE, 8.5)
    for links, label, colour, dashes in (
        (
            sorted(results.carrying),
            "In range"
            if results.plan.is_baseline
            else "Keyed or resting"
            if results.resting
            else "Keyed",
            _GOOD,
            "solid",
        ),
        (results.unkeyed, "In range, not keyed", _BAD, "dashed"),
    ):
        if links:
            lines = [(place[a], place[b]) for a, b in links[:: 1 + len(links) // _MAX_LINES]]
            width = 2.0 if count <= 30 else 1.2 if count <= 200 else 0.7
            axes.add_collection(
                LineCollection(lines, label=label, color=colour, linestyle=dashes, linewidth=width)
            )
    xs, ys = zip(*place.values(), strict=True)
    margin = max(max(xs) - min(xs), max(ys) - min(ys), 10) * 0.04
    axes.update_datalim(
        [(min(xs) - margin, min(ys) - margin), (max(xs) + margin, max(ys) + margin)]
    )
    _nodes(axes, results, place)
    axes.set_aspect("equal", adjustable="datalim")
    axes.invert_yaxis()  # as Cooja draws it
    axes.set(xlabel="x (m)", ylabel="y (m)")
    return axes


def _stacks(
    axes: Axes, rows: Sequence[Mapping[str, Any]], layers: Mapping[str, tuple[str, str]]
) -> None:
    """A bar for each node. `layers` has the label and colour of each column to draw."""
    base = [0.0] * len(rows)
    for column, (label, colour) in layers.items():
        top = [low + row[column] for low, row in zip(base, rows, strict=True)]
        bars = [
            _box(i - 0.38, i + 0.38, *ends)
            for i, ends in enumerate(zip(base, top, strict=True))
            if ends[0] < ends[1]
        ]
        axes.add_collection(PolyCollection(bars, label=label, facecolor=colour))
        base = top
    ticks = range(0, len(rows), -(-len(rows) // (15 if len(rows) <= 30 else 25)))
    axes.set_xticks(ticks, [str(rows[i]["node"]) for i in ticks])
    axes.set(xlabel="Node", xlim=(-0.8, len(rows) - 0.2))
    axes.set_ylim(0, max(base) * 1.05 or 1)
    axes.grid(axis="y")


def _energy(results: Results) -> Axes:
    rows = results.nodes()
    axes = new_axes(_HALF, 4.2) if len(rows) <= 30 else new_axes(_WIDE, 3.6)
    _stacks(axes, rows, dict(zip((*CPU_STATES, *CAUSES[1:]), _CAUSES, strict=True)))
    axes.set_ylabel("Energy (mJ)")
    return axes


def _packets(results: Results) -> Axes:
    rows = [
        {"node": node, "delivered": tally.delivered, "not": tally.sent - tally.delivered}
        for node, tally in sorted(results.delivery.tallies.items())
    ]
    axes = new_axes(_WIDE, 2.6)
    _stacks(axes, rows, {"delivered": ("Delivered", _GOOD), "not": ("Not delivered", _BAD)})
    axes.yaxis.set_major_locator(MaxNLocator(5, integer=True))
    axes.set_ylabel("Packets sent")
    return axes


def _power(results: Results) -> Axes:
    spans = results.power.spans
    edges = list(itertools.accumulate((span.seconds for span in spans), initial=0))
    axes = new_axes(_WIDE, 2.8)
    for values, label, colour in (
        ([span.highest_mw for span in spans], "Highest of any node", _BAD),
        ([span.mean_mw for span in spans], "Mean of the nodes", _GOOD),
    ):
        axes.stairs(values, edges, baseline=None, label=label, color=colour, linewidth=1.4)
    axes.set(xlabel="Simulated time (s)", ylabel="Power (mW)", xmargin=0)
    axes.set_ylim(bottom=0)
    axes.grid(axis="y")
    return axes


def _box(left: float, right: float, low: float, high: float) -> list[tuple[float, float]]:
    return [(left, low), (right, low), (right, high), (left, high)]


def _timeline(results: Results) -> Axes:
    shown = results.handshakes[:MAX_TIMELINE_BARS]
    rows: dict[Link, int] = {}
    bars: dict[str, list[list[tuple[float, float]]]] = {OK: [], UNFINISHED: [], "": []}
    for h in shown:
        row = rows.setdefault(link(h.initiator, h.responder), len(rows))
        # A failure is thinner, so it shows on top of the handshake that crossed it.
        half = 0.36 if h.outcome == OK else 0.18
        box = _box(h.start_ns / SECOND, h.end_ns / SECOND, row - half, row + half)
        bars[h.outcome if h.outcome in bars else ""].append(box)
    axes = new_axes(_WIDE, min(1.2 + 0.24 * len(rows), 7.5))
    for kind, label, colour in (
        (OK, "Keyed", _GOOD),
        (UNFINISHED, "Unfinished", _OPEN),
        ("", "Failed or given up", _BAD),
    ):
        if bars[kind]:
            axes.add_collection(PolyCollection(bars[kind], label=label, color=colour, lw=0.4))
    last = max(h.end_ns for h in shown) / SECOND
    if reboots := [time / SECOND for time, _ in results.reboots if time / SECOND <= last]:
        axes.vlines(reboots, -1, len(rows), color=_INK, linestyle="dotted", label="Reboot")
    if len(rows) <= 40:
        axes.set_yticks(range(len(rows)), [f"{a} \N{EN DASH} {b}" for a, b in rows])
        axes.set_ylabel("Link")
    else:
        axes.set_ylabel("Links, in the order they began")
    axes.set(xlabel="Simulated time (s)", xlim=(0, last * 1.02), ylim=(len(rows) - 0.3, -0.7))
    axes.grid(axis="x")
    return axes


def _histogram(seconds: Sequence[float], of: str, counted: str) -> Axes:
    axes = new_axes(_WIDE, 2.6)
    low, high = min(seconds), max(seconds)
    margin = max((high - low) / 10, 0.02)
    span = max(low - margin, 0), high + margin
    axes.hist(seconds, bins=25, range=span, color=_GOOD, rwidth=0.88)
    median = statistics.median(seconds)
    axes.axvline(median, color=_INK, linestyle="dashed", lw=1, label=f"Median, {median:.2f} s")
    axes.yaxis.set_major_locator(MaxNLocator(5, integer=True))
    axes.set(xlabel=f"{of} (s)", ylabel=counted, xmargin=0)
    axes.grid(axis="y")
    return axes


def svg_of(name: str, draw: Callable[[], Axes]) -> str:
    # A fixed salt, no date and none of the user's own settings: the same run gives the same bytes.
    with matplotlib.style.context(["default", {**_STYLE, "svg.hashsalt": name}]):
        axes = draw()
        _legend(axes)
        buffer = io.StringIO()
        figure = axes.figure
        assert isinstance(figure, Figure)
        # As the figure's own engine, it would have savefig draw everything twice.
        ConstrainedLayoutEngine().execute(figure)
        blank = dict.fromkeys(("Date", "Creator", "Format", "Type"))
        figure.savefig(buffer, format="svg", metadata=blank, transparent=True)
    svg = buffer.getvalue()
    # Inside HTML it needs no prolog or namespaces, and its groups' ids would clash.
    svg = re.sub(r' xmlns(:\w+)?="[^"]*"', "", svg[svg.index("<svg") :])
    return re.sub(r'<g id="[^"]*"', "<g", svg)


def figures(results: Results) -> dict[str, str]:
    """Those figures that have something to show, by name."""
    drawings: dict[str, Callable[[Results], Axes]] = {"topology": _topology, "energy": _energy}
    if results.handshakes:
        drawings["timeline"] = _timeline
    if results.latencies_s:
        drawings["latency"] = lambda r: _histogram(r.latencies_s, "Latency", "Handshakes")
    if any(tally.sent for tally in results.delivery.tallies.values()):
        drawings["packets"] = _packets
    if results.delivery.delays_s:
        drawings["delay"] = lambda r: _histogram(r.delivery.delays_s, "Delay", "Packets")
    if results.power.spans:
        drawings["power"] = _power
    return {name: svg_of(name, partial(draw, results)) for name, draw in drawings.items()}
