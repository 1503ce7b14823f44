"""Where an application's variables and constants go, and what it is told when they do not fit."""

import re

import pytest
from click.testing import CliRunner

from motekey import build, elf
from motekey.cli import main
from motekey.common import toolchain
from motekey.common.errors import MotekeyError
from support.firmware import Bench, eeproms

SOURCE = """#include "contiki.h"
#include <avr/eeprom.h>
#include <avr/pgmspace.h>
%s
const void *volatile kept;
PROCESS(app, "app");
AUTOSTART_PROCESSES(&app);
PROCESS_THREAD(app, ev, data) { PROCESS_BEGIN(); %s PROCESS_END(); }
"""
RAM, EEMEM, FLASH = "char {}[{}];", "char {}[{}] EEMEM;", "const char {}[{}] PROGMEM = {{1}};"


def application(folder, kind, *sizes):
    names = [f"array_{i}" for i in range(len(sizes))]
    arrays = "\n".join(map(kind.format, names, sizes))
    (folder / "app.c").write_text(SOURCE % (arrays, " ".join(f"kept = {n};" for n in names)))
    return folder


def sections(path):
    with elf.opened(path) as image:
        return {s.name: (s["sh_addr"], s["sh_size"]) for s in image.iter_sections()}


def spare_flash(folder):
    return elf.FLASH_BYTES - len(elf.Image(build.firmware(application(folder, FLASH, 2))).flash)


def excess(folder, memory):
    with pytest.raises(MotekeyError) as refusal:
        build.firmware(folder)
    return int(re.search(rf"of {memory}, which is (\d+) too many", str(refusal.value))[1])


@pytest.mark.long
def test_eemem_fills_the_eeprom_from_3800_to_its_end(tmp_path):
    image = build.firmware(application(tmp_path, EEMEM, 200, 96))
    assert sections(image)[".eeprom"] == (0x810000 + 3800, 296)
    assert excess(application(tmp_path, EEMEM, 200, 97), "EEPROM") == 1
    assert not image.exists()
    assert excess(application(tmp_path, EEMEM, 30000, 30000, 30000), "EEPROM") == 90000 - 296


def test_ram_may_be_filled_to_the_byte(tmp_path):
    over = excess(application(tmp_path, RAM, 2000), "RAM")
    image = elf.Image(build.firmware(application(tmp_path, RAM, 2000 - over)))
    assert image.static_end - elf.RAM_START == 4096 - 440
    assert excess(application(tmp_path, RAM, 2001 - over), "RAM") == 1
    assert excess(application(tmp_path, RAM, 2000, 30000, 30000, 30000), "RAM") == over + 90000


def test_flash_that_overflows(tmp_path):
    """Alignment and the linker's shortening of calls move the figure a little."""
    spare = spare_flash(tmp_path)
    for sizes in (30000, spare - 29000), [32000] * 9:
        over = excess(application(tmp_path, FLASH, *sizes), "flash")
        assert over == pytest.approx(sum(sizes) - spare, abs=400)


def test_constants_out_of_pgm_read_byte_s_reach(tmp_path):
    over = excess(application(tmp_path, FLASH, 32000, 32000, 1536), "low flash")
    assert 0 < over < 5000  # what the system's own constants take


def test_one_array_that_the_compiler_refuses(tmp_path):
    with pytest.raises(MotekeyError, match=r"array_0.* at least 29112 too many for RAM"):
        build.firmware(application(tmp_path, RAM, 40000))


def test_each_command_gives_the_figure_despite_a_warning(tmp_path):
    app = application(tmp_path, "static int error, overflow = 30000 * 2; " + RAM, 2000)
    figure = f"of RAM, which is {excess(app, 'RAM')} too many"
    ca, out = tmp_path / "ca", tmp_path / "out"
    assert CliRunner().invoke(main, ["ca", "init", str(ca)]).exit_code == 0
    for command in (
        ["firmware", app, "--ca", ca],
        ["sim", toolchain.ROOT / "cooja_sims" / "pair.csc", "--app", app],
    ):
        (app / "app.c").touch()
        result = CliRunner().invoke(main, list(map(str, [*command, "--out", out])))
        assert result.exit_code and figure in result.output


@pytest.mark.long
def test_an_application_that_nearly_fills_the_flash_keys_its_link(tmp_path):
    """Its constants push the combs up. Only a bare program has room to push them past 64 KB."""
    spare = spare_flash(tmp_path)
    half = (spare - 500) // 2
    app = application(tmp_path, FLASH, half, half)
    bench = Bench(app, eeproms(1, 2))
    bench.key(1, within=60)
    symbols = bench.nodes[1].image.symbols
    combs = symbols["mk_p256_comb"], symbols["mk_edhoc_authority_comb_points"]
    assert min(comb.address for comb in combs) > 2 * half > 34_000
