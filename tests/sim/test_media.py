"""Media, movement and a mote type's own settings: from the file to the results."""

import math
from xml.etree import ElementTree

import pytest
from scipy import optimize, special, stats

from motekey.emulator.media import ConstantLoss, DirectedGraph, Edge, LogisticLoss, Move, Movement
from motekey.sim import cooja_scenario, plan, scenario
from motekey.sweep import design
from support.scenarios import MICAZ, UDGM, bare, csc, motekey, refusal, save, succeed, summary

LOGISTIC = UDGM.replace("UDGM", "LogisticLoss")
GRAPH = UDGM.replace("UDGM", "DirectedGraphMedium")
THREE = ((7, 0, 0), (2, 30, 0), (5, 60, 0))
MOBILITY = """<plugin>org.contikios.cooja.plugins.Mobility
  <plugin_config><positions>[CONFIG_DIR]/p.dat</positions></plugin_config></plugin></simconf>"""
PLAIN = "0 0 1 2\n2 1.5 -3 4e1\n"


def read(folder, text):
    return scenario.read(save(folder, text))


def moving(folder, positions, text=None):
    save(folder, positions, "p.dat")
    return (text or csc()).replace("</simconf>", MOBILITY)


def edge(source, dest, more=""):
    kind = UDGM.replace("UDGM", "DGRMDestinationRadio")
    return f"<edge><source>{source}</source><dest>{kind}<radio>{dest}</radio>{more}</dest></edge>"


def with_interface(text, node, name, settings):
    own = f"<id>{node}</id></interface_config>"
    return text.replace(own, f"{own}<interface_config>org.x.{name}{settings}</interface_config>")


@pytest.mark.parametrize(
    "positions",
    [
        PLAIN,
        PLAIN.encode("utf-8-sig"),
        PLAIN.encode("utf-16"),
        PLAIN.replace("\n", "\r\n"),
        "# index time x y\n\n  0  0\t1 2 \n \n2 1.5 -3\N{NO-BREAK SPACE}40 # far",
    ],
)
def test_positions_go_by_the_order_of_the_file_however_they_are_saved(tmp_path, positions):
    found = read(tmp_path, moving(tmp_path, positions, csc(THREE)))
    assert found.movement == Movement((Move(0, 7, 1, 2), Move(1.5, 5, -3, 40)), 1.5)


@pytest.mark.parametrize(
    ("positions", "cause"),
    [
        ("0 0 1\n", "line 1: expected a mote's index, seconds, x and y"),
        ("\n0 0 1,5 2\n", "line 2: x must be a number"),
        ("0 0 1 nan\n", "y must be a number"),
        ("0 -1 1 2\n", "the time must be from 0"),
        ("-1 0 1 2\n", "index must be a whole number"),
        ("0 9 1 2\n1 8 1 2\n", "line 2: the time goes back from 9 to 8 s"),
        ("2 0 1 2\n", "counted from 0 to 1, and not by their ids"),
        ("", "moves no mote: it is empty"),
        (None, "no such file"),
    ],
)
def test_a_bad_file_of_positions_is_one_line_and_replaces_nothing(tmp_path, positions, cause):
    text = moving(tmp_path, positions or "")
    if positions is None:
        (tmp_path / "p.dat").unlink()
    line = refusal(tmp_path, text)
    assert "p.dat" in line and cause in line


def test_links_follow_the_moves_round_after_round(tmp_path):
    found = read(tmp_path, moving(tmp_path, "1 10 500 0\n1 20 45 0\n1 30 600 0\n9 40 0 0\n"))
    linked = [bool(found.neighbours(time)[1]) for time in (0, 10, 11, 25, 35, 45, 65)]
    assert linked == [True, True, False, True, False, False, True]
    assert "index 9" in found.not_modelled[0]


@pytest.mark.parametrize(
    ("x", "positions", "links", "handshakes_ok"),
    [
        (30, "1 0.0 500 0\n1 1000.0 500 0\n", 0, 0),
        (500, "1 0 30 0\n", 1, 1),
        (30, "1 35 500 0\n1 99 500 0\n", 0, 1),
    ],
)
def test_a_run_with_movement(tmp_path, x, positions, links, handshakes_ok):
    file = save(tmp_path, moving(tmp_path, positions, csc([(1, 0, 0), (2, x, 0)])))
    succeed(file, tmp_path / "out", "--duration", 40)
    found = summary(tmp_path / "out")
    assert (found["links"], found["links_keyed"]) == (links, links)
    assert found["outcomes"].get("ok", 0) == handshakes_ok


@pytest.mark.parametrize(("last", "seconds"), [(0, None), (5, 300), (900, 900)])
def test_without_a_duration_a_run_lasts_one_round(tmp_path, last, seconds):
    found = read(tmp_path, moving(tmp_path, f"1 {last} 9 9\n"))
    assert plan.prepare(found, plan.Options()).duration_ns == (seconds and seconds * 10**9)


