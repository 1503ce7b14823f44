"""Names what a scenario holds that would change a result in Cooja, and has no effect here."""

import re
from collections.abc import Iterator, Sequence
from xml.etree.ElementTree import Element

from motekey.common.text import excerpt
from motekey.sim.elements import own_text, short_name

_READ_PLUGINS = ("Mobility", "ScriptRunner")
# They show a run, or edit settings that are saved elsewhere in the file.
_PASSIVE_PLUGINS = re.compile(
    "BaseRSSIconf|BufferListener|DGRMConfigurator|EventListener|LogListener|MoteInformation"
    "|MoteInterfaceViewer|MoteTypeInformation|Notes|PowerTracker|RadioLogger|Recorder|SimControl"
    "|SimInformation|TimeLine|VariableWatcher|Vis[A-Z].*|Visualizer|Msp(Code|Cycle|Stack)Watcher"
)
_READ_INTERFACES = re.compile(".*(position|id)|micaz(clock|eeprom)", re.IGNORECASE)
_PASSIVE_SETTINGS = ("history", "breakpoints")
# Values that make no difference. An EEPROM of Cooja's own motes is in base64, and starts as zeros.
_NEUTRAL = {
    "deviation": re.compile(r"1(\.0*)?"),
    "bitrate": re.compile(r"250(\.0*)?"),
    "eeprom": re.compile(r"[A=\s]*"),
    "lqi": re.compile("105"),
}
# Strings and comments are matched only to be skipped.
_ACTION = re.compile(
    r"""//[^\n]*|/\*.*?(?:\*/|\Z)|"[^"\n]*"|'[^'\n]*'"""
    r"|(?<![.\w])(write)\s*\("
    r"|\b(write(?:String|Bytes?|Array)|(?:add|remove|generate)Mote|(?:add|remove)Edge|clearEdges"
    r"|(?:click|press)Button|reboot|set(?:Coordinates|EEPROM|MoteID|Drift|Deviation|BaseRssi"
    r"|MemorySegment|ByteArray|\w{1,20}ValueOf|(?:Tx|Interference)Range))\s*\("
    r"|\b(SUCCESS_RATIO_[RT]X|(?:TRANSMITTING|INTERFERENCE)_RANGE)\s*[-+*/]?=(?!=)",
    re.DOTALL,
)


def _matters(setting: Element) -> bool:
    neutral = _NEUTRAL.get(setting.tag)
    return not (
        setting.tag in _PASSIVE_SETTINGS or (neutral and neutral.fullmatch(own_text(setting)))
    )


def _of_medium(root: Element) -> Iterator[str]:
    if root.find("simulation/radiomedium/BaseRSSIConfig") is not None:
        yield "<BaseRSSIConfig>, a mote's own noise floor, is not simulated"
    if any(map(_matters, root.iterfind("simulation/radiomedium/edge/dest/lqi"))):
        yield "an edge's <lqi> is not simulated"


def _of_motes(root: Element) -> Iterator[str]:
    for config in root.iterfind("simulation//mote/interface_config"):
        name = short_name(config)
        for setting in filter(_matters, config):
            if setting.tag == "deviation" or not _READ_INTERFACES.fullmatch(name):
                yield f"<{excerpt(setting.tag)}> of a mote's {excerpt(name)} is not simulated"


def _of_plugins(root: Element) -> Iterator[str]:
    for name in map(short_name, root.findall("plugin")):
        if name not in _READ_PLUGINS and not _PASSIVE_PLUGINS.fullmatch(name):
            yield f"the plugin {excerpt(name)} is not run"


def _of_script(script: str | None) -> Iterator[str]:
    if script is None:
        yield "a script's file cannot be found, so its TIMEOUT and whatever it does are left out"
    elif actions := {m[m.lastindex] for m in _ACTION.finditer(script) if m.lastindex}:
        used = excerpt(", ".join(sorted(actions)), 200)
        yield f"the script is not run, so what it does with {used} does not happen"


def find(root: Element, scripts: Sequence[str | None]) -> list[str]:
    """A sentence for each kind of thing. A script is None if its file is missing."""
    of_scripts = (note for script in scripts for note in _of_script(script))
    return list(
        dict.fromkeys((*_of_medium(root), *_of_motes(root), *_of_plugins(root), *of_scripts))
    )
