"""Links come back from a stored secret. Keys and secrets are those of link_resumption.py."""

import random

import pytest

from motekey.formats.identity import Trust
from motekey.revocation import lists
from support import link_resumption as model
from support import link_wire as wire
from support.link_admission import answers
from support.link_network import OK, Network
from support.link_post import Post, acquainted, give_record, keyed_with, star
from support.link_resumption import Record, Resumption, claim, moved, records
from support.link_secured import GOODBYE, OWN_INDEX, hello, indexed, keyed_pair, lose, lose_nothing
from support.link_wire import Packet
from support.targets import KINDS

SECRET, NONCE = bytes(range(100, 116)), bytes(range(16))
HOUR, MOST_CYCLES = 3600, 150_000


class ModelPeer:
    """Node 2, beside a node 1 that runs the C, whose secret has moved so often at its boot."""

    def __init__(self, kind="host", moves=0, settled=False):
        self.network = Network(kind=kind)
        self.node = self.network.add(1)
        give_record(self.node, Record(2, 1, 0xFF, moves, moved(SECRET, moves)))
        self.node.boot()
        self.network.run(40 if settled else 0.5)  # by then it has moved once more, by itself
        self.id = 0x1234

    def send(self, *packets):
        """Gives node 1's answers, but for its requests for what it is not yet due."""
        first = len(self.network.sent)
        for packet in packets:
            assert self.node.receive(packet.frame()) == (OK, None)
        self.network.run(0.3)
        return [p for _, p in self.network.sent[first:] if p.type and p.destination == 2]

    def message(self, number, message):
        """Sends one, and gives the next, if any."""
        sent = self.send(*wire.fragments(2, 1, self.id, number, message))
        return b"".join(packet.body[2:] for packet in sent if packet.carries(number + 1))

    def offer(self):
        """Gives the last answer."""
        self.id += 1
        offer = Packet(2, 1, wire.OFFER, self.id, detail=wire.RESUMES)
        *_, answer = (p for p in self.send(offer) if p.id == self.id)
        if answer.type == wire.CHALLENGE:
            assert answer.detail & wire.RESUMES
            *_, answer = (
                p for p in self.send(offer._replace(value=answer.value)) if p.id == self.id
            )
        return answer

    def initiate(self, ours, secret=SECRET):
        """Up to its own proof. Gives node 1's claim, its proof, and what the model makes of it."""
        assert self.offer()[2:5] == (wire.REQUEST, self.id, 9)
        second = self.message(9, ours)
        theirs, proof = second[:19], second[19:]
        return theirs, proof, Resumption(moved(secret, max(ours[0], theirs[0])), 2, 1, ours, theirs)

    def confirm(self, agreed):
        greeting = hello(NONCE, 1, 0, answers=1, asks=True)
        assert self.node.receive(indexed(agreed.key, OWN_INDEX, 2, 1, 0, greeting)) == (OK, None)
        self.network.run(0.1)
        assert self.node.is_keyed(2) and self.node.key(2) == agreed.key
        assert self.node.exported[2] == agreed.exported

    @property
    def record(self):
        return records(self.node.eeprom).get(2)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("its", "ours"), [(0, 0), (7, 2), (2, 62)])
def test_as_responder_after_its_boot(kind, its, ours):
    peer = ModelPeer(kind, its)
    theirs, proof, agreed = peer.initiate(claim(ours, NONCE, unheard=77))
    assert theirs[:2] == bytes([its, True]) and proof == agreed.responders_proof
    assert peer.node.writes == 0 and peer.node.key(2) is None
    peer.message(11, agreed.initiators_proof)
    moves = max(its, ours) + 1
    assert peer.record == Record(2, 1, 0xFF, moves, moved(SECRET, moves))
    peer.confirm(agreed)
    assert peer.node.events[-1][1:] == ("keyed", 2, False, "ok", True, 77)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("its", "ours"), [(0, 0), (7, 2), (2, 62)])
def test_as_initiator_after_its_boot(kind, its, ours):
    peer = ModelPeer(kind, its)
    (offer,) = peer.network.packets(lambda p: p.type == wire.OFFER)
    assert offer.detail == wire.NEEDS | wire.RESUMES
    peer.id = offer.id
    (again,) = peer.send(Packet(2, 1, wire.CHALLENGE, offer.id, detail=wire.RESUMES, value=7))
    assert again == offer._replace(value=7)
    (first,) = peer.send(Packet(2, 1, wire.REQUEST, offer.id, 9, value=1))
    theirs, own = first.body[2:], claim(ours, NONCE)
    assert first.carries(9) and theirs[:2] == bytes([its, True]) and len(theirs) == 19
    agreed = Resumption(moved(SECRET, max(its, ours)), 1, 2, theirs, own)
    assert peer.message(10, own + agreed.responders_proof) == agreed.initiators_proof
    assert peer.record.secret == moved(SECRET, max(its, ours) + 1)
    peer.confirm(agreed)


