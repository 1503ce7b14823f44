"""Packets, parts, refusals and power, from scripted records."""

import pytest

from motekey.sim import plan, scenario
from motekey.sim.power import Outline
from motekey.sim.record import SECOND, End, Line, Meter, Reading, Sample
from motekey.sim.results import Results
from motekey.sim.schedule import Switch
from motekey.sim.verdict import findings
from support.scenarios import csc, save

OWN = {
    "sent_pattern": r"tx (?P<number>\w+)",
    "received_pattern": r"rx (?P<number>\w+) of (?P<node>\S+)",
}
MOTEKEY = "[INFO: motekey   ] "


def keying(a, b):
    for edge, tail in (("start", ""), ("end", " outcome=ok")):
        for node, peer, role in ((a, b, "initiator"), (b, a, "responder")):
            yield 1, node, f"{MOTEKEY}handshake {edge} peer=02{peer:014x} role={role}{tail}"
    for node, peer in (a, b), (b, a):
        yield 1, node, f"{MOTEKEY}keyed peer=02{peer:014x}"


@pytest.fixture
def follow(tmp_path):
    """Runs `lines`, each a time, a node and a text, for 100 s on a line of four nodes."""

    def follow(*lines, late=(), stopped=(), **options):
        read = scenario.read(save(tmp_path, csc([(n, 40 * n, 0) for n in (1, 2, 3, 4)])))
        nodes = [
            plan.Node(m.id, m.position, "scripted", None, (m.id in late) * 200 * SECOND, b"")
            for m in read.motes
        ]
        settled = 1, None, nodes, read.neighbours(), [], None
        switches = [Switch(50 * SECOND, node, False) for node in stopped]
        results = Results(plan.Plan(read, plan.Options(**options), *settled, switches=switches))
        meters = {node.id: Meter() for node in nodes}
        for time, node, text in lines:
            results.add(Line(time * SECOND, node, text, meters))
        results.add(End(100 * SECOND, meters, dict.fromkeys(meters, 0)))
        return results.summary()

    return follow


WHOLE = (*keying(1, 2), *keying(2, 3), *keying(3, 4))


def said(summary):
    return [finding.text for finding in findings(summary)]


def test_duplicates_reused_numbers_and_packets_under_way(follow):
    summary = follow(
        *WHOLE,
        (10, 2, "tx 1"),
        (12, 1, "rx 001 of 2"),
        (13, 1, "rx 1 of 0200.0000.0000.0002"),  # a duplicate
        (14, 3, "rx 1 of 2"),  # another receiver is none
        (20, 2, "tx 2"),  # lost
        (30, 2, "tx 1"),  # after a reboot
        (31, 2, "tx 2"),
        (38, 1, "rx 1 of 2"),
        (39, 1, "rx 2 of 02:00:00:00:00:00:00:02"),
        (40, 1, "rx 2 of 2"),  # a duplicate, and not the one that was lost
        (41, 1, "rx 9 of 2"),
        (42, 1, "rx 1 of nobody"),
        (91, 3, "tx 1"),  # has had longer than any that arrived
        (93, 3, "tx 2"),
        **OWN,
    )
    assert summary["delivery"] == {
        "sent": 6,
        "delivered": 3,
        "duplicates": 2,
        "ratio": 0.5,
        "delay_s": {"min": 2, "median": 8, "mean": 6, "max": 8},
        "under_way": 1,
        "unmatched": 2,
        "silent_nodes": [1, 4],
    }
    assert said(summary)[0] == "The network worked only in part."
    assert "(50.0%), 2 lost, 1 perhaps still under way, 2 duplicates." in said(summary)[1]


def test_a_sinks_own_packets_and_a_relays_lines_are_left_out(follow):
    own = (10, 4, "tx 1"), (10, 4, "rx 1 of 4")
    relayed = (20, 2, "tx 1"), (21, 3, "rx 1 of 2"), (23, 4, "rx 1 of 2")
    summary = follow(*WHOLE, *own, *relayed, (99, 2, "tx 2"), **OWN, sink=4)
    found = summary["delivery"]
    assert (found["sent"], found["delivered"], found["delay_s"]["max"]) == (2, 1, 3)
    assert said(summary)[0] == "The network worked."
    assert "Nodes 1 and 3 sent nothing." in said(summary)


def test_patterns_that_fit_no_line_are_no_success(follow):
    assert said(follow(*WHOLE, **OWN))[0] == "The network did not work."


def test_an_unknown_application_is_not_said_to_have_failed(follow):
    summary = follow(*WHOLE, (10, 2, "tx 1"))
    assert (summary["delivery"], summary["sink"], summary["cannot_reach_sink"]) == (None,) * 3
    assert said(summary)[0] == "The network is whole." and "not measured" in said(summary)[1]


def test_parts_go_by_keyed_links_and_running_nodes(follow):
    lost = 50, 2, f"{MOTEKEY}lost peer=0200000000000001 cause=timeout"
    summary = follow(*WHOLE, lost, sink=1)
    assert (summary["components"], summary["parts"]) == (2, [[2, 3, 4], [1]])
    assert "Nodes 2, 3 and 4 cannot reach the sink, node 1." in said(summary)
    summary = follow(*keying(1, 2), *keying(2, 3), late=[4], sink=1)
    assert (summary["components"], summary["cannot_reach_sink"]) == (1, [])
    summary = follow(*WHOLE, stopped=[2], sink=1)
    assert (summary["parts"], summary["cannot_reach_sink"]) == ([[3, 4], [1]], [3, 4])
    assert "There is no sink to reach: no node 1 is running." in said(follow(stopped=[1], sink=1))
    assert "No node was running at the end." in said(follow(stopped=[1, 2, 3, 4], sink=1))


def test_refusals_are_counted_by_cause(follow):
    causes = "revoked", "bad-message", "revoked", "=1+1"
    lines = [(5, 2, f"{MOTEKEY}refused peer=0a0b000000000009 cause={cause}") for cause in causes]
    summary = follow(*lines)
    assert summary["refusals"] == {"bad-message": 1, "revoked": 2}
    assert said(summary)[-1] == "Refusals: 1 bad-message, 2 revoked."


def test_a_long_runs_outline_is_short_and_keeps_its_energy_and_its_peak():
    outline = Outline()
    for time in range(10, 50_001, 10):
        used = {1: time, 2: 3 * time + (500 if time > 12_345 else 0)}
        outline.add(Sample(time * SECOND, {n: Reading(mj, 0, None) for n, mj in used.items()}))
    assert 128 <= len(outline.spans) <= 256
    assert len({span.seconds for span in outline.spans[:-1]}) == 1
    assert sum(span.seconds * span.mean_mw for span in outline.spans) == pytest.approx(100_250)
    assert max(span.highest_mw for span in outline.spans) == 53
