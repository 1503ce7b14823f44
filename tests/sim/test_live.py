"""`motekey sim --live`: its port, its pace, and its folders from one run to the next."""

import json
import os
import signal
import sys
from contextlib import ExitStack, closing
from types import SimpleNamespace

import pytest
import serial

from motekey.authority import folder as authorities
from motekey.sim import live, live_port, plan, run, scenario
from motekey.sim.gateway import SimulatedGateway
from motekey.sim.record import SECOND
from support.processes import PATIENCE_S, Running
from support.scenarios import AT_ONCE, csc, motekey, save, summary

PAIR = csc(runs="<app>valve</app>", settings=AT_ONCE)
SINK = csc([(1, 0, 0)], "<app>valve</app>", settings=AT_ONCE)


@pytest.fixture
def start():
    with ExitStack() as stack:

        def start(*words):
            running = Running([sys.executable, "-m", "motekey", *words])
            stack.callback(running.stop)
            return running

        yield start


def test_the_port_is_the_sink_s_console_for_one_program_after_another(tmp_path, start):
    out = tmp_path / "a folder"
    sim = start("sim", save(tmp_path, SINK), "--live", "--out", out)
    sim.expect(f"motekey gateway --folder '{out}/live/gateway' --port '{out}/live/port'")
    assert (out / "live/port").stat().st_mode & 0o077 == 0
    sim.expect("node 1: .*route hops=0")
    for wake, offset in (bytes(3000), 5), (b"", 6):
        with serial.Serial(str(out / "live/port"), timeout=PATIENCE_S, exclusive=True) as port:
            port.write(wake + b"\nmk 800%d00\n" % offset)
            assert port.read_until(b"list at=") and port.read(1) == b"%d" % offset
    second = motekey("sim", tmp_path / "test.csc", "--live", "--out", out)
    assert second.exit_code == 1 and "another live simulation is running" in second.stderr
    assert sim.stop(signal.SIGTERM) == 0
    assert summary(out)["gateway"]["live"] and not os.path.lexists(out / "live/port")


def test_a_second_run_with_the_same_seed_adds_its_messages(tmp_path):
    """In simulated time, on the folders that a live run would use."""
    options = plan.Options(live=True, duration_s=90)
    prepared = plan.prepare(scenario.read(save(tmp_path, PAIR)), options)
    for expected in [1, 2], [1, 1, 2, 2], [1, 1, 1, 2, 2]:
        flashed = live.provisioned(prepared, tmp_path)
        with closing(SimulatedGateway(flashed, tmp_path / "gateway")) as gateway:
            found = run.simulate(flashed, None, holder=gateway).summary()
            assert found["gateway"]["unkeyed_nodes"] == found["unkeyed_links"] == []
            assert sorted(message["node"] for message in gateway.messages()) == expected
        if len(expected) == 4:
            with authorities.editing(tmp_path / "ca") as authority:
                authority.revoke([2])


def test_another_network_s_authority_is_left_alone(tmp_path):
    authorities.create(tmp_path / "live/ca")
    before = (tmp_path / "live/ca/ledger.json").read_bytes()
    result = motekey("sim", save(tmp_path, SINK), "--live", "--out", tmp_path)
    assert result.exit_code == 1 and "is a real authority" in result.stderr
    assert (tmp_path / "live/ca/ledger.json").read_bytes() == before


def test_it_keeps_the_clock_s_pace_and_the_line_s_speed_or_says_so(tmp_path, monkeypatch):
    clock, said = [0], []
    monkeypatch.setattr(
        live_port,
        "time",
        SimpleNamespace(
            monotonic_ns=lambda: clock[-1],
            sleep=lambda seconds: clock.append(clock[-1] + round(seconds * SECOND)),
        ),
    )

    def typed(seconds):
        return b"".join(b"".join(port.serve(port.due_ns)) for _ in range(round(50 * seconds)))

    with (
        live_port.opened(tmp_path / "port", said.append) as port,
        serial.Serial(str(tmp_path / "port")) as cable,
    ):
        for _ in range(10_000):  # with nobody reading
            port.hear(0, b"a line that is lost")
        cable.write(b"x" * 4000)
        assert 0 < len(first := typed(0.2)) <= 11520 * 0.22
        assert first + typed(0.82) == b"x" * 4000
        assert (clock[-1], said) == (SECOND, [])
        for _ in range(2):
            cable.write(b"a command that goes stale")
            clock.append(clock[-1] + 10 * SECOND)
            assert typed(1) == b""
        assert len(said) == 1 and "cannot keep up: it is 10 s behind" in said[0]


@pytest.mark.long
def test_one_gateway_outlives_two_runs_and_stores_the_messages_of_both(tmp_path, start):
    file, home, gateway, boots = save(tmp_path, SINK), tmp_path / "live", None, set()
    for ending in signal.SIGKILL, signal.SIGINT:
        sim = start("sim", file, "--live", "--out", tmp_path)
        sim.expect("motekey gateway --folder")
        gateway = gateway or start("gateway", "--folder", home / "gateway", "--port", home / "port")
        boots.add(json.loads(gateway.expect(r'^\{.*"n=1 .*')[0])["boot"])
        assert motekey("send", 1, "open", "--folder", home / "gateway").exit_code == 0
        sim.expect("node 1: .*valve open")
        sim.stop(ending)
        assert not (home / "port").exists()
    assert len(boots) == 2 and summary(tmp_path)["gateway"]["nodes_keyed"] == 1
