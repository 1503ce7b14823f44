"""How deep an application takes the MICAz's stack, with the system below it and above it.

The calls are read from the image. What the image does not show is where the system's pointers lead,
and how deep it is when it calls the application: the tables here say that.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from codegen.avr import registers
from codegen.avr.listing import Listing, Symbol
from codegen.avr.stack import RETURN_ADDRESS, Call, Program

# The kind of callback that each of the system's functions takes. Any function whose address the
# application uses otherwise is of the kind "other".
_TAKERS = {
    "nullnet_set_input_callback": "input",
    "send": "sent",
    "mk_route_start": "routed",
    "mk_gateway_set_input_callback": "command",
    "mk_net_set_export_callback": "export",
    "mk_net_set_event_callback": "deferred",
    "ctimer_set_with_process": "deferred",
    "rtimer_set": "rtimer",
    "uart0_set_input": "console",
}
# The most that is on the stack as the main loop enters each kind. tests/firmware/test_stack.py
# holds these to the emulator.
ENTERED_AT = {"process": 30, "deferred": 40, "other": 56, "input": 60, "export": 64, "sent": 104}
ENTERED_AT |= {"routed": 96, "command": 156}
# Where pointers lead beneath these functions of the system's: to kinds, and to more of its own.
_BENEATH = {
    "send": ("sent",),
    "output": ("sent",),
    "mk_route_send": ("routed", "sent_up"),
    "mk_net_export": ("derive",),
    **dict.fromkeys(
        ("process_start", "process_post_synch", "process_exit"),
        ("process", "mk_net_process_thread"),
    ),
    "__vector_12": ("rtimer",),
    "__vector_18": ("console", "serial_line_input_byte"),
}
_ELSEWHERE = ("other", "moved")  # the second is the button's handler
# Wherever they are called from. The system starts only its own processes, which do little at first.
_ALWAYS = {"fputc": ("put",), "process_start": ()}
_RADIO = {"__vector_7", "__vector_26"}  # each holds the other off
_TABLE = re.compile(r".*_(driver|framer|sensor)")
_MOST_POINTERS = 4  # in one chain, to functions of the application's


class Chain(NamedTuple):
    depth: int
    names: tuple[str, ...] = ()  # the application's functions, and those that they call

    def under(self, depth: int) -> "Chain":
        return Chain(depth + self.depth, self.names)


class Depths:
    def __init__(self, listing: Listing, pieces: list[range]) -> None:
        """The application's code and initialised data lie in `pieces`."""
        self._listing, self._program = listing, Program(listing)
        self._own = {at for at in listing.functions if any(at in piece for piece in pieces)}
        self._known: dict[tuple[int, tuple[str, ...], frozenset[int]], Chain] = {}
        self._open: set[tuple[int, frozenset[int]]] = set()
        self.unbounded = {
            listing.functions[at].name for at in self._own if self._program.function(at).varies
        }
        numbers = set(self._numbers(pieces))
        self._named = self._sort({2 * number for number in numbers} & self._own)
        self._in_tables = {
            target for table in listing.objects for target in self._entries(table, numbers)
        }

    def _numbers(self, pieces: list[range]) -> Iterator[int]:
        """Whatever in the application could be an address."""
        for at in self._own:
            yield from self._program.function(at).constants
        for piece in pieces:
            if piece.start not in self._own:
                yield from (self._listing.number(at, 2) for at in piece)

    def _entries(self, table: Symbol, numbers: set[int]) -> Iterator[int]:
        """Those of a driver's functions that the application names: all, if it names the table."""
        if _TABLE.fullmatch(table.name):
            for slot in range(table.address, table.address + table.size, 2):
                target = 2 * self._listing.number(slot, 2)
                if {slot & 0xFFFF, table.address & 0xFFFF} & numbers:
                    yield from {target} & self._listing.functions.keys() - self._own

    def _sort(self, pointed_to: set[int]) -> dict[str, set[int]]:
        """The application's functions by kind, and the system's by name."""
        functions = self._listing.functions
        kinds: dict[str, set[int]] = defaultdict(set)
        kinds["process"] = {at for at in pointed_to if "_thread" in functions[at].name}
        unclear = set()
        for at in self._own:
            for call in self._program.function(at).calls.values():
                taker = functions.get(call.target or 0)
                if taker and call.target not in self._own and (kind := _TAKERS.get(taker.name)):
                    pairs = (registers.pair(call.arguments, low) for low in range(8, 26, 2))
                    given = {2 * pair for pair in pairs if pair} & pointed_to
                    kinds[kind] |= given
                    if not given and registers.pair(call.arguments, 24) != 0:
                        unclear.add(kind)
        others = pointed_to.difference(*kinds.values())
        if any(call.target is None for call in self._own_calls()):
            unclear.add("sent")  # that may be the MAC's send
        for kind in "other", *unclear:
            kinds[kind] |= others
        for at in functions.keys() - self._own:
            if functions[at].name not in (*ENTERED_AT, *_TAKERS.values()):
                kinds[functions[at].name].add(at)
        return kinds

    def _own_calls(self) -> Iterator[Call]:
        for at in self._own:
            yield from self._program.function(at).calls.values()

    def _chain(self, at: int, leads: tuple[str, ...], entered: frozenset[int]) -> Chain:
        """`leads` is where its pointers go. None goes again to a function that was `entered`."""
        function = self._program.function(at)
        if (at, entered) in self._open:
            self.unbounded |= {function.name} if at in self._own else set()
            return Chain(0)
        if (at, leads, entered) not in self._known:
            self._open.add((at, entered))
            chains = [
                chain.under(call.depth)
                for call in function.calls.values()
                for chain in self._callees(at, call, leads, entered)
            ]
            self._open.remove((at, entered))
            depth, names = max([Chain(function.depth), *chains])
            own = (function.name,) if at in self._own else ()
            self._known[at, leads, entered] = Chain(depth, own + names)
        return self._known[at, leads, entered]

    def _callees(
        self, caller: int, call: Call, leads: tuple[str, ...], entered: frozenset[int]
    ) -> Iterator[Chain]:
        is_own = caller in self._own
        if call.target is not None:
            targets = {call.target}
        elif is_own:
            targets = self._named["other"] | self._in_tables
        else:
            targets = set().union(*(self._named[name] for name in leads))
        for target in targets:
            name = self._program.function(target).name
            if target in self._own and call.target is not None:
                yield self._chain(target, (), entered)
            elif target in self._own:
                if target not in entered and len(entered) < _MOST_POINTERS:
                    yield self._chain(target, (), entered | {target})
            elif is_own:
                beneath = _BENEATH.get(name, _ALWAYS.get(name, _ELSEWHERE))
                depth, names = self._chain(target, beneath, entered)
                yield Chain(depth, (name, *names))
            else:
                is_direct = call.target is not None
                yield self._chain(target, _ALWAYS.get(name, leads if is_direct else ()), entered)

    def application(self) -> Chain:
        """The deepest that it goes from the main loop."""
        chains = (
            self._chain(at, (), frozenset({at})).under(below)
            for kind, below in ENTERED_AT.items()
            for at in self._named[kind]
        )
        return max(chains, default=Chain(0))

    def interrupts(self) -> Chain:
        """Every handler that lets others in, and on top of them the deepest that does not."""
        levels: dict[str, Chain] = defaultdict(lambda: Chain(0))
        for at, (name, _, _) in self._listing.functions.items():
            if name.startswith("__vector_"):
                level = "radio" if name in _RADIO else name
                if not self._program.function(at).lets_interrupts_in:
                    level = "top"
                chain = self._chain(at, _BENEATH.get(name, _ELSEWHERE), frozenset())
                levels[level] = max(levels[level], chain.under(RETURN_ADDRESS))
        chains = levels.values()
        return Chain(sum(c.depth for c in chains), tuple(n for c in chains for n in c.names))