@pytest.mark.parametrize(("ours", "booted", "after"), [(1, 0, 1), (0, 0, 1), (3, 0, 3), (1, 1, 2)])
def test_a_return_writes_only_to_catch_up_or_for_the_peers_boot(ours, booted, after):
    peer = ModelPeer(settled=True)
    peer.node.set_faults()
    theirs, _, agreed = peer.initiate(claim(ours, NONCE, booted))
    peer.message(11, agreed.initiators_proof)
    assert theirs[:2] == b"\1\0" and peer.node.key(2) == agreed.key
    assert peer.record[3:] == (after, moved(SECRET, after))
    assert peer.node.writes == (0 if after == 1 else 21)


@pytest.mark.parametrize("fault", ["proof", "reflected", "secret", "short", "long", "error"])
def test_a_resumption_that_fails_writes_nothing_and_gives_no_key(fault):
    peer = ModelPeer(settled=True)
    before = peer.node.eeprom
    _, proof, agreed = peer.initiate(claim(9, NONCE, True), NONCE if fault == "secret" else SECRET)
    good = agreed.initiators_proof
    last, cause = {
        "proof": (good[:-1] + bytes([good[-1] ^ 1]), "authentication-failed"),
        "reflected": (proof, "authentication-failed"),
        "secret": (good, "authentication-failed"),
        "short": (good[:-1], "bad-message"),
        "long": (good + b"\0", "bad-message"),
        "error": (b"\0", "refused-by-peer"),
    }[fault]
    peer.message(11, last)
    assert peer.node.outcomes() == [cause]
    assert peer.node.key(2) is None and peer.node.eeprom == before


@pytest.mark.parametrize(("moves", "nonce_bytes"), [(64, 16), (255, 16), (0, 15), (0, 17)])
def test_a_claim_that_cannot_be_is_answered_with_an_error(moves, nonce_bytes):
    first = claim(moves, bytes(nonce_bytes))
    peer = ModelPeer()
    peer.offer()
    assert peer.message(9, first) == b"\0" and peer.node.outcomes() == ["bad-message"]


@pytest.mark.parametrize("at", range(3))
@pytest.mark.parametrize("message", [9, 10])
def test_the_proofs_cover_each_field_of_both_claims(message, at):
    network = acquainted([(1, 2)])

    def tamper(packet):
        if not packet.carries(message):
            return packet
        body = bytearray(packet.body)
        body[2 + at] ^= 1
        return packet._replace(body=bytes(body))

    network.tamper = tamper
    network.converge(20)
    for node in network.nodes.values():
        assert node.keyings() == ["full"] and node.outcomes()[0] != "ok"


def settled_pair(**options):
    network, *nodes = keyed_pair(delay=1, **options)
    network.run(40)
    return network, *nodes


def part_and_return(network, node, peer):
    """A use of the secret that no boot causes."""
    count = node.count("keyed")
    peer.say(node.id, GOODBYE)
    network.run(0.1)
    node.request(peer.id)
    network.run(20, until=lambda: node.count("keyed") > count)
    network.run(1)


def last_resumption(network, secret):
    """What one who has `secret`, as it never moved, makes of the last one on the air."""
    first, second = (network.packets(lambda p, n=n: p.carries(n))[-1] for n in (9, 10))
    claims = first.body[2:], second.body[2:21]
    secret = moved(secret, max(claims[0][0], claims[1][0]))
    return Resumption(secret, first.source, first.destination, *claims)


def test_reboots_and_returns_need_no_curve_work_and_give_fresh_keys(credentials):
    network, node, peer = settled_pair(credentials=credentials)
    secret = records(node.eeprom)[2].secret
    assert records(peer.eeprom)[1].secret == secret
    seen, prepared = {node.key(2), node.exported[2]}, node.count("prepare start")
    for turn in range(6):
        steps = node.steps
        if turn % 2:
            part_and_return(network, node, peer)
        else:
            peer.boot()
            network.converge(4)
        agreed = last_resumption(network, secret)
        assert node.key(2) == peer.key(1) == agreed.key
        assert node.exported[2] == peer.exported[1] == agreed.exported
        assert node.steps - steps <= 8 and node.count("prepare start") == prepared
        seen |= {agreed.key, agreed.exported}
        network.run(20)
    assert len(seen) == 2 * 7 and node.keyings() == peer.keyings() == ["full"] + ["resumed"] * 6


def captured(node, peer):
    """All that a captor reads, with the parked keys unwrapped."""
    eeprom = node.eeprom
    parked = model.parked_keys(eeprom, 20, node.boot_key, peer)
    return node.ram + eeprom + b"".join(key for key, _ in parked)


