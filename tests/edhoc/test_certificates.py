"""Certificates by value, against the model: good ones, and those that must be refused."""

from dataclasses import replace
from itertools import count
from pathlib import Path

import cbor2
import pytest

from codegen import authority as generator
from support import mbedtls, ted127
from support.edhoc_certificates import PROTECTED, PURPOSE, Authority, address_of
from support.edhoc_model import (
    SIGNATURE,
    STATIC_DH,
    SUITE_OPF160,
    SUITE_P192,
    SUITE_TED127,
    sequence,
)
from support.edhoc_party import (
    AUTHORITY,
    IDLE,
    OURS,
    SERIAL_REFUSED,
    THEIRS,
    Party,
    Status,
    failure,
    handshake,
    in_role,
    model,
)

SHIMS = [Path(__file__).with_name("parsers.c")]
BUFFER_SIZE = 253  # MK_EDHOC_CERTIFIED_BUFFER_SIZE
TED127_BUFFER_SIZE = 267  # MK_EDHOC_TED127_BUFFER_SIZE
NAMES = {2: "p256", 3: "p256", SUITE_P192: "p192", SUITE_OPF160: "opf160", SUITE_TED127: "ted127"}
SIZES = {  # of a certificate, message_2 and message_3
    (2, SIGNATURE): (150, 253, 228),
    (2, STATIC_DH): (183, 229, 204),
    (3, SIGNATURE): (150, 253, 236),
    (3, STATIC_DH): (183, 237, 220),
    (SUITE_P192, SIGNATURE): (130, 209, 192),
    (SUITE_P192, STATIC_DH): (155, 193, 176),
    (SUITE_OPF160, SIGNATURE): (137, 204, 191),
    (SUITE_OPF160, STATIC_DH): (115, 149, 136),
    (SUITE_TED127, STATIC_DH): (187, 267, 208),
}
CA = Authority()
PEER = CA.issue(0x9F0A)
NOT_AUTHENTIC = sequence(1, "Not authentic")

both_roles = pytest.mark.parametrize("role", ["initiator", "responder"])
both_methods = pytest.mark.parametrize("method", [SIGNATURE, STATIC_DH])


