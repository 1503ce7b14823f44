"""Writes small Cooja scenarios, and runs the `motekey` command on them."""

import csv
import json
import re
import subprocess
from pathlib import Path
from xml.sax.saxutils import escape

from click.testing import CliRunner

from motekey.cli import main
from motekey.common import toolchain

UDGM = "org.contikios.cooja.radiomediums.UDGM"
MICAZ = "org.motekey.cooja.MicazMoteType"
PAIR = ((1, 0, 0), (2, 30, 0))
AT_ONCE = "<motedelay_us>0</motedelay_us>"
PAIR_CSC = toolchain.ROOT / "cooja_sims/pair.csc"


def csc(motes=PAIR, runs="<app>ping</app>", *, title="Test", kind=MICAZ, medium=UDGM, **more):
    """A scenario in the current dialect. `more` holds `settings` or `script`."""
    placed = "".join(
        f"""<mote>
        <interface_config>org.contikios.cooja.interfaces.Position<pos x="{x}" y="{y}"/>
        </interface_config>
        <interface_config>org.motekey.cooja.MicazMoteID<id>{node}</id></interface_config>
        </mote>"""
        for node, x, y in motes
    )
    return f"""<?xml version="1.0" encoding="UTF-8"?>
    <simconf version="2023090101"><simulation>
      <title>{escape(title)}</title>{more.get("settings", "")}
      <radiomedium>{medium}</radiomedium>
      <motetype>{kind}{runs}{placed}</motetype>
    </simulation>
    <plugin>org.contikios.cooja.plugins.ScriptRunner
      <plugin_config>{more.get("script", "")}</plugin_config></plugin>
    </simconf>"""


def typed(*groups):
    """A scenario of `ping`, with a mote type for each group: its motes, and its own elements."""
    first, *others = (csc(motes, f"<app>ping</app>{own}") for motes, own in groups)
    types = "".join(re.search("<motetype>.*</motetype>", text, re.S)[0] for text in others)
    return first.replace("</motetype>", "</motetype>" + types)


def bare(folder, plot):
    """Builds bare.c, and gives the element with which a scenario in `folder` runs it."""
    flags = ["-mmcu=atmega128", "-Os", f"-DPLOT={plot}", "-o", folder / f"{plot}.elf"]
    subprocess.run(["avr-gcc", *flags, Path(__file__).parents[1] / "sim/bare.c"], check=True)
    return f"<firmware>[CONFIG_DIR]/{plot}.elf</firmware>"


def bare_pair(folder, **more):
    """A scenario whose two nodes act out one handshake, in under a second."""
    second = csc(PAIR[1:], bare(folder, "respond"), kind="se.sics.cooja.avrmote.MicaZMoteType")
    return csc(PAIR[:1], bare(folder, "initiate"), **more).replace(
        "</motetype>", "</motetype>" + re.search("<motetype>.*</motetype>", second, re.S)[0]
    )


def save(folder, text, name="test.csc"):
    (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return folder / name


def motekey(*arguments, encoding="utf-8"):
    """An exception that would reach the user as a traceback fails the test."""
    words = [str(word) for word in arguments]
    return CliRunner(charset=encoding).invoke(main, words, catch_exceptions=False)


def rows(path):
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def summary(out):
    return json.loads((out / "summary.json").read_text())


def snapshot(folder):
    """Every name under a folder, with a file's bytes."""
    return {
        str(path.relative_to(folder)): path.is_file() and path.read_bytes()
        for path in folder.rglob("*")
    }


def succeed(file, out, *flags):
    result = motekey("sim", file, "--out", out, *flags)
    assert result.exit_code == 0, result.output
    return result


def refusal(folder, text, *flags):
    """The one line with which a run fails, having left the earlier results alone."""
    out = folder / "out"
    out.mkdir()
    (out / "nodes.csv").write_text("earlier")
    file = folder / "absent.csc" if text is None else save(folder, text)
    result = motekey("sim", file, "--out", out, *flags)
    assert result.exit_code == 1
    assert snapshot(out) == {"nodes.csv": b"earlier"}
    (line,) = result.stderr.splitlines()
    assert line.isprintable()
    return line
