"""Forgeries, replays, insiders and older epochs: what each can make a node spend."""

import random

import pytest

from support import link_wire as wire
from support.link_admission import accepted, answers, fail_a_handshake, only_from
from support.link_network import AUTH, CERTIFICATE, KID, NO_KEY, OK, Network, Node, trust_at
from support.link_wire import Packet
from support.targets import KINDS

PERIOD = 16.384
MICAZ = 6  # seconds of computation for each side of a handshake
OFFER = Packet(2, 1, wire.OFFER, 7)


def lone_node(kind="host", **options):
    network = Network(kind=kind)
    node = network.add(1, **options)
    network.run(0.2)
    return network, node


def flood(network, nodes, seconds, draw, rate=10):
    for _ in range(int(rate * seconds)):
        frame = draw()
        for node in nodes:
            node.receive(frame)
        network.run(1 / rate)


def unsecured_from(network, source, since=0):
    return network.packets(lambda p: p.type and p.source == source, since)


@pytest.mark.parametrize("kind", KINDS)
def test_the_tag_covers_every_bit_from_the_pan_id_on(kind):
    network, node = lone_node(kind)
    assert accepted(network, node, 2, 7)
    frame = wire.fragments(2, 1, 7, 1, bytes(100))[1].frame()
    for at in range(3, len(frame)):
        for bit in range(8) if kind == "host" else [at % 8]:
            altered = frame[:at] + bytes([frame[at] ^ 1 << bit]) + frame[at + 1 :]
            assert node.receive(altered)[0] != OK
    assert node.receive(wire.parse(frame).frame(key=bytes(16)))[0] == AUTH
    assert node.counters()["unauthentic"] > len(frame) / 2
    network.run(1.2)
    assert network.packets(lambda p: p.type == wire.REQUEST)[-1].detail == 0
    node.receive(frame)
    network.run(1.2)
    assert network.packets(lambda p: p.type == wire.REQUEST)[-1].detail == 0b10


@pytest.mark.parametrize("change", [{"source": 3}, {"id": 8}, {"epoch": 4}])
def test_a_fragment_of_another_peer_handshake_or_epoch_is_not_buffered(change):
    network, node = lone_node(trust=trust_at(5))
    assert accepted(network, node, 2, 7, epoch=5)
    (fragment,) = wire.fragments(2, 1, 7, 1, b"junk")
    answers(network, node, fragment._replace(**{"epoch": 5} | change))
    assert node.count("start") == 0
    answers(network, node, fragment._replace(epoch=5))
    assert node.count("start") == 1


def spoil_by_reboot(network, node):
    node.boot()
    network.run(0.2)


def spoil_by_use(network, node):
    assert fail_a_handshake(network, node, 3)


@pytest.mark.parametrize(
    ("source", "spoil", "good"),
    [
        (2, lambda network, _: network.run(PERIOD), True),
        (2, lambda network, _: network.run(2 * PERIOD), False),
        (4, lambda *_: None, False),
        (2, spoil_by_reboot, False),
        (2, spoil_by_use, False),
    ],
    ids=["next period", "too late", "other address", "rebooted", "one handshake later"],
)
def test_an_answer_holds_for_one_address_one_handshake_and_a_short_time(source, spoil, good):
    network, node = lone_node()
    (challenge,) = answers(network, node, OFFER)
    spoil(network, node)
    (reply,) = answers(network, node, OFFER._replace(source=source, value=challenge.value))
    assert reply.type == (wire.REQUEST if good else wire.CHALLENGE)


def test_a_challenge_costs_no_state():
    network, node = lone_node(slots=1)
    (challenge,) = answers(network, node, OFFER)
    for source in range(10, 200):
        answers(network, node, OFFER._replace(source=source))
    (reply,) = answers(network, node, OFFER._replace(value=challenge.value))
    assert reply.type == wire.REQUEST


