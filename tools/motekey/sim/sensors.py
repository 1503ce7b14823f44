"""--sensors: a CSV file that says what each node's light sensor reads, and from when."""

import math
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path

from motekey.common import reading
from motekey.common.errors import MotekeyError
from motekey.common.text import excerpt
from motekey.formats import sheet
from motekey.sim.record import SECOND
from motekey.sim.scenario import MAX_DURATION_S

LIGHT_CHANNEL = 1  # of the ADC, on the MTS300 board
_FULL_SCALE = 1023
_COLUMNS = ("time_s", "node", "light")
_MAX_BYTES = 16 * reading.MB
_SPREADSHEET_ERROR = re.compile(r"#[A-Z][A-Z0/]*[!?]?")  # such as #N/A or #DIV/0!
_NUMBER = re.compile(r"\+?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?")
_THOUSANDS = re.compile(r"\+?[1-9][0-9]{0,2},[0-9]{3}")  # or else decimals: there is no telling


@dataclass(frozen=True, slots=True)
class Light:
    time_ns: int
    node: int
    value: int


def _names(row: sheet.Row) -> list[str]:
    """So that "Time (s)" is time_s."""
    return [re.sub(r"\W+", "_", cell.lower()).strip("_") for cell in row.cells]


def _is_comment(row: sheet.Row) -> bool:
    return row.is_comment and not _SPREADSHEET_ERROR.fullmatch(row.cell(0))


def _rows(text: str) -> tuple[list[str], Iterator[sheet.Row]]:
    """The headings, and the rows below them. Whatever is above them is a title."""
    for delimiter in sheet.DELIMITERS:
        rows = (row for row in sheet.rows(text, delimiter) if not _is_comment(row))
        for row in rows:
            if all(_names(row).count(column) == 1 for column in _COLUMNS):
                return _names(row), rows
    raise MotekeyError(f"no line has the headings {', '.join(_COLUMNS)}, once each")


def _number(cell: str) -> float:
    if not _THOUSANDS.fullmatch(cell):
        cell = cell.replace(",", ".")
    return float(cell) if _NUMBER.fullmatch(cell) else math.nan


def _light(row: sheet.Row, names: list[str], nodes: Collection[int]) -> Light:
    cells = [row.cell(names.index(column)) for column in _COLUMNS]
    seconds, node, value = map(_number, cells)
    if "".join(row.cells[len(names) :]).strip():
        cause = "more cells than headings; write decimals with a point"
    elif unclear := next(filter(_THOUSANDS.fullmatch, cells), None):
        plain, decimal = unclear.replace(",", ""), unclear.replace(",", ".")
        cause = f"'{unclear}' is ambiguous: write {plain} or {decimal}"
    elif not seconds <= MAX_DURATION_S:
        cause = f"time_s is from 0 to {MAX_DURATION_S}, such as 12.5, not '{excerpt(cells[0])}'"
    elif node not in nodes:
        cause = f"the scenario has no mote '{excerpt(cells[1])}'"
    elif not (value <= _FULL_SCALE and value.is_integer()):
        cause = f"light is a whole number from 0 to {_FULL_SCALE}, not '{excerpt(cells[2])}'"
    else:
        return Light(round(seconds * SECOND), int(node), int(value))
    raise MotekeyError(f"line {row.line}: {cause}")


def _parse(text: str, nodes: Collection[int]) -> list[Light]:
    names, rows = _rows(text)
    found: dict[tuple[int, int], Light] = {}
    for row in rows:
        light = _light(row, names, nodes)
        if found.setdefault((light.time_ns, light.node), light) != light:
            raise MotekeyError(f"line {row.line}: mote {light.node} has another value at that time")
    if not found:
        raise MotekeyError("no rows below the headings")
    return [found[key] for key in sorted(found)]


def read(path: Path, nodes: Collection[int]) -> list[Light]:
    """In order of time."""
    try:
        return _parse(reading.text(path, _MAX_BYTES).content, nodes)
    except OSError as error:
        raise MotekeyError(f"cannot read {path}: {error.strerror}") from None
    except MotekeyError as error:
        raise MotekeyError(f"{path}: {error}") from None
