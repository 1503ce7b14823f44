"""Keeps one copy of each run of instructions that occurs often enough, and goes there instead.

A run has no label or branch within it, so it does the same wherever it lies. How it ends decides:

| Its last instruction | Is reached by | The copy ends with | Cycles more | Stack more     |
|----------------------|---------------|--------------------|-------------|----------------|
| A jump or a return   | jmp           | the same           | 2 or 3      | none           |
| A call               | call          | a jump there       | 2 or 3      | 2 B, in the run|
| Any other            | call          | ret                | 7 or 8      | 2 B, in the run|

No called function ever lies deeper in the stack, and the cycles added depend on no data.
"""

import heapq
import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from codegen.shrink.listing import CALLS, SKIPS, Line, function

REACH = 4400  # a short call's 4,096 bytes, by addresses that count every call as long
LEAST_GAIN = 2  # bytes

_ENDS = {"jmp", "ijmp", "ret"}
# These use neither the stack nor the program counter.
_PURE = re.compile(
    "add|adc|adiw|subi?|sbci?|sbiw|andi?|ori?|eor|com|neg|inc|dec|tst|clr|ser|mul|mulsu?|cp[ci]?|"
    "ls[lr]|ro[lr]|asr|swap|bst|bld|se[ct]|cl[ct]|movw?|ld[ids]?|st[ds]?|lpm"
)


@dataclass
class Step:
    """One instruction, or a skip with the one that it may skip."""

    lines: list[Line]
    address: int  # estimated
    is_last: bool  # no run goes on after it
    needs_stack: bool  # as it is, with no return address on top

    def __post_init__(self) -> None:
        self.codes = tuple(line.code for line in self.lines)
        self.size = sum(line.size for line in self.lines)


def _addresses(lines: list[Line], order: list[str]) -> dict[str, int]:
    """Of each section. `order` has the functions' names, without the endings of their clones."""
    sizes: dict[str, int] = defaultdict(int)
    for line in lines:
        sizes[line.section] += line.size
    ranks = {name: rank for rank, name in enumerate(order)}

    def rank(section: str) -> int:
        name = section.removeprefix(".text.")
        return ranks.get(name, ranks.get(name.partition(".")[0], len(ranks)))

    addresses, address = {}, 0
    for section in sorted(sizes, key=rank):
        addresses[section] = address
        address += sizes[section]
    return addresses


def _step(lines: list[Line], address: int) -> Step | None:
    last = lines[-1]
    if any(line.is_fixed for line in lines) or "gs(1f)" in last.code:
        return None
    if _PURE.fullmatch(last.mnemonic):
        return Step(lines, address, is_last=False, needs_stack=False)
    if len(lines) > 1 or last.operand.startswith("."):
        return None
    if last.mnemonic == "pop" or (last.mnemonic == "in" and "__SP_" in last.code):
        return Step(lines, address, is_last=False, needs_stack=True)
    if last.mnemonic in _ENDS or last.mnemonic in CALLS:
        return Step(lines, address, is_last=True, needs_stack=False)
    return None


def _steps(lines: list[Line], order: list[str]) -> Iterator[Step | None]:
    """None stands for whatever no run may hold or cross."""
    addresses = _addresses(lines, order)
    group: list[Line] = []
    is_split = False  # a label lies between a skip and what it skips
    for line in lines:
        if line.code:
            group.append(line)
            if line.mnemonic not in SKIPS:
                yield None if is_split else _step(group, addresses[line.section])
                group, is_split = [], False
            addresses[line.section] += line.size
        elif not line.is_remark:
            is_split = bool(group)
            yield None


class _Outliner:
    def __init__(self, steps: list[Step | None]) -> None:
        self.steps = {at: step for at, step in enumerate(steps) if step}

    def run_at(self, start: int, length: int) -> list[Step]:
        return [self.steps[at] for at in range(start, start + length)]

    def repeats(self) -> Iterator[tuple[int, list[int]]]:
        """Each run that occurs more than once: its length, and where it starts."""
        groups, length = [list(self.steps)], 0
        while groups:
            longer: dict[tuple[int, tuple[str, ...]], list[int]] = defaultdict(list)
            for number, starts in enumerate(groups):
                for start in starts:
                    if step := self.steps.get(start + length):
                        longer[number, step.codes].append(start)
            length += 1
            groups = [starts for starts in longer.values() if len(starts) > 1]
            yield from ((length, starts) for starts in groups)
            groups = [each for each in groups if not self.steps[each[0] + length - 1].is_last]

    def plan(self, length: int, starts: list[int]) -> tuple[int, list[int], int]:
        """The bytes to be won, the starts that then use the copy, and the one that it lies near."""
        free: list[int] = []
        for start in starts:
            if (not free or start >= free[-1] + length) and all(
                at in self.steps for at in range(start, start + length)
            ):
                free.append(start)
        if len(free) < 2:
            return 0, [], 0
        run = self.run_at(free[0], length)
        size = sum(step.size for step in run)
        if size < 4 or (any(s.needs_stack for s in run) and run[-1].lines[0].mnemonic not in _ENDS):
            return 0, [], 0
        free.sort(key=lambda start: self.steps[start].address)
        addresses = [self.steps[start].address for start in free]
        spans = [
            (bisect_left(addresses, a - REACH), bisect_right(addresses, a + REACH))
            for a in addresses
        ]
        host = max(range(len(free)), key=lambda each: spans[each][1] - spans[each][0])
        near = free[slice(*spans[host])]
        if run[-1].is_last and run[-1].size == 4:
            size -= 1  # a call or jump, which may well be short
        users = free if size > 4 else near
        gain = (size - 4) * len(users) + 2 * len(near) - size - (0 if run[-1].is_last else 2)
        return gain, users, free[host]

    def share(self, name: str, length: int, users: list[int], host: int) -> list[Line]:
        lines = [line for step in self.run_at(host, length) for line in step.lines]
        body, last = [line.code for line in lines], lines[-1]
        way = "jmp" if last.mnemonic in _ENDS else "call"
        if last.mnemonic in CALLS:
            body[-1] = f"{CALLS[last.mnemonic]} {last.operand}".strip()
        elif way == "call":
            body.append("ret")
        for start in users:
            first, *rest = (line for step in self.run_at(start, length) for line in step.lines)
            first.become(f"{way} {name}")
            for line in rest:
                line.become("")
            for at in range(start, start + length):
                del self.steps[at]
        return function(name, last.section, body)


def share_runs(lines: list[Line], order: list[str]) -> None:
    """The best first. A run's gain falls as others are taken, so it is checked in its turn."""
    outliner = _Outliner(list(_steps(lines, order)))
    queue = [(-outliner.plan(*run)[0], *run) for run in outliner.repeats()]
    queue = [each for each in queue if -each[0] >= LEAST_GAIN]
    heapq.heapify(queue)
    count = 0
    while queue:
        expected, length, starts = heapq.heappop(queue)
        gain, users, host = outliner.plan(length, starts)
        if gain < LEAST_GAIN:
            continue
        if gain >= -expected:
            count += 1
            lines += outliner.share(f"mk_shared.{count}", length, users, host)
        heapq.heappush(queue, (-gain, length, starts))
