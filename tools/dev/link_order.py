"""Rewrites the order in which the MICAz's firmware is linked.

A call is two bytes shorter if its target lies within 4 KB. This searches, by simulated annealing
from the present order, for one in which most of `collect`'s calls are.
"""

import math
import random
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

import click
import numpy as np
from numpy.typing import NDArray

from motekey import build
from motekey.common.staging import write_new

HEADING = (
    "# Functions and archives' members, in an order that makes most calls short.\n"
    "# `make link-order` writes it. A name that is missing or out of date costs only flash.\n"
)
REACH = 4000  # of 4,096 bytes, so that the order outlasts small changes
HOTTEST, COLDEST = 1.2, 0.05  # in calls

_SECTION = re.compile(r"^ \.text(\S*)\s+0x(\w+)\s+0x(\w+) (\S+)", re.MULTILINE)
_WHOLE_MEMBER = re.compile(r"(libc\.a|libgcc\.a)\((.+)\)|(libcore\.a)\((.+\.S\.o)\)")
_CALL = re.compile(r"^ *(\w+):.*\tr?(?:call|jmp)\t.*; +0x(\w+)", re.MULTILINE)

Numbers = NDArray[np.int64]


@dataclass(frozen=True)
class Program:
    """Pieces that the linker can move, and for each call its two pieces and its offset in each."""

    names: list[str]
    sizes: Numbers
    callers: Numbers
    callees: Numbers
    offsets: Numbers  # the caller's less the callee's

    def short_calls(self, order: list[int]) -> int:
        pieces = np.array(order)
        sizes = self.sizes[pieces]
        starts = np.empty_like(sizes)
        starts[pieces] = sizes.cumsum() - sizes
        distances = starts[self.callers] - starts[self.callees] + self.offsets
        return int(np.count_nonzero(np.abs(distances) < REACH))


def _name(section: str, file: str) -> str:
    """Assembly moves as a whole file. A function moves with its clones and its namesakes."""
    if member := _WHOLE_MEMBER.search(file):
        return ":".join(filter(None, member.groups()))
    return re.sub(r"\.(constprop|isra|lto_priv|part)\..*", "", section[1:])


def read(image: Path) -> Program:
    layout = image.with_suffix(".map").read_text(encoding="utf-8")
    sizes: dict[str, int] = {}
    places: dict[int, tuple[str, int]] = {}
    for section, start, size, file in _SECTION.findall(layout[layout.index("\n.text ") :]):
        if (name := _name(section, file)) and (length := int(size, 16)):
            before = sizes.setdefault(name, 0)
            places |= {int(start, 16) + at: (name, before + at) for at in range(0, length, 2)}
            sizes[name] += length
    numbers = {name: number for number, name in enumerate(sizes)}
    calls = []
    for ends in _CALL.findall(subprocess.check_output(["avr-objdump", "-d", image], text=True)):
        caller, callee = (places.get(int(end, 16)) for end in ends)
        if caller and callee and caller[0] != callee[0]:
            calls.append((numbers[caller[0]], numbers[callee[0]], caller[1] - callee[1]))
    return Program(list(sizes), np.array(list(sizes.values())), *np.array(calls).T.copy())


def anneal(program: Program, moves: int) -> list[int]:
    """Each move takes one end of a call, with up to two followers, to somewhere near the other."""
    draw = random.Random(1)
    order = list(range(len(program.names)))
    short = program.short_calls(order)
    for move in range(moves):
        call = draw.randrange(len(program.callers))
        ends = draw.sample([int(program.callers[call]), int(program.callees[call])], 2)
        start, target = map(order.index, ends)
        end = start + draw.choice((1, 1, 1, 2, 3))
        trial = order[:start] + order[end:]
        place = max(0, target + draw.randint(-50, 50))
        trial[place:place] = order[start:end]
        gain = program.short_calls(trial) - short
        heat = HOTTEST + (COLDEST - HOTTEST) * move / moves
        if gain >= 0 or draw.random() < math.exp(gain / heat):
            order, short = trial, short + gain
    return order


@click.command(help=__doc__)
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--moves", default=400_000, show_default=True)
def main(file: Path, moves: int) -> None:
    program = read(build.firmware("collect"))
    order = anneal(program, moves)
    click.echo(f"{program.short_calls(order)} of {len(program.callers)} calls are short")
    write_new(file, HEADING + "".join(f"{program.names[n]}\n" for n in order), replace=True)


if __name__ == "__main__":
    main()
