"""What only the MSP430's library has: its helpers, its use of the multiplier, and its options."""

import random
import re
import struct
import subprocess
from pathlib import Path

import pytest

from motekey.common import toolchain
from motekey.common.errors import MotekeyError
from motekey.targets import msp430
from motekey.targets.msp430.image import RAM
from motekey.targets.msp430.simulator import State
from support import targets
from support.ted127 import TED127

SHIMS = [Path(__file__).with_name("msp430_shims.c")]
KERNELS = [f"mk_ted127_{name}" for name in ("mul", "sqr", "add", "sub", "base_mul")]
KERNELS += [f"mk_p256_{name}" for name in ("mul", "sqr", "add", "sub", "half")]
KEEP = [*KERNELS, "multiply", "shift_left", "shift_right", "quotient_of", "remainder_of"]
KEEP += ["signed_quotient_of", "square_often", "square_under_interrupts"]
NO_MULTIPLIER = ("MK_CONF_MSP430_NO_MPY",)
BUILDS = [
    pytest.param((), id="multiplier"),
    pytest.param(NO_MULTIPLIER, id="none", marks=pytest.mark.long),
]


@pytest.fixture
def machine():
    return targets.load("msp430", SHIMS, KEEP)


def output_of(*command):
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


@pytest.mark.parametrize(
    "defines", [*BUILDS, pytest.param(("MK_CONF_SMALL",), id="small", marks=pytest.mark.long)]
)
def test_the_library_needs_only_four_functions_from_outside(defines):
    listing = output_of("llvm-nm", "--extern-only", toolchain.library("msp430", defines))
    symbols = re.findall(r"^[\w ]+ (\w) (\w+)$", listing, re.MULTILINE)
    defined = {name for kind, name in symbols if kind != "U"}
    assert {name for _, name in symbols} - defined == {"memcmp", "memcpy", "memmove", "memset"}
    assert not [name for name in defined if name.startswith("__")]


@pytest.mark.parametrize("defines", BUILDS)
def test_products_are_right_and_take_one_path(defines):
    machine, rng, paths = targets.load("msp430", SHIMS, KEEP, defines), random.Random(1), set()
    ends = [0, 1, 2**16 - 1, 2**32 - 1, 2**64 - 1]
    pairs = [(a, b) for a in ends for b in ends]
    for a, b in pairs + [(rng.getrandbits(64), rng.getrandbits(64)) for _ in range(20)]:
        out = bytearray(24)
        paths.add(machine.call("multiply", out, struct.pack("<2Q", a, b)).path)
        assert struct.unpack("<3Q", out) == tuple(a * b % 2**bits for bits in (16, 32, 64))
    assert len(paths) == 1


def test_shifts(machine):
    value = 0x9ABCDEF1
    for count in range(32):
        left = machine.call("shift_left", targets.U32(value), count, bits=32)
        assert left.value == (value << count) % 2**32
        right = machine.call("shift_right", targets.U32(value), count, bits=32)
        assert right.value == value >> count


@pytest.mark.parametrize(("name", "part"), [("quotient_of", 0), ("remainder_of", 1)])
def test_divisions_are_right_and_take_one_path(machine, name, part):
    paths = set()
    for a in (0, 1, 12345, 0x8000, 0xFFFE, 0xFFFF):
        for b in (1, 3, 256, 0x7FFF, 0x8001, 0xFFFF):
            call = machine.call(name, a, b)
            paths.add(call.path)
            assert call.value % 2**16 == divmod(a, b)[part]
    assert len(paths) == 1


def test_a_signed_division_rounds_towards_zero_and_takes_one_path(machine):
    paths = set()
    for a in (0, 1, -1, 12345, -12345, 0x7FFF, -0x8000):
        for b in (1, 3, -3, 256, 0x7FFF, -0x8000):
            call = machine.call("signed_quotient_of", a % 2**16, b % 2**16)
            paths.add(call.path)
            assert call.value % 2**16 == int(a / b) % 2**16
    assert len(paths) == 1


@pytest.mark.parametrize("name", KERNELS)
@pytest.mark.parametrize("interrupts", [False, True])
def test_a_kernel_keeps_registers_and_interrupts_and_clears_the_multiplier(
    machine, name, interrupts
):
    """The machine refuses a call that changes r4 to r10 or the interrupt flag."""
    machine.interrupts = interrupts
    call = machine.call(name, bytearray(32), b"\xf7" * 32, b"\xe5" * 32)
    assert not interrupts or call.longest_masked <= 850
    assert "00 " * 15 in machine.simulator.command("md 0x130 18")


def test_an_interrupt_handler_may_use_the_multiplier(machine):
    """On mspdebug alone, since the replay has no timer."""
    start = bytes(range(1, 33))
    quiet = bytearray(start)
    machine.call("square_often", quiet)
    x = machine.alloc(start)
    machine.write(RAM.stop - 2, struct.pack("<H", machine.symbol("__idle")))
    registers = [machine.symbol("square_under_interrupts"), RAM.stop - 2, 8, *[0] * 9, x, 0, 0, 0]
    machine.simulator.command("simio add timer timer")
    end, _ = machine.simulator.run(State(registers, machine.read(RAM.start, len(RAM))), 1_500_000)
    assert end.registers[0] == machine.symbol("__idle")
    assert end.registers[12] >= 40  # interrupts: one at least for each product
    assert end.ram[x - RAM.start :][:32] == quiet != start


@pytest.mark.long
def test_the_multiplier_may_lie_elsewhere(machine):
    """The simulator's cannot move, so compare the images: only its addresses may differ."""
    moved = msp430.Machine(msp430.link(SHIMS, KEEP, ["MK_CONF_MSP430_MPY=0x4c0"]))
    here, there = (memoryview(m.image.flash).cast("H") for m in (machine, moved))
    changes = {(a, b) for a, b in zip(here, there, strict=True) if a != b}
    assert changes == {(0x130 + offset, 0x4C0 + offset) for offset in range(0, 16, 2)}


@pytest.mark.long
def test_an_impossible_address_is_refused():
    with pytest.raises(MotekeyError, match="MK_CONF_MSP430_MPY is the address"):
        toolchain.library("msp430", ["MK_CONF_MSP430_MPY=1"])


@pytest.mark.long
def test_ted127_without_a_multiplier():
    keep = ["mk_curve_ted127", "mk_ec_public_key"]
    machine, paths = targets.load("msp430", keep=keep, defines=NO_MULTIPLIER), set()
    for key in (1, 2**250 - 12345):
        out, curve = bytearray(65), machine.symbol("mk_curve_ted127")
        call = machine.call("mk_ec_public_key", curve, out, key.to_bytes(32, "big"))
        assert (call.value, call.longest_masked, out) == (0, 0, TED127.public_key(key))
        paths.add(call.path)
    assert len(paths) == 1


def test_sha256_s_compression_leaves_no_secret_on_the_stack():
    machine, rng, seen = (
        targets.load("msp430", keep=["mk_sha256_compress"]),
        random.Random(9),
        set(),
    )
    for _ in range(3):
        call = machine.call("mk_sha256_compress", bytearray(rng.randbytes(100)))
        frame = machine.read(RAM.stop - call.stack, call.stack)
        seen.add((call.path, frame))
    assert len(seen) == 1
