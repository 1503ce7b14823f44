"""Installs the library for an AVR part, and links a program with it as a user would."""

import os
import random
import subprocess
from functools import cache

from motekey import elf
from motekey.common import toolchain

GC = "-mrelax -Wl,--gc-sections"
# simavr has no ATmega256RFR2. The ATmega2560 has its instructions and Timer1, but less RAM.
STAND_INS = {"atmega256rfr2": ("atmega2560", "-Wl,--defsym=__stack=0x21ff")}


def run(command, folder):
    return subprocess.run(command, shell=True, cwd=folder, capture_output=True)


def must(command, folder):
    done = run(command, folder)
    assert done.returncode == 0, done.stderr.decode()
    return done


@cache
def installed(part="atmega128", flags="-Os", defines=()):
    """The prefix. Each build has a folder of its own, and so is made only once."""
    if (part, flags) != ("atmega128", "-Os"):
        defines += ("TEST_" + "_".join([part, *flags.replace("-", "").split()]),)
    # A worker that installed into another's prefix would rewrite the archive under its linker.
    worker = os.environ.get("PYTEST_XDIST_WORKER", "alone")
    prefix = toolchain.directory(defines) / "install" / f"placement-{worker}"
    extra = [] if flags == "-Os" else [f"EXTRA_CFLAGS={flags}"]
    settings = ["TARGET=micaz", f"MCU={part}", f"PREFIX={prefix}", *extra]
    toolchain.make("the library", "install", *settings, defines=defines)
    return prefix


def symbols(image):
    with elf.opened(image) as opened:
        table = opened.get_section_by_name(".symtab")
        return {s.name: s["st_value"] for s in table.iter_symbols()}


def write_constants(folder, size, far=0, code=0):
    """Noise, so that nothing read in its place is right by chance; far data; and idle code."""
    noise = random.Random(size).randbytes(size)
    (folder / "noise.bin").write_bytes(noise)
    (folder / "constants.S").write_text(f"""
        .section .progmem.data, "a"
        .global constants, far, idle
        constants: .incbin "noise.bin"
        .section .lowtext.far, "a"
        far: .fill {far}, 1, 0xa5
        .balign 2
        .text
        idle: .fill {code}, 1, 0
    """)
    return noise


def link(folder, prefix, part, flags, sources="user.c", library_first=False):
    """`library_first` puts the library's constants before the user's."""
    library = f"-L{prefix}/lib -lmotekey"
    own = f"-Wl,-u,constants,-u,far,-u,idle {STAND_INS.get(part, ('', ''))[1]}"
    files = f"{library} constants.S" if library_first else f"constants.S {library}"
    command = f"avr-gcc -mmcu={part} {flags} -I{prefix}/include -I. {own} {sources} {files}"
    return run(f"{command} -o user.elf", folder)
