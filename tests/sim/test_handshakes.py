"""A handshake's latency, energy and cycles, on consoles written out here.

Node N draws N mJ and is awake for 1000 N cycles each second, so a cost can be read off the times.
"""

import pytest

from motekey.sim.handshakes import Tracker
from motekey.sim.record import SECOND, Meter, parse_mark
from motekey.sim.standing import Standing


def meters(time, *nodes):
    return {n: Meter(*[time * n / 4] * 4, awake_cycles=time * n * 1000) for n in nodes}


def play(script):
    """A line is a time, a node, and `prepare EDGE`, `reboot`, `keyed PEER`, `parked`, or
    `ROLE PEER start|OUTCOME`. A role in lower case is a resumption's."""
    tracker = Tracker()
    for line in script.split(";"):
        time, node, *words = (int(w) if w.isdigit() else w for w in line.split())
        if words == ["reboot"]:
            tracker.reboot(time * SECOND, node, meters(time, 1, 2, 3))
            continue
        if words == ["parked"]:
            tracker.parked(time * SECOND, node, meters(time, node))
            continue
        if words[0] == "keyed":
            tracker.confirm(time * SECOND, node, words[1], meters(time, node, words[1]))
            continue
        text, peers = " ".join(map(str, words)), []
        if words[0] != "prepare":
            role, peer, what = words
            edge, outcome = ("start", "") if what == "start" else ("end", f" outcome={what}")
            kind = "handshake" if role.isupper() else "resumption"
            role = {"I": "initiator", "R": "responder"}[role.upper()]
            text, peers = f"{kind} {edge} peer=02{peer:014x} role={role}{outcome}", [peer]
        mark = parse_mark("[INFO: motekey   ] " + text)
        tracker.mark(time * SECOND, node, mark, meters(time, node, *peers))
    tracker.finish(100 * SECOND, meters(100, 1, 2, 3))
    return tracker


def charged(cost, node):
    """The seconds that a node is charged for, which energy and cycles must agree on."""
    assert cost.cycles == pytest.approx(cost.mj * 1000)
    return cost.cycles / 1000 / node


GOOD = "10 1 I 2 start; 12 2 R 1 start; 17 2 R 1 ok; 18 1 I 2 ok"

# The rows: initiator, responder, outcome, start, latency, seconds charged to each of the two.
CASES = {
    "both pay for the whole window": (GOOD, [(1, 2, "ok", 10, 8, 8, 8)]),
    "the later confirmation ends it": (
        "10 1 I 2 start; 12 2 R 1 start; 17 1 I 2 ok; 19 2 R 1 ok",
        [(1, 2, "ok", 10, 9, 9, 9)],
    ),
    "work ahead adds to cost, not to latency": (
        "1 1 prepare start; 2 2 prepare start; 4 1 prepare end; 7 2 prepare end;" + GOOD,
        [(1, 2, "ok", 10, 8, 11, 13)],
    ),
    "work ahead that runs into the window counts once": (
        "7 2 prepare start; 10 1 I 2 start; 11 2 prepare end; 12 2 R 1 start;"
        "17 2 R 1 ok; 18 1 I 2 ok",
        [(1, 2, "ok", 10, 8, 8, 11)],
    ),
    "work ahead that outlasts the window's start": (
        "7 1 prepare start;" + GOOD + "; 19 1 prepare end",
        [(1, 2, "ok", 10, 8, 11, 8)],
    ),
    "work ahead inside the window adds nothing": (
        "10 1 I 2 start; 11 2 prepare start; 12 2 prepare end; 12 2 R 1 start;"
        "17 2 R 1 ok; 18 1 I 2 ok",
        [(1, 2, "ok", 10, 8, 8, 8)],
    ),
    "work ahead serves one handshake": (
        "1 1 prepare start; 3 1 prepare end; 4 1 I 3 start; 9 1 I 3 timeout;" + GOOD,
        [(1, 3, "timeout", 4, 5, 7, 5), (1, 2, "ok", 10, 8, 8, 8)],
    ),
    "a reboot loses work ahead": (
        "1 1 prepare start; 3 1 prepare end; 5 1 reboot;" + GOOD,
        [(1, 2, "ok", 10, 8, 8, 8)],
    ),
    "crossed": (
        "10 1 I 2 start; 11 2 I 1 start; 12 2 I 1 crossed; 12 2 R 1 start;17 2 R 1 ok; 18 1 I 2 ok",
        [(1, 2, "ok", 10, 8, 8, 8), (2, 1, "crossed", 11, 1, 1, 1)],
    ),
    "the first cause is the outcome": (
        "10 1 I 2 start; 12 2 R 1 start; 14 2 R 1 bad-signature; 30 1 I 2 timeout",
        [(1, 2, "bad-signature", 10, 20, 20, 20)],
    ),
    "one confirmation is not enough": (
        "10 1 I 2 start; 12 2 R 1 start; 14 2 R 1 ok; 30 1 I 2 timeout",
        [(1, 2, "timeout", 10, 20, 20, 20)],
    ),
    "a retry begins while the responder still waits": (
        "1 1 I 2 start; 2 2 R 1 start; 8 1 I 2 timeout; 10 1 I 2 start; 11 2 R 1 replaced;"
        "11 2 R 1 start; 17 2 R 1 ok; 18 1 I 2 ok",
        [(1, 2, "timeout", 1, 10, 10, 10), (1, 2, "ok", 10, 8, 8, 8)],
    ),
    "the responder has a second go": (
        "10 1 I 2 start; 11 2 R 1 start; 12 2 reboot; 13 2 R 1 start; 17 2 R 1 ok; 18 1 I 2 ok",
        [(1, 2, "ok", 10, 8, 8, 8)],
    ),
    "an answer to a request already given up": (
        "1 1 I 2 start; 2 1 I 2 crossed; 3 2 R 1 start; 9 2 R 1 timeout",
        [(1, 2, "crossed", 1, 1, 1, 1), (1, 2, "timeout", 3, 6, 6, 6)],
    ),
    "a reboot in the middle": (
        "10 1 I 2 start; 12 2 R 1 start; 13 1 reboot; 20 2 R 1 timeout",
        [(1, 2, "reboot", 10, 10, 10, 10)],
    ),
    "a reboot between the confirmations": (
        "10 1 I 2 start; 12 2 R 1 start; 15 2 R 1 ok; 16 2 reboot; 18 1 I 2 ok",
        [(1, 2, "reboot", 10, 8, 8, 8)],
    ),
    "unfinished": (
        "90 1 I 2 start; 92 2 R 1 start; 99 2 R 1 ok",
        [(1, 2, "unfinished", 90, 10, 10, 10)],
    ),
    "an end without a start": ("5 1 I 2 ok; 6 2 R 1 ok", []),
}


