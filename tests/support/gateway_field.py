"""A sink and relays around such nodes, from the same page; and a gateway in their time."""

import heapq
import itertools
import os
import random
import select
import threading
import time
import tty
from contextlib import contextmanager

from motekey.authority import simulation
from motekey.gateway.core import Gateway
from motekey.gateway.credentials import Credentials, Roster
from motekey.gateway.store import Store
from motekey.gateway.surroundings import Surroundings
from support.gateway_node import Node

OURS = b"[INFO: motekey   ] "
LISTENS_S = 28


def chain(hops):
    return {node: node - 1 for node in range(1, hops + 2)}


def star(count):
    return {1: 0} | dict.fromkeys(range(2, count + 2), 1)


class Field:
    """`parents` has each node's, and 0 for the sink. Relays without an identity only forward.

    `type` takes the host's bytes, `advance` moves the time, and `take` gives the console's.
    """

    def __init__(self, parents, identities, gateway, hop_s=0.3):
        self.now, self.hop_s, self.parents = 0.0, hop_s, dict(parents)
        self.sink = next(node for node, parent in parents.items() if not parent)
        self.signposts, self.signed = {}, b""
        self.ups, self.downs, self.lines = [], [], []  # the first two: the node and the body
        self.loses = lambda way, node, body: False
        self.has_room = lambda: True
        self.has_gateway = True
        self.awake_until = -1.0
        self._events, self._order = [], itertools.count()
        self._typed, self._said = b"", b""
        self.nodes = {}
        for node, own in identities.items():
            self.place(node, own, gateway)

    def place(self, node, own, gateway):
        self.nodes[node] = Node(own, gateway, lambda body: self.up(node, body), lambda: self.now)
        self.nodes[node].patience = 6 + 2 * self.hops(node) if self.hop_s else 0.5
        self.nodes[node].neighbours = [self.parents[node]]
        return self.nodes[node]

    def hops(self, node):
        return self.parents[node] and 1 + self.hops(self.parents[node])

    def after(self, seconds, event):
        heapq.heappush(self._events, (self.now + seconds, next(self._order), event))

    def say(self, text):
        self._said += OURS + text.encode() + b"\n"

    def inject(self, node, body, parent=1, hops=1):
        """As any relay can."""
        self.say(f"up node={node} hops={hops} bytes={parent:04x}{body.hex()}")

    def overtake(self, node, body):
        """It arrives after what that node has sent so far, and before what it sends next."""
        self.after(self.hops(node) * self.hop_s, lambda: self.inject(node, body))

    def up(self, node, body):
        assert len(body) + 2 <= 79
        self.ups.append((node, body))
        hops, parent = self.hops(node), self.parents[node]
        if not self.loses("up", node, body):
            self.after(hops * self.hop_s, lambda: self.inject(node, body, parent, hops))

    def _forward(self, at, packet):
        skip, count = packet[:2]
        if skip:
            to, packet = self.signposts.get(at), bytes([skip - 1]) + packet[1:]
        elif count:
            to, packet = int.from_bytes(packet[2:4]), bytes([0, count - 1]) + packet[4:]
            if len(packet) == 2 * count:
                self.signposts[at] = to
        else:
            if body := packet[2:]:
                self.downs.append((at, body))
                if at in self.nodes and not self.loses("down", at, body):
                    self.nodes[at].hear(body)
            return
        if to and self.are_neighbours(at, to):
            self.after(self.hop_s, lambda: self._forward(to, packet))

    def are_neighbours(self, one, other):
        return any(
            self.parents.get(a) == b or (a in self.nodes and b in self.nodes[a].neighbours)
            for a, b in ((one, other), (other, one))
        )

    def type(self, data):
        *lines, self._typed = (self._typed + data).split(b"\n")
        for line in lines:
            if line.count(0) >= 3000 or self.now < self.awake_until:
                self.awake_until = self.now + LISTENS_S
                if line.startswith(b"mk "):
                    self.lines.append(line)
                    self._answer(int(line[3:7], 16), bytes.fromhex(line[7:].decode()))

    def _answer(self, offset, data):
        if offset == 0xFFFD and self.has_gateway:
            assert 2 <= len(data) <= 84
            is_taken = data == bytes(2) or self.has_room()
            self.say(f"down sink={self.sink} taken={int(is_taken)}")
            if is_taken:
                self._forward(self.sink, data)
        elif 0x8000 <= offset < 0xFFFE and len(data) <= 16:
            at = offset - 0x8000
            self.say(f"list at={at} bytes={self.signed[at : at + 16].hex()}")

    def take(self):
        said, self._said = self._said, b""
        return said

    @property
    def deadline(self):
        if self._said:
            return self.now + 0.005
        due = [node.due for node in self.nodes.values()] + [each[0] for each in self._events[:1]]
        return min(due, default=float("inf"))

    def advance(self, now):
        self.now = max(self.now, now)
        while self._events and self._events[0][0] <= self.now:
            heapq.heappop(self._events)[2]()
        for node in self.nodes.values():
            node.tick()


