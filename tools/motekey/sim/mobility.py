"""Cooja's Mobility plugin: its file of positions, and where that puts the motes."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from xml.etree.ElementTree import Element

from motekey.common import reading
from motekey.common.errors import MotekeyError
from motekey.common.text import excerpt
from motekey.emulator.media import Move, Movement
from motekey.sim.elements import (
    MAX_DISTANCE_M,
    child_text,
    decimal,
    integer,
    locate,
    short_name,
)

MAX_FILE_BYTES = 16 * reading.MB
_NEVER_S = 10**9

Position = tuple[float, float, float]


def _line(line: str, earliest_s: float) -> tuple[int, float, float, float]:
    if len(words := line.split()) != 4:
        raise MotekeyError(
            "expected a mote's index, seconds, x and y, with spaces between,"
            f" not '{excerpt(line, 40)}'"
        )
    index = integer(words[0], "the mote's index", 0, 2**31 - 1)
    time_s = round(decimal(words[1], "the time", 0, _NEVER_S), 6)
    if time_s < earliest_s:
        raise MotekeyError(
            f"the time goes back from {earliest_s:.10g} to {time_s:.10g} s; sort the lines by time"
        )
    x = decimal(words[2], "x", -MAX_DISTANCE_M, MAX_DISTANCE_M)
    return index, time_s, x, decimal(words[3], "y", -MAX_DISTANCE_M, MAX_DISTANCE_M)


def _positions(path: Path, order: Sequence[int]) -> tuple[Movement, list[str]]:
    if not path.is_file():
        raise MotekeyError("no such file")
    try:
        content = reading.text(path, MAX_FILE_BYTES).content
    except OSError as error:
        raise MotekeyError(f"cannot be read: {error.strerror}") from None
    moves, absent, time_s = [], set(), 0.0
    for number, line in enumerate(content.splitlines(), 1):
        if not (data := line.partition("#")[0].strip()):
            continue
        try:
            index, time_s, x, y = _line(data, time_s)
        except MotekeyError as error:
            raise MotekeyError(f"line {number}: {error}") from None
        if index < len(order):
            moves.append(Move(time_s, order[index], x, y))
        else:
            absent.add(index)
    indices = f"motes are counted from 0 to {len(order) - 1}, and not by their ids"
    if not moves and not absent:
        raise MotekeyError("it moves no mote: it is empty, or has only comments")
    if not moves:
        raise MotekeyError(f"it moves no mote of the scenario; {indices}")
    notes = [f"the moves of index {min(absent)} and up are skipped: {indices}"] if absent else []
    return Movement(tuple(moves), time_s), notes


def read(root: Element, scenario: Path, order: Sequence[int]) -> tuple[Movement, list[str]]:
    """The movement, and a note on what it leaves out. `order` has the ids as the file has them."""
    plugins = [each for each in root.findall("plugin") if short_name(each) == "Mobility"]
    if not plugins:
        return Movement(), []
    if len(plugins) > 1:
        raise MotekeyError("more than one Mobility plugin; put the moves in one file")
    config = plugins[0].find("plugin_config")
    if config is None or not (spelled := child_text(config, "positions")):
        raise MotekeyError("the Mobility plugin names no file in <positions>")
    try:
        return _positions(locate(scenario, spelled), order)
    except MotekeyError as error:
        raise MotekeyError(f"the positions {excerpt(spelled)}: {error}") from None


def text(movement: Movement, order: Sequence[int]) -> str:
    """A file for Cooja, which starts again at the last line's time, even if that is 0."""
    indices = {node: index for index, node in enumerate(order)}
    lines = [f"{indices[node]} {time_s:.6f} {x} {y}\n" for time_s, node, x, y in movement.moves]
    end = f"{len(order)} {movement.period_s or _NEVER_S:.6f} 0 0\n"  # of no mote
    return "".join([*lines, end])


def places_at(
    start: Mapping[int, Position], movement: Movement, time_s: float
) -> dict[int, Position]:
    """Where the motes are during the microsecond before `time_s`, or at 0 after its moves."""
    time_us, period_us = max(round(time_s * 1e6) - 1, 0), round(movement.period_s * 1e6)
    rounds, time_us = divmod(time_us, period_us) if period_us else (0, time_us)
    made = [move for move in movement.moves if round(move.time_s * 1e6) <= time_us]
    places = dict(start)
    for _, node, x, y in (*movement.moves, *made) if rounds else made:
        places[node] = x, y, start[node][2]
    return places
