"""Shorter forms of a few instructions in a row."""

import re
from collections.abc import Iterator

from codegen.shrink.listing import SKIPS, Line

_LOAD = r"(ldd?|lds) (r\d|r1\d|r2[0-5]),([^;]+)"  # not into X, Y or Z, which may be its pointer
_SWAP = re.compile(rf"{_LOAD};{_LOAD};eor \5,\2;eor \2,\5;eor \5,\2")


def _runs(lines: list[Line], length: int, last: str) -> Iterator[list[Line]]:
    """Those that end in that mnemonic, may change, and are entered only at their start."""
    kept = [line for line in lines if not line.is_remark]
    may_be_skipped = False
    for at, first in enumerate(kept[: 1 - length]):
        run = kept[at : at + length]
        is_free = not may_be_skipped and not any(line.is_fixed for line in run)
        if is_free and run[-1].mnemonic == last:
            yield run
        if first.code:
            may_be_skipped = first.mnemonic in SKIPS


def drop_swaps(lines: list[Line]) -> None:
    """avr-gcc reads a big-endian number as a little-endian one, and swaps its bytes by three XORs,
    whose flags it never uses. The two loads can trade their registers instead."""
    for run in _runs(lines, 5, "eor"):
        if match := _SWAP.fullmatch(";".join(line.code for line in run)):
            first, one, first_place, second, other, second_place = match.groups()
            run[0].become(f"{first} {other},{first_place}")
            run[1].become(f"{second} {one},{second_place}")
            for line in run[2:]:
                line.become("")


def jump_at_ends(lines: list[Line]) -> None:
    """The linker turns a call before a return into a jump too, but leaves that return behind."""
    for call, ending in _runs(lines, 2, "ret"):
        if call.mnemonic == "call":
            call.become(f"jmp {call.operand}")
            ending.become("")
