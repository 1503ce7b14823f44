"""Broadcast keys and frames, against mbedTLS's CCM*, on the host and on the AVR."""

import random

import pytest

from support import link_wire as wire
from support.link_network import (
    AUTH,
    FORMAT,
    IN_RAM,
    MAX_PAYLOAD,
    NO_KEY,
    OK,
    REPLAY,
    SPACE,
    Network,
)
from support.link_secured import (
    OWN_INDEX,
    hello,
    indexed,
    is_hello,
    keyed_pair,
    lose,
    lose_nothing,
    opened,
)
from support.targets import KINDS

STAR = [(1, 2), (1, 3), (1, 4)]
WARNING, LAST = 0xF00000, 0xFFFFFF


def broadcast(network, seconds):
    """Node 1 broadcasts each second. Everything must reach every neighbour."""
    for _ in range(seconds):
        frame = network.nodes[1].seal(None, b"to all")
        for node in network.neighbours(1):
            assert network.nodes[node].receive(frame) == (OK, (1, b"to all"))
        network.run(1)


@pytest.fixture(scope="module", params=KINDS)
def pair(request):
    return keyed_pair(request.param)[1:]


def test_every_length_is_sealed_as_mbedtls_does_and_opened(pair):
    node, peer = pair
    node.set_send_counter(None, first := 0x01FFE0)
    for length in range(MAX_PAYLOAD + 1):
        payload = random.Random(length).randbytes(length)
        frame = node.seal(None, payload, sequence=length)
        assert frame == indexed(*node.broadcast_key(), 1, None, first + length, payload, length)
        assert node.receive(peer.seal(None, payload)) == (OK, (2, payload))
    assert node.seal(None, bytes(MAX_PAYLOAD + 1)) == SPACE


def test_a_key_and_an_index_serve_one_kind_of_frame(pair):
    node, peer = pair
    (key, index), pairwise, counter = peer.broadcast_key(), peer.key(1), 10**6
    for expected, frame in [
        (NO_KEY, indexed(key, index + 1, 2, None, counter, b"another index")),
        (NO_KEY, indexed(key, index, 3, None, counter, b"a stranger")),
        (AUTH, indexed(pairwise, index, 2, None, counter, b"the pairwise key")),
        (AUTH, indexed(*node.broadcast_key(), 2, None, counter, b"the receiver's own key")),
        (AUTH, indexed(key, OWN_INDEX, 2, 1, counter, hello(bytes(range(16)), 9, 0))),
        (FORMAT, indexed(key, index, 2, 1, counter, b"to one node")),
        (FORMAT, indexed(pairwise, 0, 2, 1, counter, b"index 0 is never sent")),
        (FORMAT, indexed(key, 0, 2, None, counter, b"index 0 is never sent")),
        (FORMAT, indexed(key, OWN_INDEX, 2, None, counter, hello(bytes(range(16)), 9, 0))),
        (FORMAT, indexed(key, index, 2, None, counter, bytes(MAX_PAYLOAD + 1))),
        (REPLAY, indexed(key, index, 2, None, 2**32 - 1, b"the barred counter")),
        (REPLAY, indexed(key, index, 2, None, LAST, b"more than a slot can count")),
    ]:
        assert node.receive(frame) == (expected, None)
    assert node.receive(peer.seal(None, b"still")) == (OK, (2, b"still"))


def test_the_three_hellos_are_as_documented():
    network, *_ = keyed_pair()
    first, second, third = network.packets(is_hello)
    a, b = network.nodes[first.source], network.nodes[first.destination]
    assert [e.initiator for e in a.events if e.kind == "end"] == [True]
    own = {p.source: p.part for _, p in network.sent if p.type in (wire.OFFER, wire.CHALLENGE)}
    for packet, sender, answers, asks in [(first, a, 0, 1), (second, b, 1, 1), (third, a, 1, 0)]:
        part = own[a.id] if packet is first else max(own.values())
        body = hello(*sender.broadcast_key(), 0, answers, asks, part)
        counter = int.from_bytes(packet.raw[22:26], "little")
        ends = sender.id, 3 - sender.id
        assert packet.raw == indexed(a.key(b.id), OWN_INDEX, *ends, counter, body, packet.raw[2])


def test_a_short_hello_or_an_unknown_packet_is_passed_over(pair):
    node, peer = pair
    held, whole = node.broadcast_key(2), hello(bytes(range(16)), 9, 0)
    packets = [whole[:length] for length in range(len(whole))] + [b"\xf0" + whole[1:]]
    for counter, packet in enumerate(packets, 1000):
        assert node.receive(indexed(peer.key(1), OWN_INDEX, 2, 1, counter, packet)) == (OK, None)
        assert node.broadcast_key(2) == held and held[0] not in node.opened


def test_nothing_is_broadcast_before_a_neighbour_is_keyed():
    assert Network().add(1).seal(None, b"early") == NO_KEY


@pytest.mark.parametrize("seed", range(8))
def test_the_first_frames_after_keyed_arrive_whatever_was_lost(seed):
    network = Network(seed, loss=0.3).populate([(1, 2)])
    waiting = dict(network.nodes)
    while waiting:
        network.run(300, until=lambda: any(node.count("keyed") for node in waiting.values()))
        node = waiting.pop(next(n for n in waiting if waiting[n].count("keyed")))
        peer = network.nodes[3 - node.id]
        for destination in (None, peer.id):
            assert peer.receive(node.seal(destination, b"first")) == (OK, (node.id, b"first"))


