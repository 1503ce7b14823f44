"""`motekey sim --gateway`: the real core on an emulated sink's console."""

import json
import re
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from motekey.experiment import MotekeyError, Simulation
from motekey.sim import plan, scenario
from support import cooja_stand_in
from support.scenarios import (
    AT_ONCE,
    csc,
    motekey,
    refusal,
    rows,
    save,
    snapshot,
    succeed,
    summary,
)

LINE = csc([(1, 0, 0), (2, 40, 0), (3, 80, 0)], "<app>valve</app>", settings=AT_ONCE)
EVENTS = (
    *("--send", "3@0:early", "--send", "3@70:open"),
    *("--reboot", "gateway@80", "--send", "2@80:open"),
    *("--send", "2@90:close", "--reboot", "gateway@90.1"),  # killed with a command on its way
    *("--send", "3@93:unknown", "--send", "3@100:close"),
    *("--stop", "gateway@100.1", "--start", "gateway@130"),
    *("--revoke", "3@200", "--send", "3@220:open", "--send", "2@229.99:<b>", "--duration", 230),
)


@pytest.fixture(scope="module")
def ran(tmp_path_factory):
    folder = tmp_path_factory.mktemp("gateway")
    said = succeed(save(folder, LINE), folder / "out", *EVENTS).stdout
    return folder / "out", said


def printed(out, pattern):
    """The time, the node and the pattern's groups, for each such line of the application's."""
    log = (out / "serial.log").read_text()
    return re.findall(rf"^([\d.]+)\tID:(\d+)\t\[INFO: valve     \] {pattern}$", log, re.M)


def test_what_the_nodes_queued_is_stored_once_through_restarts(ran):
    out, said = ran
    lines = [json.loads(line) for line in (out / "messages.jsonl").read_text().splitlines()]
    stored = {(m["node"], bytes.fromhex(m["payload"]).split()[0]): m["time"] for m in lines}
    queued = {(int(n), w.encode()): float(t) for t, n, w in printed(out, r"queued (n=\d+)")}
    assert len(lines) == len(queued) >= 6 and stored.keys() == queued.keys()
    assert all(queued[key] < stored[key] for key in queued)
    assert 100 < queued[3, b"n=3"] < 130 < stored[3, b"n=3"]
    with closing(sqlite3.connect(out / "gateway/gateway.db")) as db:
        assert db.execute("SELECT count(*) FROM messages").fetchone() == (len(lines),)
    found, others = summary(out), sum(node != 1 for node, _ in queued)
    assert (found["delivery"]["sent"], found["delivery"]["delivered"]) == (others, others)
    assert (found["gateway"]["messages"], found["gateway"]["handshakes"]) == (len(lines), 3)
    for text in said, (out / "report.html").read_text():
        assert "3 of 3 nodes keyed with the gateway" in text and "worked only in part" in text
        assert f"stored {len(lines)} messages, from 3 nodes" in text


def test_commands_end_as_the_nodes_saw_them(ran):
    commands = summary(ran[0])["gateway"]["commands"]
    assert [row["result"] for row in commands] == [
        *("not-sent", "arrived", "arrived", "not-confirmed", "arrived", "not-confirmed"),
        *("not-sent", "unfinished"),
    ]
    done = printed(ran[0], r"valve (\w+)")
    assert [each[1:] for each in done] == [
        *(("3", "open"), ("2", "open"), ("2", "closed"), ("3", "closed"))
    ]
    assert 70 < float(done[0][0]) < commands[1]["result_s"]


def test_a_revocation_goes_through_it_and_its_folder_tells(ran):
    assert summary(ran[0])["revocations"][0]["uninformed_nodes"] == []
    status = json.loads(motekey("status", "--json", "--folder", ran[0] / "gateway").stdout)
    assert [(row["revoked"], row["list"]) for row in status["nodes"]] == [(0, 1), (0, 1), (1, 0)]
    assert motekey("status", "--folder", ran[0] / "gateway").stdout.count(" at ") == 3


def test_the_same_seed_gives_the_same_files_and_replaces_the_folder(ran):
    out, before = ran[0], snapshot(ran[0])
    before = {name: data for name, data in before.items() if not name.endswith(("-wal", "-shm"))}
    succeed(out.parent / "test.csc", out, *EVENTS)
    assert snapshot(out) == before