@pytest.mark.parametrize(
    "medium", [UDGM + "ConstantLoss", LOGISTIC, GRAPH + edge(1, 2) + edge(2, 1)]
)
def test_a_pair_keys_itself_in_each_medium(tmp_path, medium):
    succeed(save(tmp_path, csc([(1, 0, 0), (2, 7, 0)], medium=medium)), tmp_path, "--duration", 40)
    assert summary(tmp_path)["links_keyed"] == summary(tmp_path)["links"] == 1


MEDIA = {
    f"{UDGM}ConstantLoss<success_ratio_rx>.5</success_ratio_rx>": ConstantLoss(50, 100, 1, 0.5),
    LOGISTIC: LogisticLoss(20, 1, -100, -92, 3, 3, False, -10, 10),
    f"{LOGISTIC}<enable_time_variation>true</enable_time_variation><awgn_sigma>1</awgn_sigma>": (
        LogisticLoss(awgn_sigma=1, enable_time_variation=True)
    ),
    GRAPH + edge(7, 2, "<ratio>.5</ratio><signal>-70</signal><channel>26</channel>") + edge(2, 5): (
        DirectedGraph((Edge(7, 2, 0.5, -70, 26), Edge(2, 5, 1, -10, -1)))
    ),
    GRAPH + edge(7, 2, "<delay>250</delay>"): DirectedGraph((Edge(7, 2, delay=250),)),
}


@pytest.mark.parametrize("medium", MEDIA)
def test_a_medium_is_read_and_handed_to_cooja(tmp_path, medium):
    found = read(tmp_path, csc(THREE, bare(tmp_path, "initiate"), medium=medium))
    written = cooja_scenario.write(plan.prepare(found, plan.Options()), tmp_path)
    assert found.medium == scenario.read(written).medium == MEDIA[medium]


@pytest.mark.parametrize(("last", "again"), [("2.5", "2.500000"), ("0", "1000000000.000000")])
def test_cooja_gets_the_moves_by_its_own_order_of_motes(tmp_path, last, again):
    text = csc(THREE, bare(tmp_path, "initiate"))
    found = read(tmp_path, moving(tmp_path, f"0 0 1 2\n1 {last} 3 4\n", text))
    written = cooja_scenario.write(plan.prepare(found, plan.Options()), tmp_path)
    assert [each.text for each in ElementTree.parse(written).iter("id")] == ["2", "5", "7"]
    assert (tmp_path / "positions.dat").read_text() == (
        f"2 0.000000 1.0 2.0\n0 {float(last):.6f} 3.0 4.0\n3 {again} 0 0\n"
    )
    assert scenario.read(written).movement.moves == found.movement.moves


def test_a_logistic_link_ends_where_a_tenth_of_the_frames_arrive(tmp_path):
    def share(distance):
        return stats.norm.expect(
            lambda z: special.expit(30 * math.log10(20 / distance) - 8 + 3 * z)
        )

    reach = optimize.brentq(lambda distance: share(distance) - 0.1, 1, 20)
    motes = [(1, 0, 0), (2, reach - 0.02, 0), (3, -reach - 0.02, 0)]
    assert read(tmp_path, csc(motes, medium=LOGISTIC)).neighbours() == {1: [2], 2: [1], 3: []}


@pytest.mark.parametrize(
    ("back", "linked"),
    [
        ("", False),
        (edge(2, 1), True),
        (edge(2, 1, "<ratio>0</ratio>"), False),
        (edge(2, 1, "<channel>26</channel>"), True),
        (edge(2, 1, "<channel>25</channel>"), False),
    ],
)
def test_a_link_in_a_graph_needs_an_edge_each_way(tmp_path, back, linked):
    found = read(tmp_path, csc(medium=GRAPH + edge(1, 2, "<channel>26</channel>") + back))
    assert found.neighbours() == {1: [2] * linked, 2: [1] * linked}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (csc(medium=GRAPH + edge(1, 3)), "there is no mote 3"),
        (csc(medium=GRAPH + edge(1, 2) * 2), "number 2: an earlier one goes from 1 to 2"),
        (csc(medium=GRAPH + edge(1, 2, "<ratio>90</ratio>")), "<ratio> must be from 0 to 1"),
        (csc(medium=GRAPH + edge(1, 2, "<ration>1</ration>")), "did you mean <ratio>"),
        (csc(medium=LOGISTIC + "<success_ratio_rx>1</success_ratio_rx>"), "its settings are"),
        (csc(medium=LOGISTIC + "<enable_time_variation>1</enable_time_variation>"), "true or f"),
        (csc(runs="<app>ping</app><suite>p255</suite>"), "<suite> must be p256 or"),
        (with_interface(csc(), 2, "MicazEeprom", "<eeprom>abc</eeprom>"), "pairs of hex digits"),
        (with_interface(csc(), 2, "MicazEeprom", f"<eeprom>{'00' * 4097}</eeprom>"), "4097 bytes"),
        (with_interface(csc(), 2, "MicazEeprom", '<eeprom version="2"/>'), "a later motekey"),
        (with_interface(csc(), 2, "MicazClock", "<start_us>1.5</start_us>"), "a whole number"),
        (csc(medium=GRAPH + edge(1, 2, "<delay>-1</delay>")), "<delay> must be a whole number"),
    ],
    ids=lambda value: value if len(value) < 50 else "",
)
def test_refusals(tmp_path, text, cause):
    assert cause in refusal(tmp_path, text)


