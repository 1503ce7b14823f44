"""A linked AVR program, as binutils show it."""

import re
import subprocess
from bisect import bisect_right
from pathlib import Path
from typing import NamedTuple

RAM_AT = 0x800000  # where the linker has address 0 of the data space

_SECTION = re.compile(r"^ +\d+ \.(?:text|data) +(\w+) +(\w+) +\w+ +(\w+)", re.MULTILINE)
_SYMBOL = re.compile(r"^(\w{8}) .{6}(.) \.(?:text|data)\t(\w{8}) (?:\.hidden )?(.+)", re.MULTILINE)
_INSTRUCTION = re.compile(
    r"^ *(\w+):\t((?:\w\w )+) *\t(\w+)\t?([^\t;\n]*)(?:.*; +0x(\w+))?", re.MULTILINE
)


class Symbol(NamedTuple):
    name: str  # without the endings that the compiler gives to clones and static names
    address: int
    size: int


class Instruction(NamedTuple):
    mnemonic: str
    operands: list[str]
    target: int  # of a call, a jump or a branch
    next: int


class Listing:
    def __init__(self, elf: Path) -> None:
        text = subprocess.check_output(["avr-objdump", "-htd", elf], encoding="latin-1")
        head, _, code = text.partition("Disassembly of section")
        self._file = elf.read_bytes()
        self._sections = [[int(n, 16) for n in row] for row in _SECTION.findall(head)]
        self.functions: dict[int, Symbol] = {}
        self.objects: list[Symbol] = []
        self.addresses: dict[str, int] = {}
        for address, kind, size, name in _SYMBOL.findall(head):
            symbol = Symbol(name.partition(".")[0], int(address, 16), int(size, 16))
            self.addresses[name] = symbol.address
            if kind == "O":
                self.objects.append(symbol)
            elif symbol.size and symbol.address < RAM_AT:
                self.functions[symbol.address] = symbol
        self._starts = sorted(self.functions)
        self.code = {
            int(at, 16): Instruction(
                mnemonic,
                operands.replace(",", " ").split(),
                int(target or "0", 16),
                int(at, 16) + len(raw) // 3,
            )
            for at, raw, mnemonic, operands, target in _INSTRUCTION.findall(code)
        }

    def function_at(self, address: int) -> Symbol:
        """The one that holds this address, or else the last before it."""
        return self.functions[self._starts[max(bisect_right(self._starts, address) - 1, 0)]]

    def offset(self, address: int) -> int | None:
        """Where the file has that byte of flash, or that variable's initial value."""
        for size, start, offset in self._sections:
            if 0 <= address - start < size:
                return offset + address - start
        return None

    def flash(self) -> bytes:
        return b"".join(self._file[offset : offset + size] for size, _, offset in self._sections)

    def number(self, address: int, size: int) -> int:
        """0 where the image holds nothing."""
        at = self.offset(address)
        return 0 if at is None else int.from_bytes(self._file[at : at + size], "little")
