"""What is particular to the suite on Ted127. test_peers.py holds it to the model."""

import itertools

import pytest

from support import targets, ted127
from support.edhoc_model import SIGNATURE, STATIC_DH, SUITE_TED127, Identity, items, sequence
from support.edhoc_party import (
    IDLE,
    KEY,
    OURS,
    RANDOM,
    THEIRS,
    Party,
    Status,
    ephemeral,
    failure,
    handshake,
    identities,
    in_role,
    model,
)
from support.mbedtls import P256
from support.ted127 import TED127

both_builds = pytest.mark.parametrize("kind", targets.KINDS)
both_roles = pytest.mark.parametrize("role", ["initiator", "responder"])
OVERHANG = 33  # the room that a responder needs behind message_1


def pair(kind="host", changes=None, peer_options=None, **options):
    """Our party and the model. `changes` are to the key in the model's credential."""
    ours, _ = identities(SUITE_TED127, STATIC_DH)
    theirs = Identity.make("theirs", b"\2", changes=changes, curve=TED127)
    party = Party(kind, STATIC_DH, ours, [theirs], **{"suites": [SUITE_TED127]} | options)
    return party, model(STATIC_DH, theirs, ours, suites=[SUITE_TED127], **peer_options or {})


def public(draw):
    return TED127.public_key((int.from_bytes(draw) % 2**251).to_bytes(32))


def bad_points():
    good = TED127.g
    small = filter(None, map(ted127.from_montgomery, ted127.torsion()))
    unreduced = [
        good[:at] + (int.from_bytes(good[at : at + 16]) + ted127.P).to_bytes(16) + good[at + 16 :]
        for at in range(1, 65, 16)
    ]
    return [
        *map(ted127.encode, small),
        *unreduced,
        *(bytes([opening]) + good[1:] for opening in (0, 2, 3, 6)),
        good[:-1] + bytes([good[-1] ^ 1]),
        b"\4" + good[33:] + good[1:33],
        b"\4" + bytes(64),
        P256.public_key(OURS.key),
    ]


@both_builds
@pytest.mark.parametrize("suites", [[SUITE_TED127], [2, SUITE_TED127]])
def test_a_session_for_method_0_cannot_be_made(kind, suites):
    party = Party(kind, SIGNATURE, suites=suites)
    assert party.init_status == Status.UNSUPPORTED
    assert party.call("mk_edhoc_prepare") == party.call("mk_edhoc_initiate", None) == Status.STATE


def test_a_peer_that_asks_for_method_0_is_refused_before_any_curve_work():
    party, _ = pair()
    message_1 = sequence(SIGNATURE, SUITE_TED127, TED127.g, 5)
    assert party.hand_over("mk_edhoc_respond", message_1) == Status.UNSUPPORTED
    assert (party.output, party.used(RANDOM)) == (sequence(1, "Not supported"), 0)


@pytest.mark.parametrize("other", [2, 3, -24, -23])
def test_it_and_another_suite_refuse_each_other_before_any_curve_work(other):
    for ours, theirs in (SUITE_TED127, other), (other, SUITE_TED127):
        party, _ = pair(suites=[ours])
        message_1 = model(STATIC_DH, suites=[theirs]).message_1()
        assert party.hand_over("mk_edhoc_respond", message_1) == Status.UNSUPPORTED
        assert (party.output, party.used(RANDOM)) == (sequence(2, ours), 0)


@both_roles
def test_a_key_prepared_for_one_curve_is_not_sent_on_the_other(role):
    """A session with two suites prepares for the first, and then runs the second."""
    for suites in [2, SUITE_TED127], [SUITE_TED127, 2]:
        ours, theirs = identities(suites[1], STATIC_DH)
        party = Party("host", STATIC_DH, ours, [theirs], suites=suites)
        peer = model(STATIC_DH, theirs, ours, suites=suites[1:])
        party.prepare()
        if role == "initiator":
            party.confirm(
                peer.message_4(party.message_3(peer.message_2(party.message_1(suites[1]))))
            )
        else:
            handshake(peer, party)
        assert party.export(32768, b"", 16) == peer.export(32768, b"", 16)
        assert party.used(RANDOM) == 64


