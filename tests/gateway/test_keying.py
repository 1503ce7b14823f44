"""Handshakes and invitations."""

import itertools
import random
from dataclasses import replace

import pytest

from motekey import suites
from motekey.authority import simulation
from motekey.authority.core import Request
from motekey.gateway import edhoc, handshakes, status
from motekey.gateway.assembly import Assembly
from motekey.gateway.bodies import Origin, Piece
from motekey.gateway.credentials import Credentials, Roster
from support import edhoc_party
from support.gateway_field import Rig, chain, star
from support.gateway_node import KNOCK, modelled, piece

EVERY = [(n, m) for suite in suites.SUITES.values() for n in suite.ids for m in suite.methods]


@pytest.mark.parametrize(("suite", "method"), EVERY)
def test_a_node_keys_and_is_heard_in_every_suite_and_method(suite, method):
    rig = Rig(chain(1), [2], suite=suite, method=method)
    rig.nodes[2].send(b"hello")
    rig.settle()
    assert rig.stored() == [(2, b"hello")] and rig.nodes[2].handshakes == 1


def test_a_run_repeats_exactly():
    first, second = (Rig(chain(2)).settle() for _ in range(2))
    assert first.field.lines == second.field.lines


def test_four_nodes_key_at_a_time_and_the_nearest_go_first():
    parents = chain(6) | dict.fromkeys(range(8, 14), 1)
    rig = Rig(parents, range(2, 14))
    rig.field.loses = lambda way, node, body: way == "up" and body != KNOCK and rig.field.now < 5
    order = []

    def watch():
        busy = [number for number, node in rig.nodes.items() if node.model]
        assert len(busy) <= 4 + 1  # a place is free while message_4 travels
        order.extend(number for number in busy if number not in order)
        return all(node.keys for node in rig.nodes.values())

    rig.run(4.9, watch)
    assert len(order) == 4
    assert rig.run(200, watch)
    assert order[-5:] == [3, 4, 5, 6, 7]


def test_nodes_that_never_start_do_not_keep_the_others_out():
    rig = Rig(star(8) | {10: 2}, range(2, 11))
    for node in range(2, 10):
        rig.nodes[node].takes_invitations = False
    assert rig.run(45, lambda: bool(rig.nodes[10].keys))


def test_knocks_in_ten_thousand_names_do_not_keep_a_node_out():
    rig = Rig(chain(3), [2, 3, 4])
    for stranger in range(100, 10_100):
        rig.field.inject(stranger, KNOCK)
    rig.settle(60)
    assert len(rig.gateway._invitations._callers) <= 4096
    assert len(rig.gateway._parts.routes._hints) <= 4096


def test_forged_pieces_under_a_nodes_own_id_do_not_spoil_its_handshake():
    rig, chance = Rig(chain(1), [2]), random.Random(1)
    node, seen = rig.nodes[2], set()

    def forge(way, _node, body):
        if way == "up" and body[0] == 0x80 and body[3] != 1 and body not in seen:
            seen.add(body)
            junk = chance.randbytes(30)
            for whole in b"\x58\x1e" + junk, b"\x01\x60", junk:
                rig.field.overtake(2, piece(node.id, 3, 0, len(whole), whole))
            rig.field.overtake(2, piece(node.id, 3, 0, len(node.message), junk))
            rig.field.overtake(2, body[:8] + chance.randbytes(len(body[8:])))
            rig.field.overtake(2, piece(node.id, 1, 0, 30, junk))
            rig.field.overtake(2, piece(node.id ^ 1, 1, 0, 30, junk))

    rig.field.loses = forge
    rig.settle(60)
    assert sum(len(body[8:]) for body in seen) >= 228
    assert node.error is None and node.invitations == 1


