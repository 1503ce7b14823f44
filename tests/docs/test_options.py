"""The page of options agrees with the header of options, and with the kernel's defaults."""

import re

from motekey.build import ROOT
from support import manual

PAGE = manual.DOCS / "reference/options.md"
HEADER = ROOT / "crypto/include/motekey/options.h"
DEFAULT = re.compile(r"^#ifndef (?!MK_)(\w+_CONF_\w+)\n#define \1 +(.+)", re.MULTILINE)
LISTED = [(row["Setting"], row["Default"]) for row in manual.rows(PAGE) if "Setting" in row]


def test_it_lists_exactly_the_header_s_options_with_their_defaults():
    """Of an option's two defaults, the last is the library's."""
    header = HEADER.read_text()
    defaults = dict.fromkeys(re.findall(r"\bMK_CONF_\w+", header), "off")
    defaults.update(re.findall(r"^#define (MK_CONF_\w+) +(.+)", header, re.MULTILINE))
    assert sorted(row for row in LISTED if row[0].startswith("MK_")) == sorted(defaults.items())


def test_it_lists_exactly_the_kernel_s_and_the_applications_settings():
    sources = [path for folder in ("os", "apps") for path in (ROOT / folder).rglob("*.[ch]")]
    defaults = {
        (name, value)
        for path in sources
        for name, value in DEFAULT.findall(path.read_text())
        if path.name != "project-conf.h" or name.startswith(path.parent.name.upper())
    }
    assert sorted(row for row in LISTED if not row[0].startswith("MK_")) == sorted(defaults)