def recorded_exchanges():
    """Node 1 has been initiator and responder, in full and resuming. Gives all that it was sent."""
    network = Network().populate([(1, 2)])
    for initiator in 1, 2:
        only_from(network, initiator)
        for boot in Node.forget, Node.boot:
            boot(network.nodes[initiator])
            network.converge(20)
            network.run(2)
    network.tamper = lambda packet: packet
    ends = [event for event in network.nodes[1].events if event.kind == "end"]
    assert len({(event.initiator, event.resumed) for event in ends}) == 4
    return network, [packet.frame() for packet in unsecured_from(network, 2)]


@pytest.mark.parametrize("rebooted", [False, True])
def test_whole_recorded_exchanges_start_nothing(rebooted):
    network, tape = recorded_exchanges()
    node, peer = network.nodes.values()
    if rebooted:
        peer.on = False
        node.boot()
        network.run(0.1)
    events, key, steps, since = len(node.events), node.key(2), node.steps, network.now
    for _ in range(20):
        for frame in tape:
            node.receive(frame)
            network.run(0.1)
    assert (node.events[events:], node.key(2), node.steps) == ([], key, steps)
    assert not [p for p in unsecured_from(network, 1, since) if p.type == wire.REQUEST]


def test_replays_within_a_handshake_draw_nothing_and_put_nothing_off(credentials):
    network = Network(seconds=40, credentials=credentials).populate([(1, 2)])
    lost = []

    def lose_message_3_once(packet):
        if packet.carries(3) and not lost:
            return lost.append(packet)
        return packet

    network.tamper = lose_message_3_once
    network.run(30, until=lambda: network.packets(lambda p: p.carries(1)))
    start = network.now
    while not network.is_keyed(1, 2):
        assert network.now - start < 100_000
        for packet in network.packets(lambda p: p.type in (wire.REQUEST, wire.NOTICE))[-4:]:
            network.nodes[packet.destination].receive(packet.frame())
        network.run(0.5)
    requests = network.packets(lambda p: p.type == wire.REQUEST)
    assert len(network.packets(lambda p: p.type == wire.NOTICE)) <= len(requests) <= 25
    assert (
        lost
        and len(network.packets(lambda p: p.carries(3)))
        == {CERTIFICATE: 3, KID: 1}[credentials] + 1
    )


def stale_offers(draw):
    """All that eight past neighbours ever asked of node 1."""
    kind = draw.choice([wire.OFFER, wire.OFFER, wire.REQUEST, wire.CHALLENGE])
    return Packet(draw.randrange(10, 18), 1, kind, draw.getrandbits(32), 1, value=1).frame()


def stale_beacons(draw):
    """Recorded all over a network of 200 nodes."""
    return Packet(draw.randrange(10, 210), None, wire.BEACON, detail=wire.SOLICIT).frame()


def forged_frames(draw):
    source, key = draw.randrange(2, 60_000), draw.randbytes(16)
    ahead = Packet(source, None, wire.BEACON, epoch=9).frame(key=key)
    return draw.choice([ahead, wire.secure(key, source, 1, 5, b"forged")])


# The most that node 1 may send in a period: replies, offers and beacons.
FLOODS = {stale_offers: 8 + 1 + 1, stale_beacons: 1 + 6, forged_frames: 1 + 1}


@pytest.mark.parametrize(
    "seed", [1, *(pytest.param(n, marks=pytest.mark.long) for n in range(2, 21))]
)
@pytest.mark.parametrize("source", FLOODS, ids=lambda source: source.__name__)
def test_a_flood_draws_few_frames_and_keeps_no_newcomer_out(source, seed):
    network, draw = Network(seed, MICAZ), random.Random(seed)
    network.edges = [(1, 2), (1, 3)]
    node, _ = network.add(1), network.add(2)
    network.converge(30, [(1, 2)])
    flood(network, [node], 100, lambda: source(draw), rate=4)  # spends what was saved up
    since, steps = network.now, node.steps
    flood(network, [node], 4 * PERIOD, lambda: source(draw))
    assert len(unsecured_from(network, 1, since)) <= 5 * FLOODS[source]
    assert node.steps == steps and network.is_keyed(1, 2)

    newcomer, start = network.add(3), network.now
    while not network.is_keyed(1, 3):
        assert network.now - start < 60_000
        flood(network, [node, newcomer], 1, lambda: source(draw))
    assert node.outcomes() == ["ok", "ok"]


