"""Steps of admission that a test takes by hand, on a link_network.Network."""

from support import link_wire as wire
from support.link_wire import Packet


def only_from(network, initiator):
    network.tamper = lambda p: None if p.type == wire.OFFER and p.source != initiator else p


def answers(network, node, packet):
    """What `node` sends to the packet's source at once."""
    first = len(network.sent)
    node.receive(packet.frame())
    network.run(0.01)
    return [p for _, p in network.sent[first:] if p.type and p[:2] == (node.id, packet.source)]


def accepted(network, node, source, handshake, epoch=0, flags=0):
    """Offers, and answers the challenge. Gives whether the node then asks for the first message."""
    offer = Packet(source, node.id, wire.OFFER, handshake, detail=flags, epoch=epoch)
    for challenge in answers(network, node, offer):
        if challenge.type == wire.CHALLENGE:
            replies = answers(network, node, offer._replace(value=challenge.value))
            return any(p.type == wire.REQUEST and p.id == handshake for p in replies)
    return False


def fail_a_handshake(network, node, source, epoch=0):
    """Gives whether the node let it start."""
    if not accepted(network, node, source, 7, epoch):
        return False
    node.receive(wire.fragments(source, 1, 7, 1, b"junk")[0]._replace(epoch=epoch).frame())
    network.run(0.01)
    return True
