"""A neighbour that is about to be revoked cannot keep the list away."""

import itertools

import pytest

from revocation.rig import OK, Network, bundle
from support.link_secured import is_hello
from support.link_wire import FRAGMENT, REQUEST

# Asks for an answer, and acknowledges no broadcast key.
HELLO = bytes([1, 1, 0, 1]) + bytes(26)


def stalled(edges):
    """Node 2 has a new key with node 1, and from now on says only what the test tells it to."""
    network = Network([(1, 2)])
    network.converge(600)
    for edge in edges:
        network.edges.append(edge)
        network.flash(edge[1]).boot()
        network.converge(600)
    liar = network.nodes[2]
    liar.forget()
    network.run(600, until=lambda: liar.outcomes() == ["ok", "ok"])
    liar.on = False
    network.authority.revoke([2])
    return network, network.nodes[1], liar


def one_frame_a_turn(victim, hostile):
    """Drives the link as a MAC with room for one frame does, each after a hostile frame."""

    def turn(steps):
        if victim.list_writes:  # only a list that has arrived whole, and been verified, is written
            return usual_turn(steps)
        heard, frame = bytearray(hostile()), bytearray(120)
        victim._call("mk_link_receive", heard, len(heard), victim._now(), victim._data)
        length = victim._call("mk_link_poll", frame, 0, victim._now())
        while victim._call("mk_link_step", victim._now(), bits=8):
            pass
        return [bytes(frame[:length])] if length else [], 0, 250

    usual_turn, victim.turn = victim.turn, turn
    victim.set_faults()


def test_a_key_that_is_never_confirmed_does_not_keep_the_list_out():
    network, sink, liar = stalled([])
    run = network.run

    def run_with_hellos(seconds):
        if sink.is_keyed(2):
            liar.say(1, HELLO)
        run(seconds)

    network.run = run_with_hellos
    assert sink.deliver(bundle(network.authority), seconds=90) == OK
    assert not sink.is_keyed(2)


@pytest.mark.parametrize("confirmed", [False, True])
def test_a_hello_for_every_frame_that_the_radio_can_send_does_not_either(confirmed):
    network, victim, liar = stalled([(1, 3)])
    if confirmed:
        liar.on = True
        network.converge(60)
        liar.on = False

    one_frame_a_turn(victim, lambda: liar.sealed_own(1, HELLO))
    assert network.nodes[3].deliver(bundle(network.authority)) == OK
    network.run(120, until=lambda: victim.list_writes)


@pytest.mark.parametrize("holder", [3, 1], ids=["from a neighbour", "at the port"])
def test_nor_does_a_request_for_every_frame(holder):
    network = Network([(1, 2), (1, 3)])
    network.converge(600)
    victim, liar, _ = network.nodes.values()
    liar.forget()
    since = network.now

    def message_2(packet):
        return packet.type == FRAGMENT and (packet.source, packet.number) == (1, 2)

    network.run(60, until=lambda: network.packets(message_2, since))
    liar.on = False
    request = network.packets(message_2, since)[0]._replace(
        source=2, destination=1, type=REQUEST, detail=0, body=b""
    )
    key, serials = victim.admission_key()[1], itertools.count(100)
    one_frame_a_turn(victim, lambda: request._replace(value=next(serials)).frame(key=key))
    network.authority.revoke([2])
    start = network.now
    assert network.nodes[holder].deliver(bundle(network.authority), seconds=30) == OK
    network.spread(30, 1, 3)
    assert len(network.packets(message_2, start)) > 20
    if holder == 3:  # its new broadcast key is acknowledged meanwhile
        assert network.packets(is_hello, start)[1].source == 1


def test_questions_at_the_port_do_not_keep_the_list_from_a_neighbour():
    network = Network([(1, 2)])
    network.converge(600)
    sink = network.nodes[1]

    def turn(steps):
        """One frame, after a question. The neighbour is asked as long as it lacks the list."""
        if not sink._call("mk_link_ask_for_list", 0, 0, None, bits=8):
            return usual_turn(steps)
        frame = bytearray(120)
        length = sink._call("mk_link_poll", frame, 0, sink._now())
        return [bytes(frame[:length])] if length else [], 0, 250

    usual_turn, sink.turn = sink.turn, turn
    network.revoke(3)
    network.spread(30, 2)


@pytest.mark.parametrize("at_the_port", [False, True])
def test_a_handshake_whose_peer_is_always_working_does_not_hold_the_list_up(at_the_port):
    network = Network([(1, 2), (2, 3)], seconds=2)
    network.converge(120)
    victim, slow = network.nodes[2], network.nodes[3]
    slow.forget()
    network.run(60, until=lambda: slow.count("start") == 2)
    slow.computing_until = network.now + 170_000
    if at_the_port:
        network.authority.revoke([3])
        assert victim.deliver(bundle(network.authority), seconds=25) == OK
    else:
        network.revoke(3)
        network.spread(25, 2)
    assert victim.causes("lost") == [(3, "revoked")]


def test_a_list_lets_a_handshake_at_a_micazs_speed_finish():
    network = Network([(1, 2), (2, 3)], seconds=6.5)
    network.converge(120)
    busy, peer = network.nodes[2], network.nodes[3]
    peer.forget()
    network.run(60, until=lambda: peer.count("start") == 2)
    network.revoke(4)
    network.spread(40, 2)
    assert busy.outcomes(3) == ["ok", "ok"]