class Rig:
    """A gateway's core on a field's console. `keyed` are the nodes that have an identity."""

    WALL = 1.8e9

    def __init__(self, parents, keyed=None, path=None, suite=2, method=None):
        keyed = list(parents if keyed is None else keyed)
        self.authority = simulation.authority(keyed, 1, method, suite)
        self.authority.provision_gateway()
        self.credentials = Credentials.of(self.authority)
        self.roster = Roster.of(self.authority.ledger)
        identities = {node: self.authority.identity(node) for node in keyed}
        self.field = Field(parents, identities, self.credentials)
        self.nodes, self.store = self.field.nodes, Store(path, durable=False)
        self.messages, self.notes, self.relayed = [], [], []
        self.entropy = random.Random(5).randbytes
        self.restart()

    def restart(self):
        """As after a crash. The monotonic clock starts anew."""
        self.store.abandon()
        self.started = started = self.field.now
        clocks = (lambda: self.field.now - started), (lambda: self.WALL + self.field.now)
        hearers = self.messages.append, self.notes.append, self.relayed.append
        world = Surroundings(*clocks, self.entropy, *hearers)
        self.gateway = Gateway(self.credentials, self.roster, self.store, world)
        self.gateway.connect()

    def run(self, seconds, until=lambda: False):
        """Whether `until` came true."""
        field, end = self.field, self.field.now + seconds
        while True:
            self.gateway.receive(field.take())
            field.type(self.gateway.poll())
            assert self.gateway.deadline > field.now - self.started
            if until() or field.now >= end:
                return until()
            field.advance(min(end, field.deadline, self.gateway.deadline + self.started + 1e-6))

    def settle(self, seconds=900):
        """Until every node is keyed, and has nothing to send."""
        is_idle = lambda: all(node.keys and not node.queue for node in self.nodes.values())  # noqa: E731
        assert self.run(seconds, is_idle), self.notes
        return self

    def command(self, node, payload):
        """Gives a list, which will get the outcome."""
        self.gateway.command(node, payload, (outcomes := []).append)
        return outcomes

    def outcome(self, node, payload):
        outcomes = self.command(node, payload)
        assert self.run(61, lambda: bool(outcomes))
        return outcomes[0]

    def stored(self):
        return [(each.node, each.payload) for each in self.store.messages(limit=100_000)]

    def said(self, words):
        return sum(words in note for note in self.notes)


@contextmanager
def served(field, link=None):
    """Runs the field in real time behind a pty, and gives its name. `link` is made to name it."""
    near, far = os.openpty()
    tty.setraw(far)
    os.set_blocking(near, False)
    closing, start = threading.Event(), time.monotonic() - field.now

    def carry():
        while not closing.is_set():
            if select.select([near], [], [], 0.002)[0]:
                field.type(os.read(near, 4096))
            field.advance(time.monotonic() - start)
            if (said := field.take()) and select.select([], [near], [], 0)[1]:
                os.write(near, said)

    thread = threading.Thread(target=carry)
    thread.start()
    try:
        if link:
            link.symlink_to(os.ttyname(far))
        yield os.ttyname(far)
    finally:
        closing.set()
        thread.join()
        if link:
            link.unlink()
        os.close(near)
        os.close(far)
