"""`valve` and the real gateway in whole networks of emulated MICAz. Give -s to see the figures."""

import json
import re
from collections import defaultdict

import pytest

from motekey import build
from motekey.elf import Image
from support import crowds, scenarios
from support.crowds import Run
from support.firmware import image

LONG = pytest.mark.long
EACH_MINUTE = "--define", "VALVE_CONF_PERIOD=60"
MOST_WAITING = 6  # of valve's readings
LAST_MINUTES = 300  # whose readings may still be on their way


def run_of(folder, motes, seconds, seed, *flags):
    run = Run(folder, motes, "valve", seconds, seed, "--gateway", *flags)
    run.gateway = json.loads((run.out / "summary.json").read_text())["gateway"]
    return run


def keyed_by(run, count):
    first = {node: time for time, node, _ in reversed(run.find("gateway keyed"))}
    assert len(first) == count
    print(f"all keyed after {max(first.values()):.0f} s")
    return max(first.values())


def assert_stored_once(run):
    """A boot's readings are stored in order, but for those that waited as it ended."""
    boots, stored = defaultdict(list), defaultdict(list)
    for time, node, match in run.find(r"motekey on MICAz|queued n=(\d+)"):
        if match[1]:
            boots[node][-1].append((int(match[1]), time))
        else:
            boots[node].append([])
    for line in (run.out / "messages.jsonl").read_text().splitlines():
        message = json.loads(line)
        number = re.match(rb"n=(\d+) light=\d+ valve=", bytes.fromhex(message["payload"]))
        stored[message["node"]].append((int(number[1]), message["time"]))
    lost, delays = 0, []
    for node, queued in boots.items():
        left = stored[node][::-1]
        for boot, following in zip(queued, [*queued[1:], None], strict=True):
            end = following[0][1] if following else run.seconds + 1
            waiting = boot[::-1]
            while waiting and left and left[-1][0] == waiting[-1][0] and left[-1][1] < end:
                delays.append(left.pop()[1] - waiting.pop()[1])
            if following is None:
                assert all(time > run.seconds - LAST_MINUTES for _, time in waiting), node
            else:
                assert len(waiting) <= MOST_WAITING, node
                lost += len(waiting)
        assert not left, f"node {node} has these twice, or after a gap: {left[::-1][:5]}"
    delays.sort()
    print(
        f"{len(delays)} stored, {lost} lost in their nodes' reboots,"
        f" {len(run.find('no room for'))} found no room; the delay's median is"
        f" {delays[len(delays) // 2]:.1f} s, and the longest {delays[-1]:.0f} s"
    )
    return len(delays)


