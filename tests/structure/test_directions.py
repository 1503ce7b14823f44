"""Includes and calls point one way."""

import graphlib
import re
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from motekey.common.toolchain import ROOT

LAYERS = ("crypto", "protocols", "os", "apps")  # each may include those before it
SEARCHED = (".", "crypto/include", "protocols/include", "os/micaz/libc", "os/micaz", "os/kernel")
SEARCHED += ("os/net/motekey", "os/net/route", "os/net/gateway")
# Contiki's way for a lower layer to hand a frame up, or have it framed, is the upper one's table.
UPCALLS = {"nullnet_driver", "mk_net_framer"}


def includes_from_above(root):
    for rank, layer in enumerate(LAYERS):
        for source in sorted((root / layer).rglob("*.[chS]")):
            for name in re.findall(r'^\s*#\s*include\s*["<](.+?)[">]', source.read_text(), re.M):
                places = source.parent, *(root / folder for folder in SEARCHED)
                # A C library's header, such as stdio.h, is the board's only for the board's code.
                places = [place for place in places if place.name != "libc"]
                found = next((p / name for p in places if (p / name).is_file()), None)
                if found and found.resolve().relative_to(root).parts[0] not in LAYERS[: rank + 1]:
                    yield str(source.relative_to(root)), name


def test_no_layer_includes_one_above_it():
    assert list(includes_from_above(ROOT)) == []


@pytest.mark.parametrize("name", ["<motekey/link.h>", '"protocols/x.h"', '"../../protocols/x.h"'])
def test_such_an_include_is_found_however_it_is_spelt(tmp_path, name):
    for path in "protocols/x.h", "protocols/include/motekey/link.h", "crypto/ec/a.c":
        (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / path).write_text(f"#include {name}\n" if path.endswith(".c") else "")
    assert list(includes_from_above(tmp_path)) == [("crypto/ec/a.c", name[1:-1])]


def circle(sources, folder, flags=()):
    """Files whose functions and data name each other's in a circle, as the linker sees them."""

    def symbols(source):
        built = folder / f"{source.name}.o"
        command = ["avr-gcc", "-std=gnu11", "-mmcu=atmega128", "-DF_CPU=1", "-fno-common", *flags]
        command += [f"-I{ROOT / place}" for place in SEARCHED]
        subprocess.run([*command, "-c", source, "-o", built], check=True)
        listed = subprocess.check_output(["avr-nm", "-gP", built], text=True)
        return [line.split()[:2] for line in listed.splitlines()]

    with ThreadPoolExecutor(2) as pool:
        files = dict(zip((each.name for each in sources), pool.map(symbols, sources), strict=True))
    # A hook (mk_net_routing.h) lives where it is weak: what replaces it there is called from below.
    kinds = sorted(
        (kind == "W", name, file)
        for file in files
        for name, kind in files[file]
        if kind not in "Uvw"
    )
    homes = {name: file for _, name, file in kinds}
    needs = {
        file: {
            homes[name] for name, kind in named if kind in "Uvw" and name in homes.keys() - UPCALLS
        }
        for file, named in files.items()
    }
    try:
        graphlib.TopologicalSorter(needs).prepare()
    except graphlib.CycleError as error:
        return error.args[1]
    return None


@pytest.mark.parametrize(
    ("patterns", "flags"),
    [
        (["protocols/**/*.c"], ()),
        (["os/net/*.c", "os/net/motekey/*.c", "os/net/route/*.c", "os/net/gateway/*.c"], ()),
        (["os/net/*.c", "os/net/motekey/*.c"], ("-DMK_CONF_ALWAYS_ON=1",)),
        (["os/net/*.c", "os/net/baseline/*.c", "os/net/baseline/security/shared-key.c"], ()),
    ],
)
def test_no_files_call_each_other_in_a_circle(tmp_path, patterns, flags):
    sources = sorted(path for pattern in patterns for path in ROOT.glob(pattern))
    assert circle(sources, tmp_path, flags) is None


def test_a_circle_is_found(tmp_path):
    for own, other in "ab", "bc", "ca":
        text = f"void {other}(void); void {own}(void) {{ {other}(); }}\n"
        (tmp_path / f"{own}.c").write_text(text)
    assert set(circle(sorted(tmp_path.glob("*.c")), tmp_path)) == {"a.c", "b.c", "c.c"}
