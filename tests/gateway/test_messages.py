"""Messages: stored once, confirmed only when stored, and answered by a path that exists."""

import random
import sqlite3
from dataclasses import replace

import pytest
from aiocoap.numbers import ContentFormat

from motekey.authority import simulation
from motekey.authority.core import Request
from motekey.common.errors import MotekeyError
from motekey.gateway import status
from motekey.gateway.credentials import Member
from motekey.gateway.store import Store
from support.gateway_field import OURS, Rig, chain, star
from support.gateway_node import KNOCK, POST, PUT


@pytest.fixture
def rig():
    return Rig(chain(2), [2, 3]).settle()


def sent(rig, node, payload):
    """Has it stored, and gives its request's body."""
    rig.nodes[node].send(payload)
    rig.settle()
    return rig.field.ups[-1][1]


def row(rig, node):
    return next(each for each in status.nodes(rig.store, rig.roster) if each["node"] == node)


def test_each_message_is_stored_once_through_loss_and_restarts():
    rig, chance = Rig(chain(4) | {6: 2, 7: 2}), random.Random(3)
    rig.field.loses = lambda *_: chance.random() < 0.3
    wanted = []
    for turn in range(60):
        for number, node in rig.nodes.items():
            node.send(payload := bytes([turn % 2]) * (turn % 41))
            wanted.append((number, payload))
        rig.run(chance.uniform(1, 30))
        if turn % 5 == 4:
            rig.restart()
        if turn % 7 == 6:
            rig.field.awake_until = 0  # the sink has restarted
    rig.settle(3000)
    by_node = lambda each: each[0]  # noqa: E731
    assert sorted(rig.stored(), key=by_node) == sorted(wanted, key=by_node)
    assert rig.messages == rig.store.messages()


def test_a_restart_of_either_end_needs_no_handshake(rig):
    sent(rig, 3, b"same")
    rig.restart()
    rig.nodes[3].reboot()
    sent(rig, 3, b"same")
    assert rig.stored() == [(3, b"same")] * 2 and rig.nodes[3].handshakes == 1


def test_a_replay_stores_nothing_and_moves_neither_parent_nor_time(rig):
    bodies = [sent(rig, 3, b"first"), sent(rig, 3, b"second")]
    before, count = row(rig, 3), len(rig.field.downs)
    rig.restart()
    for body in bodies:
        rig.run(5)
        rig.field.inject(3, body, parent=1)
    rig.field.inject(3, KNOCK, parent=9)
    rig.run(5)
    assert len(rig.stored()) == 2 and row(rig, 3) == before
    assert [body[0] for _, body in rig.field.downs[count:]].count(0x40) == 1
    assert rig.outcome(3, b"x").result == "arrived"


def test_an_earlier_boot_does_not_come_back_by_replays_or_a_delayed_message(rig):
    replays = [sent(rig, 3, b"one"), sent(rig, 3, b"two")]
    delayed = rig.nodes[3].request(POST, b"\x00\x03three")
    rig.nodes[3].reboot()
    rig.settle()
    for body in (*replays, *replays, delayed, delayed, *replays):
        rig.field.inject(3, body, parent=2)
    assert rig.outcome(3, b"x").result == "arrived"
    assert [payload for _, payload in rig.stored()] == [b"one", b"two", b"three"]


def test_a_boot_that_was_held_back_whole_does_not_displace_the_live_one_for_good(rig):
    node = rig.nodes[3]
    node.reboot()
    withheld = node.request(POST, b"\x00\x01old")
    node.reboot()
    rig.settle()
    rig.field.inject(3, withheld, parent=2)
    rig.run(1)
    sent(rig, 3, b"a"), sent(rig, 3, b"b")
    assert len(rig.stored()) == 3 and rig.outcome(3, b"x").result == "arrived"


def test_no_altered_cut_or_misaddressed_message_is_stored(rig):
    body = rig.nodes[3].request(POST, b"\x00\x01reading")
    before = status.nodes(rig.store, rig.roster)
    for bit in range(8 * len(body)):
        rig.field.inject(3, (int.from_bytes(body) ^ 1 << bit).to_bytes(len(body)), parent=2)
    for size in range(len(body)):
        rig.field.inject(3, body[:size], parent=2)
    for other in 1, 2, 4:
        rig.field.inject(other, body)
    rig.field.inject(3, rig.nodes[2].request(POST, b"\x00\x01a relay's own keys"), parent=2)
    rig.run(5)
    assert rig.stored() == [] and status.nodes(rig.store, rig.roster) == before
    rig.field.inject(3, body, parent=2)
    rig.run(1)
    assert rig.stored() == [(3, b"reading")]


