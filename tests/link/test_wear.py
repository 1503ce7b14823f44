"""Writes to each byte of the EEPROM, on the host's optimised build, with real curves."""

import pytest

from support import link_resumption as model
from support.link_network import Network, Node
from support.link_post import Post, star
from support.link_secured import hello

ENDURANCE, HOUR, YEAR = 100_000, 3600, 365.25 * 24
CHEAPEST = -23  # the suite


def network_of(senders, slots):
    network = Network(kind="quick", delay=1)
    network.edges = star(senders)
    for node in range(1, senders + 2):
        network.add(network.identity(node, suite=CHEAPEST), slots=slots if node == 1 else 20)
    return network, network.nodes[1]


def years(network, node, first, hours):
    """Runs, and gives the life of the most worn byte if each goes on as in the last `hours`."""
    network.run(first * HOUR)
    start = node.wear
    for _ in range(hours):
        network.run(HOUR)
        network.sent.clear(), network.frames.clear()
    life, at = min(
        ((ENDURANCE - before) / (after - before) * hours / YEAR, at)
        for at, (before, after) in enumerate(zip(start, node.wear, strict=True))
        if after > before
    )
    part = "a record" if at < model.record_at(node.eeprom, 32) else "a home"
    print(
        f"\nbyte {at}, in {part}: {node.wear[at] - start[at]} writes in {hours} h, {life:.2f} years"
    )
    return life


@pytest.mark.long
def test_a_hub_with_30_senders_lasts_ten_years():
    """Each sends every minute, and hears only the hub."""
    network, hub = network_of(30, 20)
    post = Post(network)
    for sender in range(2, 32):
        post.every(60 + sender / 100, sender, 1)  # so that their order changes
    life = years(network, hub, 1, 48)
    print(f"{len(post.delivered)} of {len(post.sent)} delivered;", end=" ")
    print({kind: hub.keyings().count(kind) for kind in ("full", "resumed")})
    assert life >= 10 and hub.keyings().count("resumed") > 48 * 60 * 9
    assert len(set(post.delivered)) == len(post.delivered) >= len(post.sent) - 2


def claim_a_move(node):
    if record := model.records(node.eeprom).get(1):
        ahead = record._replace(moves=record.moves + 1, secret=model.moved(record.secret))
        node.poke(model.record_at(node.eeprom, 0), ahead.encode())
    node.boot()


def change_broadcast_keys(node):
    if node.is_keyed(1):
        draw = node._network.random.randbytes
        node.say(1, hello(draw(16), 1 + draw(1)[0] % 254, 0, next_key=draw(16)))


def send_a_burst(node):
    """The busiest stays, so each in turn takes another's home."""
    for _ in range(15):
        if isinstance(frame := node.seal(1, b"busy"), bytes):
            node._network.nodes[1].receive(frame)


# What the insiders do, one at a time and at random; how many they are; and every so many seconds.
INSIDERS = {
    "reboots": ([Node.boot], 1, 17),
    "more moves": ([claim_a_move], 1, 17),
    "broadcast keys": ([change_broadcast_keys], 1, 3),
    "evictions": ([send_a_burst], 5, 5),
    "full handshakes": ([Node.forget], 1, 60),
    "all of these": (
        [Node.boot, claim_a_move, change_broadcast_keys, send_a_burst, Node.forget],
        3,
        8,
    ),
}
QUICK = ("full handshakes",)


@pytest.mark.parametrize(
    "name",
    [pytest.param(name, marks=[pytest.mark.long] * (name not in QUICK)) for name in INSIDERS],
)
def test_any_node_lasts_a_year_under_insiders(name):
    """The smallest table that is parked has the fewest homes to share the wear."""
    deeds, count, seconds = INSIDERS[name]
    network, victim = network_of(count, 2)

    def act():
        network.random.choice(deeds)(network.nodes[2 + network.random.randrange(count)])
        network.after(seconds, act)

    network.after(10, act)
    assert 1 <= years(network, victim, 2, 7) < 10, "or the insiders did not bite"
