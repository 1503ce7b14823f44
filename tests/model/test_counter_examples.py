"""What the model found only with several deviations, each as one short run."""

from support import link_resumption
from support import link_wire as wire
from support.link_network import Secured
from support.link_post import Post, acquainted


def pair():
    network = acquainted([(1, 2)])
    network.converge(10)
    network.run(60)
    return network, network.nodes[1], network.nodes[2]


def without_hellos_from(node):
    return lambda packet: None if isinstance(packet, Secured) and packet.source == node else packet


def test_a_rebooted_node_acknowledges_no_data_while_its_peer_may_go_back_to_the_old_key():
    network, one, two = pair()
    under_the_old_key = one.seal(2, b"reading")
    network.tamper = without_hellos_from(2)
    since = len(network.sent)
    two.boot()
    network.run(5)
    hellos = {packet.source for _, packet in network.sent[since:] if isinstance(packet, Secured)}
    assert hellos == {1, 2}
    assert not two.would_take(under_the_old_key)
    assert not two.receive(under_the_old_key)[1]


def test_a_frame_under_a_key_that_is_being_confirmed_is_not_sealed_again():
    """The event that is about to come would vouch that it never arrived."""
    network, one, two = pair()
    network.tamper = lambda packet: None
    two.boot()
    network.run(20)
    lose_hellos = without_hellos_from(1)
    network.tamper = lambda packet: (
        None if (packet.source, packet.type) == (2, wire.OFFER) else lose_hellos(packet)
    )
    assert not two.receive(one.seal(2, b"draws the notice"))[1]
    network.wake(two, network.now)
    network.run(4)

    frame = one.seal(2, b"reading")
    assert two.receive(frame)[1][1] == b"reading"
    assert not one.unseal(frame)


def test_a_full_node_that_has_lost_a_senders_key_and_secret_says_so():
    network = acquainted([(1, 2), (2, 3)], slots={2: 1})
    post, hub = Post(network), network.nodes[2]
    network.run(20)
    post.send(1, 2)
    network.run(5)
    assert network.is_keyed(1, 2)

    hub.poke(link_resumption.record_at(hub.eeprom, 0), b"\xff" * 32)
    network.tamper = lambda packet: None if 1 in (packet.source, packet.destination) else packet
    hub.boot()
    network.run(20)
    assert network.is_keyed(2, 3) and network.nodes[1].is_keyed(2)

    network.tamper = lambda packet: packet
    post.every(5, 1, 2)
    network.run(40)
    assert len(post.delivered) > 1