@pytest.fixture(scope="module")
def table_of(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tables")

    def table(authority):
        path = folder / f"table_{authority.point[1:9].hex()}.c"
        if not path.exists():
            path.write_text(generator.source(NAMES[authority.suite], authority.point))
        return path

    return table


def pair(kind, theirs, authority=CA, method=SIGNATURE, **options):
    ours, suites = authority.issue(1, method), [authority.suite]
    capacity = TED127_BUFFER_SIZE if authority.suite == SUITE_TED127 else BUFFER_SIZE
    options = {"capacity": capacity, "authority": authority.point} | options
    party = Party(kind, method, ours, [], suites=suites, connection_id=b"", **options)
    return party, model(method, theirs, ours, suites=suites, connection_id=b"")


def refusal(role, theirs, kind="host", **options):
    """The status, and whether the authority's key was put to work."""
    party, peer = pair(kind, theirs, **{"capacity": 400} | options)
    failed = failure(handshake, *in_role(role, party, peer))
    assert party.state == IDLE
    assert failed.reply.startswith(b"\x01"), "code 3 is for credentials by reference"
    return failed.status, party.used(AUTHORITY) > 0


@both_roles
@pytest.mark.parametrize(("suite", "method"), SIZES)
def test_a_certified_handshake_completes_with_the_model(role, method, suite):
    authority = Authority(suite)
    party, peer = pair("host", authority.issue(0x9F0A, method), authority, method)
    messages = handshake(*in_role(role, party, peer))
    assert party.claim == (address_of(0x9F0A), 0x9F0A)
    assert (len(peer.own.credential), *map(len, messages[1:3])) == SIZES[suite, method]


def test_either_sign_of_a_compressed_key_is_understood():
    peers = [CA.issue(serial) for serial in range(2, 8)]
    assert {peer.point[-1] & 1 for peer in peers} == {0, 1}
    for peer in peers:
        handshake(*pair("host", peer))


def avr_case(suite, method, role, most, default=False):
    return pytest.param(suite, method, role, most, marks=() if default else pytest.mark.long)


@pytest.mark.parametrize(
    ("suite", "method", "role", "most"),
    [
        avr_case(2, SIGNATURE, "responder", 49e6, default=True),
        avr_case(2, SIGNATURE, "initiator", 49e6),
        avr_case(2, STATIC_DH, "responder", 57e6),
        avr_case(2, STATIC_DH, "initiator", 57e6),
        avr_case(SUITE_P192, SIGNATURE, "initiator", 25e6),
        avr_case(SUITE_P192, STATIC_DH, "responder", 28e6),
        avr_case(SUITE_OPF160, SIGNATURE, "initiator", 16e6, default=True),
        avr_case(SUITE_OPF160, STATIC_DH, "responder", 18e6, default=True),
        avr_case(SUITE_TED127, STATIC_DH, "responder", 31e6, default=True),
        avr_case(SUITE_TED127, STATIC_DH, "initiator", 31e6),
    ],
)
def test_the_avr_takes_short_steps_with_its_table(table_of, suite, method, role, most):
    authority = Authority(suite)
    party, peer = pair(
        "avr", authority.issue(2, method), authority, method, table=table_of(authority)
    )
    handshake(*in_role(role, party, peer))
    steps = party.calls[:-1]
    cycles, longest = sum(c.cycles for c in steps), max(c.cycles for c in steps)
    deepest = max(c.stack for c in steps)
    print(f"\nmethod {method}, suite {suite}, {role}: {cycles} cycles,", end="")
    print(f" longest step {longest}, {deepest} B of stack")
    assert cycles <= most
    assert longest <= 150_000
    assert deepest <= (330 if method == SIGNATURE and suite != SUITE_OPF160 else 360)


def test_without_its_own_table_the_avr_verifies_the_slow_way(table_of):
    authority, other = Authority(SUITE_OPF160), Authority(SUITE_OPF160, "other")

    def cycles(trusted, table):
        party, peer = pair("avr", trusted.issue(2), trusted, table=table)
        handshake(party, peer)
        assert max(call.cycles for call in party.calls[:-1]) <= 150_000
        return sum(call.cycles for call in party.calls)

    table = table_of(authority)
    assert cycles(authority, table) + 1e6 < min(cycles(authority, None), cycles(other, table))
    refused = refusal("initiator", authority.issue(2), "avr", authority=other, table=table)
    assert refused == (Status.CREDENTIAL, True)


@pytest.mark.long
def test_the_small_build_verifies_without_the_table(table_of):
    authority = Authority(SUITE_OPF160)
    options = {"table": table_of(authority), "defines": ["MK_CONF_SMALL"]}
    party, peer = pair("avr", authority.issue(2), authority, **options)
    handshake(party, peer)
    assert max(call.cycles for call in party.calls[:-1]) <= 150_000


@both_roles
@pytest.mark.parametrize("with_table", [False, True])
def test_only_the_authoritys_signature_under_this_context_makes_a_certificate(
    table_of, role, with_table
):
    _, _, payload, signature = cbor2.loads(PEER.credential)
    other_payload = payload.replace(b"\x07\x42\x9f\x0a", b"\x07\x42\x9f\x0b")
    signed = [
        (payload, CA.sign(b"motekey revocation" + payload)),
        (payload, CA.sign(payload)),
        (payload, bytes(64)),
        (payload, signature[:32] + CA.curve.n.to_bytes(32)),
        (other_payload, signature),
    ]
    forged = [cbor2.dumps([PROTECTED, {}, *parts]) for parts in signed] + [
        CA.certify(payload, b"motekey revocation"),
        CA.certify(payload, b""),
        Authority(name="other").certify(payload),
    ]
    table = table_of(CA) if with_table else None
    handshake(*in_role(role, *pair("host", PEER, table=table)))
    for certificate in forged:
        theirs = replace(PEER, credential=certificate)
        assert refusal(role, theirs, table=table) == (Status.CREDENTIAL, True)


@both_roles
def test_cheap_faults_are_found_before_the_certificate_is_verified(role):
    long_signature = cbor2.loads(PEER.credential)
    long_signature[3] += b"\0"
    cases = [
        (CA.issue(SERIAL_REFUSED), Status.CREDENTIAL),
        (CA.issue(1), Status.CREDENTIAL),  # our own
        (CA.issue(2, claims={PURPOSE: [3, SIGNATURE]}), Status.UNSUPPORTED),
        (CA.issue(2, claims={PURPOSE: [2 + 2**16, SIGNATURE]}), Status.UNSUPPORTED),
        (CA.issue(2, STATIC_DH), Status.UNSUPPORTED),
        (CA.issue(2, changes={-1: -65537}), Status.UNSUPPORTED),
        (CA.issue(2, changes={-3: None}), Status.UNSUPPORTED),
        (CA.issue(2, changes={-2: bytes(31)}), Status.FORMAT),
        (CA.issue(2, changes={-2: bytes(140)}), Status.FORMAT),  # over MK_EDHOC_CREDENTIAL_MAX
        (CA.issue(2, claims={4: 1 << 31}), Status.FORMAT),
        (replace(PEER, credential=cbor2.dumps(long_signature)), Status.FORMAT),
        (replace(PEER, credential=b"\xd2" + PEER.credential), Status.FORMAT),
        (replace(PEER, credential=THEIRS.credential), Status.FORMAT),  # unsigned claims
        (THEIRS, Status.UNSUPPORTED),  # by kid
    ]
    assert [refusal(role, theirs) for theirs, _ in cases] == [(s, False) for _, s in cases]


@both_roles
def test_a_signing_key_is_not_taken_for_static_dh(role):
    theirs = CA.issue(2, STATIC_DH, claims={PURPOSE: [2, SIGNATURE]})
    assert refusal(role, theirs, method=STATIC_DH) == (Status.UNSUPPORTED, False)


@both_roles
@both_methods
def test_a_certified_key_must_still_be_on_the_curve(role, method):
    p, b = mbedtls.P256.p, mbedtls.P256.b
    x = next(x for x in count(1) if pow(x**3 - 3 * x + b, (p - 1) // 2, p) != 1)
    theirs = CA.issue(2, method, changes={-2: x.to_bytes(32)})
    assert refusal(role, theirs, method=method) == (Status.POINT, True)


@both_roles
@both_methods
def test_a_certificate_is_useless_without_its_key(role, method):
    thief = replace(CA.issue(2, method), key=CA.issue(3, method).key)
    expected = Status.SIGNATURE if method == SIGNATURE else Status.AUTH
    assert refusal(role, thief, method=method) == (expected, True)


def test_a_session_by_kid_takes_no_certificate():
    party = Party("host", SIGNATURE, capacity=400)
    assert failure(handshake, party, model(SIGNATURE, PEER, OURS)).status == Status.UNSUPPORTED


def test_a_certificate_under_another_label_or_beside_one_is_refused():
    for opening, ending in [(b"\xa1\x0e", b""), (b"\xa2\x0d", sequence(4, b"k"))]:
        party, peer = pair("host", PEER, capacity=400)
        changed = opening + PEER.credential + ending
        peer.edit = lambda plaintext, new=changed: plaintext.replace(PEER.id_cred, new)
        assert failure(handshake, party, peer).status == Status.UNSUPPORTED


def test_a_foreign_certificate_is_told_that_it_failed():
    failed = failure(handshake, *pair("host", Authority(name="other").issue(2)))
    assert failed.reply == NOT_AUTHENTIC


def test_a_buffer_one_byte_short_is_reported():
    party, peer = pair("host", PEER, capacity=BUFFER_SIZE - 1)
    assert failure(handshake, peer, party).status == Status.SPACE


TED127_CA = Authority(SUITE_TED127)


@both_roles
def test_ted127_takes_only_a_whole_key_on_its_own_curve_from_its_own_authority(role):
    def issued(**changes):
        return TED127_CA.issue(2, STATIC_DH, **changes)

    def under_our_key(suite, **changes):
        return Authority(suite).issue(2, STATIC_DH, **changes).credential

    good, p256_point = issued(), CA.issue(2, STATIC_DH).point
    as_ted127 = {PURPOSE: [SUITE_TED127, STATIC_DH]}
    _, _, payload, signature = cbor2.loads(good.credential)
    cheap = [
        (under_our_key(2), Status.UNSUPPORTED),
        (under_our_key(2, claims=as_ted127), Status.UNSUPPORTED),  # a key on P-256
        (issued(changes={-1: 1}).credential, Status.UNSUPPORTED),
        (issued(claims={PURPOSE: [2, STATIC_DH]}).credential, Status.UNSUPPORTED),
        (issued(claims={PURPOSE: [SUITE_TED127, SIGNATURE]}).credential, Status.UNSUPPORTED),
        *((issued(changes={-3: y}).credential, Status.UNSUPPORTED) for y in (None, False, True)),
        *((issued(changes={-2: x, -3: x}).credential, Status.FORMAT) for x in map(bytes, (16, 33))),
        (issued(changes={-3: bytes(31)}).credential, Status.FORMAT),
        (Authority(SUITE_P192).certify(payload), Status.FORMAT),
        (TED127_CA.issue(1, STATIC_DH).credential, Status.CREDENTIAL),  # our own
    ]
    points = [p256_point, ted127.encode(ted127.NEUTRAL)]
    dear = [
        (Authority(SUITE_TED127, "other").certify(payload), Status.CREDENTIAL),
        (cbor2.dumps([PROTECTED, {}, payload, signature[::-1]]), Status.CREDENTIAL),
        (TED127_CA.issue(3, STATIC_DH).credential, Status.AUTH),  # without its key
        *((issued(changes={-2: p[1:33], -3: p[33:]}).credential, Status.POINT) for p in points),
    ]
    for cases, verified in (cheap, False), (dear, True):
        theirs = [replace(good, credential=certificate) for certificate, _ in cases]
        found = [refusal(role, t, authority=TED127_CA, method=STATIC_DH) for t in theirs]
        assert found == [(status, verified) for _, status in cases]


@both_roles
def test_a_ted127_certificate_is_no_use_in_p256_though_one_key_signs_both(role):
    assert TED127_CA.point == CA.point
    for claims in None, {PURPOSE: [2, STATIC_DH]}:
        certificate = TED127_CA.issue(2, STATIC_DH, claims).credential
        theirs = replace(CA.issue(2, STATIC_DH), credential=certificate)
        assert refusal(role, theirs, method=STATIC_DH) == (Status.UNSUPPORTED, False)


def test_ted127_needs_all_of_its_buffer():
    theirs, short = TED127_CA.issue(2, STATIC_DH), TED127_BUFFER_SIZE - 1
    party, peer = pair("host", theirs, TED127_CA, STATIC_DH, capacity=short)
    assert failure(handshake, peer, party).status == Status.SPACE


def parses(target, certificate):
    return target.call("parsers_certificate", certificate, len(certificate)).value == Status.OK


def test_the_parser_takes_one_encoding_only(target):
    whole = PEER.credential
    _, _, payload, signature = cbor2.loads(whole)
    claims = cbor2.loads(payload)
    faulty_claims = [
        *({label: None} for label in claims),
        *({2: text} for text in (claims[2].lower(), claims[2][1:], address_of(2).hex("-").upper())),
        *({2: claims[2][:-1] + digit} for digit in "/:@G"),
        *({7: serial} for serial in (bytes(2), b"\xff\xff", b"\1", b"\0\0\1", 0x9F0A)),
        *({PURPOSE: purpose} for purpose in ([2], [2, 0, 0], 2, [2, False])),
        {1: "issuer"},
    ]
    faulty_keys = [{1: 1}, {2: b"k"}, {-1: None}, {-2: None}, {-3: 1}, {-3: bytes(31)}]
    faulty = [
        *(whole[:size] for size in range(len(whole))),
        *(CA.issue(2, claims=change).credential for change in faulty_claims),
        *(CA.issue(2, changes=change).credential for change in faulty_keys),
        whole + b"\0",
        whole.replace(b"\x58\x4c", b"\x59\x00\x4c", 1),
        whole.replace(b"\x58\x4c", b"\x58\x4d", 1),
        CA.certify(payload + b"\0"),
        CA.certify(cbor2.dumps(dict(reversed(claims.items())))),
        cbor2.dumps([PROTECTED, {4: b"k"}, payload, signature]),
        cbor2.dumps([cbor2.dumps({1: -8}), {}, payload, signature]),
        cbor2.dumps([PROTECTED, {}, None, signature]),
    ]
    assert parses(target, whole)
    assert [certificate.hex() for certificate in faulty if parses(target, certificate)] == []
