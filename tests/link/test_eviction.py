"""More neighbours than slots: who gets in, who stays, and that nothing is lost."""

import itertools
import random

import pytest

from support import link_wire as wire
from support.link_admission import accepted, fail_a_handshake
from support.link_network import IN_RAM, NO_KEY, OK, PARKED, READ_ONLY, Network, stranger
from support.link_post import Post, acquainted, keyed_with, star
from support.link_resumption import parked_keys, records
from support.link_secured import GOODBYE, GOODBYE_TOO, OWN_INDEX, indexed, is_goodbye, lose, opened
from support.link_wire import Packet


def evictions(node):
    return [peer for peer, cause in node.causes("lost") if cause == "evicted"]


def full_hub(late=1, **options):
    """Node 1 has links to 2 and 3, and no more slots. It has met those from 4 on, which are off."""
    network = acquainted(star(2 + late), {1: 2}, **options)
    for node in range(4, 4 + late):
        network.nodes[node].on = False
    network.converge(10, star(2))
    network.run(40)
    return network, network.nodes[1], Post(network)


def test_twenty_are_keyed_at_once_and_thirty_two_can_be_resumed():
    network = Network(kind="quick", delay=1).populate(star(20))
    hub, peers, post = network.nodes[1], range(2, 34), Post(network)
    network.converge(300)
    assert not hub.count("lost")
    for peer in peers[20:]:
        network.edges.append((1, peer))
        network.add(peer)
        network.run(60, until=lambda peer=peer: hub.is_keyed(peer))
    network.run(5)
    assert sorted(records(hub.eeprom)) == list(peers)
    for peer in [*peers, *peers]:
        post.send(*((peer, 1) if peer % 2 else (1, peer)))
        network.run(5)
        assert len(keyed_with(hub, peers)) == 20 or hub.events[-1].time > network.now - 100
    post.assert_each_arrived_once()
    assert hub.keyings().count("full") == 32 and hub.keyings().count("resumed") >= 12


@pytest.mark.parametrize("store", [PARKED, IN_RAM, READ_ONLY])
def test_a_node_with_no_link_gets_into_a_room_of_full_tables(store):
    room = list(itertools.combinations(range(1, 10), 2))
    network = Network(kind="quick", store=store).populate(room, slots=8)
    network.converge(900)
    network.edges += [(node, 10) for node in range(1, 10)]
    late = network.add(10, slots=8)
    network.run(20, until=lambda: late.count("keyed"))
    network.run(1800)
    assert keyed_with(late, range(1, 10))
    assert all(len(keyed_with(node, range(1, 11))) <= 8 for node in network.nodes.values())
    assert sum(len(evictions(node)) for node in network.nodes.values()) <= 2 * 3, "it settles"


@pytest.mark.parametrize("store", [PARKED, IN_RAM])
def test_the_busiest_links_stay(store):
    network = acquainted(star(9), {1: 5}, store=store, kind="quick")
    hub, post, busy = network.nodes[1], Post(network), (8, 9, 10)
    post.every(5, 8, 1), post.every(5, 9, 1), post.every(5, 1, 10)
    for node in range(2, 8):
        post.every(120, node, 1)
    network.run(600)
    first = len(evictions(hub))
    network.run(1800)
    assert len(evictions(hub)) > first + 20 and not set(evictions(hub)[first:]) & set(busy)
    assert len(set(post.delivered)) == len(post.delivered) >= len(post.sent) - 1


def test_the_goodbye_and_its_answer_are_as_documented():
    network, hub, _ = full_hub()
    keys = {peer: hub.key(peer) for peer in (2, 3)}
    network.nodes[4].boot()
    network.converge(4, [(1, 4)])
    (victim,) = evictions(hub)
    sent = [(*p[:2], opened(keys[victim], p.raw)) for p in network.packets(is_goodbye)]
    assert sent == [(1, victim, GOODBYE), (victim, 1, GOODBYE_TOO)]
    assert evictions(network.nodes[victim]) == [1] and keys[victim] not in hub.ram


