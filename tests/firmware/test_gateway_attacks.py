"""`valve` on the AVR, and a sink that has all its own keys. A relay can do no more than that."""

import re
from dataclasses import replace

import pytest

from motekey.gateway.credentials import Credentials
from motekey.suites import SUITES
from support.gateway_bench import Wired, body_of
from support.gateway_node import KNOCK

LONG = pytest.mark.long
REQUEST, PIECE = 1, 4
SECRET = slice(3380, 3400), slice(3780, 3790)


@pytest.fixture
def bench():
    return Wired("valve", 3).settle()


def moves(bench):
    found = ((line.node, re.search(rb"\] (valve \w+|unknown)", line.data)) for line in bench.lines)
    return [(node, match[1].decode()) for node, match in found if match]


def carried_out(bench, node, command):
    outcomes = bench.desk.command(node, command)
    assert bench.serve(61, lambda: bool(outcomes)) and outcomes[0].result == "arrived"
    return [each for each in bench.desk.downs if body_of(each)[0] >> 5 == REQUEST][-1]


def held_back(bench, node, command):
    """The command's packet, of which no copy goes down."""
    first = len(bench.desk.downs)
    bench.desk.holds = lambda packet: body_of(packet)[0] >> 5 == REQUEST
    outcomes = bench.desk.command(node, command)
    bench.serve(1)
    (packet,) = filter(bench.desk.holds, bench.desk.downs[first:])
    assert len(body_of(packet)) > 15 + len(command)
    return packet, outcomes


def test_a_replayed_command_is_not_carried_out(bench):
    opening = carried_out(bench, 3, b"open")
    bench.inject(opening, 3)
    closing = carried_out(bench, 3, b"close")
    bench.inject(opening, 3)
    bench.nodes[3].reboot()
    for _ in range(20):  # the clock passes both deadlines again
        bench.serve(6)
        bench.inject(opening)
        bench.inject(closing)
    assert moves(bench) == [(3, "valve open"), (3, "valve closed")]
    carried_out(bench, 3, b"open")


@pytest.mark.parametrize(("delay", "is_carried_out"), [(40, True), (60, False)])
def test_a_command_that_was_held_back_for_over_a_minute_is_refused(bench, delay, is_carried_out):
    packet, _ = held_back(bench, 3, b"open")
    bench.serve(delay)
    first = len(bench.lines)
    bench.inject(packet, 5)
    assert bench.said(1, "up node=3 hops=2 bytes=00024", bench.lines[first:]), "it has arrived"
    assert moves(bench) == [(3, "valve open")] * is_carried_out


def test_an_altered_or_misaddressed_command_is_not_carried_out(bench):
    packet, _ = held_back(bench, 2, b"open")
    body = body_of(packet)
    path = packet[: -len(body)]
    for at in range(len(body)):
        bench.inject(path + body[:at] + bytes([body[at] ^ 1 << at % 8]) + body[at + 1 :], 0.7)
    own = next(up for node, up in bench.desk.ups if node == 2 and up[0] >> 5 == REQUEST)
    for wrong in body[:-1], body + b"\0", own:
        bench.inject(path + wrong)
    for wrong_path in bytes([0, 0]), bytes([0, 2, 0, 2, 0, 3]):
        bench.inject(wrong_path + body, 2)
    assert moves(bench) == []
    bench.inject(packet, 3)
    assert moves(bench) == [(2, "valve open")]


def test_no_relay_sees_a_message_or_a_command_and_reboots_repeat_no_nonce(bench):
    for turn in range(4):
        bench.nodes[3].reboot()
        assert bench.serve(90, lambda turn=turn: len(bench.desk.stored(3)) > 1 + 2 * turn)
        carried_out(bench, 3, b"close")
        bench.serve(10)
    ups = [body for node, body in bench.desk.ups if node == 3]
    assert b"light=" in bench.desk.stored(3)[0]
    assert not re.search(b"light|valve|close", b"".join(ups + bench.desk.downs))
    options = [body[1 : 1 + (body[0] & 31)] for body in set(ups) if body[0] >> 5 == REQUEST]
    assert len(set(options)) == len(options) and len({option[-9:] for option in options}) == 5
    assert len({body[1:3] for body in ups if body[0] >> 5 == PIECE}) == 1, "one handshake"
    assert len(bench.said(3, "gateway keyed|handshake end")) == 2, "and one with its neighbour"


def test_a_relay_cannot_pose_as_the_gateway_with_its_own_certificate():
    bench = Wired("valve", 3)
    own = bench.authority.identity(2)
    real = Credentials.of(bench.authority)
    bench.plug_in(replace(real, certificate=own.credential, private_key=own.private_key))
    assert bench.serve(200, lambda: bool(bench.said(3, "gateway handshake refused")))
    assert not any(bench.said(node, "gateway keyed") for node in bench.nodes)
    assert {body[0] >> 5 for _, body in bench.desk.ups} == {KNOCK[0] >> 5, PIECE}
    bench.plug_in()
    bench.settle()


def test_invitations_do_not_take_a_working_secret_away(bench):
    first = len(bench.lines)
    for _ in range(20):
        bench.inject(bytes([0, 1, 0, 2]) + KNOCK)
    assert not bench.said(1, "up node=2 hops=1 bytes=000180", bench.lines[first:])
    carried_out(bench, 2, b"open")


@LONG
def test_a_gateway_that_has_lost_its_database_is_keyed_anew(bench):
    bench.plug_in()
    assert bench.serve(900, lambda: all(map(bench.desk.stored, bench.nodes)))


@LONG
@pytest.mark.parametrize("written", [1, 12, 20, 21, 29])
def test_a_power_cut_while_the_secret_is_written_costs_one_handshake(written):
    bench = Wired("valve", 2)
    node = bench.nodes[2]

    def secret():
        return b"".join(node.eeprom[part] for part in SECRET)

    blank = secret()
    assert bench.serve(
        120, lambda: any(body_of(p)[:4:3] == b"\x80\4" and p[1] for p in bench.desk.downs)
    )
    while secret()[written - 1 :] == blank[written - 1 :]:
        bench.run(0.002)
        assert bench.network.time < 130
    assert not bench.said(2, "gateway keyed")
    node.reboot()
    bench.settle()
    assert len(bench.said(2, "gateway keyed")) == 1


@LONG
@pytest.mark.parametrize(
    ("suite", "method"), [(name, m) for name, suite in SUITES.items() for m in suite.methods]
)
def test_every_suite_and_method_serves_the_gateway(suite, method):
    carried_out(Wired("valve", 2, suite, method).settle(), 2, b"open")


def test_a_nodes_clock_keeps_time_through_its_handshakes(bench):
    """Or a command would outlive its minute. Interrupts that stay off lose time."""
    for node in bench.nodes:
        bench.desk.command(node, b"open")
    bench.serve(5)
    latest = {each.node: each for each in bench.desk.store.messages()}
    assert all(b"open" in each.payload for each in latest.values())
    assert all(0 <= each.time - each.clock <= 4 for each in latest.values()), latest
