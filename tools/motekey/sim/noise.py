"""--noise: the word quiet or none, or a file with one dBm value a line, for 1 ms each."""

import re
from array import array
from functools import lru_cache
from pathlib import Path

from motekey.common import reading
from motekey.common.errors import MotekeyError
from motekey.common.text import excerpt, printable
from motekey.emulator.room import NO_NOISE, QUIET, Noise

_NAMED = {noise.name: noise for noise in (QUIET, NO_NOISE)}
_MAX_BYTES = 8 * reading.MB  # about half an hour
_LOWEST_DBM = -128
_NUMBER = re.compile(r"-?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?")


@lru_cache(maxsize=4096)
def _dbm(word: str) -> int:
    number = word.replace("\N{MINUS SIGN}", "-")
    if not _NUMBER.fullmatch(number):
        raise MotekeyError(f"a line has one number, such as -98 or -97.5, not '{excerpt(word)}'")
    if not _LOWEST_DBM <= float(number) <= 0:
        raise MotekeyError(f"noise is from {_LOWEST_DBM} to 0 dBm, not {excerpt(word)}")
    return round(float(number))


def _parse(text: str) -> bytes:
    values = array("b")
    for number, line in enumerate(text.splitlines(), 1):
        try:
            if word := line.strip():
                values.append(_dbm(word))
        except MotekeyError as error:
            raise MotekeyError(f"line {number}: {error}") from None
    if not values:
        raise MotekeyError("no values: a noise trace has one in dBm on each line")
    return values.tobytes()


def read(given: str | Path) -> Noise:
    """A path is always a file, whatever its name."""
    if given in _NAMED:
        return _NAMED[str(given)]
    if given == "":
        raise MotekeyError("--noise is empty: give quiet, none or a file")
    path = Path(given)
    name = printable(str(path))
    try:
        dbm = _parse(reading.text(path, _MAX_BYTES).content)
    except OSError as error:
        raise MotekeyError(
            f"--noise takes quiet, none or a file, and cannot read {name}: {error.strerror}"
        ) from None
    except MotekeyError as error:
        raise MotekeyError(f"{name}: {error}") from None
    return Noise(f"./{path.name}" if path.name in _NAMED else printable(path.name), dbm)
