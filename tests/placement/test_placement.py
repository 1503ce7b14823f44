"""The installed library in a user's own link: the right answers, or a failure that says why.

Programs are linked by plain avr-gcc commands, and run on simavr's own cores.
"""

import hashlib
import itertools
import random
from pathlib import Path

import pytest

from motekey.common import toolchain
from motekey.common.errors import MotekeyError
from support import mbedtls
from support.avr_user import GC, STAND_INS, installed, link, must, symbols, write_constants
from support.cofactor_curves import OPF_EDWARDS, OPF_MONTGOMERY
from support.installed import GREETINGS, TWO_NODES, build_as_the_manual_says
from support.ted127 import TED127

HERE = Path(__file__).parent
CURVES = {c.name: c for c in [*mbedtls.WEIERSTRASS, OPF_EDWARDS, OPF_MONTGOMERY, TED127]}
BUILDS = ["-Os", "-O0", "-Os -flto", "-O0 -flto"]
PARTS = ["atmega1281", "atmega2560", "atmega256rfr2"]
DATA_SPACE = 0x800000


@pytest.fixture(scope="module")
def emulator(tmp_path_factory):
    folder = tmp_path_factory.mktemp("emulator")
    includes = f"-I{toolchain.ROOT} -isystem /usr/include/simavr"
    must(f"cc -O2 {includes} {HERE / 'part.c'} -lsimavr -o part", folder)
    return folder / "part"


def execute(emulator, folder, part="atmega128"):
    """The data space at the program's end, its cycles, and what it printed."""
    must("avr-objcopy -O binary -j .text -j .data user.elf user.bin", folder)
    done = must(f"{emulator} {STAND_INS.get(part, [part])[0]} user.bin", folder)
    return done.stdout[:-8], done.stdout[-8:], done.stderr.decode()


class Case:
    """user.c on a curve, and the answers of mbedTLS and of the tests' own models."""

    def __init__(self, folder, name, size, **more):
        curve = self.curve = CURVES[name]
        self.folder, self.noise = folder, write_constants(folder, size, **more)
        draw = random.Random(name)
        self.key, other = (draw.randrange(1, curve.n).to_bytes(curve.scalar_len) for _ in range(2))
        self.peer, self.signs = curve.public_key(other), curve in mbedtls.WEIERSTRASS
        (folder / "case.h").write_text(f"""
            #define CURVE MK_CURVE_{name.upper()}
            #define SIGNS {int(self.signs)}
            #define CONSTANTS {size}u
            static const uint8_t key[] = {{{", ".join(map(str, self.key))}}};
            static const uint8_t peer[] = {{{", ".join(map(str, self.peer))}}};
        """)

    def link(self, flags, part="atmega128", library="-Os", defines=(), library_first=False):
        self.part, prefix = part, installed(part, library, defines)
        return link(self.folder, prefix, part, flags, HERE / "user.c", library_first)

    def expected(self):
        curve, digest = self.curve, hashlib.sha256(self.peer).digest()
        sums = list(itertools.accumulate(self.noise, initial=0))
        return {
            "statuses": (bytes(6), 6),
            "own_sum": (bytes([sums[-1] % 256, sum(sums) % 256]), 2),
            "rampz": (b"\1", 1),
            "interrupted": (b"\1", 1),
            "public_key": (curve.public_key(self.key), 65),
            "secret": (curve.ecdh(self.key, self.peer), 32),
            "signature": (curve.sign(self.key, digest) if self.signs else b"", 64),
            "hash": (digest, 32),
            "block": (mbedtls.aes_encrypt(digest[:16], bytes(16)), 16),
        }

    def check(self, emulator, *arguments, **options):
        """Gives the image's symbols."""
        linked = self.link(*arguments, **options)
        assert linked.returncode == 0, linked.stderr.decode()
        data, _, _ = execute(emulator, self.folder, self.part)
        found = symbols(self.folder / "user.elf")
        at = found["out"] - DATA_SPACE
        for name, (value, room) in self.expected().items():
            assert data[at : at + room].hex() == value.ljust(room, b"\0").hex(), name
            at += room
        return found


@pytest.mark.parametrize("curve", CURVES)
def test_every_curve_beside_60000_bytes_of_constants(emulator, tmp_path, curve):
    found = Case(tmp_path, curve, 60_000).check(emulator, f"-Os {GC}")
    assert found["mk_rom_end"] - 60_000 <= 2560  # the manual's figure


@pytest.mark.parametrize("curve", ["p256", "opf_montgomery"])
def test_a_library_built_with_lto(emulator, tmp_path, curve):
    Case(tmp_path, curve, 60_000).check(emulator, f"-Os -flto {GC}", library="-Os -flto")


@pytest.mark.parametrize("curve", ["p256", "opf_glv"])
def test_code_and_tables_beyond_128_kb(emulator, tmp_path, curve):
    """There a function's pointer needs a trampoline, and a return address has three bytes."""
    case = Case(tmp_path, curve, 60_000, far=70_000)
    found = case.check(emulator, f"-Os {GC}", "atmega2560")
    assert min(found[f"mk_{curve}_comb"], found["mk_weierstrass_ecdh"]) > 128 * 1024