@pytest.mark.parametrize("rebooted", [1, 2])
@pytest.mark.parametrize(("before", "after"), [(512, 50), (0, 512)])
def test_after_a_reboot_a_captured_node_opens_nothing_earlier(rebooted, before, after):
    """The neighbour accepts the key before for 48 s. If it parked that key in the last 512 s, its
    home keeps it for up to as long."""
    network, node, peer = settled_pair()
    network.run(before)
    secret, first = records(node.eeprom)[2].secret, (node.key(2), node.exported[2])
    ends = {node: 2, peer: 1}

    def check(_):
        for each, other in ends.items():
            assert each.key(other) in (None, first[0]) or secret not in each.eeprom

    network.nodes[rebooted].boot()
    network.after_turn = check
    network.converge(4)
    agreed = last_resumption(network, secret)
    assert node.key(2) == agreed.key
    network.run(after)
    for each, other in ends.items():
        loot = captured(each, other)
        assert agreed.key in loot and moved(secret) in loot
        assert not [old for old in (secret, agreed.secret, agreed.exported, *first) if old in loot]


@pytest.mark.parametrize("wait", [0, 1800, 3500, 2 * HOUR])
def test_an_hour_after_any_other_use_a_captured_node_opens_nothing_earlier(wait):
    network, node, peer = settled_pair(host="quick")
    secret, old = records(node.eeprom)[2].secret, [node.key(2)]
    network.run(wait)
    used = network.now
    part_and_return(network, node, peer)
    agreed = last_resumption(network, secret)
    assert agreed.key == node.key(2) and secret in captured(node, 2)
    old += [secret, agreed.secret, agreed.key, agreed.exported]
    lose(network, lambda p: True)  # the link ends, and nothing but the clock moves the secret
    network.run(HOUR - (network.now - used) / 1000)
    for each, other in (node, 2), (peer, 1):
        loot = captured(each, other)
        assert moved(secret) in loot and not [key for key in old if key in loot]
    network.run(3 * HOUR)
    assert records(node.eeprom)[2].moves == 1, "a secret that is not used stays"


def test_a_use_just_before_a_reboot_is_not_forgotten():
    network, node, peer = settled_pair()
    secret = records(node.eeprom)[2].secret
    part_and_return(network, node, peer)
    peer.on = False
    node.boot()
    network.run(34)
    assert records(node.eeprom)[2].secret == moved(secret)


@pytest.mark.long
@pytest.mark.parametrize("rebooted", [[], [1], [1, 2]], ids=["returns", "one", "both"])
def test_a_full_handshake_still_comes_once_a_lifetime(rebooted):
    """A boot starts at a random time in its era. So if both reboot, this holds only on average."""
    network, node, peer = settled_pair(host="quick")
    for _ in range(8 * 24):
        network.run(HOUR)
        for each in rebooted:
            network.nodes[each].boot()
        if not rebooted:
            part_and_return(network, node, peer)
    times = [e.time / 1000 / HOUR for e in node.events if e.kind == "keyed" and not e.resumed]
    gaps = [later - earlier for earlier, later in zip(times, [*times[1:], 8 * 24], strict=True)]
    print(f"\nhours between full handshakes: {[round(gap) for gap in gaps]}")
    assert 8 <= len(times) <= 13 and (max(gaps) <= 24.1 or rebooted == [1, 2])


def test_a_peer_that_reboots_every_minute_is_resumed_until_the_secret_has_moved_64_times():
    network, node, peer = settled_pair(host="quick")
    first = records(node.eeprom)[2].secret
    for moves in range(1, 64):
        peer.boot()
        network.run(60)
        assert (
            records(node.eeprom)[2].secret == records(peer.eeprom)[1].secret == moved(first, moves)
        )
    peer.boot()
    network.run(60)
    assert node.keyings() == ["full"] + ["resumed"] * 64 + ["full"]
    assert records(node.eeprom)[2][3:] == (0, records(peer.eeprom)[1].secret)


@pytest.mark.parametrize("fault", ["differs", "damaged", "erased"])
@pytest.mark.parametrize("who", [1, 2])
def test_a_secret_that_will_not_do_falls_back_to_a_full_handshake(fault, who):
    network, node, peer = settled_pair()
    unlucky = network.nodes[who]
    record = records(unlucky.eeprom)[3 - who]
    stored = {
        "differs": record._replace(secret=NONCE).encode(),
        "damaged": record.encode()[:-1] + b"?",
        "erased": b"\xff" * 32,
    }
    unlucky.poke(model.record_at(unlucky.eeprom, 0), stored[fault])
    peer.boot()
    network.converge(10)
    network.run(2)
    peer.boot()
    network.converge(4)
    assert node.keyings() == ["full", "full", "resumed"] and not node.count("refused")


