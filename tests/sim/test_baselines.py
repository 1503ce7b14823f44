"""--security none and shared-key, judged by the consoles and by tshark's reading of the air."""

import os
import re
import shutil
import subprocess
from itertools import pairwise

import pytest

from motekey import build
from motekey.experiment import MotekeyError, Simulation
from support import tshark
from support.scenarios import PAIR_CSC, csc, refusal, rows, save, succeed, summary

BASELINES = "none", "shared-key"
LINE = ((1, 0, 0), (2, 40, 0), (3, 80, 0))
FIELDS = {
    "time": "frame.time_epoch",
    "type": "wpan.frame_type",
    "source": "wpan.src64",
    "pending": "wpan.pending",
    "level": "wpan.aux_sec.sec_level",
    "counter": "wpan.aux_sec.frame_counter",
    "key": "wpan.key_number",
    "length": "frame.len",
    "data": "data.data",
}
APP = """#include <stdio.h>
#include "contiki.h"
#include "net/netstack.h"
#include "net/nullnet/nullnet.h"
#include "sys/node-id.h"
%s
PROCESS(app, "app");
AUTOSTART_PROCESSES(&app);
PROCESS_THREAD(app, ev, data)
{
    static struct etimer timer;
    PROCESS_BEGIN();
    %s
    PROCESS_END();
}
"""


def air(out, kind=1):
    """The frames of a kind, by default data; 2 is an acknowledgement."""
    text = subprocess.check_output(
        ["tshark", "-r", out / "radio.pcap", "-Tfields", *(f"-e{f}" for f in FIELDS.values())],
        env={**os.environ, "WIRESHARK_CONFIG_DIR": str(out / "wireshark")},
        text=True,
    )
    frames = [dict(zip(FIELDS, line.split("\t"), strict=True)) for line in text.splitlines()]
    return [frame for frame in frames if int(frame["type"], 16) == kind]


def said(out, node, pattern):
    found = re.findall(rf"^(\S+)\tID:{node}\t.*?({pattern})$", log(out), re.M)
    return [(float(time), text) for time, text in found]


def log(out):
    return (out / "serial.log").read_text()


def application(folder, declarations, body, conf=None):
    (app := folder / "app").mkdir()
    (app / "app.c").write_text(APP % (declarations, body))
    if conf:
        (app / "project-conf.h").write_text(conf)
    return app


@pytest.fixture(scope="module", params=BASELINES)
def collected(request, tmp_path_factory):
    """A lossy line, whose sink starts after the others have stopped calling, and a reboot."""
    folder = tmp_path_factory.mktemp("baseline")
    file = save(folder, csc(LINE, "<app>collect</app>"))
    flags = "--loss", 0.2, "--start", "1@60", "--reboot", "3@150", "--duration", 1800
    done = succeed(file, folder / "out", "--security", request.param, *flags)
    return request.param, folder / "out", done.output


@pytest.mark.parametrize("security", BASELINES)
def test_a_late_sink_and_a_rebooted_node_are_soon_found(tmp_path, security):
    """With no loss: each lost hello or advert would put the next off by chance."""
    file, out = save(tmp_path, csc(LINE, "<app>collect</app>")), tmp_path / "out"
    flags = "--start", "1@60", "--reboot", "3@150", "--duration", 170
    succeed(file, out, "--security", security, *flags)
    assert said(out, 3, "route hops=2")[0][0] < 75 and said(out, 3, "route hops=2")[1][0] < 165


def test_collect_runs_unchanged_and_each_reading_arrives_once(collected):
    _, out, _ = collected
    for node in 2, 3:
        taken = [text.split()[1] for _, text in said(out, node, r"sample number=\d+")]
        arrived = [text.split()[1] for _, text in said(out, 1, rf"node={node} .*")]
        assert len(taken) >= 30 and arrived in (taken, taken[:-1])


