"""<motekey/options.h> holds every option and every default, and project-conf.h overrides them."""

import re
import subprocess

import pytest

from motekey.common.toolchain import ROOT

HEADER = ROOT / "crypto/include/motekey/options.h"
DESCRIBED = set(re.findall(r"/\* (MK_CONF_\w+): ", HEADER.read_text()))
PAGE = ROOT / "docs/reference/options.md"


def texts(*folders):
    suffixes = {".c", ".h", ".S", ".mk", ".contiki-ng", ".py", ".java", ".md"}
    files = (path for folder in folders for path in (ROOT / folder).rglob("*"))
    return {path: path.read_text() for path in files if path.suffix in suffixes and path != HEADER}


def names(*texts):
    return set(re.findall(r"MK_CONF_[A-Z]\w*", " ".join(texts)))


def test_every_name_in_use_is_described_in_the_header():
    folders = "apps", "crypto", "docs", "examples", "make", "os", "protocols", "tests", "tools"
    assert names(HEADER.read_text(), *texts(*folders).values()) == DESCRIBED


def test_the_manual_lists_the_same_options():
    assert names(PAGE.read_text()) == DESCRIBED


def test_no_other_file_gives_a_default():
    default = re.compile(r"^#if.*\b(MK_CONF_\w+).*\n#define \1\b", re.MULTILINE)
    assert default.search(HEADER.read_text())
    sources = texts("crypto", "os", "protocols")
    assert not [path for path, text in sources.items() if default.search(text)]


@pytest.mark.parametrize(
    "board",
    ["avr-gcc -mmcu=atmega128 -Ios/micaz", "cc -Itests/contiki/mock"],
    ids=["micaz", "contiki-ng"],
)
def test_project_conf_wins_even_after_the_library_read_the_header(tmp_path, board):
    """A file that took the default would give the table of neighbours another size."""
    conf = tmp_path / "project-conf.h"
    conf.write_text("#ifndef MK_CONF_NEIGHBOURS\n#define MK_CONF_NEIGHBOURS 3\n#endif\n")
    source = f"""#include "protocols/credentials/ccs.h"
        #ifndef __AVR__
        #include "{conf}" /* the stand-in for Contiki-NG does not read it */
        #endif
        #include "mk_net_private.h"
        _Static_assert(MK_NET_TABLE_SIZE <= MK_LINK_TABLE_SIZE(3), "set");
        _Static_assert(MK_CONF_RATION_BOOTS == 1, "left alone");
    """
    folders = ".", "crypto/include", "protocols/include", "os/kernel", "os/net/motekey"
    command = [*board.split(), *(f"-I{folder}" for folder in folders), "-std=gnu11", "-Werror"]
    command += [f'-DPROJECT_CONF_PATH="{conf}"', "-fsyntax-only", "-xc", "-"]
    done = subprocess.run(command, input=source, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