@pytest.mark.parametrize("pause", [0.003, 0.5, 2.1, 2.3, 3, 100])
@pytest.mark.parametrize("lost", ["nothing", "goodbye", "answer"])
def test_an_eviction_loses_nothing_and_opens_no_replay(lost, pause):
    """The victim and the hub send before the goodbye, and again so long after it."""
    network, hub, post = full_hub()
    missing = lose(
        network, lambda p: is_goodbye(p) and lost == ("answer", "goodbye")[p.source == 1], 1
    )
    for peer in 2, 3:
        post.send(peer, 1), post.send(1, peer)
    broadcasts = {peer: network.nodes[peer].seal(None, b"to all") for peer in (2, 3)}
    assert all(hub.receive(frame)[0] == OK for frame in broadcasts.values())
    network.nodes[4].boot()
    network.run(4, until=lambda: network.packets(is_goodbye))
    victim = network.packets(is_goodbye)[0].destination
    post.send(victim, 1)
    network.run(pause)
    post.send(victim, 1)
    network.run(0.001)
    post.send(1, victim)
    network.run(20)
    post.assert_each_arrived_once()
    assert len(missing) == (lost != "nothing") and set(hub.keyings()) == {"resumed"}
    assert victim in evictions(hub) and hub.keyings(victim) == ["resumed"] * 2
    for destination, frame in [*post.frames, (1, broadcasts[victim])]:
        assert network.nodes[destination].receive(frame)[1] is None


def test_a_frame_that_is_opened_but_not_acknowledged_in_an_eviction_is_not_sent_again():
    network, hub, _ = full_hub()
    lose(network, is_goodbye)
    network.nodes[4].boot()
    network.run(4, until=lambda: network.packets(is_goodbye))
    victim = network.nodes[network.packets(is_goodbye)[0].destination]
    network.run(2.1)
    frame, sealed_at = victim.seal(1, b"once"), network.now
    assert not hub.would_take(frame) and hub.receive(frame)[0] == OK
    network.run(3)
    assert hub.receive(frame) == (NO_KEY, None)
    network.run(0.002)
    assert victim.unseal(frame) == b"once"
    network.run(3, until=lambda: victim.count("keyed") == 2)
    assert 2 <= victim.events[-1].unheard <= (network.now - sealed_at) / 1000


def test_a_recorded_goodbye_ends_no_later_link():
    network, hub, post = full_hub()
    network.nodes[4].boot()
    network.converge(4, [(1, 4)])
    (victim,) = evictions(hub)
    tape = network.packets(is_goodbye)
    post.send(victim, 1)
    network.run(2)
    for packet in tape:
        assert network.nodes[packet.destination].receive(packet.raw)[0] != OK
    network.run(5)
    assert network.is_keyed(1, victim)


def test_an_answer_that_nobody_asked_for_ends_nothing():
    network, hub, _ = full_hub()
    network.nodes[2].say(1, GOODBYE_TOO)
    network.run(5)
    assert not hub.count("lost")


def test_no_outsider_causes_an_eviction():
    """It has a recording of node 4's return, and then even the admission key."""
    network, hub, post = full_hub()
    network.nodes[4].boot()
    network.converge(4, [(1, 4)])
    network.nodes[4].on = False
    for _ in range(5):
        for peer in 2, 3:
            post.send(peer, 1)
        network.run(2)
    assert keyed_with(hub, (2, 3, 4)) == [2, 3]
    tape = [p.frame() for _, p in network.sent if p.destination in (1, None)]
    before, draw = (hub.count("lost"), hub.key(2), hub.key(3)), random.Random(1)
    for frame in tape * 3:
        hub.receive(frame)
        hub.receive(indexed(draw.randbytes(16), OWN_INDEX, draw.randrange(2, 9), 1, 10**6, GOODBYE))
        network.run(0.05)
    network.run(20)
    started = 0
    for source, flags, first in [(4, wire.RESUMES, 9), (4, 0, 1), (5, 0, 1)] * 2:
        if accepted(network, hub, source, 7, flags=wire.NEEDS | flags):
            started += 1
            for number, size in (first, 19), (first + 2, 8):
                hub.receive(wire.fragments(source, 1, 7, number, bytes(size))[0].frame())
                network.run(0.1)
        network.run(100)
    network.edges.append((1, 6))
    network.add(stranger(6))
    network.run(600)
    assert started >= 3 and (6, "foreign-certificate") in hub.causes("refused")
    assert (hub.count("lost"), hub.key(2), hub.key(3)) == before


