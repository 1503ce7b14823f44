"""`motekey scenario`, and the scenarios in cooja_sims/."""

import re

import pytest
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import cdist

from motekey.common.toolchain import ROOT
from motekey.scenario import topology
from motekey.sim import scenario
from support.scenarios import motekey, snapshot, summary

# As docs/guide/studies.md gives them: the arguments, nodes and links.
SHIPPED = {
    "pair": ("line --nodes 2 --spacing 30 --app ping", 2, 1),
    "line": ("line", 5, 4),
    "grid": ("grid", 9, 12),
    "lossy-grid": ("grid --loss 0.2", 9, 12),
    "random-50": ("random --max-neighbours 8", 50, 150),
}


def write(out, arguments, *more):
    result = motekey("scenario", *arguments.split(), *more, "--out", out)
    assert result.exit_code == 0, result.output
    return result


def parts_and_most_neighbours(file):
    places = [mote.position for mote in scenario.read(file).motes]
    in_range = cdist(places, places) <= 50
    return connected_components(in_range)[0], in_range.sum(axis=0).max() - 1


@pytest.mark.parametrize("name", SHIPPED)
def test_a_shipped_scenario_is_what_its_command_writes(tmp_path, name):
    arguments, nodes, links = SHIPPED[name]
    result = write(tmp_path / "new.csc", arguments)
    assert f"nodes {nodes}, links {links}" in result.stdout and not result.stderr
    assert (tmp_path / "new.csc").read_bytes() == (ROOT / f"cooja_sims/{name}.csc").read_bytes()


@pytest.mark.long
@pytest.mark.parametrize("name", SHIPPED)
def test_a_shipped_scenario_keys_every_link(tmp_path, name):
    assert motekey("sim", ROOT / f"cooja_sims/{name}.csc", "--out", tmp_path).exit_code == 0
    assert summary(tmp_path)["links_keyed"] == SHIPPED[name][2]


def test_the_options_reach_the_file(tmp_path):
    (app := tmp_path / "R&D <app>").mkdir()
    out = tmp_path / "new folder/a.csc"
    write(out, "grid --rows 2 --columns 3 --spacing 7.5 --range 8 --loss 0.1 --seed -4 --app", app)
    read = scenario.read(out)
    assert [mote.position[:2] for mote in read.motes] == [
        (x, y) for y in (0, 7.5) for x in (0, 7.5, 15)
    ]
    assert (read.seed, read.medium.transmitting_range, read.medium.success_ratio_tx) == (-4, 8, 0.9)
    assert read.locate(read.motes[0].type.app).resolve() == app


@pytest.mark.parametrize("more", ["--nodes 1", "--nodes 60", "--nodes 300", "--side 100000"])
def test_a_random_network_is_seeded_connected_and_fits_the_neighbour_table(tmp_path, more):
    placements = set()
    for seed in range(4):
        assert not write(
            tmp_path / f"{seed}.csc", f"random {more} --seed {seed} --max-neighbours 8"
        ).stderr
        parts, most = parts_and_most_neighbours(tmp_path / f"{seed}.csc")
        assert parts == 1 and most <= 8
        placements.add(scenario.read(tmp_path / f"{seed}.csc").motes)
    assert len(placements) == (1 if more == "--nodes 1" else 4)


@pytest.mark.parametrize(("more", "least"), [("", 9), ("--side 20", 49), ("--side 100000", 9)])
def test_a_random_network_is_connected_and_as_dense_as_it_falls(tmp_path, more, least):
    said = write(tmp_path / "a.csc", f"random {more}").stderr
    parts, most = parts_and_most_neighbours(tmp_path / "a.csc")
    assert parts == 1 and most >= least
    assert (f"more than 20 neighbours (up to {most})" in said) == (most > 20)


def test_the_neighbour_table_is_the_size_that_the_firmware_has():
    sources = (ROOT / "crypto/include/motekey/options.h").read_text()
    sizes = re.findall(r"#define MK_CONF_NEIGHBOURS +(\d+)", sources)
    assert set(sizes) == {str(topology.NEIGHBOUR_SLOTS)}


@pytest.mark.parametrize(
    "arguments", ["random --uniform --side 600", "random --uniform --side 90", "line --spacing 51"]
)
def test_a_network_in_parts_or_crowded_says_so(tmp_path, arguments):
    said = write(tmp_path / "a.csc", arguments).stderr
    parts, most = parts_and_most_neighbours(tmp_path / "a.csc")
    assert said
    assert (f"not connected: it has {parts} parts" in said) == (parts > 1)
    assert (f"more than 20 neighbours (up to {most})" in said) == (most > 20)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("grid", "exists: --force"),
        ("grid --force --rows 45", "over the limit of 2000"),
        ("line --force --nodes 0", "--nodes must be from 1"),
        ("line --force --spacing nan", "--spacing must be from"),
        ("line --force --loss 20", "--loss must be from 0 to 1"),
        ("line --force --app nothing", "no application nothing"),
        ("random --force --side 20 --max-neighbours 8", "room for only 9 of 50"),
        ("random --force --uniform --max-neighbours 8", "leave out --max-neighbours"),
    ],
)
def test_a_refusal_leaves_the_file_alone(tmp_path, arguments, cause):
    (tmp_path / "a.csc").write_text("mine")
    result = motekey("scenario", *arguments.split(), "--out", tmp_path / "a.csc")
    (line,) = result.stderr.splitlines()
    assert result.exit_code == 1 and cause in line
    assert snapshot(tmp_path) == {"a.csc": b"mine"}


def test_force_replaces_the_file(tmp_path):
    (tmp_path / "a.csc").write_text("mine")
    write(tmp_path / "a.csc", "line --force")
    assert len(scenario.read(tmp_path / "a.csc").motes) == 5