def test_the_library_before_the_constants(emulator, tmp_path):
    found = Case(tmp_path, "p256", 60_000).check(
        emulator, "-O0 -Wl,--gc-sections", library_first=True
    )
    assert found["mk_aes_sbox"] < found["constants"]


def test_without_gc_sections(emulator, tmp_path):
    """Every curve's comb is then linked."""
    Case(tmp_path, "p256", 60_000).check(emulator, "-Os", "atmega2560")
    Case(tmp_path, "p256", 60_000).check(emulator, "-Os")


@pytest.mark.parametrize(("part", "library"), [("atmega2560", "-Os"), ("atmega128", "-Os -flto")])
def test_a_known_key_s_table(emulator, tmp_path, part, library):
    """An authority's table is one of these."""
    case, digest = Case(tmp_path, "p256", 64_000), bytes(range(32))
    table = toolchain.known_key_table("p256", "bench_key", case.curve.public_key(case.key))
    (tmp_path / "user.c").write_text(f"""#include "tools/motekey/bench/known_key.c"
        uint8_t digest[] = {{{", ".join(map(str, digest))}}};
        volatile uint8_t out[2];
        uint8_t signature[] = {{{", ".join(map(str, case.curve.sign(case.key, digest)))}}};
        int main(void) {{
            out[0] = bench_verify_known(digest, signature) == MK_OK;
            digest[0]++;
            out[1] = bench_verify_known(digest, signature) == MK_ERR_SIGNATURE;
        }}
    """)
    flags = f"{library} {GC} -I{toolchain.ROOT}"
    linked = link(tmp_path, installed(part, library), part, flags, f"user.c {table}")
    assert linked.returncode == 0, linked.stderr.decode()
    found, (data, _, _) = symbols(tmp_path / "user.elf"), execute(emulator, tmp_path, part)
    assert found["bench_key_points"] + 2048 > 0x10000
    assert data[found["out"] - DATA_SPACE :][:2] == b"\1\1"


def test_a_copy_across_the_first_64_kb(emulator, tmp_path):
    noise = random.Random(1).randbytes(8000)
    (tmp_path / "user.c").write_text(f"""#include "crypto/common/far.h"
        MK_FAR_TABLE(table, {", ".join(map(str, noise))});
        uint8_t out[64];
        int main(void) {{ mk_far_copy(out, table, 0xffe1 - (uint16_t)(__uint24)table, 64); }}
    """)
    write_constants(tmp_path, 60_000)
    assert link(tmp_path, installed(), "atmega128", f"-Os -I{toolchain.ROOT}").returncode == 0
    found, (data, _, _) = symbols(tmp_path / "user.elf"), execute(emulator, tmp_path)
    assert data[found["out"] - DATA_SPACE :][:64] == noise[0xFFE1 - found["table"] :][:64]


@pytest.mark.parametrize(
    ("part", "library", "flags", "library_first"),
    [
        ("atmega128", "-Os", f"-Os {GC}", False),
        ("atmega128", "-Os", "-Os -s -Wl,--gc-sections", True),
        ("atmega128", "-Os -flto", f"-Os -flto {GC}", False),
        ("atmega2560", "-Os", "-O0", False),
    ],
)
def test_constants_out_of_reach_fail_the_link(tmp_path, part, library, flags, library_first):
    for size in 65_000, 70_000:
        case = Case(tmp_path, "opf_edwards", size)
        linked = case.link(flags, part, library, library_first=library_first)
        assert linked.returncode
        assert linked.stderr.count(b"PROGMEM_constants_pass_the_64_KB") == 1


def test_constants_may_fill_the_64_kb_to_the_last_byte(emulator, tmp_path):
    options = {"flags": f"-Os {GC}", "library_first": True}
    start = Case(tmp_path, "opf_edwards", 2).check(emulator, **options)["constants"]
    Case(tmp_path, "opf_edwards", 65536 - start).check(emulator, **options)
    assert b"64_KB" in Case(tmp_path, "opf_edwards", 65537 - start).link(**options).stderr


def handshake(emulator, folder, part, library, size, flags=""):
    """The example keys a link and sends on it, which reads EDHOC's and the link layer's tables."""
    write_constants(folder, size)
    example = toolchain.ROOT / "examples" / "two_nodes.c"
    linked = link(folder, installed(part, library), part, f"{library} {GC} {flags}", example)
    assert linked.returncode == 0, linked.stderr.decode()
    assert symbols(folder / "user.elf")["mk_rom_end"] - size <= 5120  # the manual's figure
    lines = sorted(execute(emulator, folder, part)[2].splitlines())
    assert lines == [f"node {n} {t}" for n in "12" for t in ("handshake: ok", "received: hello")]


def test_a_handshake_beside_60000_bytes_of_constants(emulator, tmp_path):
    handshake(emulator, tmp_path, "atmega2560", "-Os", 60_000)