def test_what_cannot_take_a_medium_or_movement_says_so(tmp_path):
    assert "each edge's <ratio>" in refusal(tmp_path, csc(medium=GRAPH), "--loss", 0.1)
    file = save(tmp_path, moving(tmp_path, PLAIN[:8], csc(medium=LOGISTIC)))
    said = motekey("classic", file, "--out", tmp_path / "classic").stderr
    assert "cannot carry the medium LogisticLoss or the Mobility plugin" in said


@pytest.mark.parametrize(
    ("text", "named"),
    [
        (csc(medium=GRAPH + edge(1, 2, "<delay>9</delay><lqi>105</lqi>")), None),
        (csc(medium=GRAPH + edge(1, 2, "<delay>0</delay><lqi>50</lqi>")), "<lqi>"),
        (with_interface(csc(), 1, "MspClock", "<deviation>0.99</deviation>"), "<deviation>"),
        (with_interface(csc(), 1, "MspClock", "<deviation>1.0</deviation>"), None),
        (with_interface(csc(), 1, "ContikiRadio", "<bitrate>50.0</bitrate>"), "<bitrate>"),
        (with_interface(csc(), 1, "ContikiEEPROM", "<eeprom>AAAA==</eeprom>"), None),
        (csc().replace("ScriptRunner", "SerialSocketServer"), "plugin SerialSocketServer"),
        (csc().replace("ScriptRunner", "TimeLine"), None),
        (csc(script="<script>write(mote, 'a'); sim.removeMote(m)</script>"), "removeMote, write"),
        (csc(script="<script>log.log('write(') // removeMote(m)\nf.write(1)</script>"), None),
        (csc(script="<scriptfile>absent.js</scriptfile>"), "cannot be found"),
    ],
    ids=lambda value: value if len(value or "") < 50 else "",
)
def test_what_is_not_modelled_is_named(tmp_path, capsys, text, named):
    notes = read(tmp_path, text).not_modelled
    assert [named in note for note in notes] == [True] * bool(named)
    assert capsys.readouterr().err.count("\n") == len(notes)


def test_a_mote_has_its_own_start_and_eeprom(tmp_path):
    text = with_interface(csc(), 1, "MicazClock", "<start_us>7000000</start_us>")
    text = with_interface(text, 2, "MicazEeprom", '<eeprom version="1">f f\nff</eeprom>')
    succeed(save(tmp_path, text), tmp_path, "--duration", 10)
    lines = [line.split("\t") for line in (tmp_path / "serial.log").read_text().splitlines()]
    assert 7 < min(float(time) for time, node, _ in lines if node == "ID:1") < 9
    assert {node for _, node, text in lines if "no keys" in text} == {"ID:2"}


@pytest.mark.long
def test_a_mote_type_has_its_own_suite_and_credentials(tmp_path):
    file = save(
        tmp_path, csc(runs="<app>ping</app><suite>ted127</suite><credentials>kid</credentials>")
    )
    succeed(file, tmp_path)
    found = summary(tmp_path)
    assert (found["suite"], found["credentials"], found["links_keyed"]) == ("ted127", "kid", 1)
    given = plan.prepare(scenario.read(file), plan.Options(suite="p256", credentials="certificate"))
    assert (given.options.suite, given.options.credentials) == ("p256", "certificate")


def test_a_sweep_keeps_the_suite_and_runs_again_when_the_moves_change(tmp_path):
    def cell(positions):
        text = csc(runs=bare(tmp_path, "initiate") + "<suite>ted127</suite>")
        file = save(tmp_path, moving(tmp_path, positions, text))
        (found,) = design.cells([file], [plan.Options()], [])
        return found.suite, found.inputs.digest

    first, same, other = map(cell, ["1 5 9 9", "1 5.0 9 9\r\n", "1 5 9 8"])
    assert first == same != other and first[0] == "ted127"


def test_mote_types_may_differ_in_their_radio(tmp_path):
    def two_types(own):
        second = f"</mote></motetype><motetype>{MICAZ}<app>ping</app>{own}<mote>"
        return read(tmp_path, csc().replace("</mote><mote>", second))

    nodes = plan.prepare(two_types("<always_on>true</always_on>"), plan.Options()).nodes
    usual, awake = (
        plan.prepare(read(tmp_path, csc()), plan.Options(always_on=on)).nodes[0].image.path
        for on in (False, True)
    )
    assert [node.image.path for node in nodes] == [usual, awake] and usual != awake
