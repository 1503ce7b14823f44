"""Says what a MICAz image leaves of the flash and of the RAM, with the stack counted.

It fails if the stack does not fit, and ends malloc's heap where the stack may reach. An image that
reports to the gateway gets its id.
"""

import argparse
import re
import sys
import zlib
from pathlib import Path

from codegen.avr.listing import RAM_AT, Listing
from codegen.depth import Chain, Depths

RAM_START, RAM, FLASH = 0x100, 4096, 128 * 1024

_OUTPUT_SECTION = re.compile(r"^(\.\w+) +0x\w+ +0x(\w+)", re.MULTILINE)
_PIECE = re.compile(
    r"^ \.(?:text|data|rodata|ctors|progmem(?!\.gcc_sw))\S*\s+0x(\w+) +0x(\w+) ([^(\n]+)",
    re.MULTILINE,
)


def _pieces(layout: str, files: list[Path]) -> list[range]:
    return [
        range(int(start, 16), int(start, 16) + int(size, 16))
        for start, size, file in _PIECE.findall(layout)
        if Path(file) in files
    ]


def _use(depth: int, deepest: Chain, interrupts: Chain) -> str:
    user = " > ".join(deepest.names) if deepest.depth >= depth else "the system"
    handlers = f" ({', '.join(interrupts.names)})" if interrupts.names else ""
    return f"{depth} for {user}, and {interrupts.depth} for interrupts{handlers}"


def _patch(elf: Path, offset: int, value: bytes) -> None:
    with elf.open("r+b") as file:
        file.seek(offset)
        file.write(value)


def _limit_heap(elf: Path, listing: Listing, static: int, left: int) -> int | None:
    """The heap's size, if there is one. Its end is a variable's initial value, which can be lowered
    without linking again."""
    variable = listing.addresses.get("__malloc_heap_end", RAM_AT - 1)
    if (offset := listing.offset(variable)) is None:
        return None
    start = RAM_START + static
    end = min(listing.number(variable, 2), start + left)
    _patch(elf, offset, end.to_bytes(2, "little"))
    return max(end - start, 0)


def _stamp(elf: Path, listing: Listing) -> int | None:
    """The id is the CRC-32 of the flash as it was linked."""
    if (offset := listing.offset(listing.addresses.get("mk_firmware_id", RAM_AT - 1))) is None:
        return None
    firmware_id = zlib.crc32(listing.flash())
    _patch(elf, offset, firmware_id.to_bytes(4, "little"))
    return firmware_id


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("elf", type=Path)
    parser.add_argument("map", type=Path, help="the linker's")
    parser.add_argument("files", nargs="*", type=Path, help="the application's objects, archives")
    parser.add_argument("--name", required=True, help="the application's")
    parser.add_argument("--system", type=int, required=True, help="its stack, without interrupts")
    parser.add_argument("--waived", type=int, required=True, help="bytes of stack not to count")
    return parser.parse_args()


def main() -> None:
    given = _arguments()
    layout = given.map.read_text(encoding="latin-1").partition("Linker script and memory map")[2]
    sizes = {name: int(size, 16) for name, size in _OUTPUT_SECTION.findall(layout)}
    static = sum(sizes.get(name, 0) for name in (".data", ".bss", ".noinit"))
    listing = Listing(given.elf)
    depths = Depths(listing, _pieces(layout, given.files))
    deepest, interrupts = depths.application(), depths.interrupts()
    depth = max(deepest.depth, given.system)
    stack, use = depth + interrupts.depth, _use(depth, deepest, interrupts)
    left = RAM - static - stack + max(given.waived, 0)
    if left < 0:
        sys.exit(
            f"error: the stack and the variables take {RAM - left} bytes of RAM, which is {-left} "
            f"too many, so the stack would overwrite keys. It needs {use}: make local or static "
            "variables smaller"
        )
    warnings = [
        f"{name} is recursive or has an array of varying size, so its stack is not all counted"
        for name in sorted(depths.unbounded)
    ]
    if (heap := _limit_heap(given.elf, listing, static, left)) is not None:
        warnings.append(f"{given.name} has only {heap} bytes for malloc, which then returns NULL")
    sys.stderr.writelines(f"warning: {warning}\n" for warning in warnings)
    flash = FLASH - sizes[".text"] - sizes.get(".data", 0)
    print(f"left: {flash} bytes of flash and {left} of RAM, after a stack of {stack}: {use}")
    if (firmware_id := _stamp(given.elf, listing)) is not None:
        print(f"firmware id: {firmware_id:08x}")


if __name__ == "__main__":
    main()
