"""Writes the scenario that Cooja is given.

It is made from the plan alone, so no script, command, plugin or class that the user's file names
ever reaches Cooja.
"""

from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, tostring

from motekey.common import writing
from motekey.emulator.media import AnyMedium, DirectedGraph, settings
from motekey.sim import mobility
from motekey.sim.plan import Node, Plan

_THEIRS, _OURS = "org.contikios.cooja", "org.motekey.cooja"


def _add(parent: Element, tag: str, text: object = "", /, **children: object) -> Element:
    element = SubElement(parent, tag)
    element.text = str(text)
    for name, value in children.items():
        _add(element, name, value)
    return element


def _add_mote(kind: Element, node: Node) -> None:
    mote = _add(kind, "mote")
    position = _add(mote, "interface_config", f"{_THEIRS}.interfaces.Position")
    SubElement(position, "pos", dict(zip("xyz", map(str, node.position), strict=True)))
    _add(mote, "interface_config", f"{_OURS}.MicazMoteID", id=node.id)
    _add(mote, "interface_config", f"{_OURS}.MicazClock", start_us=node.start_ns // 1000)
    _add(mote, "interface_config", f"{_OURS}.MicazEeprom", eeprom=node.eeprom.hex())


def _add_medium(simulation: Element, medium: AnyMedium) -> None:
    package = f"{_THEIRS}.radiomediums"
    element = _add(simulation, "radiomedium", f"{package}.{medium.NAME}", **settings(medium))
    for edge in medium.edges if isinstance(medium, DirectedGraph) else ():
        _add(
            _add(element, "edge", source=edge.source),
            "dest",
            f"{package}.DGRMDestinationRadio",
            radio=edge.dest,
            ratio=edge.ratio,
            signal=edge.signal,
            channel=edge.channel,
            delay=edge.delay,
        )


def _add_mobility(root: Element, plan: Plan, folder: Path) -> None:
    """Cooja counts motes in the order of the file, which is by type."""
    order = [int(element.text or "") for element in root.iterfind(".//interface_config/id")]
    writing.write(folder / "positions.dat", mobility.text(plan.scenario.movement, order))
    plugin = _add(root, "plugin", f"{_THEIRS}.plugins.Mobility")
    _add(plugin, "plugin_config", positions="[CONFIG_DIR]/positions.dat")


def write(plan: Plan, folder: Path) -> Path:
    """Puts the scenario and its images in `folder`, and gives the scenario's path."""
    root = Element("simconf", version="2023090101")
    simulation = _add(root, "simulation", title="motekey", randomseed=plan.seed, motedelay_us=0)
    _add_medium(simulation, plan.scenario.medium)
    kinds: dict[Path, Element] = {}
    for node in plan.nodes:
        if node.image.path not in kinds:
            name = f"image{len(kinds)}.elf"
            writing.write(folder / name, node.image.path.read_bytes())
            kinds[node.image.path] = _add(
                simulation,
                "motetype",
                f"{_OURS}.MicazMoteType",
                description=name,
                firmware=f"[CONFIG_DIR]/{name}",
            )
        _add_mote(kinds[node.image.path], node)
    if plan.scenario.movement.moves:
        _add_mobility(root, plan, folder)
    _add(root, "plugin", f"{_OURS}.Recorder")
    path = folder / "run.csc"
    writing.write(path, tostring(root, encoding="utf-8", xml_declaration=True))
    return path
