"""Delivery on emulated nodes, against counts made from serial.log."""

import statistics
from collections import defaultdict

import pytest

from motekey.common.toolchain import ROOT
from support.scenarios import csc, motekey, refusal, rows, save, succeed, summary

LINE = ((1, 0, 0), (2, 40, 0), (3, 80, 0))
COLLECT = "<app>collect</app>"
FAST = "--suite", "ted127", "--credentials", "kid"
SENT, RECEIVED = r"sample number=(?P<number>\d+)", r"node=(?P<node>\d+) number=(?P<number>\d+)"


def log(out):
    for line in (out / "serial.log").read_text().splitlines():
        time, node, text = line.split("\t", 2)
        yield float(time), int(node[3:]), text.partition("] ")[2].split()


def check(out, sendings, arrivals):
    """Both hold (time, origin, number). A packet owns the arrivals until its number's next use."""
    sent, delays, duplicates = defaultdict(int), defaultdict(list), 0
    for time, *packet in sendings:
        reused = min((t for t, *other in sendings if other == packet and t > time), default=1e9)
        own = [t for t, *other in arrivals if other == packet and time <= t < reused]
        sent[packet[0]] += 1
        delays[packet[0]] += [own[0] - time] if own else []
        duplicates += len(own[1:])
    found, every = summary(out)["delivery"], [delay for own in delays.values() for delay in own]
    assert (found["sent"], found["delivered"]) == (len(sendings), len(every))
    assert (found["duplicates"], found["unmatched"]) == (duplicates, 0)
    assert found["ratio"] == pytest.approx(len(every) / len(sendings), abs=1e-6)
    spread = min(every), statistics.median(every), statistics.mean(every), max(every)
    assert list(found["delay_s"].values()) == pytest.approx(spread, abs=3e-6)
    for row in rows(out / "nodes.csv"):
        node = int(row["node"])
        assert (int(row["packets_sent"]), int(row["packets_delivered"])) == (
            sent[node],
            len(delays[node]),
        )
        if delays[node]:
            mean = statistics.mean(delays[node])
            assert float(row["delay_mean_s"]) == pytest.approx(mean, abs=3e-6)


@pytest.fixture(scope="module")
def collected(tmp_path_factory):
    """A lossy line whose last node reboots, and a fourth node that is out of everyone's range."""
    folder = tmp_path_factory.mktemp("collect")
    file = save(folder, csc([*LINE, (4, 500, 0)], COLLECT))
    flags = "--duration", 255, "--loss", 0.2, "--reboot", "3@120"
    return folder / "out", succeed(file, folder / "out", *FAST, *flags).stdout


def test_collect_matches_a_count_from_the_log(collected):
    out, sendings, arrivals, own = collected[0], [], [], 0
    for time, node, (word, *rest) in log(out):
        values = [int(field.partition("=")[2]) for field in rest if word in ("sample", "reading")]
        if word == "sample" and node != 1:
            sendings.append((time, node, values[0]))
        elif word == "reading" and values[0] != 1:
            arrivals.append((time, *values[:2]))
        own += word == "reading" and values[0] == 1
    assert own and [packet[1:] for packet in arrivals].count((3, 1)) == 2, (
        "the run shows too little"
    )
    check(out, sendings, arrivals)


def test_a_node_that_is_cut_off_spoils_the_verdict_although_it_sends_nothing(collected):
    out, printed = collected
    totals = summary(out)
    assert (totals["components"], totals["parts"]) == (2, [[1, 2, 3], [4]])
    assert (totals["sink"], totals["cannot_reach_sink"]) == (1, [4])
    assert [row["reaches_sink"] for row in rows(out / "nodes.csv")] == list("1110")
    for text in (printed, (out / "report.html").read_text()):
        verdict = text.index("The network worked only in part.")
        assert verdict < text.index("Node 4 cannot reach the sink") < text.index("Peak RAM")


def test_the_processors_states_and_the_power_trace_add_up(collected):
    out = collected[0]
    trace = rows(out / "power.csv")
    for row in rows(out / "nodes.csv"):
        awake, idle, asleep = (float(row[f"cpu_{s}_mj"]) for s in ("awake", "idle", "asleep"))
        assert awake + idle + asleep == pytest.approx(float(row["cpu_mj"]))
        # Each at its own current, they fill the run but for the wait to be switched on.
        assert awake == pytest.approx(int(row["awake_cycles"]) / 7_372_800 * 7.567 * 3)
        assert 253.9 < (awake / 7.567 + idle / 3.343 + asleep / 0.124) / 3 < 255.1
        own = [step for step in trace if step["node"] == row["node"]]
        assert [float(step["to_s"]) for step in own] == [*range(10, 251, 10), 255]
        used = sum(float(s["power_mw"]) * (float(s["to_s"]) - float(s["from_s"])) for s in own)
        assert used == pytest.approx(float(row["total_mj"]), abs=1e-3)


