"""Lists that a node must not take, from its port or from a neighbour with other firmware."""

import copy
import hashlib
import random
import zlib

import pytest
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec, utils

from motekey.authority import simulation
from motekey.common.errors import MotekeyError
from motekey.revocation import lists
from revocation.rig import (
    AREA,
    CREDENTIAL,
    HAVE,
    HAVE_TOO,
    OK,
    PIECE,
    REPLAY,
    SIGNATURE,
    STATE,
    WANT,
    Network,
    bundle,
    masked,
)
from support.link_network import NO_KEY

LONG = pytest.mark.long
CLAIM = bytes([HAVE, 0xFF, 0xFF])


def area_of(data):
    return (data + zlib.crc32(data).to_bytes(4, "little")).ljust(lists.AREA_BYTES, b"\xff")


def flipped(data, at):
    return data[:at] + bytes([data[at] ^ 1]) + data[at + 1 :]


def test_a_list_put_together_from_the_manual_and_signed_by_openssl_is_taken():
    key, serials = bytes(range(16)), bytes.fromhex("0102 0007")
    fields = bytes.fromhex("01 02 0105 0009 0004")
    head = fields + b"".join(hashlib.sha256(fields + x).digest()[:16] for x in (serials, key))
    signer = ec.derive_private_key(simulation.signing_key("p256")[0], ec.SECP256R1())
    der = signer.sign(b"motekey revocation" + head, ec.ECDSA(hashes.SHA256()))
    signature = b"".join(number.to_bytes(32) for number in utils.decode_dss_signature(der))
    signed = head + signature + serials
    assert signed == lists.encode(
        0x105, [0x102, 7], epoch=9, oldest=4, admission_key=key, sign=lambda _: signature
    )
    node = Network(suite=2).nodes[1]
    assert node.deliver(head + signature + key + serials, piece=5) == OK
    assert node.eeprom[AREA] == area_of(head + signature + key + serials)
    assert node.eeprom[AREA] == lists.eeprom_area(signed, key)
    assert node.boot() == OK and (node.number, node.admission_key()) == (0x105, (9, key))


def test_no_changed_byte_passes_or_reaches_the_eeprom():
    network = Network(suite=2)
    network.revoke_serials([900, 901])
    node, data = network.nodes[1], bundle(network.authority)
    node.set_faults()
    for at in range(len(data)):
        assert node.deliver(flipped(data, at) + bytes(2)) in (SIGNATURE, REPLAY), at
    assert node.deliver(data[:-1]) == STATE
    assert (node.list_writes, node.number) == (0, 0)
    assert node.deliver(data) == OK


def test_foreign_old_and_replayed_lists_change_nothing():
    network = Network()
    node = network.nodes[1]
    network.revoke_serials([900])
    old = bundle(network.authority)
    network.revoke(2)
    foreign = simulation.authority([], 1, suite=-23, foreign=True)
    for _ in range(3):
        foreign.rekey()
    node.set_faults()
    steps = node.steps
    assert node.deliver(old) == node.deliver(bundle(network.authority)) == REPLAY
    assert node.steps == steps
    assert node.deliver(bundle(foreign)) == SIGNATURE
    assert node.deliver(old[:2] + b"\x00\x09" + old[4:]) == SIGNATURE
    assert (node.list_writes, node.number, node.revokes(2)) == (0, 2, True)


def test_a_list_that_is_too_long_is_refused_by_the_encoder_and_by_the_node(monkeypatch):
    network = Network()
    with pytest.raises(MotekeyError, match="holds 128"):
        network.revoke_serials(range(1000, 1129))
    monkeypatch.setattr(lists, "CAPACITY", 255)
    network.revoke_serials(range(1000, 1129))
    assert network.nodes[1].deliver(bundle(network.authority)) == SIGNATURE


def test_a_certified_node_with_no_admission_key_does_not_start():
    node = Network().nodes[1]
    image = node.eeprom
    node._target.write(node._eeprom[0] + image.index(b"\x04\x00\x12\x00\x00"), b"\xff")
    assert node.boot() == NO_KEY


def test_the_port_takes_no_key_in_clear_or_masked_for_another_node():
    network = Network([(1, 2)])
    network.revoke_serials([900])
    node, data = network.nodes[1], bundle(network.authority)
    node.set_faults()
    assert node.deliver_as_is(data) == SIGNATURE
    assert node.deliver_as_is(masked(data, network.nodes[2].private_key)) == SIGNATURE
    assert (node.list_writes, node.number) == (0, 0) and node.deliver(data) == OK


