"""Runs networks of many nodes with `motekey sim`, and counts from their consoles alone."""

import itertools
import math
import random
import re
from collections import Counter

from support import scenarios
from support.firmware import APPS

RANGE = 50
SAMPLE, READING = r"sample number=(\d+)", r"reading node=(?P<source>\d+) number=(?P<number>\d+)"
PUT, GOT = r"put (\d+)", r"got (?P<number>\d+) from (?P<source>\d+)"

MOBILITY = """<plugin>org.contikios.cooja.plugins.Mobility
<plugin_config><positions>[CONFIG_DIR]/positions.dat</positions></plugin_config></plugin>"""


def room(count, seed):
    """Nodes that are all in range of each other."""
    draw = random.Random(seed)
    return [(node, draw.uniform(0, 30), draw.uniform(0, 30)) for node in range(1, count + 1)]


def grid(side, spacing=40):
    return [(n + 1, n % side * spacing, n // side * spacing) for n in range(side * side)]


def field(count, neighbours, seed):
    """Nodes at random, connected, in a square that gives each that many neighbours on average."""
    draw = random.Random(seed)
    while True:
        places = [(draw.random(), draw.random()) for _ in range(count)]
        gaps = sorted(math.dist(a, b) for i, a in enumerate(places) for b in places[:i])
        scale = RANGE / gaps[count * neighbours // 2]
        reached = {places[0]}
        for _ in places:
            reached |= {a for a in places for b in reached if math.dist(a, b) * scale < RANGE}
        if len(reached) == count:
            return [(node, x * scale, y * scale) for node, (x, y) in enumerate(places, 1)]


def walk(corners):
    """A place for each metre of the way."""
    return [
        tuple(p + (q - p) * metre / math.dist(a, b) for p, q in zip(a, b, strict=True))
        for a, b in itertools.pairwise(corners)
        for metre in range(int(math.dist(a, b)))
    ]


class Run:
    def __init__(self, folder, motes, app, seconds, seed, *flags, plugin=""):
        self.out, self.seconds = folder / "out", seconds
        text = scenarios.csc(motes).replace("</simconf>", plugin + "</simconf>")
        app = APPS / app if (APPS / app).is_dir() else app
        flags = "--app", app, "--duration", seconds, "--seed", seed, *flags
        scenarios.succeed(scenarios.save(folder, text), self.out, *flags)
        rows = (line.split("\t", 2) for line in (self.out / "serial.log").read_text().splitlines())
        self.lines = [(float(time), int(node[3:]), text) for time, node, text in rows]

    def find(self, pattern):
        """The time, the node and the match of each line that has one."""
        found = ((time, node, re.search(pattern, text)) for time, node, text in self.lines)
        return [each for each in found if each[2]]

    def first_heard(self, since=0):
        """When the sink first printed a reading of each other node."""
        first = {}
        for time, _, match in self.find(READING):
            if time >= since and match["source"] != "1":
                first.setdefault(int(match["source"]), time)
        return first

    def arrivals(self, since, until, sent=SAMPLE, received=READING, receivers=(1,), senders=None):
        """For each packet that was sent between those times, and each of its receivers, how often
        it arrived. No sender may reboot, since its numbers would start again."""
        heard = Counter(
            (node, int(match["source"]), int(match["number"]))
            for _, node, match in self.find(received)
        )
        return [
            heard[receiver, node, int(match[1])]
            for time, node, match in self.find(sent)
            for receiver in receivers
            if since <= time <= until and node != receiver and node in (senders or [node])
        ]


def share(arrivals):
    return sum(map(bool, arrivals)) / len(arrivals)
