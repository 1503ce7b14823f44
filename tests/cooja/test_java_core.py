"""The part of the extension that knows nothing of Cooja. Compiling it is its lint."""

import re
import subprocess
from pathlib import Path

import pytest

from motekey import build
from motekey.authority import simulation
from motekey.common import toolchain
from motekey.cooja import extension, jdk
from motekey.emulator import HZ, Network
from motekey.emulator.energy import STATES
from support.motes import program

HERE = Path(__file__).parent
CORE = extension.SOURCES / "src" / "org" / "motekey" / "micaz"


def compiled(kit, sources, folder):
    kit.compile(sources, folder, ["-Xlint:all", "-Werror"])
    for name, text in extension.toolchain_settings().items():
        (folder / name).write_text(text)

    def run(*arguments):
        command = [*kit.java(), "-cp", folder, sources[-1].stem, *map(str, arguments)]
        return subprocess.check_output(command, text=True, timeout=300).splitlines()

    return run


@pytest.fixture(scope="module")
def scripted(tmp_path_factory):
    sources = [path for path in CORE.glob("*.java") if path.stem != "NativeImage"]
    kit = jdk.find(17, "this test")
    return compiled(kit, [*sources, HERE / "NodeChecks.java"], tmp_path_factory.mktemp("java"))


@pytest.fixture(scope="module")
def native(tmp_path_factory):
    if not (kits := [kit for kit in jdk.installed() if kit.version >= jdk.FOREIGN_API]):
        pytest.skip("the binding to the emulator needs JDK 21 or later: set JAVA_HOME")
    sources = [*CORE.glob("*.java"), HERE / "NativePair.java"]
    return compiled(kits[0], sources, tmp_path_factory.mktemp("java"))


# Each line starts with the microsecond. The frame starts at 625 and lasts 11 bytes of 32 us.
TRACES = {
    "frame": ["625 0200090101", "978 whole"],
    "crash": ["625 0200090101", "978 cut", "978 radio false", "978 crashed"],
    "reboot": ["625 0200090101", "700 cut"],
    "receive": ["625 rx 03 4608", "625 rx 070809 4608", "625 returned", "625 leds"],
    "signal": ["50 signal -60"],
    "sleep": ["10000000 11 visits"],
    "typing": ["1000 5001 typed"],
    "provision": ["0 null", "0 09020307", "0 restart", "0 09020400"],
    "eemem": ["0 5 6"],
    "eeprom": [
        "0 <eeprom> is of version 2, which needs a later motekey",
        "0 <eeprom> must hold pairs of hex digits",
        "0 an EEPROM holds at most 4096 bytes",
        "0 01ff02 -1",
    ],
    "program": [
        "0 {app=[CONFIG_DIR]/../x}",
        "0 it needs either <app> or <firmware>",
        "0 it has more than one <app>",
    ],
}


@pytest.mark.parametrize("case", TRACES)
def test_on_a_scripted_board(scripted, case):
    assert scripted(case) == TRACES[case]


def test_the_constants_are_those_of_the_header():
    header = (toolchain.ROOT / "tools" / "mote" / "mote.h").read_text()
    ours = dict(re.findall(r"int (\w+) = (.*);", (CORE / "Board.java").read_text()))
    theirs = dict(re.findall(r"#define MOTE_(\w+) +\(?(-?\w+?)u?\b", header))
    theirs |= dict(re.findall(r"MOTE_(EVENT_\w+) = (1 << \d+)", header), COUNTERS=str(len(STATES)))
    shared = [name for name in ours if not name.startswith(("LED_", "MAX_"))]
    assert len(shared) > 10
    assert {name: ours[name] for name in shared} == {name: theirs[name] for name in shared}


# With a radio that sleeps, a microsecond can decide which copy of a frame is heard, or which check.
@pytest.mark.parametrize(("always_on", "within"), [("true", 0.002), ("false", 0.14)])
def test_a_pair_prints_what_it_prints_on_the_built_in_medium_and_when(native, always_on, within):
    image = build.firmware("ping", defines=build.ALWAYS_ON if always_on == "true" else ())
    network = Network()
    for node, eeprom in simulation.network({1: [2], 2: [1]}, 1).items():
        network.add(node, image, (30 * node, 0, 0), eeprom, node / 4)
    expected = {(x.node, x.data.decode()): x.time for x in network.lines(24)}
    assert any("ping 1 from" in text for _, text in expected)

    *lines, meter = native("app", "ping", 24, always_on)
    found = {(int(n), text): int(c) / HZ for c, n, text in (x.split(" ", 2) for x in lines)}
    assert found == pytest.approx(expected, abs=within)
    assert int(meter.split()[1]) / HZ == pytest.approx(24 - 0.25, abs=1e-5)


def test_the_adc_gives_what_was_set(native):
    """Each board crashes on a write to 0x1100 plus its result."""
    convert = "ADMUX = 7; ADCSRA = 0xc7; while (ADCSRA & 0x40) {}"
    first, second, _ = native("firmware", program(f"{convert} ((char *)0x1100)[ADC] = 1;"), 1)
    assert f"{0x1100 + 701:#x}" in first and f"{0x1100 + 702:#x}" in second


def test_a_crash_names_its_function(native):
    elf = program("culprit();", "FUNCTION void culprit(void) { *(volatile char *)0x1100 = 1; }")
    first, second, _ = native("firmware", elf, 1)
    assert first == second
    assert re.fullmatch("culprit: .*write to address 0x1100.*", first)
