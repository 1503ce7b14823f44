"""A branch reaches only 63 words, so for a far label avr-gcc writes the opposite branch over a
jump. One branch does instead if the label has come nearer, or another jump to it is near."""

from collections import defaultdict
from itertools import pairwise

from codegen.shrink.listing import SKIPS, Line

REACH = 124  # bytes, in either direction

_PAIRS = [("breq", "brne"), ("brlo", "brsh"), ("brlt", "brge"), ("brmi", "brpl"), ("brcs", "brcc")]
_OPPOSITES = dict(_PAIRS) | {second: first for first, second in _PAIRS}


def _addresses(lines: list[Line]) -> dict[Line, int]:
    """Whatever has an unknown size counts as too long to branch over."""
    addresses, address = {}, 0
    for line in lines:
        addresses[line] = address
        address += line.size if line.code or line.label or line.is_remark else 2 * REACH
    return addresses


def _far_branches(lines: list[Line]) -> list[tuple[Line, Line]]:
    kept = [line for line in lines if not line.is_remark]
    code = [line for line in kept if line.code]
    skipped = {after for line, after in pairwise(code) if line.mnemonic in SKIPS}
    return [
        (branch, jump)
        for branch, jump in pairwise(kept)
        if branch.mnemonic in _OPPOSITES and branch.operand == ".+2"
        if jump.code.startswith("rjmp .L") and not branch.is_fixed and branch not in skipped
    ]


def shorten(lines: list[Line]) -> None:
    addresses = _addresses(lines)
    ways: dict[str, list[Line]] = defaultdict(list)  # to each label: itself, and the jumps
    for line in lines:
        if line.label:
            ways[line.label].insert(0, line)
        elif line.mnemonic == "rjmp":
            ways[line.operand].append(line)
    names: dict[Line, str] = {}  # of the jumps that others now use
    for branch, jump in _far_branches(lines):
        near = [
            way
            for way in ways[jump.operand]
            if way is not jump and abs(addresses[way] - addresses[branch]) <= REACH
        ]
        if near and jump not in names:
            name = near[0].label or names.setdefault(near[0], f".Lhop{len(names)}")
            ways[jump.operand].remove(jump)
            branch.become(f"{_OPPOSITES[branch.mnemonic]} {name}")
            jump.become("")
    for jump, name in names.items():
        jump.text = f"{name}:\n{jump.text}"
