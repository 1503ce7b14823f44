"""Links an image for the emulated ATmega128."""

import re
from collections.abc import Sequence
from pathlib import Path

from motekey.common import toolchain
from motekey.targets.machine import Link

_ON_DEMAND = re.compile(r"/lib/protocols/(edhoc|link|revocation|oscore|uplink)/")


def require_tools() -> None:
    toolchain.require(*toolchain.AVR_GCC)


def linker(defines: Sequence[str] = ()) -> Link:
    require_tools()
    library = toolchain.Linker("micaz", defines)
    whole = [name for name in library.objects if not _ON_DEMAND.search(name)]
    return lambda sources, keep: library.link(sources, link_flags(keep) + ([] if keep else whole))


def link(
    sources: Sequence[Path] = (), keep: Sequence[str] = (), defines: Sequence[str] = ()
) -> Path:
    """An image for `Machine`: just what `keep` names needs, or else `sources` and the library.

    The whole library would leave no room for `sources`, so the protocols above the credentials are
    there only as far as those need them.
    """
    return linker(defines)(sources, keep)


def link_flags(keep: Sequence[str]) -> list[str]:
    flags = ["-Wl,--defsym=main=exit"]
    if keep:
        flags += ["-Wl,--gc-sections", *(f"-Wl,--undefined={name}" for name in keep)]
    return flags