def test_the_results_make_sense_without_handshakes(collected):
    security, out, printed = collected
    totals, page = summary(out), (out / "report.html").read_text()
    assert (totals["security"], totals["suite"], totals["links_keyed"]) == (security, None, None)
    assert (totals["components"], totals["cannot_reach_sink"]) == (1, [])
    assert totals["handshakes"] == 0 and totals["unkeyed_links"] == []
    trace = [step for step in rows(out / "power.csv") if float(step["from_s"]) >= 410]
    for row in rows(out / "nodes.csv"):
        own = [float(step["power_mw"]) for step in trace if step["node"] == row["node"]]
        assert float(row["steady_ua"]) == pytest.approx(1000 * sum(own) / len(own) / 3, rel=1e-3)
    for text in printed, page:
        assert "The network worked." in text and "a baseline with" in text
        assert not re.search(r"[Kk]eyed|None|Handshake timeline", visible(text))


def visible(page):
    return re.sub(r"(?s)<(style|pre).*?</\1>|<[^>]*>|\S*/\S*", " ", page)


def test_what_is_on_the_air(collected):
    security, out, _ = collected
    frames = air(out)
    # A routed reading has 11 bytes; node 3's begin with their type, a rank and its number.
    reports = [frame for frame in frames if re.fullmatch("1d..0003.{14}", frame["data"])]
    assert {int(frame["length"]) - 11 for frame in reports} == {23 if security == "none" else 36}
    if security == "none":
        assert {frame["level"] for frame in frames} == {""} and tshark.keys(out) == []
        return
    assert len(set(tshark.keys(out))) == 1
    assert all(frame["key"] and int(frame["level"], 16) == 6 for frame in frames)
    counters = [int(frame["counter"]) for frame in frames if frame["source"].endswith("03")]
    assert counters == sorted(counters) and counters[0] == 0 and counters[-1] > 1024


def test_no_frame_keeps_a_radio_awake_as_a_handshake_would(collected):
    """One that follows another may keep it awake for a backlog, as under motekey."""
    acks = air(collected[1], 2)
    lone = [ack for last, ack in pairwise(acks) if float(ack["time"]) - float(last["time"]) > 2]
    assert len(lone) > 5 and {ack["pending"] for ack in lone} in ({"0"}, {"False"})


@pytest.mark.parametrize("security", BASELINES)
def test_only_the_shared_key_keeps_out_replays_and_forgeries(tmp_path, security):
    flags = "--duration", 60, "--replay", "2@20-40", "--flood", "1@40"
    succeed(PAIR_CSC, tmp_path, "--security", security, *flags)
    got = [text for _, text in said(tmp_path, 2, r"ping \d+ from .*")]
    assert len(set(got)) >= 17, "one every 2 s, until the flood at least"
    assert (len(set(got)) < len(got)) == (security == "none")
    # Without security, forged senders become neighbours, and take turns with the real one.
    late = [time for time, _ in said(tmp_path, 2, r"ping \d+ from .*") if time > 45]
    assert (len(late) < 4) == (security == "none")


def test_more_neighbours_than_motekey_holds(tmp_path):
    motes = [(node, node, 0) for node in range(1, 13)]
    succeed(save(tmp_path, csc(motes)), tmp_path / "out", "--security", "none", "--duration", 90)
    for node, *_ in motes:
        assert len({text for _, text in said(tmp_path / "out", node, "from .*")}) == 11


def test_a_full_table_turns_nobody_away(tmp_path):
    app = shutil.copytree(build.ROOT / "apps/collect", tmp_path / "app")
    with (app / "project-conf.h").open("a") as settings:
        settings.write("#define BASELINE_CONF_NEIGHBOURS 1\n")
    file = save(tmp_path, csc([*LINE, (4, 40, 30)]))
    succeed(file, tmp_path / "out", "--app", app, "--security", "shared-key", "--duration", 200)
    found = summary(tmp_path / "out")["delivery"]
    assert found["delivered"] + found["under_way"] == found["sent"] >= 15
    assert "no route" not in log(tmp_path / "out")