@both_builds
def test_bad_ephemeral_keys_are_refused_and_do_not_use_up_ours(kind):
    party, peer = pair(kind)
    party.prepare()
    for point in bad_points():
        failed = failure(party.message_2, sequence(STATIC_DH, SUITE_TED127, point, 5))
        assert (failed.status, failed.reply) == (Status.POINT, sequence(1, "Invalid key"))
    good = TED127.g
    for key in b"", good[1:33], b"\2" + good[1:33], good[1:], good[:-1], good + b"\0":
        message_1 = sequence(STATIC_DH, SUITE_TED127, key, 5)
        assert party.hand_over("mk_edhoc_respond", message_1) == Status.FORMAT
    assert party.used(KEY) == 0
    ((message_2, _),) = items(handshake(peer, party)[1])
    assert message_2[:65] == public(ephemeral(0)) and party.used(RANDOM) == 32


def test_an_initiator_refuses_them_too_and_any_message_2_that_is_cut_short():
    party, peer = pair(random=ephemeral(0) * 200)
    ((good, _),) = items(peer.message_2(party.message_1()))
    cases = [(point + good[65:], Status.POINT) for point in bad_points()]
    cases += [(good[:size], Status.FORMAT) for size in (0, 32, 45, 64, 65, 66, len(good) - 1)]
    for contents, status in cases:
        party.message_1()
        assert failure(party.receive, sequence(contents)).status == status
        assert party.state == IDLE
    assert party.used(KEY) == 0


@both_roles
def test_an_ephemeral_key_outside_the_subgroup_gives_the_same_secret_and_another_key(role):
    exported = set()
    _, peer = pair()
    for point in ted127.coset_points(ted127.decode(peer.public)):
        party, peer = pair()
        peer.public = ted127.encode(point)
        handshake(*in_role(role, party, peer))
        exported.add(party.export(32768, b"", 16))
    assert len(exported) == ted127.COFACTOR


@both_roles
@pytest.mark.parametrize(
    ("changes", "status"),
    [
        *(({-3: y}, Status.UNSUPPORTED) for y in (None, False, True)),
        ({-1: 1}, Status.UNSUPPORTED),
        ({-2: bytes(16), -3: bytes(16)}, Status.FORMAT),
        ({-3: bytes(32)}, Status.POINT),
        ({-2: bytes(32), -3: ted127.ONE.encode()}, Status.POINT),
    ],
)
def test_a_credential_must_hold_a_whole_point_of_this_curve(role, changes, status):
    assert failure(handshake, *in_role(role, *pair(changes=changes))).status == status


def test_a_p256_credential_with_the_same_kid_is_passed_over():
    party, peer = pair()
    party.trust([THEIRS, peer.own])
    handshake(party, peer)


@both_builds
def test_a_responder_needs_room_behind_message_1(kind):
    def padded(size):
        party, peer = pair(kind, peer_options={"ead": {1: sequence(0, bytes(size - 72))}})
        assert len(peer.message_1()) == size
        return party, peer

    party, peer = padded(117 - OVERHANG + 1)
    assert party.hand_over("mk_edhoc_respond", peer.message_1()) == Status.SPACE
    handshake(*reversed(padded(117 - OVERHANG)))


@both_roles
def test_the_usual_buffer_holds_the_longest_identifiers(role):
    ours, theirs = (Identity.make(name, bytes(8), curve=TED127) for name in ("ours", "theirs"))
    options = {"suites": [SUITE_TED127], "connection_id": bytes(7)}
    party = Party("host", STATIC_DH, ours, [theirs], capacity=117, **options)
    handshake(*in_role(role, party, model(STATIC_DH, theirs, ours, **options)))


@both_builds
def test_a_draw_loses_its_top_bits_and_is_repeated_if_still_out_of_range(kind):
    n, top = ted127.N, 31 << 251
    draws = [top, top | n, 2**256 - 1, top | (n - 2)]
    party, _ = pair(kind, random=b"".join(draw.to_bytes(32) for draw in draws))
    assert party.message_1() == sequence(STATIC_DH, SUITE_TED127, public((n - 2).to_bytes(32)), 7)


def test_one_session_serves_handshake_after_handshake_each_with_a_new_key():
    party, _ = pair()
    ours, theirs = identities(SUITE_TED127, STATIC_DH)
    for number, role in zip(range(4), itertools.cycle(["responder", "initiator"])):
        peer = model(STATIC_DH, theirs, ours, suites=[SUITE_TED127])
        handshake(*in_role(role, party, peer))
        assert peer.peer_ephemeral == public(ephemeral(number))
