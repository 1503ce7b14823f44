"""What `make install` ships is enough for a program with its own main loop."""

import re
import shutil

import pytest

from motekey.common import toolchain
from support.installed import GREETINGS, TWO_NODES, build_as_the_manual_says, shell


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """A user's folder: the library for each target."""
    folder = tmp_path_factory.mktemp("outside")
    for target in ("host", "micaz"):
        toolchain.make("the library", "install", f"TARGET={target}", f"PREFIX={folder / target}")
    return folder


@pytest.mark.parametrize("source", TWO_NODES, ids=["today's", "the release's"])
def test_the_example_keys_a_link_on_the_host(folder, source):
    shutil.copy(source, folder)
    build_as_the_manual_says("cc", folder)
    assert sorted(shell("./two_nodes", folder).splitlines()) == GREETINGS


@pytest.mark.parametrize(
    ("target", "compiler"),
    [
        ("host", "cc -x c -std=c11"),
        ("host", "c++ -x c++ -std=c++11"),
        ("micaz", "avr-gcc -x c -std=c11 -mmcu=atmega128"),
    ],
)
def test_each_header_stands_alone(folder, target, compiler):
    headers = list((folder / target / "include" / "motekey").iterdir())
    assert {"ecc.h", "edhoc.h", "link.h"} <= {header.name for header in headers}
    flags = f"-pedantic -Wall -Wextra -fsyntax-only -I{target}/include"
    users = [folder / f"uses_{header.stem}.c" for header in headers]
    for user, header in zip(users, headers, strict=True):
        user.write_text(f"#include <motekey/{header.name}>\nint something;\n")
    shell(f"{compiler} {flags} {' '.join(map(str, users))}", folder)


def test_the_library_needs_no_heap_and_keeps_to_its_prefix(folder):
    symbols = shell("avr-nm --extern-only micaz/lib/libmotekey.a", folder)
    defined = set(re.findall(r"^[0-9a-f]+ \w (\S+)$", symbols, re.MULTILINE))
    needed = set(re.findall(r" U (\S+)$", symbols, re.MULTILINE)) - defined
    needed -= {".startof..eeprom", ".sizeof..eeprom"}  # the linker defines these
    assert "mk_link_init" in defined
    assert not {name for name in defined if not name.startswith("mk_")}
    assert not {name for name in needed if not name.startswith(("__", "mem"))}