def test_an_application_without_mk_net_h_has_the_air_to_itself(tmp_path):
    """It sends before it has heard anyone, an empty packet too, and replies through a pointer."""
    declarations = """
    static void got(const void *data, uint16_t len, const linkaddr_t *from, const linkaddr_t *to)
    {
        printf("got %u from %u\\n", len, from->u8[7]);
        if (node_id == 2) { NETSTACK_NETWORK.output(from); NETSTACK_NETWORK.output(from); }
    }"""
    body = """nullnet_set_input_callback(got);
    etimer_set(&timer, 2 * CLOCK_SECOND);
    PROCESS_WAIT_EVENT_UNTIL(etimer_expired(&timer));
    if (node_id == 1) { NETSTACK_NETWORK.output(&(linkaddr_t){{2, 0, 0, 0, 0, 0, 0, 2}}); }"""
    app, out = application(tmp_path, declarations, body), tmp_path / "out"
    succeed(PAIR_CSC, out, "--app", app, "--security", "none", "--duration", 600)
    assert [text for _, text in said(out, 2, "got .*")] == ["got 0 from 1"]
    assert [text for _, text in said(out, 1, "got .*")] == ["got 0 from 2"] * 2
    assert {(frame["length"], float(frame["time"]) // 3) for frame in air(out)} == {("23", 1)}


def test_neighbours_are_met_lost_and_met_again_and_no_counter_repeats(tmp_path):
    """Node 1 sends over a block of counters, and is rebooted twice."""
    declarations = """#include "mk_net.h"
    static void tell(const mk_net_event *event)
    {
        printf("%s %u\\n", event->kind == MK_NET_KEYED ? "met" : "gone", event->neighbour.u8[7]);
    }"""
    body = """mk_net_set_event_callback(tell);
    for (etimer_set(&timer, CLOCK_SECOND / 32);; etimer_reset(&timer)) {
        linkaddr_t other;
        PROCESS_WAIT_EVENT_UNTIL(etimer_expired(&timer));
        if (node_id == 1 && mk_net_keyed_neighbour(0, &other)) { NETSTACK_NETWORK.output(&other); }
    }"""
    conf = "#define MK_CONF_NEIGHBOUR_TIMEOUT 10\n#define MK_CONF_ALWAYS_ON 1\n"
    app, out = application(tmp_path, declarations, body, conf), tmp_path / "out"
    events = "--reboot", "1@45", "--reboot", "1@45.5", "--stop", "2@55", "--start", "2@75"
    succeed(PAIR_CSC, out, "--app", app, "--security", "shared-key", "--duration", 85, *events)
    told = [(time, text) for time, text in said(out, 1, "(?:met|gone) 2") if time > 55]
    assert told[0][1] == "gone 2" and 65 < told[0][0] < 67
    assert told[1][1] == "met 2" and 75 < told[1][0] < 79
    own = [(float(f["time"]), int(f["counter"])) for f in air(out) if f["source"].endswith("01")]
    assert max(counter for time, counter in own if time < 45) > 1024
    assert sorted(own, key=lambda frame: frame[1]) == own
    assert min(counter for time, counter in own if time > 45) == 2048


def test_a_node_that_is_off_or_a_medium_that_loses_all_splits_the_network(tmp_path):
    file, none = save(tmp_path, csc(LINE, "<app>collect</app>")), ("--security", "none")
    succeed(file, tmp_path / "off", *none, "--stop", "2@1")
    succeed(file, tmp_path / "deaf", *none, "--loss", 1)
    assert summary(tmp_path / "off")["parts"] == [[1], [3]]
    assert summary(tmp_path / "deaf")["cannot_reach_sink"] == [2, 3]


def test_python_runs_a_baseline_and_names_an_unknown_one():
    sim = Simulation(PAIR_CSC, security="shared-key")
    sim.run_until(12)
    results = sim.finish()
    assert results["summary"]["delivery"]["delivered"] > 0 and results["handshakes"] == []
    with pytest.raises(MotekeyError, match="'wep' is unknown"):
        Simulation(PAIR_CSC, security="wep")


@pytest.mark.parametrize(
    "flags", [("--suite", "p256"), ("--method", 0), ("--credentials", "kid"), ("--revoke", "2@5")]
)
def test_what_a_baseline_lacks_cannot_be_asked_for(tmp_path, flags):
    line = refusal(tmp_path, csc(), "--security", "none", *flags)
    assert f"{flags[0]} needs --security motekey" in line


@pytest.mark.parametrize(("built", "asked"), [("none", "motekey"), ("motekey", "shared-key")])
def test_a_ready_made_image_is_never_run_under_another_name(tmp_path, built, asked):
    runs = f"<firmware>{build.firmware('ping', security=built)}</firmware>"
    assert f"give --security {built}" in refusal(tmp_path, csc(runs=runs), "--security", asked)
