"""One run of `motekey demo`, checked from its files and by tshark."""

import re
import shutil

import pytest

from motekey.authority import simulation
from support.scenarios import motekey, rows, summary
from support.tshark import dissect, keys, secured

GRID = {(n, n + 1) for n in (1, 2, 4, 5, 7, 8)} | {(n, n + 3) for n in range(1, 7)}


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    out = tmp_path_factory.mktemp("demo")
    result = motekey("demo", "--out", out)
    assert result.exit_code == 0, result.output
    return out, result.stdout


@pytest.fixture
def out(demo):
    return demo[0]


def ends(frame):
    return tuple(sorted(int(frame[end][-5:].replace(":", ""), 16) for end in ("src64", "dst64")))


def test_all_twelve_links_are_keyed_with_method_0(out):
    good = [row for row in rows(out / "handshakes.csv") if row["outcome"] == "ok"]
    assert {tuple(sorted((int(r["initiator"]), int(r["responder"])))) for r in good} == GRID
    assert (summary(out)["method"], summary(out)["links_keyed"]) == (0, 12)


def test_handshakes_fit_the_assembly_kernels_budget(out):
    # A key, an ECDH, a signature and a verification are five scalar multiplications at most.
    # On the portable field code a handshake takes several times this.
    assert summary(out)["handshake_cycles"]["max"] < 5 * 20_980_000


def test_readings_from_every_node_reach_the_sink(out):
    origins = re.findall(r"ID:1\t.*reading node=(\d+)", (out / "serial.log").read_text())
    assert set(origins) >= set("23456789")


def test_it_prints_a_table_per_node_and_names_the_report(demo):
    out, printed = demo
    nodes = rows(out / "nodes.csv")
    assert [node["node"] for node in nodes] == list("123456789")
    for node in nodes:
        total, ram = float(node["total_mj"]), node["peak_ram_bytes"]
        assert re.search(rf"^ *{node['node']} .* {total:.1f} +{ram} *$", printed, re.M)
    assert printed.endswith(f"Report: {out / 'report.html'}\n")


def test_the_battery_figure_is_the_settled_networks(demo):
    out, printed = demo
    totals = summary(out)
    assert totals["all_keyed_s"] < totals["steady_window_s"][0] and totals["duration_s"] <= 1800
    # The hungriest node's mean over the half hours of tests/firmware/test_current.py.
    assert totals["steady_ua"]["max"] == pytest.approx(285, rel=0.15)
    days = float(re.search(r"battery life on 450 mAh: ([\d.]+) days", printed)[1])
    assert days == pytest.approx(450 / 0.285 / 24, rel=0.15)


def test_the_figures_agree_with_each_other(out):
    seconds = summary(out)["duration_s"]
    for node in rows(out / "nodes.csv"):
        parts = [float(node[f"{cause}_mj"]) for cause in ("cpu", "radio_tx", "radio_rx", "other")]
        assert sum(parts) == pytest.approx(float(node["total_mj"]))
        assert 0 < parts[0] < seconds * 7.567 * 3 and 0 < parts[2] < seconds * 18.8 * 3
        assert 1000 < int(node["peak_ram_bytes"]) < 4096
    for row in rows(out / "handshakes.csv"):
        for role in ("initiator", "responder"):
            awake_s = int(row[f"{role}_cycles"]) / 7_372_800
            assert float(row[f"{role}_mj"]) >= awake_s * 7.567 * 3


def check_with_tshark(out):
    frames = dissect(out, out / "wireshark")
    assert len(frames) == summary(out)["frames"]
    assert all(frame["fcs_ok"] in ("1", "True") for frame in frames)
    assert {frame["protocols"] for frame in frames} <= {"wpan", "wpan:data"}
    users_of_key = {}
    for frame in secured(frames):
        # Wireshark shows plaintext even under a wrong key; only this field says that the MIC held.
        assert frame["key_number"] != ""
        assert int(frame["aux_sec.sec_level"], 0) == 6
        users = ends(frame) if frame["dst64"] else frame["src64"]
        users_of_key.setdefault(keys(out)[int(frame["key_number"])], set()).add(users)
    assert all(len(users) == 1 for users in users_of_key.values())
    links = [users for (users,) in users_of_key.values() if isinstance(users, tuple)]
    assert sorted(links) == sorted(GRID)
    assert len(users_of_key) > len(GRID), "nobody broadcast"


def test_tshark_authenticates_every_secured_frame(out):
    check_with_tshark(out)


def test_tshark_authenticates_nothing_with_keys_one_bit_off(out, tmp_path):
    table = shutil.copytree(out / "wireshark", tmp_path / "wrong") / "ieee802154_keys"
    table.write_text(
        re.sub("[0-9a-f]{32}", lambda key: f"{int(key[0], 16) ^ 1:032x}", table.read_text())
    )
    assert {frame["key_number"] for frame in secured(dissect(out, table.parent))} == {""}


def test_no_key_is_on_a_console_on_the_air_or_in_the_report(demo):
    out, printed = demo
    seed = summary(out)["seed"]
    secrets = [bytes.fromhex(key) for key in keys(out)]
    secrets += [simulation.identity_by_kid(node, seed).private_key for node in range(1, 10)]
    text = printed + (out / "serial.log").read_text() + (out / "report.html").read_text()
    digits = re.sub(r"0x|\\x|[\s:,-]", "", text.lower())
    air = (out / "radio.pcap").read_bytes()
    for piece in (secret[at : at + 8] for secret in secrets for at in range(0, len(secret), 8)):
        assert piece.hex() not in digits and piece[::-1].hex() not in digits
        assert piece not in air
    assert "\\x" not in (out / "serial.log").read_text()  # nor raw bytes of any kind


def test_a_demo_cut_short_fails_and_says_what_is_missing(tmp_path):
    result = motekey("demo", "--out", tmp_path, "--duration", 1)
    assert result.exit_code == 1
    assert "no key on the links 1-2, 1-4," in result.stderr


@pytest.mark.parametrize("method", [0, pytest.param(3, marks=pytest.mark.long)])
@pytest.mark.parametrize(
    ("suite", "number"), [pytest.param("p192", -24, marks=pytest.mark.long), ("opf160", -23)]
)
def test_the_grid_keys_itself_in_a_smaller_suite_and_sooner(out, tmp_path, suite, number, method):
    result = motekey("demo", "--suite", suite, "--method", method, "--out", tmp_path)
    assert result.exit_code == 0, result.output
    assert (tmp_path / "serial.log").read_text().count(f" suite={number} method={method}") == 9
    assert len(set(keys(tmp_path))) >= len(GRID)
    ours, p256 = summary(tmp_path), summary(out)
    assert ours["suite"] == suite
    assert ours["links_keyed"] == len(GRID)
    assert ours["latency_s"]["median"] < p256["latency_s"]["median"]


def test_the_grid_keys_itself_in_ted127_with_no_other_flag_and_within_the_ram(out, tmp_path):
    result = motekey("demo", "--suite", "ted127", "--out", tmp_path)
    assert result.exit_code == 0, result.output
    assert (tmp_path / "serial.log").read_text().count(" suite=-22 method=3") == 9
    ours = summary(tmp_path)
    assert (ours["suite"], ours["method"], ours["credentials"]) == ("ted127", 3, "certificate")
    assert ours["links_keyed"] == len(GRID)
    assert all(1000 < int(node["peak_ram_bytes"]) < 4096 for node in rows(tmp_path / "nodes.csv"))
    assert ours["handshake_cycles"]["max"] < summary(out)["handshake_cycles"]["max"]
    check_with_tshark(tmp_path)
