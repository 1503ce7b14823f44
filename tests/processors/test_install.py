"""What `make install` ships for the MSP430 and the Cortex-M4 is enough for a program."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

from motekey.common import toolchain
from motekey.targets import cortex_m4, msp430
from support.builds import SMALL
from support.installed import GREETINGS, MANUAL, build_as_the_manual_says, shell
from support.p256 import OK
from support.targets import PORTS
from support.ted127 import TED127

OWN = Path(__file__).with_name("installed")
SIMULATOR = toolchain.ROOT / "tools" / "msp430"


@pytest.fixture(params=PORTS)
def port(request):
    return request.param


def installed(port, folder, defines=()):
    settings = f"TARGET={port}", f"PREFIX={folder / port}"
    toolchain.make("the library", "install", *settings, defines=defines)
    return folder


def board(port, folder, entry):
    """What a user's board would bring: start-up code, a memory map and <string.h>."""
    if port == "cortex-m4":
        return " ".join(cortex_m4.link_flags([entry]))
    includes = f"-I{toolchain.ROOT}", "-Imsp430/include"
    shell(
        shlex.join(["clang", "--target=msp430", *includes, "-c", str(SIMULATOR / "start.S")]),
        folder,
    )
    shutil.copy(SIMULATOR / "image.ld", folder)
    shutil.copy(toolchain.ROOT / "crypto/msp430/include/string.h", folder)
    # The example multiplies on its own account, and Debian has no run-time library for that.
    return f"-T image.ld start.o --undefined={entry} --defsym=__mspabi_mpyi=mk_msp430_mul16"


def built_as_the_manual_says(port, folder, source, entry):
    shutil.copy(source, folder / "app.c")
    shutil.copy(OWN / "stdio.h", folder)
    (command,) = re.findall(rf"^\S+ .*-I{port}/include(?:.*[\\&]\n)*.*", MANUAL, re.MULTILINE)
    command = command.replace(" -std=c11 ", " -std=c11 -Wall -Wextra -I. ")
    shell(f"BOARD='{board(port, folder, entry)}'\n{command}", folder)
    return (msp430 if port == "msp430" else cortex_m4).Machine(folder / "app.elf")


def test_a_program_agrees_on_a_key(port, tmp_path):
    folder = installed(port, tmp_path)
    machine = built_as_the_manual_says(port, folder, OWN / "agree.c", "agree")
    key, peer = bytes(range(32)), TED127.public_key(bytes(range(1, 33)))
    public, secret = bytearray(65), bytearray(32)
    assert machine.call("agree", public, secret, key, peer).value == OK
    assert (public, secret) == (TED127.public_key(key), TED127.ecdh(key, peer))


@pytest.mark.long
def test_the_example_keys_a_link(port, tmp_path):
    """On the MSP430, only the manual's options leave room for the link layer."""
    (defines,) = re.findall(rf"`DEFINES='({SMALL} .*)'`", MANUAL)
    folder = installed(port, tmp_path, defines.split() if port == "msp430" else [])
    machine = built_as_the_manual_says(
        port, folder, toolchain.ROOT / "examples/two_nodes.c", "main"
    )
    assert machine.call("main", limit=10**10).value == 0
    console = machine.read(machine.symbol("console"), 128).rstrip(b"\0")
    assert sorted(console.decode().splitlines()) == GREETINGS


def test_a_build_without_a_store_refuses_one(tmp_path):
    installed("host", tmp_path, ["MK_CONF_LINK_STORE=0"])
    shutil.copy(toolchain.ROOT / "examples/two_nodes.c", tmp_path)
    build_as_the_manual_says("cc", tmp_path)
    assert sorted(shell("./two_nodes", tmp_path).splitlines()) == GREETINGS
    shell(f"cc -Ihost/include {OWN / 'refuse_store.c'} -Lhost/lib -lmotekey && ./a.out", tmp_path)


def test_a_cortex_m4_build_of_the_c_files_alone_has_ted127_s_field(tmp_path):
    root = shlex.quote(str(toolchain.ROOT))
    compiler = f"arm-none-eabi-gcc -mcpu=cortex-m4 -mthumb -I{root} -I{root}/crypto/include"
    source = shlex.quote(str(toolchain.ROOT / "crypto/field/mk_ted127_field.c"))
    assert " T mk_ted127_mul" in shell(f"{compiler} -c {source} && arm-none-eabi-nm *.o", tmp_path)
