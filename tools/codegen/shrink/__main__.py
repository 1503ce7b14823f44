"""Shortens a file of avr-gcc's assembly in place, for an AVR with up to 128 KB of flash.

avr-gcc repeats itself: it spends several instructions on each pointer and each wide number, and has
no pass that shares them between functions. This is that pass.
"""

import argparse
from pathlib import Path

from codegen.shrink import branches, entries, listing, outline, peephole


def shrink(source: str, order: list[str], urgent: list[str]) -> str:
    lines = listing.read(source, urgent)
    entries.shorten(lines)
    peephole.drop_swaps(lines)
    outline.share_runs(lines, order)
    peephole.jump_at_ends(lines)
    branches.shorten(lines)
    return listing.write(lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument(
        "--order", type=Path, required=True, help="the functions, as they are linked"
    )
    parser.add_argument(
        "--urgent",
        action="append",
        default=[],
        help="how the names of functions start that must not slow down",
    )
    given = parser.parse_args()
    order = given.order.read_text(encoding="utf-8").splitlines()
    source = given.file.read_text(encoding="latin-1")
    given.file.write_text(shrink(source, order, given.urgent), encoding="latin-1")


if __name__ == "__main__":
    main()