@pytest.mark.parametrize(
    ("code", "payload"),
    [(POST, b"\0"), (POST, bytes(43)), (PUT, bytes(10)), (1, bytes(20)), (0x44, b"")],
)
def test_a_keyed_nodes_malformed_request_is_passed_over(rig, code, payload):
    count = len(rig.field.downs)
    rig.field.inject(3, rig.nodes[3].request(code, payload), parent=2)
    rig.run(3)
    assert rig.stored() == [] and len(rig.field.downs) == count


def test_a_keyed_node_cannot_fill_the_memory_with_content_formats(rig):
    node, known = rig.nodes[3], len(ContentFormat._value2member_map_)
    for number in range(20):
        option = b"\xc4" + (1_000_000 + number).to_bytes(4)
        rig.field.inject(3, node.request(POST, b"\0\1x", options=option), parent=2)
    rig.run(3)
    assert len(ContentFormat._value2member_map_) == known and rig.stored() == []
    rig.field.inject(3, node.request(POST, b"\0\1x"), parent=2)
    rig.run(3)
    assert rig.stored() == [(3, b"x")]


def test_names_and_payloads_are_data(rig):
    name, payload = "'); DROP TABLE messages;--\x1b[2J", b"\x1b]0;x\x07'\"\0\xff\n"
    rig.gateway.learn(replace(rig.roster, members={3: Member(3, name)}))
    sent(rig, 3, payload), sent(rig, 3, "21 °C".encode())
    hostile, plain = (message.described() for message in rig.store.messages())
    assert (hostile["name"], hostile["payload"], hostile["text"]) == (name, payload.hex(), None)
    assert plain["text"] == "21 °C" and plain["utc"].startswith("2027-01-15T08:0")
    assert rig.outcome(name, b"x").result == "arrived"


def test_a_report_is_what_status_shows(rig):
    node = rig.nodes[3]
    node.neighbours, node.battery = [2, 700, 5], 2811
    node.report()
    rig.settle()
    wanted = {"parent": 2, "hops": 2, "battery_mv": 2811, "firmware": "c0ffee42", "list": 0}
    wanted |= {"neighbours": [2, 5, 700], "keyed": True, "revoked": False, "behind": False}
    assert wanted.items() <= row(rig, 3).items()
    assert row(rig, 3)["heard"] == pytest.approx(Rig.WALL + rig.field.now, abs=1)


