"""Shortens the saving of registers at a function's entry to one call.

With -mcall-prologues the compiler loads X with the frame's size and Z with the address at which to
go on, and jumps into libgcc. A call leaves that address on the stack, from where a stub pops it. A
function with few registers to save pushes them itself, and a stub can do that as well.
"""

import re
from collections import defaultdict
from itertools import takewhile

from codegen.shrink.listing import Line, function

_ENTRY = re.compile(
    r"ldi r26,\S+;ldi r27,0;ldi r30,lo8\(gs\(1f\)\);ldi r31,hi8\(gs\(1f\)\);"
    r"jmp (__prologue_saves__\+\(\(18 - (\d+)\) \* 2\))"
)
_LENGTH = 5

# X and Z hold nothing at an entry. codegen.avr.stack knows a stub by this start.
_OPENING = ["ldi r27,0", "pop r31", "pop r30"]
_CALL_SIZE = 4
_LONGEST_ENTRY = 40  # in lines


def _for_libgcc(lines: list[Line]) -> dict[str, list[str]]:
    code = [line for line in lines if line.code]
    stubs: dict[str, list[str]] = {}
    for end, last in enumerate(code, 1):
        if last.is_fixed or not last.code.startswith("jmp __prologue_saves__"):
            continue
        entry = code[end - _LENGTH : end]
        if match := _ENTRY.fullmatch(";".join(line.code for line in entry)):
            saves, registers = match.groups()
            name = f"mk_enter.{registers}"
            stubs[name] = [*_OPENING, f"jmp {saves}"]
            for line in entry[1:]:
                line.become("")
            last.become(f"call {name}")
    return stubs


def _for_pushes(lines: list[Line]) -> dict[str, list[str]]:
    kept = [line for line in lines if not line.is_remark]
    users: dict[tuple[str, ...], list[list[Line]]] = defaultdict(list)
    for at, line in enumerate(kept, 1):
        if line.label[:1].isalpha():
            entry = kept[at : at + _LONGEST_ENTRY]
            pushes = list(takewhile(lambda each: each.mnemonic == "push", entry))
            if not any(push.is_fixed for push in pushes):
                users[tuple(push.code for push in pushes)].append(pushes)
    stubs: dict[str, list[str]] = {}
    for codes, entries in users.items():
        body = [*_OPENING, *codes, "ijmp"]
        if len(entries) * (2 * len(codes) - _CALL_SIZE) > 2 * len(body):
            stubs[name := f"mk_enter.pushes{len(stubs)}"] = body
            for first, *rest in entries:
                first.become(f"call {name}")
                for push in rest:
                    push.become("")
    return stubs


def shorten(lines: list[Line]) -> None:
    for name, body in (_for_libgcc(lines) | _for_pushes(lines)).items():
        stub = function(name, ".text.mk_enter", body)
        for line in stub:
            line.is_fixed = True
        lines += stub