@pytest.mark.parametrize("count", [3, 10**9], ids=["a few times", "for a minute"])
@pytest.mark.parametrize("message", [9, 10, 11])
def test_a_lost_message_erases_nothing(message, count):
    network, node, peer = settled_pair()
    lost = lose(network, lambda p: p.carries(message), count)
    peer.boot()
    network.run(60)
    lose_nothing(network)
    network.converge(120)
    assert len(lost) >= 3 and node.keyings() == ["full", "resumed"]


@pytest.mark.parametrize("order", ["as sent", "shuffled"])
@pytest.mark.parametrize("rebooted", [False, True])
def test_replays_of_every_packet_of_a_resumption_start_nothing(rebooted, order):
    network, node, peer = settled_pair()
    first = len(network.sent)
    part_and_return(network, node, peer)
    part_and_return(network, peer, node)
    tape = [packet.frame() for _, packet in network.sent[first:] if packet.source == 2] * 5
    assert {p.number for _, p in network.sent[first:] if p[0:3:2] == (2, wire.FRAGMENT)} == {
        9,
        10,
        11,
    }
    if order == "shuffled":
        random.Random(1).shuffle(tape)
    if rebooted:
        peer.on = False
        node.boot()
    network.run(60)
    before = len(node.events), node.key(2), node.steps, node.writes
    for frame in tape:
        assert node.receive(frame)[1] is None
        network.run(0.1)
    assert (len(node.events), node.key(2), node.steps, node.writes) == before


def test_an_insider_cannot_pass_off_old_messages_in_a_new_resumption():
    peer = ModelPeer(settled=True)
    ours = claim(1, NONCE)
    _, _, agreed = peer.initiate(ours)
    peer.message(11, agreed.initiators_proof)
    peer.confirm(agreed)
    peer.initiate(ours)
    peer.message(11, agreed.initiators_proof)
    assert peer.node.outcomes() == ["ok", "authentication-failed"]
    assert peer.node.key(2) == agreed.key and peer.record.moves == 1


def test_a_peer_that_keeps_rebooting_is_rationed_and_is_told_so():
    network, node, peer = settled_pair(host="quick")
    for _ in range(300):
        peer.boot()
        network.run(2)
    assert 30 < node.keyings().count("resumed") <= 3 + 600 / 16.384 + 1
    assert node.keyings().count("full") == 1
    assert set(peer.causes("turned away")) == {(1, "rationed")}
    network.converge(30)


def test_all_peers_together_are_rationed():
    network = acquainted(star(20), {1: 2}, kind="quick")
    post = Post(network)
    for node in range(2, 22):
        post.every(2, node, 1)
    network.run(200)
    assert 64 + 8 * 8 < network.nodes[1].count("start") <= 64 + 8 * (200 / 16.384 + 1)


def test_an_offer_to_resume_from_a_stranger_is_challenged_to_a_full_handshake():
    peer = ModelPeer()
    offer = Packet(3, 1, wire.OFFER, 7, detail=wire.RESUMES)
    (challenge,) = answers(peer.network, peer.node, offer)
    (again,) = answers(peer.network, peer.node, offer._replace(value=challenge.value))
    assert again.type == wire.CHALLENGE and not again.detail & wire.RESUMES
    (request,) = answers(peer.network, peer.node, offer._replace(value=again.value, detail=0))
    assert (request.type, request.number) == (wire.REQUEST, 1)


def test_calls_are_short_on_the_avr_with_a_full_store_and_a_full_table():
    """32 records, the longest list, and 20 links. A turn is one step and the polls round it."""
    key, serials = wire.admission_key(1), range(1000, 1000 + lists.CAPACITY)
    listed = lists.encode(1, serials, epoch=1, oldest=0, admission_key=key, sign=lambda _: b"")
    network = acquainted(star(32), avr=1, trust=Trust(b"", 1, key, listed), kind="quick")
    hub, last, post = network.nodes[1], network.nodes[33], Post(network)
    for node in range(22, 34):
        network.nodes[node].on = False
    network.steps_a_turn = 1
    hub.longest.clear()
    network.converge(120, star(20))
    network.run(40)
    record = records(last.eeprom)[1]
    far = record._replace(moves=62, secret=moved(record.secret, 62 - record.moves))
    last.poke(model.record_at(last.eeprom, 0), far.encode())
    last.boot()
    post.send(33, 1)
    network.run(10)
    assert len(keyed_with(hub, range(2, 34))) == 20 and records(hub.eeprom)[33].moves == 63
    ((evicted, _),) = hub.causes("lost")
    post.send(1, evicted)
    network.run(1)
    post.assert_each_arrived_once()
    longest = {n: c for n, c in hub.longest.items() if n == "node_turn" or n.startswith("mk_")}
    print(f"\n{longest}")
    assert set(hub.keyings()) == {"resumed"} and hub.count("prepare start") == 1
    assert max(longest.values()) <= MOST_CYCLES