@pytest.mark.parametrize("source", TWO_NODES, ids=["today's", "the release's"])
def test_the_example_as_the_manual_builds_it(emulator, tmp_path, source):
    (tmp_path / "two_nodes.c").symlink_to(source)
    (tmp_path / "mega").symlink_to(installed("atmega2560", "-Os"))
    build_as_the_manual_says("avr-gcc", tmp_path)
    (tmp_path / "two_nodes.elf").rename(tmp_path / "user.elf")
    assert sorted(execute(emulator, tmp_path, "atmega2560")[2].splitlines()) == GREETINGS


def test_a_program_with_short_enums(emulator, tmp_path):
    """Events hold enums, and callbacks return one."""
    handshake(emulator, tmp_path, "atmega2560", "-Os", 0, "-fshort-enums -fpack-struct")


def secrets_leave_no_trace(emulator, folder, curve, part, library):
    """Two keys take the same cycles, and leave the same bytes on the stack."""
    write_constants(folder, 60_000)
    case, traces = Case(folder, curve, 60_000), []
    for key in case.key, (2).to_bytes(len(case.key)):
        (folder / "user.c").write_text(f"""#include <motekey/ecc.h>
            #include "case.h"
            uint8_t out[65], mine[] = {{{", ".join(map(str, key))}}};
            int main(void) {{
                mk_ec_public_key(CURVE, out, mine);
                return mk_ecdh(CURVE, out, mine, peer, sizeof peer);
            }}
        """)
        assert link(folder, installed(part, library), part, f"{library} {GC}").returncode == 0
        found, (data, cycles, _) = symbols(folder / "user.elf"), execute(emulator, folder, part)
        assert data[found["out"] - DATA_SPACE :].startswith(case.curve.ecdh(key, case.peer))
        traces.append((cycles, data[found["_end"] - DATA_SPACE :].hex()))
    assert traces[0] == traces[1]


@pytest.mark.parametrize(("part", "library"), [("atmega2560", "-Os"), ("atmega128", "-Os -flto")])
def test_secrets_leave_no_trace_in_other_builds(emulator, tmp_path, part, library):
    secrets_leave_no_trace(emulator, tmp_path, "p256", part, library)


def test_a_library_for_another_part_does_not_link(tmp_path):
    Case(tmp_path, "p256", 0)
    for part, other in itertools.permutations(["atmega128", "atmega2560"]):
        linked = link(tmp_path, installed(other), part, f"-Os {GC}", HERE / "user.c")
        assert linked.returncode and b"incompatible" in linked.stderr


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("install TARGET=micaz MCU=atmega328p", "atmega328p is unknown: use one of atmega128 "),
        ("install TARGET=micaz MCU=", "is unknown"),
        ("install MCU=ATmega2560", "needs TARGET=micaz"),
        ("firmware MCU=atmega1281", "the firmware is for the MICAz"),
    ],
)
def test_a_wrong_part_is_named(settings, message):
    with pytest.raises(MotekeyError, match=message):
        toolchain.make("it", *settings.split())


@pytest.mark.long
@pytest.mark.parametrize("size", [0, 30_000, 52_001, 60_000])
@pytest.mark.parametrize("curve", CURVES)
@pytest.mark.parametrize("user", BUILDS)
@pytest.mark.parametrize("library", BUILDS)
def test_the_whole_matrix(emulator, tmp_path, library, user, curve, size):
    flags = f"{user} -Wl,--gc-sections {'-mrelax' * (size % 20_000 == 0)}"
    Case(tmp_path, curve, size).check(
        emulator, flags, library=library, library_first=size == 52_001
    )


@pytest.mark.long
@pytest.mark.parametrize("curve", CURVES)
@pytest.mark.parametrize("library", ["-Os", "-Os -flto"])
@pytest.mark.parametrize("part", PARTS)
def test_every_part(emulator, tmp_path, part, library, curve):
    large = part != "atmega1281"
    case = Case(tmp_path, curve, 60_000, far=40_000 * large, code=40_000 * large)
    for flags in GC, "-Wl,--gc-sections":
        case.check(emulator, f"{library} {flags}", part, library)
    secrets_leave_no_trace(emulator, tmp_path, curve, part, library)


@pytest.mark.long
@pytest.mark.parametrize("curve", CURVES)
@pytest.mark.parametrize("option", ["MK_CONF_SMALL", "MK_CONF_COZ_LADDER"])
@pytest.mark.parametrize(("part", "library"), [("atmega2560", "-Os"), ("atmega128", "-Os -flto")])
def test_the_build_options(emulator, tmp_path, part, library, option, curve):
    Case(tmp_path, curve, 60_000).check(emulator, f"{library} {GC}", part, library, (option,))


@pytest.mark.long
@pytest.mark.parametrize("library", BUILDS)
def test_a_handshake_in_every_build(emulator, tmp_path, library):
    handshake(emulator, tmp_path, "atmega2560", library, 60_000)
