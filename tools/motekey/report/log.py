"""Reads the motes' lines from a log that Cooja saved. docs/guide/cooja.md lists the forms."""

import re
from dataclasses import dataclass
from pathlib import Path

from motekey.common import reading
from motekey.common.errors import MotekeyError
from motekey.sim.record import SECOND, Line, format_seconds

MAX_BYTES = 256 * reading.MB
UNITS_NS = {"ms": 1_000_000, "us": 1_000}

_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
_WITH_ID = re.compile(
    r"(?:(?:(?:(?P<h>\d{1,6}):)?(?P<m>\d\d):)?(?P<s>\d{1,9})\.(?P<fraction>\d{1,9})"
    r"|(?P<count>\d{1,18}))\s+ID:\s*(?P<id>\d{1,5})(?:\s+|$)(?P<text>.*)"
)
_OF_SCRIPT = re.compile(
    r"(?P<count>\d{1,18})(?:\s*:\s*|\s+)(?:node-)?(?P<id>\d{1,5})(?:\s*:|\s+|$)\s*(?P<text>.*)"
)


@dataclass(frozen=True)
class Log:
    lines: list[Line]  # in order of time
    skipped: int  # those that no mote printed, such as Cooja's own


def _time_ns(match: re.Match[str], unit: str | None) -> int:
    if match["count"] is None:
        seconds = 3600 * int(match["h"] or 0) + 60 * int(match["m"] or 0) + int(match["s"])
        return seconds * SECOND + int(match["fraction"].ljust(9, "0"))
    if unit is None and match.re is _WITH_ID:
        raise MotekeyError(
            "its times have no unit: give --time-unit ms if the log listener saved it,"
            " or --time-unit us if a script did"
        )
    return int(match["count"]) * UNITS_NS[unit or "us"]


def read(path: Path, unit: str | None) -> Log:
    """The caller adds the file's name to a MotekeyError."""
    text = _COLOUR.sub("", reading.text(path, MAX_BYTES).content)
    rows = [row.strip() for row in re.split(r"\r\n|\r|\n", text)]
    # One form for the whole file, so that a stray line of numbers is not taken for a mote's.
    form = max(_WITH_ID, _OF_SCRIPT, key=lambda f: sum(bool(f.match(row)) for row in rows))
    lines: list[Line] = []
    for number, row in enumerate(rows, 1):
        if match := form.match(row):
            time_ns = _time_ns(match, unit)
            if lines and time_ns < lines[-1].time_ns:
                raise MotekeyError(
                    f"at line {number} the time goes back from {format_seconds(lines[-1].time_ns)}"
                    f" to {format_seconds(time_ns)} s: a log must hold one run, in order"
                )
            lines.append(Line(time_ns, int(match["id"]), match["text"]))
    if not any(rows):
        raise MotekeyError("it is empty")
    if not lines:
        raise MotekeyError("no line has a time, a mote and a message, as in '00:01.250 ID:2 …'")
    return Log(lines, sum(map(bool, rows)) - len(lines))
