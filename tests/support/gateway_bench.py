"""The gateway's core on the console of a real firmware, with a sink that may be hostile."""

import random
import re

from motekey.authority import simulation
from motekey.gateway.core import Gateway
from motekey.gateway.credentials import Credentials, Roster
from motekey.gateway.store import Store
from motekey.gateway.surroundings import Surroundings
from motekey.suites import SUITES
from support.firmware import Bench

DOWN, NOTHING = b"mk fffd", bytes(2)
STEP_S = 0.05


class Desk:
    """`holds` chooses the packets that the sink takes and keeps back."""

    def __init__(self, authority, now, credentials=None):
        self.store, self.notes, self.ups, self.downs = Store(None, durable=False), [], [], []
        self.holds = lambda packet: False
        world = Surroundings(now, now, random.Random(5).randbytes, [].append, self.notes.append)
        credentials = credentials or Credentials.of(authority)
        self.gateway = Gateway(credentials, Roster.of(authority.ledger), self.store, world)
        self.gateway.connect()

    def answer(self, lines):
        """What to type at the sink, which has printed those."""
        for line in lines:
            if up := re.search(rb"up node=(\d+) hops=\d+ bytes=....(\w+)", line):
                self.ups.append((int(up[1]), bytes.fromhex(up[2].decode())))
            self.gateway.receive(line + b"\n")
        before, is_packet, digits = (typed := self.gateway.poll()).partition(DOWN)
        if is_packet and (packet := bytes.fromhex(digits.decode())) != NOTHING:
            self.downs.append(packet)
            if self.holds(packet):
                return before + line_of(NOTHING)
        return typed

    def command(self, node, payload):
        """Gives a list, which will get the outcome."""
        self.gateway.command(node, payload, (outcomes := []).append)
        return outcomes

    def stored(self, node):
        return [each.payload for each in self.store.messages() if each.node == node]


def line_of(packet):
    return DOWN + packet.hex().encode() + b"\n"


def body_of(packet):
    return packet[2 + 2 * packet[1] :]


def authority_of(nodes, suite="p256", method=None):
    authority = simulation.authority(nodes, 7, method, SUITES[suite].id)
    authority.provision_gateway()
    return authority


class Wired(Bench):
    """Nodes in a line, of which the first is the sink."""

    def __init__(self, app, count, suite="p256", method=None):
        self.authority = authority_of(range(1, count + 1), suite, method)
        images = {node: self.authority.image(node) for node in range(1, count + 1)}
        super().__init__(app, images, width=count, suite=suite)
        self.plug_in()

    def plug_in(self, credentials=None):
        """A gateway with an empty database."""
        self.desk = Desk(self.authority, lambda: self.network.time, credentials)

    def serve(self, seconds, until=lambda: False):
        end = self.network.time + seconds
        while self.network.time < end and not until():
            lines = [line.data for line in self.run(STEP_S) if line.node == 1]
            self.nodes[1].serial_write(self.desk.answer(lines))
        return until()

    def settle(self):
        """Until a message of each node has been stored."""
        assert self.serve(300, lambda: all(map(self.desk.stored, self.nodes))), self.desk.notes
        self.serve(10)
        return self

    def inject(self, packet, seconds=1.0):
        """As the sink or a relay can. The gateway sees nothing of it."""
        self.nodes[1].serial_write(line_of(packet))
        assert self.said(1, "taken=1", self.run(seconds))