def parts(network):
    found = {node: {node} for node in network.nodes}
    for a, b in network.edges:
        if network.nodes[a].is_keyed(b) and network.nodes[b].is_keyed(a):
            joined = found[a] | found[b]
            found |= dict.fromkeys(joined, joined)
    return len({frozenset(part) for part in found.values()})


@pytest.mark.parametrize("seed", [0, *(pytest.param(n, marks=pytest.mark.long) for n in (1, 2, 6))])
@pytest.mark.parametrize("bridges", [1, 25])
def test_two_parts_whose_tables_are_full_find_each_other(bridges, seed):
    rooms = range(1, 6), range(6, 11)
    inside = [pair for room in rooms for pair in itertools.combinations(room, 2)]
    network = Network(seed, kind="quick").populate(inside, slots=4)
    network.converge(300)
    network.edges += list(itertools.product(*rooms))[:bridges]
    network.run(900)
    assert parts(network) == 1
    network.run(3600)
    settled = [node.count("lost") for node in network.nodes.values()]
    network.run(3600)
    assert parts(network) == 1
    assert [node.count("lost") for node in network.nodes.values()] == settled


@pytest.mark.parametrize("seed", range(3))
def test_a_hub_whose_senders_take_turns_still_joins_another_part(seed):
    senders, others = range(2, 10), range(10, 15)
    inside = [*itertools.combinations(others, 2), *itertools.combinations(senders, 2)]
    network = Network(seed, kind="quick", delay=1)
    network.populate([*inside, *((1, node) for node in senders)], slots=4)
    post = Post(network)

    def take_turns(seconds):
        for node in itertools.islice(itertools.cycle(senders), seconds // 8):
            post.send(node, 1)
            network.run(8)

    take_turns(1800)
    network.edges.append((1, 10))
    take_turns(1800)
    assert network.nodes[1].count("lost") > 100 and network.nodes[10].count("lost") > 0


@pytest.mark.parametrize("full", [[], [1], [3], [1, 3]])
@pytest.mark.parametrize("store", [PARKED, READ_ONLY])
def test_sending_to_a_node_that_was_never_heard_keys_it_first(store, full):
    network = Network(delay=1, store=store, kind="quick")
    network.edges = [(1, 2), (3, 4)]
    for node in range(1, 5):
        network.add(node, slots=1 if node in full else 2)
    network.converge(20)
    lose(network, lambda p: p.type == wire.BEACON)
    network.edges.append((1, 3))
    post = Post(network)
    post.send(1, 3)
    network.run(2)
    post.assert_each_arrived_once()


@pytest.mark.parametrize("uptime", [3, 30, 300])
def test_a_frame_for_a_node_that_has_rebooted_is_not_acknowledged_and_then_arrives(uptime):
    network = acquainted([(1, 2)])
    network.converge(10)
    post = Post(network)
    lose(network, lambda p: p.source == 2)
    network.nodes[2].boot()
    network.run(uptime)
    lose(network, lambda p: False)
    post.send(1, 2)
    network.run(3)
    post.assert_each_arrived_once()
    assert post.unacknowledged == 1 and network.nodes[1].keyings() == ["resumed"] * 2


def test_a_frame_that_may_have_arrived_before_the_reboot_is_not_sent_again():
    """Its acknowledgement was lost, and its retry meets the node after the boot."""
    network = acquainted([(1, 2)])
    network.converge(10)
    sender, receiver = network.nodes.values()
    frame, sealed_at = sender.seal(2, b"once"), network.now
    assert receiver.receive(frame)[0] == OK
    lose(network, lambda p: True)
    receiver.boot()
    network.run(5)
    lose(network, lambda p: False)
    assert not receiver.would_take(frame) and receiver.receive(frame) == (NO_KEY, None)
    network.run(0.002)
    assert sender.unseal(frame) == b"once"
    network.run(3, until=lambda: sender.count("keyed") == 2)
    assert 4 <= sender.events[-1].unheard <= (network.now - sealed_at) / 1000


@pytest.mark.parametrize(("packets", "most"), [(0, 3), (12, 3 + 12)])
def test_replayed_notices_of_no_key_cost_few_probes_and_no_key(packets, most):
    """Each packet of the application's may draw one, since the notice may be true."""
    network = acquainted([(1, 2)])
    network.converge(10)
    node, post, since = network.nodes[1], Post(network), network.now
    key = node.key(2)
    for second in range(120):
        node.receive(Packet(2, 1, wire.NOTICE, number=wire.NO_KEY).frame())
        if packets and second % 10 == 0:
            post.send(1, 2)
        network.run(1)
    post.assert_each_arrived_once()
    probes = network.packets(lambda p: p.type == wire.OFFER, since)
    assert 1 <= len(probes) <= most and all(probe.detail & wire.PROBES for probe in probes)
    assert node.key(2) == key and node.count("start") == 1


@pytest.mark.parametrize(
    ("notice", "causes"),
    [
        (wire.FULL, ["table-full"]),
        (wire.RATIONED, ["rationed"]),
        (wire.DECLINED, ["backed-off"]),
        (wire.BUSY, []),
    ],
)
def test_a_node_that_is_turned_away_tells_its_application(notice, causes):
    network = Network()
    node = network.add(1)
    node.request(2)
    network.run(0.5)
    (offer,) = network.packets(lambda p: p.type == wire.OFFER)
    node.receive(Packet(2, 1, wire.NOTICE, offer.id ^ 1, notice, 5).frame())
    network.run(0.01)
    assert not node.count("turned away"), "that one may be a replay"
    node.receive(Packet(2, 1, wire.NOTICE, offer.id, notice, 5).frame())
    network.run(0.01)
    assert node.causes("turned away") == [(2, cause) for cause in causes]


def test_a_real_peer_says_why_it_turns_a_node_away():
    network = Network()
    node = network.add(1)
    network.run(1)
    assert fail_a_handshake(network, node, 2)
    network.edges = [(1, 2), (1, 3)]
    honest, foreign = network.add(2), network.add(stranger(3))
    network.run(10)
    assert honest.causes("turned away") == [(1, "backed-off")]
    assert (1, "refused-by-peer") in foreign.causes("turned away") or node.causes(
        "turned away"
    ) == [(3, "refused-by-peer")]


def test_a_node_whose_own_ration_is_spent_says_so():
    network = Network(kind="quick").populate(star(40))
    network.run(600)
    assert "rationed" in {cause for _, cause in network.nodes[1].causes("turned away")}


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_junk_in_made_up_names_neither_drains_a_full_node_nor_keeps_a_neighbour_out(seed):
    network, hub, _ = full_hub(kind="quick", seed=seed)
    draw = random.Random(seed)

    def send_junk():
        hub.receive(wire.secure(draw.randbytes(16), draw.randrange(1000, 65000), 1, 5, b"x"))
        network.after(0.1, send_junk)

    send_junk()
    network.run(200)
    since = network.now
    network.run(164)
    drawn = network.packets(lambda p: p.source == 1 and (p.destination or 0) >= 1000, since)
    assert len(drawn) <= 11  # one in each period
    network.nodes[4].boot()
    network.run(3, until=lambda: hub.is_keyed(4))


@pytest.mark.parametrize("seed", range(1, 7))
@pytest.mark.parametrize("changing", [2, 3])
def test_an_eviction_while_a_home_is_being_written_still_has_its_key_erased(changing, seed):
    network, hub, _ = full_hub(kind="quick", seed=seed)
    network.run(600)
    network.delay, ends = 100, hub.count("end")
    keys = {peer: hub.key(peer) for peer in (2, 3)}
    network.nodes[4].boot()
    network.run(30, until=lambda: hub.count("end") > ends)
    key, index = network.nodes[changing].broadcast_key()
    with_next_key = bytes([1, 0, 0, index]) + bytes(4) + key + bytes(6) + b"N" * 16
    hub.receive(network.nodes[changing].sealed_own(1, with_next_key))
    network.run(20)
    (evicted,) = evictions(hub)
    network.nodes[evicted].on = False
    network.run(600)
    assert keys[evicted] not in dict(parked_keys(hub.eeprom, 2, hub.boot_key, evicted))
