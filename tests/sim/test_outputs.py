"""All that follows an engine, driven by a scripted one."""

import itertools
import tracemalloc
from contextlib import nullcontext
from html.parser import HTMLParser

import pytest

from motekey.authority import simulation
from motekey.common.errors import MotekeyError
from motekey.sim import outputs, plan, run, scenario
from motekey.sim.record import SECOND, End, Frame, Line, LinkKey, Meter
from support.scenarios import PAIR, csc, rows, save, snapshot, summary

MARKUP = "<script>alert(1)</script><img src=x onerror=alert(1)>{{ 6 * 7 }}"


def meters(time, nodes):
    cpu = time / 2, time * 3 / 8, time / 8
    return {n: Meter(time * 1.0, time * 0.25, time * 2.0 * n, 0.5, time * 100, *cpu) for n in nodes}


def handshake(start, a, b):
    for time, node, peer, text in (
        (start, a, b, "start peer=02{:014x} role=initiator"),
        (start + 1, b, a, "start peer=02{:014x} role=responder"),
        (start + 3, b, a, "end peer=02{:014x} role=responder outcome=ok"),
        (start + 4, a, b, "end peer=02{:014x} role=initiator outcome=ok"),
    ):
        line = "[INFO: motekey   ] handshake " + text.format(peer)
        yield Line(time * SECOND, node, line, meters(time, (a, b)))
    for node, peer in (b, a), (a, b):
        line = f"[INFO: motekey   ] keyed peer=02{peer:014x}"
        yield Line(time * SECOND, node, line, meters(time, (a, b)))
    yield LinkKey(a, b, bytes([a, b] * 8))
    yield LinkKey(b, a, bytes([a, b] * 8))


@pytest.fixture
def simulate(tmp_path, monkeypatch):
    """Runs `events`, in order of time, as the recorder would yield them."""

    def simulate(events, motes=PAIR, title="Test", duration_s=10, out=tmp_path / "out"):
        read = scenario.read(save(tmp_path, csc(motes, title=title)))
        nodes = [plan.Node(m.id, m.position, "scripted", None, 0, b"") for m in read.motes]
        ids = [node.id for node in nodes]

        def record(_host, _plan, limit_ns, carry_on, _holder):
            now = 0
            for event in itertools.chain(events, [None]):
                until = limit_ns if event is None else getattr(event, "time_ns", 0)
                while now * SECOND < until and carry_on(now * SECOND):
                    now += 1
                if event is not None:
                    yield event
            yield End(now * SECOND, meters(now, ids), {n: 3000 + n for n in ids})

        monkeypatch.setitem(run.ENGINES, "builtin", nullcontext)
        monkeypatch.setattr(run, "record", record)
        duration_ns = duration_s and duration_s * SECOND
        settled = 1, duration_ns, nodes, read.neighbours(), [], simulation.authority([], 1)
        run.simulate(plan.Plan(read, plan.Options(), *settled), out)
        return out

    return simulate


class Page(HTMLParser):
    def __init__(self, out):
        super().__init__()
        self.tags, self.attributes, self.text = [], [], ""
        self.feed((out / "report.html").read_text())

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)
        self.attributes += attrs

    def handle_data(self, data):
        self.text += data


def test_each_file(simulate):
    out = simulate([*handshake(2, 1, 2), Frame(7_000_250_999, 2, b"\x02\x00\x2a\xe0\x3b")])
    assert (out / "nodes.csv").read_text().splitlines() == [
        "node,cpu_mj,radio_tx_mj,radio_rx_mj,other_mj,total_mj,peak_ram_bytes,"
        "awake_cycles,neighbours,links_keyed,frames_sent,estimated_battery_days,steady_ua,"
        "cpu_awake_mj,cpu_idle_mj,cpu_asleep_mj,packets_sent,packets_delivered,duplicates,"
        "delivery_ratio,delay_median_s,delay_mean_s,delay_max_s,part,reaches_sink,refusals,"
        "turned_away,links_resting,links_unkeyed",
        "1,10.000000,2.500000,20.000000,0.500000,33.000000,3001,1000,1,1,0,,,"
        "5.000000,3.750000,1.250000,,,,,,,,1,,0,0,0,0",
        "2,10.000000,2.500000,40.000000,0.500000,53.000000,3002,1000,1,1,1,,,"
        "5.000000,3.750000,1.250000,,,,,,,,1,,0,0,0,0",
    ]
    assert (out / "handshakes.csv").read_text().splitlines() == [
        "initiator,responder,outcome,start_s,latency_s,initiator_mj,responder_mj,"
        "initiator_cycles,responder_cycles,kind",
        "1,2,ok,2.000000,4.000000,13.000000,21.000000,400,400,full",
    ]
    assert (out / "serial.log").read_text().startswith("2.000000\tID:1\t[INFO: motekey   ] hand")
    assert (out / "radio.pcap").read_bytes()[20:] == bytes.fromhex(
        "c3000000 07000000 fa000000 05000000 05000000 02002ae03b"
    )
    assert (out / "wireshark/ieee802154_keys").read_text().splitlines() == [
        f'"{"0102" * 8}","{index}","No hash"' for index in (0, 255)
    ]
    totals = summary(out)
    assert (totals["version"], totals["links_keyed"], totals["all_keyed_s"]) == (1, 1, 6)
    assert (totals["energy"]["total_mj"], totals["handshake_mj"]["median"]) == (86, 17)