def test_a_last_piece_that_is_damaged_on_the_line_is_mended_by_its_repeat():
    rig, damaged = Rig(chain(1), [2]), []

    def damage(way, _node, body):
        if way == "up" and body[3:6] == b"\3\0\xcf" and not damaged:
            damaged.append(rig.field.overtake(2, body[:-1] + bytes([body[-1] ^ 1])))
            return True

    rig.field.loses = damage
    rig.settle(30)
    assert damaged and rig.said("damaged or forged") and rig.nodes[2].invitations == 1


def test_a_handshake_that_is_replayed_or_left_unfinished_leaves_the_secret_alone():
    rig = Rig(chain(1), [2]).settle()
    node, recorded = rig.nodes[2], list(rig.field.ups)
    rig.run(200)
    for _, body in recorded:
        rig.field.inject(2, body)
    rig.field.loses = lambda way, _node, body: way == "down" and body[:4:3] == b"\x80\x04"
    node.start()
    assert rig.run(30, lambda: rig.said("is keyed") == 2)
    node.model = None
    node.send(b"under the old secret")
    rig.settle(20)
    assert node.handshakes == 1 and rig.stored() == [(2, b"under the old secret")]


def test_the_old_secret_goes_once_the_new_one_has_opened_a_request():
    rig = Rig(chain(1), [2]).settle()
    node = rig.nodes[2]
    node.sequence += 100
    late = node.request(2, b"\x00\x63late")
    node.sequence -= 100
    node.start()
    rig.run(30)
    rig.field.inject(2, late)
    rig.run(5)
    assert node.handshakes == 2 and rig.stored() == []


def test_a_crash_as_message_4_leaves_needs_no_second_handshake():
    rig = Rig(chain(1), [2])
    assert rig.run(
        60, lambda: any(line[15:17] + line[21:23] == b"8004" for line in rig.field.lines)
    )
    rig.restart()
    rig.nodes[2].send(b"after")
    rig.settle(30)
    assert rig.nodes[2].handshakes == 1


def test_sessions_are_bounded_and_time_out(monkeypatch):
    monkeypatch.setattr(handshakes, "MAX_SESSIONS", 50)
    rig = Rig(chain(1), [])
    rig.run(1)
    for number in range(500):
        rig.field.inject(2, piece(number, 1, 0, 37, b"\0"))
    rig.run(1)
    assert len(rig.gateway._handshakes._sessions) == 50
    rig.run(130)
    rig.field.inject(2, piece(499, 2, 0))
    rig.run(1)
    assert not rig.gateway._handshakes._sessions


def refused(rig, own, words):
    node = rig.field.place(2, own, rig.credentials)
    assert rig.run(60, lambda: bool(node.error))
    assert rig.said(words) and not node.keys and rig.store.nodes() == []


def test_a_node_cannot_key_in_anothers_name():
    rig = Rig(star(2), [])
    rig.authority.provision([Request(3)])
    refused(rig, rig.authority.identity(3), "its certificate is that of node 3")


def test_another_authoritys_node_is_refused():
    foreign = simulation.authority([2], 1, foreign=True).identity(2)
    refused(Rig(chain(1), []), foreign, "a node's certificate from this authority")


def test_a_gateways_certificate_does_not_pass_for_a_nodes():
    rig = Rig({1: 0, 2: 1}, [])
    rig.authority.revoke([], gateway=True)
    rig.authority.provision_gateway(reissue=True)
    refused(rig, rig.authority.gateway(), "a node's certificate from this authority")


@pytest.mark.parametrize("method", [0, 3])
def test_a_nodes_certificate_does_not_pass_for_the_gateways(method):
    authority = simulation.authority([2, 3], 1, method)
    authority.provision_gateway()
    real, entropy = Credentials.of(authority), random.Random(1).randbytes

    def endpoint(node):
        own = authority.identity(node)
        held = replace(real, certificate=own.credential, private_key=own.private_key)
        return edhoc.Endpoint(held, entropy)

    for responder, expected in (edhoc.Endpoint(real, entropy), 0), (endpoint(3), edhoc.UNSUPPORTED):
        node = edhoc.Party(endpoint(2), None)
        node.receive(edhoc.Party(responder, node.output).output)
        assert node.status == expected