@pytest.mark.parametrize("stack", [FAST, ("--security", "none")], ids=["motekey", "none"])
def test_ping_matches_a_count_from_the_log_and_so_does_its_report(tmp_path, stack):
    out = tmp_path / "out"
    succeed(
        save(tmp_path, csc()), out, *stack, "--duration", 160, "--loss", 0.2, "--reboot", "2@60"
    )
    sendings = [(t, node, int(w[1])) for t, node, w in log(out) if w[0] == "sending"]
    arrivals = [(t, int(w[3][-4:], 16), int(w[1])) for t, _, w in log(out) if w[0] == "ping"]
    assert [packet[1:] for packet in sendings].count((2, 1)) == 2
    check(out, sendings, arrivals)
    assert summary(out)["sink"] is None
    assert motekey("report", out / "serial.log", "--out", tmp_path / "log").exit_code == 0
    check(tmp_path / "log", sendings, arrivals)


def test_a_copy_of_ping_that_prints_nothing_as_it_sends_is_not_judged(tmp_path):
    source = (ROOT / "apps/ping/ping.c").read_text().splitlines(keepends=True)
    (tmp_path / "app").mkdir()
    (tmp_path / "app/mine.c").write_text("".join(row for row in source if '"sending' not in row))
    flags = "--app", tmp_path / "app", "--security", "none", "--duration", 15
    printed = succeed(save(tmp_path, csc()), tmp_path / "out", *flags).stdout
    assert "ping 2 from" in (tmp_path / "out/serial.log").read_text()
    assert "The network is whole." in printed and summary(tmp_path / "out")["delivery"] is None


def test_without_a_sink_it_says_that_nothing_was_delivered(tmp_path):
    file = save(tmp_path, csc([(11, 0, 0), (2, 30, 0)], COLLECT))
    printed = succeed(file, tmp_path / "out", *FAST).stdout
    assert "1 of 1 links keyed" in printed
    for text in (printed, (tmp_path / "out/report.html").read_text()):
        assert "Nothing was delivered" in text and "no node 1 is running" in text
    totals = summary(tmp_path / "out")
    assert (totals["delivery"]["delivered"], totals["cannot_reach_sink"]) == (0, [2, 11])


def test_a_sweep_gives_what_single_runs_give(tmp_path):
    file, flags = save(tmp_path, csc(LINE[:2], COLLECT)), (*FAST, "--duration", 80)
    own = "--sent-pattern", SENT, "--received-pattern", RECEIVED
    result = motekey("sweep", file, "--out", tmp_path, *flags, *own, "--seeds", 1, "--loss", "0,1")
    assert result.exit_code == 0, result.output
    succeed(file, tmp_path / "one", *flags, "--seed", 1)
    single, (clear, deaf) = summary(tmp_path / "one")["delivery"], rows(tmp_path / "sweep.csv")
    assert float(clear["delivery_ratio"]) == single["ratio"] > 0
    assert float(clear["delay_s"]) == single["delay_s"]["mean"]
    assert (float(clear["components"]), float(deaf["components"])) == (1, 2)
    assert (float(deaf["delivery_ratio"]), deaf["delay_s"]) == (0, "")
    assert "Packets delivered" in (tmp_path / "comparison.html").read_text()
    assert result.stdout.index("delivered") < result.stdout.index("latency")


@pytest.mark.parametrize(
    ("sent", "received", "cause"),
    [
        ("(?P<number>", RECEIVED, "--sent-pattern '(?P<number>' is not a regular expression: miss"),
        (SENT, "a{99999999999}", "--received-pattern 'a{99999999999}' is not a regular"),
        ("(?\n\x1b", RECEIVED, "is not a regular expression"),
        ("", RECEIVED, "lacks the group (?P<number>...)"),
        (SENT, SENT, "lacks the group (?P<node>...)"),
        (RECEIVED, SENT, "has the group node, but takes only number"),
        (SENT, None, "give both"),
    ],
)
def test_a_bad_pattern_gets_one_line_and_overwrites_nothing(tmp_path, sent, received, cause):
    flags = ["--sent-pattern", sent] + (["--received-pattern", received] if received else [])
    assert cause in refusal(tmp_path, csc(), *flags)


def test_the_sink_must_be_in_the_scenario(tmp_path):
    assert "--sink 7: the scenario has no such mote" in refusal(tmp_path, csc(), "--sink", 7)