def test_text_stays_text(simulate):
    out = simulate([Line(0, 1, f"{MARKUP}\x1b[2J\r\x9b\u202e\u2028é")], title=MARKUP)
    assert (out / "serial.log").read_text() == (
        f"0.000000\tID:1\t{MARKUP}\\x1b[2J\\r\\x9b\\u202e\\u2028é\n"
    )
    page = Page(out)
    assert page.text.count(MARKUP) == 3  # the title, the heading and the console
    assert not {"script", "img"} & set(page.tags)


def test_a_report_for_100_nodes_is_whole_small_and_offline(simulate):
    motes = [(n + 1, n % 10 * 40, n // 10 * 40) for n in range(100)]
    events = [e for n in range(1, 100) if n % 10 for e in handshake(5 * n, n, n + 1)]
    out = simulate(events, motes, duration_s=600)
    page = Page(out)
    assert page.tags.count("svg") == 5
    assert "90 of 180 links had no key" in page.text and "from an emulator" in page.text
    references = [value for name, value in page.attributes if name.endswith(("href", "src"))]
    assert references and all(value.startswith("#") for value in references)
    ids = [value for name, value in page.attributes if name == "id"]
    assert len(ids) == len(set(ids))
    html = (out / "report.html").read_text()
    assert "://" not in html and len(html) < 600_000


def test_without_a_duration_a_run_ends_when_the_network_settles(simulate):
    assert summary(simulate(handshake(2, 1, 2), duration_s=None))["duration_s"] == 6 + 30
    stuck = simulate(handshake(2, 1, 2), [*PAIR, (3, 60, 0)], duration_s=None)
    assert (summary(stuck)["duration_s"], summary(stuck)["unkeyed_links"]) == (6 + 300, [[2, 3]])


def test_a_long_record_is_not_kept_in_memory(simulate):
    def chatter():
        tracemalloc.start()
        for count in range(5000):
            yield Line(0, 1, f"{count:1000}")
            yield Frame(0, 1, count.to_bytes(127))
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()

    peaks = []
    out = simulate(chatter())
    assert (out / "serial.log").stat().st_size > 5_000_000 > 10 * peaks[0]


def test_success_replaces_only_our_files(simulate, tmp_path):
    out = tmp_path / "out"
    (out / "wireshark").mkdir(parents=True)
    for name in ("notes.txt", "wireshark/preferences", "nodes.csv"):
        (out / name).write_text("earlier")
    simulate([])
    after = snapshot(out)
    assert after["notes.txt"] == after["wireshark/preferences"] == b"earlier"
    assert set(after) == {*outputs.FILES, "notes.txt", "wireshark", "wireshark/preferences"}
    assert len(rows(out / "nodes.csv")) == 2


@pytest.mark.parametrize("failure", [MotekeyError("crash"), KeyboardInterrupt()])
def test_failure_changes_nothing(simulate, tmp_path, failure):
    def failing():
        yield from handshake(1, 1, 2)
        raise failure

    before = snapshot(simulate([]))
    for out in (tmp_path / "out", tmp_path / "new/deeper"):
        with pytest.raises(type(failure)):
            simulate(failing(), out=out)
    assert snapshot(tmp_path / "out") == before
    assert not (tmp_path / "new").exists()


def test_something_in_the_way_is_found_before_anything_is_replaced(simulate, tmp_path):
    (tmp_path / "out/report.html").mkdir(parents=True)
    (tmp_path / "out/nodes.csv").write_text("earlier")
    with pytest.raises(MotekeyError, match=r"report\.html is a folder"):
        simulate([])
    with pytest.raises(MotekeyError, match=r"nodes\.csv is not a folder"):
        simulate([], out=tmp_path / "out/nodes.csv")
    assert snapshot(tmp_path / "out") == {"report.html": False, "nodes.csv": b"earlier"}
