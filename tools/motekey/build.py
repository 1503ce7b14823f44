"""Builds the MICAz image of an application, with its authority's table."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Literal

from motekey.authority import simulation
from motekey.baselines import MOTEKEY
from motekey.common import terminal
from motekey.common.errors import MotekeyError
from motekey.common.text import printable
from motekey.common.toolchain import (
    AVR_GCC,
    ROOT,
    digest,
    directory,
    for_make,
    make,
    require,
)
from motekey.suites import DEFAULT, SUITES

SUFFIXES = (".c", ".cpp", ".cc", ".cxx")
ALWAYS_ON = ("MK_CONF_ALWAYS_ON=1",)  # the defines of a firmware whose radio never sleeps
WITH_KIDS = ("MK_CONF_KIDS=1",)  # and of one that also takes credentials by kid


def features(credentials: str, always_on: bool) -> tuple[str, ...]:
    """The defines of a simulation's firmware."""
    return (ALWAYS_ON if always_on else ()) + (WITH_KIDS if credentials == "kid" else ())


def _authority(ca: Path | Literal["simulation"] | None, suite: str) -> tuple[str, list[str]]:
    """What tells this authority's images from others', and the setting that adds its table."""
    if ca is None:
        return "", []
    if isinstance(ca, Path):
        return f"-{digest(str(ca.resolve()))}", [f"CA={str(ca.resolve()).replace('$', '$$')}"]
    known = suite in SUITES  # make refuses the others
    return "-simulation", [f"CA={for_make(simulation.public_folder(suite))}"] if known else []


def names() -> list[str]:
    """Of motekey's own applications."""
    return sorted(path.name for path in (ROOT / "apps").iterdir() if path.is_dir())


def locate(app: str | Path) -> str | Path:
    """One of `names`, or the whole path of a folder, a source file, or a program in a folder."""
    if app in names():
        return app
    path = Path(app)
    if app and os.path.isdir(path):
        return path.resolve()
    if app and os.path.isdir(path.parent):
        path = path.parent.resolve() / path.name
        # Only its makefile can tell of a program that lies elsewhere, such as in src/.
        has_makefile = Path(app).name != app and any(path.parent.glob("*[Mm]akefile"))
        files = (path.with_name(path.name + suffix) for suffix in SUFFIXES)
        if path.suffix in SUFFIXES and os.path.isfile(path):
            return path
        if not os.path.exists(path) and (has_makefile or any(map(os.path.isfile, files))):
            return path
    raise MotekeyError(
        f"no application {printable(str(app))}: give a folder, a C or C++ file,"
        f" or one of {', '.join(names())}"
    )


def name_of(app: str | Path) -> str:
    path = Path(app).resolve()
    return path.stem if path.suffix in SUFFIXES and not path.is_dir() else path.name


@dataclass(frozen=True)
class Built:
    elf: Path
    report: list[str]  # what the board has to say about the image
    warnings: list[str]


def image(
    app: str | Path,
    suite: str = DEFAULT,
    defines: Sequence[str] = (),
    ca: Path | Literal["simulation"] | None = "simulation",
    security: str = MOTEKEY,
    from_scenario: bool = False,
) -> Built:
    """Builds `app` for the MICAz. If a scenario names it, its makefile may run no command.

    It has the verification table of the authority in the folder `ca`, of the simulations', or none.
    A baseline has neither a table nor a suite.
    """
    require(*AVR_GCC)
    source = locate(app)
    name = f"app-{digest(str(source))}" if isinstance(source, Path) else source
    if security == MOTEKEY:
        suffix, table = _authority(ca, suite)
        variant, choices = f"{suite}{suffix}", [f"SUITE={suite}", *table]
    else:
        variant, choices = security, [f"SUITE={DEFAULT}", f"SECURITY={security}"]
    stem = directory(defines) / "firmware" / f"{name}-{variant}"
    settings = [f"APP={str(source).replace('$', '$$')}", f"IMAGE={for_make(stem)}", *choices]
    settings.append(f"FROM_SCENARIO={'1' if from_scenario else ''}")
    printed = make(f"the application {app}", "firmware", *settings, defines=defines)
    said = Path(f"{stem}.warnings").read_text("utf-8", "replace").splitlines()
    warnings = list(dict.fromkeys(line for line in said if "warning: " in line))
    report = printed.partition(" of static RAM\n")[2].splitlines()
    return Built(Path(f"{stem}.elf"), report, warnings)


@cache
def warn(line: str) -> None:
    """Once, however many images the same source goes into."""
    terminal.say(line, stderr=True)


def firmware(
    app: str | Path,
    suite: str = DEFAULT,
    defines: Sequence[str] = (),
    ca: Path | Literal["simulation"] | None = "simulation",
    security: str = MOTEKEY,
    from_scenario: bool = False,
) -> Path:
    """The ELF file of that `image`. Its warnings go to the terminal."""
    built = image(app, suite, defines, ca, security, from_scenario)
    for line in built.warnings:
        warn(line)
    return built.elf