@pytest.mark.parametrize(("script", "expected"), CASES.values(), ids=CASES)
def test_rows(script, expected):
    tracker = play(script)
    assert [
        (
            *(h.initiator, h.responder, h.outcome, h.start_ns / SECOND, h.latency_ns / SECOND),
            *(charged(h.initiator_cost, h.initiator), charged(h.responder_cost, h.responder)),
        )
        for h in tracker.done
    ] == expected
    assert {h.kind for h in tracker.done} <= {"full"}


AGREED = "10 1 i 2 start; 11 2 r 1 start; 12 1 i 2 ok; 13 2 r 1 ok;"
CONFIRMED = AGREED + "14 2 keyed 1; 15 1 keyed 2;"
PARKED = CONFIRMED + "16 2 parked; 18 1 parked;"

# The rows: kind, outcome, latency, and the seconds charged to each of the two.
RESUMPTIONS = {
    "each pays until its keys are parked": (PARKED, [("resumed", "ok", 5, 8, 6)]),
    "one parks before the other is keyed": (
        AGREED + "14 2 keyed 1; 15 2 parked; 17 1 keyed 2; 18 1 parked",
        [("resumed", "ok", 7, 8, 5)],
    ),
    "work ahead waits for a full one": (
        "1 1 prepare start; 3 1 prepare end;" + PARKED + "20 1 I 2 start; 22 2 R 1 start;"
        "27 2 R 1 ok; 28 1 I 2 ok",
        [("resumed", "ok", 5, 8, 6), ("full", "ok", 8, 10, 8)],
    ),
    "later work is no part of it": (
        CONFIRMED + "16 2 prepare start; 17 1 reboot; 30 2 parked",
        [("resumed", "ok", 5, 7, 6)],
    ),
    "agreement alone is no key": (
        AGREED + "14 2 keyed 1; 15 2 parked; 50 1 prepare start; 60 1 keyed 2",
        [("resumed", "unconfirmed", 4, 2, 5)],
    ),
    "a reboot before the confirmation": (
        AGREED + "14 1 reboot",
        [("resumed", "reboot", 3, 2, 3)],
    ),
    "the secrets differ": (
        "10 1 i 2 start; 11 2 r 1 start; 12 1 i 2 authentication-failed; 13 2 r 1 refused-by-peer",
        [("resumed", "authentication-failed", 3, 2, 3)],
    ),
}


@pytest.mark.parametrize(("script", "expected"), RESUMPTIONS.values(), ids=RESUMPTIONS)
def test_resumptions(script, expected):
    assert [
        (
            *(h.kind, h.outcome, h.latency_ns / SECOND),
            *(charged(h.initiator_cost, h.initiator), charged(h.responder_cost, h.responder)),
        )
        for h in play(script.rstrip(";")).done
    ] == expected


def test_a_link_is_keyed_once_both_say_so_and_rests_only_after_an_eviction():
    links = Standing()
    for peer in 2, 3, 4:
        links.confirm(peer, 1, peer)
    assert links.keyed == {}
    for peer in 2, 3, 4:
        links.confirm(10 + peer, peer, 1)
    assert links.keyed == {(1, 2): 12, (1, 3): 13, (1, 4): 14}
    assert links.full({1: 3, 2: 3}) == {1}
    links.lose(1, 2, "evicted")
    links.lose(2, 1, "timeout")  # it missed the goodbye
    links.lose(1, 3, "timeout")
    links.reboot(2)
    assert (links.keyed, links.resting) == ({(1, 4): 14}, {(1, 2): 12})
    assert links.full({1: 3}) == set()
    links.confirm(20, 2, 1)
    links.confirm(21, 1, 2)
    links.reboot(4)
    assert (links.keyed, links.resting) == ({(1, 2): 12}, {})


@pytest.mark.parametrize(
    "text",
    [
        "[INFO: App       ] prepare start",
        "[INFO: motekey   ] prepare started",
        "[INFO: motekey   ] handshake end peer=0200000000000002 role=initiator",
        "[INFO: motekey   ] handshake end peer=0200000000000002 role=initiator outcome==1+1",
        "[INFO: motekey   ] handshake end peer=0200000000000002 role=initiator outcome=-a",
    ],
)
def test_other_lines_are_not_marks(text):
    assert parse_mark(text) is None
