"""Keys are replaced without losing data, and neighbours that leave make room for others."""

from itertools import pairwise

import pytest

from support import link_wire as wire
from support.link_network import AUTH, IN_RAM, MAX_PAYLOAD, NO_KEY, OK, PARKED, REPLAY, Network
from support.link_secured import is_hello, keyed_pair, lose, lose_nothing, opened
from support.targets import KINDS

SHORT = (384, 0)
MOST_CYCLES = 150_000


def stream(network, seconds):
    """Nodes 1 and 2 send to each other each second. Everything must arrive."""
    for _ in range(seconds):
        for node in map(network.nodes.get, (1, 2)):
            peer = network.nodes[3 - node.id]
            assert peer.receive(node.seal(peer.id, b"data")) == (OK, (node.id, b"data"))
        network.run(1)


def test_keys_are_replaced_by_age_while_data_flows(credentials):
    network, node, peer = keyed_pair(
        seconds=6, lifetimes=SHORT, origin=2**32 - 500_000, credentials=credentials
    )
    stream(network, 900)
    for each in (node, peer):
        times = [event.time / 1000 for event in each.events if event.kind == "keyed"]
        assert len(times) == 3 and not each.count("lost")
        assert all(384 * 7 / 8 <= b - a <= 384 + 30 for a, b in pairwise(times))


def test_a_key_lasts_a_day_unless_configured():
    network, node, _ = keyed_pair()
    first = node.broadcast_key()
    network.run(18 * 3600)  # the first era is a part of one, and the last is for the announcement
    assert node.broadcast_key() == first
    network.run(3 * 3600)
    assert node.count("start") == 1
    network.run(3 * 3600 + 30)
    assert node.broadcast_key()[0] != first[0] and network.is_keyed(1, 2)
    assert node.count("keyed") == 2 and not node.count("lost")


@pytest.mark.parametrize("sender", [1, 2])
def test_a_key_is_replaced_well_before_a_counter_ends(sender):
    network, node, peer = keyed_pair(seconds=6)
    old = node.key(2)
    network.nodes[sender].set_send_counter(3 - sender, 0xFF000000 - 3)
    stream(network, 45)
    assert node.key(2) == peer.key(1) != old and not node.count("lost") + peer.count("lost")


@pytest.mark.parametrize("kind", KINDS)
def test_frames_queued_under_the_old_key_arrive_once_and_only_for_a_while(kind):
    network, node, peer = keyed_pair(kind)
    payload = bytes(range(MAX_PAYLOAD))
    node.set_send_counter(2, 0xFF000000)
    lost = lose(network, lambda p: p.carries(3))
    network.run(30, until=lambda: lost)
    outgoing = node.seal(2, payload)
    queued, late = peer.seal(1, payload), peer.seal(1, payload)
    lose_nothing(network)
    network.run(15, until=lambda: node.count("keyed") == peer.count("keyed") == 2)

    assert node.receive(peer.seal(1, b"new")) == (OK, (2, b"new"))
    network.run(30)
    assert peer.receive(outgoing) == (OK, (1, payload))
    assert node.receive(queued) == (OK, (2, payload))
    assert node.receive(queued) == (REPLAY, None)
    assert node.longest["mk_link_receive"] <= MOST_CYCLES
    network.run(19)
    assert node.receive(late)[0] in (AUTH, REPLAY)


@pytest.mark.parametrize("count", [3, 10**9], ids=["a few times", "for 100 s"])
@pytest.mark.parametrize("what", [1, 2, 3, 4])
def test_a_lost_message_of_a_rekeying_loses_no_data(what, count):
    network, node, peer = keyed_pair(lifetimes=SHORT)
    old = node.key(2)
    lost = lose(network, lambda p: p.carries(what), count)
    network.run(420, until=lambda: lost)
    stream(network, 100)
    lose_nothing(network)
    stream(network, 200)
    assert node.key(2) == peer.key(1) != old and not node.count("lost") + peer.count("lost")


@pytest.mark.parametrize("first", [0, 1, 2])
def test_lost_hellos_of_a_rekeying_lose_no_data(first):
    network, node, peer = keyed_pair(lifetimes=SHORT)
    network.run(420, until=lambda: node.count("start") == 2)
    seen = []
    lost = lose(network, lambda p: is_hello(p) and (seen.append(p) or len(seen) > first), 4)
    stream(network, 30)
    assert len(lost) == 4 and network.is_keyed(1, 2)
    assert node.count("keyed") == peer.count("keyed") == 2


@pytest.mark.parametrize("first", [0, 1, 2])
@pytest.mark.parametrize("rekeying", [False, True])
def test_ends_that_cannot_finish_confirming_agree_in_the_end(rekeying, first):
    network = Network(lifetimes=SHORT).populate([(1, 2)])
    node, peer = network.nodes.values()
    network.run(420, until=lambda: node.count("start") == 1 + rekeying)
    seen = []
    lose(network, lambda p: is_hello(p) and (seen.append(p) or len(seen) > first))
    network.run(50)
    lose_nothing(network)
    network.run(120)
    assert network.is_keyed(1, 2) and node.exported[2] == peer.exported[1]
    stream(network, 1)