@pytest.mark.parametrize("role", ["initiator", "responder"])
@pytest.mark.parametrize("method", [0, 3])
def test_the_gateways_certificate_keys_no_link(role, method):
    authority = simulation.authority([2, 3], 1, method)
    authority.provision_gateway()
    ours = modelled(authority.identity(2), 2, method)

    def meet(theirs):
        options = {"capacity": 400, "authority": authority.network.public_key}
        party = edhoc_party.Party("host", method, ours, [], connection_id=b"", **options)
        peer = edhoc_party.model(method, modelled(theirs, 2, method), ours, connection_id=b"")
        edhoc_party.handshake(*edhoc_party.in_role(role, party, peer))

    meet(authority.identity(3))
    assert edhoc_party.failure(meet, authority.gateway()).status == edhoc_party.Status.UNSUPPORTED


def test_a_revoked_node_is_shut_out_and_keys_anew_once_it_is_reissued():
    rig = Rig(star(2), [2, 3]).settle()
    old = rig.nodes[2]
    rig.authority.revoke([2])
    rig.gateway.learn(replace(rig.roster, revocations=rig.authority.revocations()))
    old.send(b"revoked")
    rig.nodes[3].send(b"valid")
    rig.run(200)
    assert rig.stored() == [(3, b"valid")] and old.invitations == 1 and not old.confirmed
    assert "is revoked" in rig.outcome(2, b"x").detail
    old.start()
    assert rig.run(30, lambda: bool(old.error)) and rig.said("its serial, 2, is revoked")

    rig.authority.provision([Request(2)], reissue=True)  # of which the gateway is not told
    rig.field.place(2, rig.authority.identity(2), rig.credentials).send(b"reissued")
    rig.settle(200)
    assert rig.stored()[1:] == [(2, b"reissued")] and rig.outcome(2, b"x").result == "arrived"
    assert not status.nodes(rig.store, rig.roster)[0]["revoked"]


def test_requests_that_do_not_open_bring_few_invitations():
    rig = Rig(chain(1), [2]).settle()
    forged = rig.field.ups[-1][1][:-1] + b"?"
    for _ in range(600):
        rig.field.inject(2, forged)
        rig.run(0.1)
    assert 2 <= rig.nodes[2].invitations - 1 <= 3 and rig.said("does not open") <= 2


def test_a_new_certificate_keeps_the_messages_and_stores_none_again():
    rig = Rig(chain(1), [2]).settle()
    node = rig.nodes[2]
    rig.field.loses = lambda way, _node, body: way == "down" and body[0] == 0x40
    node.send(b"once")
    rig.run(2)
    rig.authority.revoke([], gateway=True)
    rig.authority.provision_gateway(reissue=True)
    node.gateway = rig.credentials = Credentials.of(rig.authority)
    rig.roster, rig.field.loses = Roster.of(rig.authority.ledger), lambda *_: False
    rig.restart()
    assert not status.nodes(rig.store, rig.roster)[0]["keyed"]
    rig.settle(120)
    assert node.handshakes == 2 and rig.stored() == [(2, b"once")] and node.confirmed == [b"once"]


def test_a_claim_of_many_hops_holds_no_place_for_long():
    rig = Rig(star(5), range(2, 7))
    rig.field.loses = lambda way, node, body: node < 6 or rig.field.now < 410
    for node in range(2, 6):
        rig.field.inject(node, KNOCK)
    rig.run(400)
    for _ in range(12):
        for node in range(2, 6):
            rig.field.inject(node, KNOCK, hops=255)
            rig.field.inject(node, piece(1, 1, 0, 90, bytes(30)), hops=255)
        rig.run(30)
    assert rig.nodes[6].keys