def forked(network, serials, epoch, oldest):
    """List 9 of another copy of the network's authority."""
    other = copy.deepcopy(network.authority)
    other._publish(9, serials, epoch, oldest)
    return other


@pytest.mark.parametrize(
    ("serials", "epoch", "oldest", "status"),
    [
        ([], 3, 1, CREDENTIAL),
        ([900, 901, 7, 8], 3, 1, CREDENTIAL),
        ([7, 901, 902], 3, 1, CREDENTIAL),
        ([900, 901, 902], 1, 1, CREDENTIAL),
        ([900, 901, 902], 3, 0, CREDENTIAL),
        ([902, 7, 900, 901], 2, 1, OK),
    ],
)
def test_a_newer_list_must_keep_all_that_is_in_force(serials, epoch, oldest, status):
    network = Network(revoked=[900, 901, 902])
    node = network.nodes[1]
    network.authority.rekey(oldest=1)
    assert node.deliver(bundle(network.authority)) == OK and node.admission_key()[0] == 2
    assert node.deliver(bundle(forked(network, serials, epoch, oldest))) == status
    assert node.boot() == OK and all(map(node.revokes, (900, 901, 902)))


def test_a_neighbour_that_was_flashed_from_a_stale_copy_brings_nobody_back():
    network = Network([(1, 2), (1, 3)])
    network.converge(600)
    network.revoke(3)
    latest, network.authority = network.authority, forked(network, [900], 1, 0)
    network.flash(2).boot()
    network.nodes[3].boot()
    network.run(1800)
    assert network.nodes[1].is_keyed(2) and not network.nodes[1].is_keyed(3)
    assert [network.nodes[node].number for node in (1, 2)] == [1, 9]
    latest.reconcile(network.authority.revocations())
    network.authority = latest
    assert network.nodes[1].deliver(bundle(latest)) == OK
    network.spread(60, 2)
    assert all(network.nodes[node].revokes(serial) for node in (1, 2) for serial in (3, 900))


@pytest.mark.parametrize(
    "lie", ["serials", "stalls", *(pytest.param(x, marks=LONG) for x in ("signature", "key"))]
)
def test_lying_neighbours_cost_no_wear_and_little_work_and_cannot_block_a_list(lie):
    """Nodes 3 and 4 claim a newer list every 4 s for an hour. Node 2 is between them and node 1."""
    network = Network([(1, 2), (2, 3), (2, 4)])
    sink, victim, *liars = network.nodes.values()
    network.revoke_serials([900])
    data = bundle(network.authority)
    for liar in liars if lie != "stalls" else ():
        liar.set_area(area_of(flipped(data, 50)))
        liar.boot()
    network.converge(600)
    for liar in liars if lie in ("key", "serials") else ():  # under a head that verifies
        liar.set_area(area_of(flipped(data, 110 if lie == "key" else 121)))
    victim.set_faults()

    def endure(seconds, until=lambda: False):
        end = network.now + 1000 * seconds
        while network.now < end and not until():
            for liar in liars:
                liar.say(2, CLAIM)
            network.run(4)

    steps = victim.steps
    endure(3600)
    assert (victim.list_writes, victim.number) == (0, 0)
    before = sink.steps
    assert sink.deliver(data) == OK
    # One try for each liar, four in the first rests, and then one in 256 s.
    assert victim.steps - steps <= (2 + 4 + 3600 // 256) * (sink.steps - before)
    endure(40, until=lambda: victim.number)
    assert victim.number == 1 and victim.revokes(900) and victim.eeprom[AREA] == area_of(data)


def test_a_stalling_neighbour_does_not_keep_a_new_one_out():
    network = Network([(1, 2)])
    network.converge(600)
    network.edges.append((1, 3))
    network.flash(3).boot()
    for _ in range(120):
        network.nodes[2].say(1, CLAIM)
        network.nodes[2].say(1, bytes([PIECE, 0, 1]))
        network.run(1)
    assert network.is_keyed(1, 3)


def test_arbitrary_packets_from_a_neighbour_change_nothing():
    network = Network([(1, 2)], revoked=[900])
    network.converge(600)
    victim, chance = network.nodes[1], random.Random(1)
    victim.set_faults()
    for _ in range(600):
        head = bytes(
            [chance.choice([HAVE, HAVE_TOO, WANT, PIECE, PIECE, 9]), chance.choice([0, 1, 5, 6])]
        )
        size = chance.choice([1, 2, 3, 54, 54, 70, 85])
        network.nodes[2].say(1, (head + chance.randbytes(83))[:size])
        network.run(0.1)
    assert (victim.list_writes, victim.number) == (0, 1) and network.is_keyed(1, 2)