def test_the_nodes_are_the_same_without_it(tmp_path):
    read = scenario.read(save(tmp_path, LINE))
    one, other = (plan.prepare(read, plan.Options(gateway=on)).nodes for on in (True, False))
    assert [(n.image.flash, n.eeprom) for n in one] == [(n.image.flash, n.eeprom) for n in other]


def test_python_gives_the_same_run_however_it_is_paused(ran):
    sim = Simulation(ran[0].parent / "test.csc", gateway=True)
    sim.send(3, "early")
    for seconds in 2.6, 8.80001, 33.3, 70:
        sim.run_until(seconds)
    sim.send(3, "open")
    sim.run_until(79)
    sim.stop("gateway")
    for refused in (lambda: sim.send(3, "x"), lambda: sim.stop("gateway")):
        with pytest.raises(MotekeyError, match="the gateway is off"):
            refused()
    sim.run_until(80)
    sim.start("gateway")
    commands = sim.finish()["summary"]["gateway"]["commands"]
    assert commands == summary(ran[0])["gateway"]["commands"][:2]
    lines = (ran[0] / "messages.jsonl").read_text().splitlines()
    assert sim.messages() == [json.loads(line) for line in lines[:4]]


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--gateway --security none", "--gateway needs --security motekey"),
        ("--live --credentials kid", "--live needs certificates"),
        ("--gateway --app ping", "the sink runs ping, which does not use mk_gateway.h"),
        ("--live --send 2@5:x", "--live leaves the sink's port"),
        ("--live --sent-pattern x", "--live measures no delivery"),
        ("--send 4@5:x", "--send 4@5: the scenario has no mote 4"),
        ("--send 2@5", "--send takes ID@SECONDS:TEXT"),
        ("--send 2@5:" + "é" * 21, "at most 40 bytes, not 42"),
        ("--send 2@5:x --start gateway@6", "--send 2@5: the gateway is off then"),
        ("--start gateway@1 --start gateway@2", "--start gateway@2: the gateway is on then"),
        ("--stop gateway@2 --reboot gateway@2", "also started, stopped or rebooted"),
        ("--reboot gateway@nan", "the run is from 0"),
        ("--revoke gateway@5", "--revoke takes ID@SECONDS"),
    ],
)
def test_what_cannot_be_done_is_refused(tmp_path, flags, words):
    assert words in refusal(tmp_path, LINE, *flags.split())


def test_a_real_gateway_s_folder_is_never_replaced(tmp_path):
    (tmp_path / "gateway").mkdir()
    (tmp_path / "gateway/gateway.db").write_text("a year of readings")
    file = save(tmp_path, LINE)
    before = snapshot(tmp_path)
    result = motekey("sim", file, "--gateway", "--out", tmp_path)
    assert result.exit_code == 1 and "is not a simulation's" in result.stderr
    assert snapshot(tmp_path) == before


@pytest.mark.long
def test_a_run_waits_for_a_late_gateway_which_learns_of_a_list_that_it_missed(tmp_path):
    succeed(save(tmp_path, LINE), tmp_path, "--revoke", "3@50", "--start", "gateway@100")
    found = summary(tmp_path)
    assert found["revocations"][0]["delivered_s"] < 100 < found["gateway"]["last_keyed_s"]
    assert (found["gateway"]["nodes_keyed"], found["gateway"]["unkeyed_nodes"]) == (2, [])
    assert "list 1 is in force" in (tmp_path / "gateway.log").read_text()


@pytest.mark.long
def test_the_cooja_engine_gives_the_same_run(ran, tmp_path):
    words = "sim", ran[0].parent / "test.csc", "--engine", "cooja", "--out", tmp_path, *EVENTS
    subprocess.run([sys.executable, cooja_stand_in.__file__, *map(str, words)], check=True)
    for name in "serial.log", "messages.jsonl":
        assert (tmp_path / name).read_text() == (ran[0] / name).read_text()


@pytest.mark.long
def test_a_sweep_measures_delivery_to_it(tmp_path):
    flags = "--gateway", "--seeds", 2, "--duration", 120, "--jobs", 1, "--out", tmp_path
    result = motekey("sweep", save(tmp_path, LINE), *flags)
    assert result.exit_code == 0, result.output
    assert [float(row["delivery_ratio"]) for row in rows(tmp_path / "runs.csv")] == [1, 1]