def test_a_flood_of_questions_for_pieces_does_not_keep_a_node_out():
    rig, gap = Rig(chain(1), [2]), itertools.count()
    rig.field.has_room = lambda: next(gap) % 2 == 0
    for turn in range(300):
        for stranger in range(100 + 20 * turn, 120 + 20 * turn):
            rig.field.inject(stranger, piece(1, 1, 0, 30, bytes(30)), hops=255)
        rig.run(0.1)
    assert rig.nodes[2].keys


def flood_from(rig, stranger, seconds):
    """New handshakes, more of them than the sink has room to answer."""
    gap, numbers = itertools.count(), itertools.cycle(range(256))
    rig.field.has_room = lambda: next(gap) % 2 == 0
    for _ in range(10 * seconds):
        for number in itertools.islice(numbers, 20):
            rig.field.inject(stranger, piece(number, 1, 0, 30, bytes(30)), hops=255)
        rig.run(0.1)


def test_one_place_does_not_let_a_flood_keep_a_node_out():
    rig = Rig(chain(1), [2])
    rig.field.loses = lambda way, node, body: rig.field.now < 10
    rig.field.inject(100, KNOCK)
    flood_from(rig, 100, seconds=45)
    assert rig.nodes[2].keys


def test_knocks_in_ever_new_names_do_not_keep_out_a_node_whose_invitation_was_lost():
    rig = Rig(chain(1), [2])
    rig.field.loses = lambda way, node, body: way == "down" and rig.field.now < 60
    for stranger in range(100, 160):
        rig.field.inject(stranger, KNOCK)
        rig.run(2)
    assert rig.nodes[2].keys


def invitations_of(rig):
    rig.run(1)
    return rig.gateway._invitations


@pytest.mark.parametrize("end", ["refusal", "silence"])
def test_a_place_that_has_ended_brings_no_more_answers(end):
    rig = Rig(chain(1), [])
    invitations, origin = invitations_of(rig), Origin(100, 1, 1)
    invitations.unopened(origin)  # which brings one invitation only
    rig.run(1)
    admitted = 0
    for _ in range(2):
        invitations.progress(origin)
        admitted += sum(invitations.admits_piece(100) for _ in range(100))
        if end == "refusal":
            invitations.refused(100)
        rig.run(50)
    assert admitted == 48


@pytest.mark.parametrize(("are_members", "most"), [(True, 8), (False, 3)])
def test_few_lapsed_places_are_taken_back(are_members, most):
    numbers = range(2, 22)
    rig = Rig(star(20), numbers if are_members else [])
    rig.nodes.clear()
    invitations = invitations_of(rig)
    for number in numbers:
        rig.field.inject(number, KNOCK)
    rig.run(120)
    for number in numbers:
        invitations.progress(Origin(number, 1, 1))
    assert sum(map(invitations.admits_piece, numbers)) == most


def test_a_lost_last_message_is_repeated_in_spite_of_a_flood():
    rig, lost = Rig(chain(1), [2]), []

    def loses(way, node, body):
        if (way, node) == ("down", 2) and rig.said("node 2 is keyed") and not lost:
            lost.append(body)
            return True
        return rig.field.now < 10

    rig.field.loses = loses
    flood_from(rig, 100, seconds=45)
    assert lost and rig.nodes[2].keys and rig.nodes[2].handshakes == 1


def test_no_way_to_join_pieces_is_tried_twice():
    assembly = Assembly()
    for start, end in itertools.combinations(range(8), 2):
        assembly.add(Piece(1, 3, start, 8, bytes(end - start)))
    last = Piece(1, 3, 7, 8, b"\0")
    assert [list(assembly.untried(last)) for _ in range(2)] == [[bytes(8)], []]
    endings = (Piece(1, 3, 7, 8, bytes([n])) for n in range(1, 256))
    assert sum(len(list(assembly.untried(each))) for each in endings) == 63