@pytest.mark.parametrize("replayed", [1, 2])
def test_a_flood_of_its_own_old_packets_does_not_keep_a_rebooted_node_out(replayed):
    network, _ = recorded_exchanges()
    tape = [packet.frame() for packet in unsecured_from(network, replayed)]
    target, draw = network.nodes[3 - replayed], random.Random(1)
    flood(network, [target], 20, lambda: draw.choice(tape))
    network.nodes[2].boot()
    start = network.now
    while not network.is_keyed(1, 2):
        assert network.now - start < 60_000
        flood(network, [target], 1, lambda: draw.choice(tape))


def test_replays_evict_no_node_that_has_answered():
    network, node = lone_node(slots=1)
    node.receive(Packet(2, None, wire.BEACON).frame())
    network.run(0.5)
    (offer,) = network.packets(lambda p: p.type == wire.OFFER)
    node.receive(Packet(2, 1, wire.NOTICE, offer.id, wire.BUSY, 16).frame())
    since, first, draw = network.now, len(network.sent), random.Random(1)
    flood(network, [node], 25, lambda: draw.choice([stale_offers, stale_beacons])(draw))
    again = [time for time, p in network.sent[first:] if p[1:3] == (2, wire.OFFER)]
    assert again and again[0] >= since + 16_000, "it kept its slot, and the wait that it asked for"


def test_a_member_that_keeps_rebooting_is_rationed():
    """It has lost its stored secret each time. test_resumption.py has one that keeps it."""
    network = Network().populate([(1, 2)])
    for _ in range(180):
        network.run(20)
        network.nodes[2].forget()
    assert 6 < network.nodes[1].count("start") <= 6 + 3600 // 262 + 1
    network.converge(400)


def test_an_insider_with_many_addresses_is_rationed():
    network, node = lone_node()
    taken = 0
    for source in range(10, 10 + 300):
        if accepted(network, node, source, 7):
            taken += 1
            node.receive(Packet(source, 1, wire.NOTICE, 7, wire.UNKNOWN).frame())
        network.run(6)
    assert 32 < taken <= 32 + network.now // 65_536 + 1


def test_a_new_node_with_eight_neighbours_is_not_slowed():
    network = Network(seconds=MICAZ).populate([(1, peer) for peer in range(2, 10)])
    network.converge(8 * (2 * MICAZ + 2))
    assert not network.packets(lambda p: p.type == wire.NOTICE and p.number == wire.DECLINED)


@pytest.mark.parametrize(
    ("epoch", "oldest", "status"),
    [(20, 0, OK), (4, 0, OK), (3, 0, AUTH), (18, 18, OK), (17, 18, AUTH), (21, 0, NO_KEY)],
)
def test_which_epochs_are_admitted(epoch, oldest, status):
    network, node = lone_node(trust=trust_at(20, oldest))
    assert node.receive(OFFER._replace(epoch=epoch).frame())[0] == status
    assert accepted(network, node, 2, 7, epoch) == (status == OK)


@pytest.mark.parametrize("late", [1, 2])
def test_a_node_that_is_behind_is_keyed_in_its_own_epoch(late):
    network, epochs = Network(), {1: 20, 2: 4}
    network.edges = [(1, 2)]
    for node in 3 - late, late:
        network.run(300)
        network.add(node, trust=trust_at(epochs[node]))
    network.converge(12)
    assert {p.epoch for p in network.packets(lambda p: p.type == wire.FRAGMENT)} == {4}


def test_an_older_key_buys_few_handshakes_and_shuts_no_address_out():
    network, node = lone_node(trust=trust_at(5))
    assert fail_a_handshake(network, node, 2, epoch=4)
    assert not accepted(network, node, 2, 8, epoch=4)
    assert fail_a_handshake(network, node, 2, epoch=5)
    started = 1
    for source in range(10, 10 + 120):
        started += fail_a_handshake(network, node, source, epoch=4)
        network.run(30)
    assert 3 < started <= 3 + 4