def test_a_spent_key_is_dropped_and_the_application_is_told():
    network, node, _ = keyed_pair()
    node.set_send_counter(2, 2**32 - 1)
    assert node.seal(2, b"one too many") == NO_KEY
    network.run(17, until=lambda: node.count("lost"))
    assert node.causes("lost") == [(2, "key-spent")] and node.key(2) is None
    network.converge(20)


@pytest.mark.parametrize(("configured", "seconds"), [(0, 600), (64, 64), (65535, 4000)])
@pytest.mark.parametrize("store", [PARKED, IN_RAM])
def test_a_neighbour_that_leaves_is_lost_and_its_keys_are_wiped(configured, seconds, store):
    network, node, peer = keyed_pair(lifetimes=(0, configured), store=store)
    assert node.receive(peer.seal(1, b"farewell"))[0] == OK
    peer.on, keys = False, (node.key(2), node.broadcast_key(2)[0])
    network.run(seconds)
    assert node.is_keyed(2)
    network.run(32)
    assert node.causes("lost") == [(2, "timeout")] and node.counters()["lost"] == 1
    assert node.key(2) is None and node.broadcast_key(2) is None
    assert not any(key in node.ram for key in keys)
    assert node.seal(2, b"anyone?") == node.seal(None, b"anyone?") == NO_KEY
    network.run(1000)
    forgotten = network.now
    network.run(1000)
    assert not network.packets(lambda p: p.destination == 2, since=forgotten)


def test_broadcasts_do_not_keep_a_neighbour_alive():
    """Any of its other neighbours can make them."""
    network, node, peer = keyed_pair()
    peer.on = False
    for _ in range(11):
        assert node.receive(peer.seal(None, b"still here"))[0] == (OK if node.key(2) else NO_KEY)
        network.run(60)
    assert node.causes("lost") == [(2, "timeout")]


@pytest.mark.parametrize(("loss", "most"), [(0, 2), (0.3, 6)])
def test_quiet_neighbours_stay_at_little_cost(loss, most):
    network, node, peer = keyed_pair()
    network.loss, start = loss, network.now
    network.run(72 * 300)
    assert node.count("start") == 1 and not node.count("lost") + peer.count("lost")
    assert 72 <= len(network.packets(is_hello, since=start)) <= 72 * most * 1.1


def test_a_busy_link_needs_no_hellos():
    network, *_ = keyed_pair()
    start = network.now
    for _ in range(10):
        stream(network, 1)
        network.run(250)
    assert not network.packets(is_hello, since=start)


def test_the_links_that_share_a_counter_all_get_new_keys_before_it_ends():
    network = Network(seconds=6).populate([(1, 2), (1, 3), (1, 4)])
    network.converge(120)
    hub, used = network.nodes[1], set()
    for _ in range(3):  # each of the two counters, and the first again
        old = {hub.key(peer) for peer in (2, 3, 4)}
        hub.set_send_counter(2, 0xFF000000 - 30)
        for _ in range(150):
            for peer in map(network.nodes.get, (2, 3, 4)):
                frame = hub.seal(peer.id, b"data")
                assert peer.receive(frame) == (OK, (1, b"data"))
                key = next(key for key in {hub.key(peer.id), *old} if opened(key, frame))
                assert (key, frame[22:26]) not in used
                used.add((key, frame[22:26]))
            network.run(1)
        assert not old & {hub.key(peer) for peer in (2, 3, 4)} and not hub.count("lost")
        assert int.from_bytes(frame[22:26], "little") < 500


def test_a_neighbour_that_will_not_rekey_loses_only_its_own_link_at_the_counters_end():
    network = Network().populate([(1, 2), (1, 3)])
    network.converge(60)
    hub, willing, _ = network.nodes.values()
    lose(network, lambda p: p.type and 3 in p[:2])
    hub.set_send_counter(3, 0xFF000000)
    network.run(60)
    hub.set_send_counter(3, 2**32 - 2)
    assert hub.seal(3, b"last")[22:26] == b"\xfe\xff\xff\xff"
    assert hub.seal(3, b"one more") == NO_KEY
    network.run(17)
    assert hub.causes("lost") == [(3, "key-spent")]
    assert willing.receive(hub.seal(2, b"on")) == (OK, (1, b"on"))


def test_a_reboot_is_noticed_without_beacons_or_data():
    network, node, peer = keyed_pair()
    lose(network, lambda p: p.type == wire.BEACON)
    peer.boot()
    network.converge(350)
    assert node.count("keyed") == 2 and not node.count("lost")
