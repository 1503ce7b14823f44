"""Whatever the manual points at exists, and so does each page that the code points at."""

import re
from functools import cache

import pytest

from motekey.build import ROOT
from support import manual

FOLDERS = (
    ".ci",
    "apps",
    "cooja_sims",
    "crypto",
    "docs",
    "examples",
    "make",
    "os",
    "protocols",
    "tests",
    "tools",
)
PATH = re.compile(rf"(?<![\w/.-])(?:{'|'.join(map(re.escape, FOLDERS))})/[\w./*-]*")
SOURCE = re.compile(r"[\w/*-]+\.(?:py|c|h|S|v|gp|mk)")
MODULE = re.compile(r"(?<![\w/.-])(?<!org\.)(?:motekey|codegen|dev)(?:\.\w+)+")
NOT_OURS = {"lamp/lamp.c", "tap/tap.c"}

# The changelog also names what has gone.
PRESENT = [page for page in manual.PAGES if page.name != "CHANGELOG.md"]


def each_of(pages):
    return pytest.mark.parametrize("page", pages, ids=lambda page: str(page.relative_to(ROOT)))


@cache
def files():
    found = [path for folder in FOLDERS for path in (ROOT / folder).rglob("*")]
    return [path for path in found if path.is_file() and "__pycache__" not in path.parts]


def code(page):
    fenced = [block.content for block in manual.blocks(page) if block.type == "fence"]
    return [span.content for span in manual.spans(page, "code_inline")], fenced


def resolves(page, link):
    name, _, anchor = link.partition("#")
    target = (page.parent / name).resolve() if name else page
    return target.exists() and (not anchor or manual.anchors(target).count(anchor) == 1)


def pattern(path):
    """A word in capitals stands for any name."""
    return re.sub("[A-Z]{3,}", "*", path).rstrip("./")


def exists(path):
    return any(ROOT.glob(pattern(path)))


def is_module(name):
    """A class or a function may follow the module's name."""
    *parents, last = name.split(".")
    parent = ROOT.joinpath("tools", *parents)
    if (parent / last).is_dir() or (parent / f"{last}.py").exists():
        return True
    source = parent / "__init__.py" if parent.is_dir() else parent.with_suffix(".py")
    return source.exists() and bool(re.search(rf"\b{last}\b", source.read_text()))


@each_of(manual.PAGES)
def test_links_lead_to_a_file_and_one_heading(page):
    relative = [link for link in manual.links(page) if not re.match(r"https?://", link)]
    assert [link for link in relative if not resolves(page, link)] == []


@each_of(PRESENT)
def test_paths_exist(page):
    inline, fenced = code(page)
    assert [path for path in PATH.findall(" ".join(inline + fenced)) if not exists(path)] == []


@each_of(PRESENT)
def test_source_files_exist_somewhere(page):
    names = {pattern(name) for name in code(page)[0] if SOURCE.fullmatch(name)} - NOT_OURS
    assert [name for name in names if not any(path.match(name) for path in files())] == []


@each_of(PRESENT)
def test_python_modules_exist(page):
    inline, fenced = code(page)
    assert [name for name in MODULE.findall(" ".join(inline + fenced)) if not is_module(name)] == []


def test_the_code_names_pages_that_exist():
    named = [
        (str(path.relative_to(ROOT)), name)
        for path in (*files(), ROOT / "Makefile", ROOT / "pyproject.toml")
        for name in re.findall(r"\bdocs/[\w/#.-]*\w", path.read_text(errors="replace"))
    ]
    assert named
    assert [(path, name) for path, name in named if not resolves(manual.README, name)] == []


def test_the_readme_lists_every_page():
    listed = {ROOT / link for link in manual.links(manual.README)}
    assert set(manual.PAGES) - listed == {manual.README}