@pytest.mark.parametrize("hops", [11, 12, 22, 42, 53, 100])
def test_signposts_lead_as_far_as_there_are_nodes(hops):
    parents = chain(hops) | {500: hops // 2, 501: 500}
    rig = Rig(parents, [hops + 1, 501])
    rig.field.hop_s = 0.05
    for relay in parents.keys() - rig.nodes.keys() - {1}:
        rig.field.inject(relay, b"\x80\0\0\1\0\0\0\2\0", parents[relay], rig.field.hops(relay))
    rig.settle(2000)
    outcomes = [rig.command(node, bytes(range(40))) for node in rig.nodes]
    rig.run(30)
    assert [node.commands for node in rig.nodes.values()] == [[bytes(range(40))]] * 2
    assert [each[0].result for each in outcomes] == ["arrived"] * 2


def test_a_loop_of_stale_parents_is_got_round():
    rig = Rig({1: 0, 2: 1, 3: 2, 4: 1})
    rig.nodes[3].neighbours, rig.nodes[4].neighbours = [2, 4], [1, 3]
    rig.nodes[3].reboot(), rig.settle()
    rig.field.parents |= {3: 4, 2: 3}  # of which only node 2 tells
    rig.nodes[2].neighbours = [3]
    sent(rig, 2, b"round")
    assert rig.nodes[2].confirmed == [b"round"] and rig.outcome(2, b"x").result == "arrived"


def test_a_relay_that_was_never_heard_is_known_from_its_parents_report():
    rig = Rig(chain(3), [2, 4])
    rig.run(60)
    assert rig.nodes[2].keys and not rig.nodes[4].keys
    rig.nodes[2].neighbours = [1, 3]
    rig.nodes[2].report()
    rig.settle(60)


def test_a_sink_with_little_room_starves_nothing():
    rig = Rig(star(30)).settle()
    free_at = [0.0]

    def has_room():
        is_free = rig.field.now >= free_at[0]
        free_at[0] = rig.field.now + 0.3 if is_free else free_at[0]
        return is_free

    rig.field.has_room = has_room
    for node in rig.nodes.values():
        node.send(b"a"), node.send(b"b")
    for forged in range(2000):
        rig.field.inject(2, b"\x80" + forged.to_bytes(2) + b"\1\0\0\0\2\0")
    rig.run(0.5)
    outcomes = rig.command(31, b"open")
    assert rig.run(3, lambda: bool(outcomes)) and outcomes[0].result == "arrived"
    rig.settle(60)


def test_confirmations_that_the_sink_long_refused_are_dropped(rig):
    rig.field.has_room = lambda: False
    rig.field.inject(3, rig.nodes[3].request(POST, b"\0\1x"), parent=2, hops=2)
    count = len(rig.field.downs)
    rig.run(20)
    rig.field.has_room = lambda: True
    rig.run(20)
    assert len(rig.field.downs) == count and len(rig.stored()) == 1


def test_a_full_database_confirms_nothing_and_then_recovers(tmp_path):
    rig = Rig(chain(1), [2], tmp_path / "db").settle()
    node, database = rig.nodes[2], rig.store._db
    database.execute("PRAGMA max_page_count = 1")
    for number in range(100):
        node.send(bytes([number]) * 40)
    rig.run(400)
    assert 0 < len(node.confirmed) == len(rig.stored()) < 100
    assert 1 <= rig.said("disk is full") <= 7
    database.execute("PRAGMA max_page_count = 1000")
    rig.settle()
    assert [payload[0] for _, payload in rig.stored()] == list(range(100))
    assert rig.messages == rig.store.messages() and rig.said("takes messages again")


def test_nothing_leaves_before_it_is_committed(tmp_path):
    rig = Rig(chain(1), [2], tmp_path / "db")
    other, checked = Store(tmp_path / "db", read_only=True), set()
    answer = rig.field._answer

    def check(offset, data):
        body = data[4:] if offset == 0xFFFD else b""
        if body[:4:3] == b"\x80\x04":
            assert other.node(2).next_secret
        elif body[:1] == b"\x40":
            assert other.boot(2, rig.nodes[2].boot)[0] == int.from_bytes(body[1:3])
        elif body[:1] == b"\x26":
            assert other.node(2).sequence == int.from_bytes(body[2:7])
        checked.update(body[:1])
        answer(offset, data)

    rig.field._answer = check
    sent(rig, 2, b"x")
    assert rig.outcome(2, b"x").result == "arrived" and checked >= {0x80, 0x40, 0x26}
    assert rig.nodes[2].secret[0] not in b"".join(file.read_bytes() for file in tmp_path.iterdir())


@pytest.mark.parametrize("trouble", ["locked by another program", "moved or deleted"])
def test_a_database_that_another_program_holds_or_moves_confirms_nothing(tmp_path, trouble):
    rig = Rig(chain(1), [2], file := tmp_path / "db").settle()
    other = sqlite3.connect(file, isolation_level=None)
    is_locked = "locked" in trouble
    other.execute("BEGIN IMMEDIATE") if is_locked else file.rename(tmp_path / "away")
    rig.nodes[2].send(b"x")
    assert rig.outcome(2, b"x").result == "not-sent"
    rig.run(3)
    assert rig.said(trouble) == 1 and not rig.nodes[2].confirmed and not rig.nodes[2].commands
    other.close() if is_locked else (tmp_path / "away").rename(file)
    rig.settle()
    assert rig.stored() == [(2, b"x")]


@pytest.mark.parametrize(
    ("noise", "words"),
    [
        (random.Random(1).randbytes(100_000), "check --port and --baud"),
        (b"x" * 3_000_000, "check --port and --baud"),
        (
            OURS + b"up node=3 hops=2 bytes=0002z\n" + OURS + b"up node=0 hops=1 bytes=000160\n",
            "damaged",
        ),
    ],
    ids=["random", "endless", "damaged"],
)
def test_garbage_gets_one_note_and_the_next_line_is_read(rig, noise, words):
    for at in range(0, len(noise), 4096):
        rig.gateway.receive(noise[at : at + 4096])
        assert len(rig.gateway._console._unfinished) <= 2048
    rig.nodes[3].send(b"after")
    rig.settle(3)
    assert rig.said(words) == 1


def test_an_applications_lines_and_carriage_returns_are_no_garbage(rig):
    notes = list(rig.notes)
    rig.field.inject(3, rig.nodes[3].request(POST, b"\0\1x"), parent=2)
    lines = "21 °C\n\x1b[1mbold\nunfinished ".encode() + rig.field.take().replace(b"\n", b"\r\n")
    for byte in lines:
        rig.gateway.receive(bytes([byte]))
    rig.run(1)
    assert rig.stored() == [(3, b"x")] and rig.notes == notes


def test_the_sink_is_kept_awake_with_one_waking(rig):
    typed, type_ = [], rig.field.type
    rig.field.type = lambda data: (typed.append(data), type_(data))
    rig.run(300)
    assert set(typed) == {b"", b"mk fffd0000\n"} and 28 <= typed.count(b"mk fffd0000\n") <= 31


def test_a_silent_sink_and_one_without_the_header_are_named():
    rig = Rig(chain(1), [])
    rig.field.has_gateway = False
    rig.run(100)
    assert rig.said("does not use mk_gateway.h") == 2 and not rig.said("does not answer")
    rig.field.type = lambda _: None
    rig.run(70)
    assert rig.said("the sink does not answer") == 1


def test_a_list_that_reached_the_sink_meanwhile_counts_from_the_first_packet(rig):
    rig.authority.revoke([3])
    rig.field.signed = rig.authority.revocations()
    rig.restart()
    rig.field.inject(3, rig.nodes[3].request(POST, b"\0\1x"), parent=2)
    rig.run(10)
    assert rig.stored() == [] and row(rig, 3)["revoked"] and row(rig, 2)["behind"]
    rig.field.signed = b""
    rig.restart()
    assert "is revoked" in rig.outcome(3, b"x").detail


def test_a_report_of_a_newer_list_has_it_read(rig):
    rig.authority.revoke([3])
    rig.field.signed, rig.nodes[2].list = rig.authority.revocations(), 1
    rig.nodes[2].report()
    rig.run(35)
    assert row(rig, 3)["revoked"] and not row(rig, 2)["behind"]


def test_no_list_that_is_forged_older_or_poorer_is_taken(rig):
    copy, foreign = (simulation.authority([2, 3, 9], 1, foreign=each) for each in (False, True))
    rig.authority.provision([Request(9)])
    rig.authority.rekey()
    older = rig.authority.revocations()
    rig.authority.revoke([9])
    rig.gateway.learn(replace(rig.roster, revocations=rig.authority.revocations()))
    for other in copy, foreign:
        other.rekey(), other.rekey(), other.revoke([2])
    altered = bytearray(rig.authority.revocations())
    altered[3], altered[-1] = 7, 2
    for signed in older, copy.revocations(), foreign.revocations(), bytes(altered), b"\1":
        rig.field.signed = signed
        rig.gateway.connect()
        rig.run(70)
        assert rig.gateway._parts.standing.serials == {9}
    assert rig.said("lacks serial 9") == 1 and rig.said("cannot read a revocation list") >= 1


def test_a_gateway_that_is_revoked_stops_and_stays_stopped(rig):
    rig.authority.revoke([], gateway=True)
    rig.field.signed = rig.authority.revocations()
    rig.gateway.connect()
    rig.nodes[2].send(b"x")
    rig.run(30)
    assert rig.gateway.revoked and rig.stored() == []
    assert rig.outcome(2, b"x").result == "not-sent"
    with pytest.raises(MotekeyError, match="certificate is revoked"):
        rig.restart()


def test_a_retry_that_is_held_through_a_handshake_and_a_reboot_is_not_stored_again(rig):
    node = rig.nodes[2]
    rig.field.loses = lambda way, _node, body: way == "up" and body[0] >> 5 == 1
    node.reboot()
    unheard = node.request(2, b"\0\1early")
    node.reboot()
    rig.field.inject(2, node.request(2, b"\0\1once"))
    rig.field.inject(2, unheard)
    rig.run(2)
    node.queue.clear()
    node.start()
    assert rig.run(30, lambda: node.handshakes == 2)
    retry = node.request(2, b"\0\1once")
    node.reboot()
    rig.field.loses = lambda way, _node, body: False
    rig.settle()
    rig.field.inject(2, retry)
    rig.run(2)
    assert rig.stored().count((2, b"once")) == 1