def restarts(relays, first, gap, until):
    """In turn a relay, the sink and the gateway; and each fourth time one of them stays off."""
    flags = []
    for index, time in enumerate(range(first, until, gap)):
        who = (relays[index // 3 % len(relays)], 1, "gateway")[index % 3]
        if index % 4 == 3:
            flags += ["--stop", f"{who}@{time}", "--start", f"{who}@{time + 120}"]
        else:
            flags += ["--reboot", f"{who}@{time}"]
    return flags


def test_the_example_leaves_its_application_room():
    assert len(Image(image("valve")).flash) <= 110_000
    left = re.match(r"left: \d+ bytes of flash and (\d+) of RAM", build.image("valve").report[0])
    assert int(left[1]) >= 400


@pytest.mark.parametrize("app", ["collect", "ping"])
def test_other_programs_hold_nothing_of_the_gateway(app):
    names = " ".join(Image(image(app)).symbols)
    assert not re.search(r"oscore|uplink|gateway|mk_route_down", names)
    assert ("mk_route" in names) == (app == "collect")


@LONG
def test_a_small_lossy_network_stores_each_reading_once_through_restarts(tmp_path):
    flags = "--loss", "0.2", *restarts([2], 130, 50, 350)
    run = run_of(tmp_path, crowds.grid(3)[:3], 700, 1, *EACH_MINUTE, *flags)
    assert keyed_by(run, 3) < 130 and len(run.find("gateway keyed")) == 3
    assert assert_stored_once(run) >= 28


@LONG
@pytest.mark.parametrize("seed", [1])
def test_fifty_lossy_nodes_store_six_hours_once_through_restarts(tmp_path, seed):
    motes = crowds.field(50, 7, seed)
    near = sorted(motes[1:], key=lambda m: (m[1] - motes[0][1]) ** 2 + (m[2] - motes[0][2]) ** 2)
    relays = [node for node, _, _ in near[:12]]
    flags = "--loss", "0.2", *restarts(relays, 1000, 500, 21_000)
    run = run_of(tmp_path, motes, 21_600, seed, *EACH_MINUTE, *flags)
    assert keyed_by(run, 50) <= 900
    assert assert_stored_once(run) >= 0.98 * 50 * 360
    assert len(run.find("gateway keyed")) == 50


@LONG
@pytest.mark.parametrize("seed", [1, 2, 3])
@pytest.mark.parametrize(
    "place",
    [lambda seed: crowds.field(50, 7, seed + 1), lambda seed: crowds.room(50, seed)],
    ids=["field", "room"],
)
def test_fifty_lossy_nodes_are_keyed_within_a_quarter_of_an_hour(tmp_path, place, seed):
    run = run_of(tmp_path, place(seed), 1300, seed, *EACH_MINUTE, "--loss", "0.2")
    assert keyed_by(run, 50) <= 900
    assert_stored_once(run)


@LONG
@pytest.mark.parametrize("seed", [1, 2])
def test_fifty_lossy_nodes_work_off_an_outage_that_has_filled_them_all(tmp_path, seed):
    flags = "--loss", "0.2", "--stop", "1@700", "--start", "1@1100"
    run = run_of(tmp_path, crowds.field(50, 7, seed), 2800, seed, *EACH_MINUTE, *flags)
    last = run.find("no room for")[-1][0] - 1100
    print(f"the last reading found no room {last:.0f} s after the sink's return")
    assert last <= 1200
    assert_stored_once(run)


def line(count):
    return [(node, 40 * node, 0) for node in range(1, count + 1)]


@pytest.mark.parametrize("seed", [1, *(pytest.param(n, marks=LONG) for n in range(2, 6))])
def test_a_command_crosses_eight_hops_within_ten_seconds_once(tmp_path, seed):
    """By then the radios rest. The second follows the gateway's restart, and so the question for
    the node's clock."""
    flags = "--send", "9@420:open", "--reboot", "gateway@440", "--send", "9@445:close"
    run = run_of(tmp_path, line(9), 480, seed, *flags)
    done = run.find(r"\] valve (\w+)")
    assert [(node, match[1]) for _, node, match in done] == [(9, "open"), (9, "closed")]
    print(f"carried out after {done[0][0] - 420:.1f} s and {done[1][0] - 445:.1f} s")
    assert done[0][0] <= 430 and done[1][0] <= 455
    assert [each["result"] for each in run.gateway["commands"]] == ["arrived"] * 2


@LONG
def test_the_longest_command_reaches_a_node_whose_path_does_not_fit_a_packet(tmp_path):
    run = run_of(tmp_path, line(21), 1500, 1, "--send", "21@1400:" + "x" * 40)
    assert keyed_by(run, 21) < 1400
    assert [node for _, node, _ in run.find("unknown command")] == [21]
    assert_stored_once(run)


@LONG
@pytest.mark.parametrize("seed", range(1, 6))
def test_reporting_every_five_minutes_no_node_but_the_sink_draws_over_330_ua(tmp_path, seed):
    run = run_of(tmp_path, crowds.grid(3), 7200, seed)
    rows = scenarios.rows(run.out / "nodes.csv")
    others = [float(row["steady_ua"]) for row in rows[1:]]
    print(f"{min(others):.0f} to {max(others):.0f} µA")
    assert max(others) <= 330 and rows[0]["steady_ua"] == ""
    assert max(int(row["peak_ram_bytes"]) for row in rows) <= 4096 - 400
    assert assert_stored_once(run) >= 9 * 23
