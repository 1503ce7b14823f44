"""An application and its MAC on a link_network.Network, as <motekey/link.h> tells them to act."""

from collections import Counter

from support import link_resumption
from support.link_network import NO_KEY, TRUST, Network
from support.link_resumption import Record


class Post:
    """Data takes a millisecond, so on a network whose `delay` is 1 all frames keep their order."""

    def __init__(self, network):
        assert network.delay == 1
        self._network, self._waiting, self._seen = network, {}, Counter()
        self.sent, self.delivered, self.frames = [], [], []
        self.unacknowledged = 0
        network.after_turn = self._take_events

    def send(self, source, destination):
        self.sent.append(payload := b"number %d" % len(self.sent))
        self._seal(source, destination, payload)

    def every(self, seconds, source, destination):
        def again():
            self.send(source, destination)
            self._network.after(seconds, again)

        self._network.after(self._network.random.uniform(0, seconds), again)

    def assert_each_arrived_once(self):
        assert sorted(self.delivered) == sorted(self.sent)

    def _wait(self, source, destination, payload, sealed_at=None):
        if source not in self._waiting:
            self._seen[source] = len(self._network.nodes[source].events)
        self._waiting.setdefault(source, []).append((destination, payload, sealed_at))

    def _seal(self, source, destination, payload):
        network, sealed_at = self._network, self._network.now
        sender, receiver = network.nodes[source], network.nodes[destination]
        frame = sender.seal(destination, payload)

        def arrive():
            self.frames.append((destination, frame))
            acknowledged = receiver.would_take(frame)
            data = receiver.receive(frame)[1]
            assert data or not acknowledged, "acknowledged, and then discarded"
            if data:
                self.delivered.append(data[1])
            if not acknowledged:
                self.unacknowledged += 1
                network.after(0.002, give_back)

        def give_back():
            if unsealed := sender.unseal(frame):
                self._wait(source, destination, unsealed, sealed_at)

        if frame == NO_KEY:
            self._wait(source, destination, payload)
        else:
            network.after(0.001, arrive)

    def _take_events(self, node):
        if node.id not in self._waiting:
            return
        keyed = {e.peer: e for e in node.events[self._seen[node.id] :] if e.kind == "keyed"}
        self._seen[node.id] = len(node.events)
        for destination, payload, sealed_at in self._waiting.pop(node.id):
            if destination not in keyed:
                self._wait(node.id, destination, payload, sealed_at)
            elif (
                sealed_at is None
                or self._network.now - sealed_at < 1000 * keyed[destination].unheard
            ):
                self._seal(node.id, destination, payload)


def give_record(node, record):
    """As if a full handshake had left it. The node must boot before it runs."""
    eeprom = node.eeprom
    node.poke(
        link_resumption.record_at(eeprom, len(link_resumption.records(eeprom))), record.encode()
    )


def acquainted(edges, slots=None, avr=None, trust=TRUST, **options):
    """A network whose neighbours have met, and have all just booted. `slots` goes by node."""
    network = Network(**{"delay": 1} | options)
    network.edges = list(edges)
    for node in sorted({node for edge in edges for node in edge}):
        size = {"slots": slots[node]} if node in (slots or {}) else {}
        network.add(node, kind="avr" if node == avr else None, trust=trust, **size)
    for a, b in edges:
        secret = network.random.randbytes(16)
        give_record(network.nodes[a], Record(b, 1, 0xFF, 0, secret))
        give_record(network.nodes[b], Record(a, 1, 0xFF, 0, secret))
    for node in network.nodes.values():
        node.boot()
    return network


def star(senders):
    return [(1, node) for node in range(2, 2 + senders)]


def keyed_with(node, peers):
    return [peer for peer in peers if node.is_keyed(peer)]
