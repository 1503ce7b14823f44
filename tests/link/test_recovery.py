"""Each step of a handshake can be lost, and either node can reboot at it."""

import pytest

from support import link_wire as wire
from support.link_network import AUTH, CERTIFICATE, KID, OK, Network, Node
from support.link_secured import lose, lose_nothing

FRAGMENTS = {CERTIFICATE: (1, 4, 3, 1), KID: (1, 2, 1, 1)}  # of each message


@pytest.mark.parametrize(
    ("credentials", "message", "index"),
    [
        (credentials, message, index)
        for credentials, counts in FRAGMENTS.items()
        for message, count in enumerate(counts, 1)
        for index in range(count)
    ],
)
def test_a_lost_fragment_alone_is_repeated_byte_for_byte(credentials, message, index):
    network = Network(credentials=credentials).populate([(1, 2)])
    lost = lose(network, lambda p: p.carries(message) and p.detail == index, 3)
    network.converge(20)
    sent = network.packets(lambda p: p.type == wire.FRAGMENT)
    assert sent.count(lost[0]) == 4 and len(sent) == sum(FRAGMENTS[credentials]) + 3
    assert [node.outcomes() for node in network.nodes.values()] == [["ok"], ["ok"]]


def test_message_4_is_still_repeated_while_another_node_presses():
    network = Network()
    network.edges = [(1, 2), (1, 3)]
    for node in (1, 2, 3):
        network.add(node)
    lost = []

    def tamper(packet):
        if packet.carries(4) and len(lost) < 4:
            return lost.append(packet)
        return None if (packet.source, packet.type) == (1, wire.OFFER) else packet

    network.tamper = tamper
    network.converge(40)
    assert len(set(lost)) == 1
    assert network.nodes[1].outcomes() == ["ok", "ok"]


@pytest.mark.parametrize(("credentials", "seconds"), [(CERTIFICATE, 12), (KID, 10)])
def test_a_message_4_that_never_arrives_leads_to_a_new_handshake(credentials, seconds):
    """It takes a back-off of 4 to 6 s, and the wait for the next offer after that."""
    network = Network(credentials=credentials).populate([(1, 2)])
    lost = lose(network, lambda p: p.carries(4))
    network.run(5, until=lambda: lost)
    responder, initiator = (network.nodes[node] for node in lost[0][:2])
    unconfirmed = responder.key(initiator.id)
    network.run(40, until=initiator.outcomes)
    assert initiator.outcomes() == ["timeout"] and initiator.key(responder.id) is None
    lose_nothing(network)
    network.converge(seconds)
    assert responder.key(initiator.id) != unconfirmed


@pytest.mark.parametrize("message", [1, 2, 3, 4])
@pytest.mark.parametrize("who", ["source", "destination"])
def test_a_reboot_at_any_message_is_survived(message, who):
    network = Network(seconds=6).populate([(1, 2)])
    network.run(30, until=lambda: network.packets(lambda p: p.carries(message)))
    packet = network.packets(lambda p: p.carries(message))[0]
    network.run(0.02)
    network.nodes[getattr(packet, who)].boot()
    network.converge(70)
    other = network.nodes[3 - getattr(packet, who)]
    network.run(5)
    assert other.count("start") == other.count("end")


@pytest.mark.parametrize(("boot", "message"), [(Node.forget, 3), (Node.boot, 10)])
def test_the_old_key_works_until_the_new_handshake_is_authenticated(boot, message):
    network = Network().populate([(1, 2)])
    network.run(1000)
    steady, rebooted = network.nodes.values()
    old = steady.key(2)
    frames = [rebooted.seal(1, bytes([n])) for n in range(2)]
    boot(rebooted)
    lost = lose(network, lambda p: p.carries(message), 1)
    network.run(5, until=lambda: lost)
    assert steady.key(2) == old and steady.receive(frames[0]) == (OK, (2, b"\0"))

    network.converge(16)
    network.run(48)
    assert steady.key(2) != old and steady.receive(frames[1]) == (AUTH, None)
    assert steady.receive(rebooted.seal(1, b"back")) == (OK, (2, b"back"))


def test_a_rebooted_node_that_hears_only_data_offers():
    network = Network().populate([(1, 2)])
    network.converge(4)
    lose(network, lambda p: p.type == wire.BEACON)
    network.nodes[2].boot()
    network.nodes[2].receive(network.nodes[1].seal(2, b"under the old key"))
    network.converge(4)


def test_a_peer_that_is_deaf_while_it_computes_is_waited_for():
    network = Network(seconds=25).populate([(1, 2)])
    lose(network, lambda p: p.type == wire.NOTICE and p.number == wire.WORKING)
    network.converge(70)
    assert network.nodes[1].outcomes() == network.nodes[2].outcomes() == ["ok"]


def test_a_peer_that_dies_frees_the_node_and_is_no_longer_called():
    network = Network(seconds=6).populate([(1, 2)])
    network.run(30, until=lambda: network.packets(lambda p: p.carries(1)))
    network.run(0.02)
    network.nodes[2].on = False
    network.run(45, until=network.nodes[1].outcomes)
    assert network.nodes[1].outcomes() == ["timeout"]
    network.run(4200)
    assert len(network.packets(lambda p: p.type == wire.OFFER, since=600_000)) <= 3600 // 128 + 1