def test_a_newcomer_and_a_rebooted_node_refuse_earlier_broadcasts():
    network = Network()
    network.edges = [(1, 2), (1, 3)]
    sender, early = network.add(1), network.add(2)
    network.converge(30, [(1, 2)])
    frame = sender.seal(None, b"before")
    assert early.receive(frame) == (OK, (1, b"before"))
    early.boot()
    late = network.add(3)
    network.converge(60)
    fresh = sender.seal(None, b"after")
    for node in (early, late):
        assert node.receive(frame) == (REPLAY, None)
        assert node.receive(fresh) == (OK, (1, b"after"))


def test_each_boot_brings_a_new_key():
    network, node, peer = keyed_pair()
    peer.set_send_counter(None, 500)
    assert node.receive(peer.seal(None, b"heard"))[0] == OK
    old, withheld = peer.broadcast_key(), peer.seal(None, b"withheld")
    peer.boot()
    network.converge(30)
    assert peer.broadcast_key() != old
    assert node.receive(withheld) == (AUTH, None)
    assert node.receive(peer.seal(None, b"anew")) == (OK, (2, b"anew"))


def test_a_broadcast_that_a_hello_overtakes_is_delivered():
    network, node, peer = keyed_pair()
    queued, start = peer.seal(None, b"queued"), network.now
    lose(network, lambda p: p.type == wire.BEACON)  # they count as broadcasts, and keep their order
    network.run(400)
    assert network.packets(lambda p: is_hello(p) and p.source == 2, since=start)
    assert node.receive(queued) == (OK, (2, b"queued"))


@pytest.mark.parametrize("outage", [0, 10, 120])
def test_a_key_is_renewed_before_its_counter_ends_and_no_broadcast_is_lost(outage):
    network = Network().populate(STAR)
    network.converge(60)
    hub = network.nodes[1]
    old, index = hub.broadcast_key()
    hub.set_send_counter(None, WARNING)
    lose(network, lambda p: p.destination == 3)
    broadcast(network, 17 + outage)
    assert hub.broadcast_key() == (old, index) or not outage
    lose_nothing(network)
    broadcast(network, 36)
    assert hub.broadcast_key()[0] != old and hub.broadcast_key()[1] == index + 1
    for node in map(network.nodes.get, (2, 3, 4)):
        assert node.receive(indexed(old, index, 1, None, LAST - 1, b"old")) == (NO_KEY, None)
        assert node.count("start") == node.count("keyed") == 1
    settled = network.now
    network.run(100)
    assert not network.packets(is_hello, since=settled)


@pytest.mark.parametrize(("loss", "delay"), [(0, 10), (0.4, 10), (0.2, 3000)])
def test_routine_changes_lose_nothing_though_hellos_are_lost_or_late(loss, delay):
    network = Network(lifetimes=(1024, 0), kind="quick").populate(STAR)
    network.converge(60)
    network.loss, network.echo, network.delay = loss, loss, delay
    broadcast(network, 3 * 1024)
    assert network.nodes[1].broadcast_key()[1] == 4


def test_a_hello_that_is_held_back_until_after_the_change_undoes_nothing():
    network, node, peer = keyed_pair()
    peer.set_send_counter(None, WARNING)
    old = peer.broadcast_key()
    network.run(17, until=lambda: len(network.packets(is_hello)) > 3)
    network.run(1)
    late = peer.sealed_own(1, opened(peer.key(1), network.packets(is_hello)[3].raw))
    lose(network, lambda p: p.source == 2)
    network.run(17, until=lambda: peer.broadcast_key() != old)
    frame = peer.seal(None, b"under the next")
    assert node.receive(frame) == (OK, (2, b"under the next"))
    assert node.receive(late) == (OK, None)
    assert node.receive(frame) == (REPLAY, None)
    assert node.receive(indexed(*old, 2, None, LAST - 1, b"old")) == (NO_KEY, None)
    assert node.receive(peer.seal(None, b"on")) == (OK, (2, b"on"))


def test_a_beacon_is_signed_as_documented():
    network, node, _ = keyed_pair()
    since = network.now
    network.run(60)
    beacons = network.packets(lambda p: p.type == wire.BEACON and p.source == 1, since)
    key, index = node.broadcast_key()
    assert len(beacons) >= 2
    for counter, beacon in enumerate(beacons, beacons[0].value):
        assert (beacon.number, beacon.value) == (index, counter)
        assert beacon.id == wire.beacon_mac(key, beacon.part, counter)
    assert node.seal(None, b"next") == indexed(key, index, 1, None, counter + 1, b"next")


def test_the_counter_never_wraps_and_the_index_skips_the_pairwise_ones():
    network, node, peer = keyed_pair(store=IN_RAM)
    indices = []
    for _ in range(255):
        node.set_send_counter(None, LAST)
        assert node.seal(None, b"spent") == NO_KEY
        network.run(32)
        assert peer.receive(node.seal(None, b"on")) == (OK, (1, b"on"))
        indices.append(node.broadcast_key()[1])
    assert indices == [*range(2, 255), 1, 2]
