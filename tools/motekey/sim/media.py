"""Reads a scenario's <radiomedium>."""

from collections.abc import Collection, Sequence
from dataclasses import fields
from difflib import get_close_matches
from typing import Any
from xml.etree.ElementTree import Element

from motekey.common.errors import MotekeyError
from motekey.common.text import excerpt
from motekey.emulator.media import (
    ANY_CHANNEL,
    KINDS,
    AnyMedium,
    DirectedGraph,
    Edge,
    LogisticLoss,
    Medium,
)
from motekey.formats.identity import MAX_NODE_ID
from motekey.sim.elements import MAX_DISTANCE_M, child_text, decimal, integer

_CLASSES = {
    f"{package}.cooja.radiomediums.{kind.NAME}": kind
    for package in ("org.contikios", "se.sics")
    for kind in KINDS
}
_KNOWN = ", ".join(kind.NAME for kind in KINDS)
_DBM, _DB = (-200, 50), (-200, 200)
_BOUNDS: dict[str, tuple[float, float]] = {
    "transmitting_range": (0, MAX_DISTANCE_M),
    "interference_range": (0, MAX_DISTANCE_M),
    "success_ratio_tx": (0, 1),
    "success_ratio_rx": (0, 1),
    "rx_sensitivity": _DBM,
    "rssi_inflection_point": _DBM,
    "path_loss_exponent": (0, 100),
    "awgn_sigma": (0, 100),
    "time_variation_min_pl_db": _DB,
    "time_variation_max_pl_db": _DB,
}
_MAX_DELAY_US = 10**7
_OLD_TX_RATIO = "success_ratio"  # in the two UDGMs
_TOLERATED = ("BaseRSSIConfig", "SendRSSIConfig", "using_random")  # Cooja has written them


def _check(parent: Element, settings: Sequence[str], tolerated: Sequence[str] = ()) -> None:
    """Cooja skips what it does not know, and so runs another network than the one meant."""
    known = f"its settings are the elements {', '.join(settings)}"
    for attribute in parent.attrib:
        raise MotekeyError(
            f"<{parent.tag}> has the unknown attribute {excerpt(attribute)}; {known}"
        )
    for child in parent:
        if child.tag not in (*settings, *tolerated):
            tag = excerpt(child.tag)
            close = [] if tag in _BOUNDS else get_close_matches(tag.lower(), settings, n=1)
            advice = f"did you mean <{close[0]}>?" if close else known
            raise MotekeyError(f"<{parent.tag}> has the unknown element <{tag}>; {advice}")
        for inner in () if child.tag in ("edge", "dest") else child:
            raise MotekeyError(f"<{child.tag}> takes a value, not <{excerpt(inner.tag)}>")


def _edge(element: Element) -> Edge:
    _check(element, ("source", "dest"))
    if len(dests := element.findall("dest")) != 1:
        raise MotekeyError("it needs one <dest>")
    dest = dests[0]
    _check(dest, ("radio", "ratio", "signal", "lqi", "delay", "channel"))
    edge = Edge(
        integer(child_text(element, "source") or "", "<source>", 1, MAX_NODE_ID),
        integer(child_text(dest, "radio") or "", "<radio>", 1, MAX_NODE_ID),
    )
    if (text := child_text(dest, "ratio")) is not None:
        edge = edge._replace(ratio=decimal(text, "<ratio>", 0, 1))
    if (text := child_text(dest, "signal")) is not None:
        edge = edge._replace(signal=decimal(text, "<signal>", *_DBM))
    if (text := child_text(dest, "channel")) is not None:
        edge = edge._replace(channel=integer(text, "<channel>", ANY_CHANNEL, 255))
    if (text := child_text(dest, "delay")) is not None:
        edge = edge._replace(delay=integer(text, "<delay>", 0, _MAX_DELAY_US))
    return edge


def _graph(element: Element) -> DirectedGraph:
    _check(element, ("edge",), _TOLERATED)
    edges = []
    channels: dict[tuple[int, int], set[int]] = {}
    for count, child in enumerate(element.findall("edge"), 1):
        try:
            edge = _edge(child)
            taken = channels.setdefault((edge.source, edge.dest), set())
            if taken and (edge.channel == ANY_CHANNEL or taken & {edge.channel, ANY_CHANNEL}):
                raise MotekeyError(f"an earlier one goes from {edge.source} to {edge.dest} too")
        except MotekeyError as error:
            raise MotekeyError(f"<edge> number {count}: {error}") from None
        taken.add(edge.channel)
        if edge.source != edge.dest:  # a radio never hears itself
            edges.append(edge)
    return DirectedGraph(tuple(edges))


def _value(tag: str, name: str, text: str) -> float | bool:
    if name in _BOUNDS:
        return decimal(text, f"<{tag}>", *_BOUNDS[name])
    if text.lower() not in ("true", "false"):
        raise MotekeyError(f"<{tag}> must be true or false, not '{excerpt(text)}'")
    return text.lower() == "true"


def read(simulation: Element) -> AnyMedium:
    java_class = child_text(simulation, "radiomedium")
    element = simulation.find("radiomedium")
    if element is None or not java_class:
        raise MotekeyError(f"no radio medium is named; <radiomedium> must be one of {_KNOWN}")
    if java_class not in _CLASSES:
        raise MotekeyError(f"unsupported radio medium {excerpt(java_class)}; use one of {_KNOWN}")
    if len(simulation.findall("radiomedium")) > 1:
        raise MotekeyError("<simulation> has more than one <radiomedium>")
    for stray in simulation:
        if stray.tag in (*_BOUNDS, "enable_time_variation", "edge"):
            raise MotekeyError(f"<{stray.tag}> belongs inside <radiomedium>")
    kind = _CLASSES[java_class]
    if kind is DirectedGraph:
        return _graph(element)
    names = [setting.name for setting in fields(kind)]
    old_names = [_OLD_TX_RATIO] if issubclass(kind, Medium) else []
    _check(element, names, (*_TOLERATED, *old_names))
    # Of two names for one setting, Cooja takes the one that comes last.
    tags = {"success_ratio_tx" if c.tag == _OLD_TX_RATIO else c.tag: c.tag for c in element}
    values: dict[str, Any] = {
        name: _value(tag, name, child_text(element, tag) or "")
        for name, tag in tags.items()
        if name in names
    }
    medium = kind(**values)
    if isinstance(medium, LogisticLoss) and (
        medium.time_variation_min_pl_db > medium.time_variation_max_pl_db
    ):
        raise MotekeyError("<time_variation_min_pl_db> is above <time_variation_max_pl_db>")
    return medium


def check_edges(medium: AnyMedium, nodes: Collection[int]) -> None:
    for edge in medium.edges if isinstance(medium, DirectedGraph) else ():
        for node in (edge.source, edge.dest):
            if node not in nodes:
                raise MotekeyError(
                    f"an <edge> goes from {edge.source} to {edge.dest}, but there is no mote {node}"
                )
