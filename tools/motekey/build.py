"""Builds the MICAz image of an application, with its authority's table."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from motekey.authority import simulation
from motekey.baselines import MOTEKEY
from motekey.common.errors import MotekeyError
from motekey.common.toolchain import (
    AVR_GCC,
    ROOT,
    digest,
    directory,
    for_make,
    locked,
    make,
    require,
)
from motekey.suites import DEFAULT, SUITES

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


def firmware(
    app: str | Path,
    suite: str = DEFAULT,
    defines: Sequence[str] = (),
    ca: Path | Literal["simulation"] | None = "simulation",
    security: str = MOTEKEY,
) -> Path:
    """The MICAz image of `app`, a name in apps/ or a folder of C files.

    It has the verification table of the authority in the folder `ca`, of the simulations', or none.
    A baseline has neither a table nor a suite.
    """
    require(*AVR_GCC)
    names = sorted(path.name for path in (ROOT / "apps").iterdir() if path.is_dir())
    if app in names:
        name = source = str(app)
    elif Path(app).is_dir():
        # A link with a plain name: it keeps folders of one name apart, and spaces from make.
        folder = Path(app).resolve()
        name = f"app-{digest(str(folder))}"
        link = directory(defines) / "apps" / name
        with locked(link.parent):
            if not link.is_symlink():
                link.symlink_to(folder)
        source = for_make(link)
    else:
        raise MotekeyError(f"no application {app}: give a folder, or one of {', '.join(names)}")
    if security == MOTEKEY:
        suffix, table = _authority(ca, suite)
        variant, choices = f"{suite}{suffix}", [f"SUITE={suite}", *table]
    else:
        variant, choices = security, [f"SUITE={DEFAULT}", f"SECURITY={security}"]
    image = directory(defines) / "firmware" / f"{name}-{variant}"
    settings = [f"APP={source}", f"IMAGE={for_make(image)}", *choices]
    make(f"the application {app}", "firmware", *settings, defines=defines)
    return Path(f"{image}.elf")
