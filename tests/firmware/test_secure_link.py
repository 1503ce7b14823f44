"""Two whole images that have keyed each other, and what gets through between them.

Their radios are always on, so that a frame on the air is one frame sent.
"""

import pytest
from cryptography.hazmat.primitives.ciphers.aead import AESCCM

from motekey import build
from motekey.emulator import with_fcs
from motekey.formats.identity import address_of
from support.firmware import ALWAYS_ON, Bench, eeproms

BETWEEN = (20, 0)
HEADERS = 26  # the MAC's 21 bytes, the security level and the frame counter
TURNAROUND = 192e-6  # from sending to hearing


def keyed_pair(app="shell", **options):
    bench = Bench(app, eeproms(1, 2, **options), defines=ALWAYS_ON)
    bench.key(links=1, within=120)
    bench.run(5)
    return bench


@pytest.fixture(scope="module")
def pair():
    return keyed_pair()


def exchange(bench, command, seconds=1):
    """Types at node 1. Gives its answer, what node 2's application got, and the secured frames."""
    lines, frames = len(bench.lines), len(bench.frames)
    answer = bench.type(1, command, seconds)
    secured = [frame.data for frame in bench.frames[frames:] if frame.data[0] & 0x08]
    return answer, bench.said(2, "^got", bench.lines[lines:]), secured


def injected_alone(bench, frame):
    """Whether it met no frame of a node's: forged addresses draw offers, at any moment."""
    first = max(len(bench.frames) - 1, 0)
    bench.network.inject(with_fcs(frame), BETWEEN)
    bench.run(0.1)
    ours = next(each for each in reversed(bench.frames) if each.node is None)
    return not any(
        each.node and each.time < ours.end and each.end + TURNAROUND > ours.time
        for each in bench.frames[first:]
    )


def delivered(bench, frames):
    """What node 2's application gets of frames that are put on the air, and how many it heard."""
    lines, first = len(bench.lines), len(bench.frames)
    for frame in frames:
        assert any(injected_alone(bench, frame) for _ in range(5))
    acknowledged = sum(each.node == 2 and len(each.data) == 5 for each in bench.frames[first:])
    return bench.said(2, "^got", bench.lines[lines:]), acknowledged


def test_each_side_tells_of_one_handshake(pair):
    roles = set()
    for node, peer in (1, 2), (2, 1):
        start, end = pair.said(node, "handshake")
        role = start.rpartition("=")[2]
        party = f"peer={address_of(peer).hex()} role={role}"
        assert start == f"[INFO: motekey   ] handshake start {party}"
        assert end == f"[INFO: motekey   ] handshake end {party} outcome=ok"
        assert pair.type(node, "n") == [f"keyed {peer}"]
        roles.add(role)
    assert roles == {"initiator", "responder"}


@pytest.mark.parametrize("size", [0, 1, 86])
def test_a_payload_arrives_once_and_travels_encrypted_under_the_exported_key(pair, size):
    payload = bytes(range(9, 9 + size))
    answer, got, tries = exchange(pair, f"s 2 {size} 9")
    (frame,) = set(tries)
    assert (answer, got) == (["sent 1"], [f"got 1>2 {payload.hex()}"])
    assert len(frame) <= 122

    key = pair.link_keys(1)[2]
    assert pair.link_keys(2) == {1: key}
    nonce = address_of(1) + frame[22:HEADERS][::-1] + b"\x06"
    assert AESCCM(key, 8).decrypt(nonce, frame[HEADERS:-2], frame[:HEADERS]) == payload
    assert not any(key in line.data or key.hex().encode() in line.data for line in pair.lines)


@pytest.mark.parametrize(
    ("command", "error"),
    [
        ("s 0 87", "the payload is over 86 bytes"),
        ("s 2 87", "the payload is over 86 bytes"),
        ("s 2 200", "the payload is over 86 bytes"),
    ],
)
def test_what_cannot_be_secured_is_reported_and_not_sent(pair, command, error):
    first = len(pair.frames)
    answer, got, secured = exchange(pair, f"{command} 65")
    assert answer == [f"[ERR : motekey   ] not sent: {error}", "sent 0"]
    assert got == secured == []
    assert not any(b"ABCD" in frame.data for frame in pair.frames[first:])


def test_a_packet_for_an_absent_node_waits_a_minute_and_is_never_sent(pair):
    first = len(pair.frames)
    assert exchange(pair, "s 3 4 65", seconds=55)[:2] == (["sent 1"], [])
    (failure,) = pair.said(1, lines=pair.run(10))
    assert failure == "[ERR : motekey   ] not sent: no key for 0200.0000.0000.0003"
    assert not any(b"ABCD" in frame.data for frame in pair.frames[first:])


def test_a_burst_arrives_in_order_as_far_as_it_was_accepted(pair):
    answer, got, _ = exchange(pair, "b 2 1 9")
    assert [line for line in answer if line.startswith("sent")] == ["sent 1"] * 7 + ["sent 0"] * 2
    assert got == [f"got 1>2 0{number}" for number in range(9, 2, -1)]


def test_no_altered_or_replayed_frame_reaches_the_application(pair):
    # With the receiver off, the sender tries eight times, and the frame stays fresh for the test.
    pair.type(2, "m 0")
    _, got, tries = exchange(pair, "s 2 4 1", seconds=2)
    pair.type(2, "m 1")
    assert (got, len(tries), len(set(tries))) == ([], 8, 1)
    frame = tries[0][:-2]

    flipped = [
        frame[:at] + bytes([frame[at] ^ 1 << at % 8]) + frame[at + 1 :] for at in range(len(frame))
    ]
    shortened = [frame[:size] for size in range(21, len(frame))]
    in_clear = bytes([frame[0] & ~0x08]) + frame[1:21] + b"\x01\x02\x03\x04"
    weaker = [frame[:21] + bytes([level]) + frame[22:] for level in (0, 2, 4, 5, 7)]
    # Nothing is acknowledged from an address that has no key.
    assert delivered(pair, flipped[13:21]) == ([], 0)
    del flipped[13:21]
    forged = [*flipped, *shortened, frame + b"\0", in_clear, *weaker]
    got, heard = delivered(pair, forged)
    assert got == []
    assert heard >= len(forged) - 13  # all but those changed in the PAN, destination or control

    assert delivered(pair, [frame]) == (["got 1>2 01020304"], 1)
    assert delivered(pair, [frame]) == ([], 1)
    assert exchange(pair, "s 2 1 5")[1] == ["got 1>2 05"]
    assert delivered(pair, [frame]) == ([], 1)


def test_the_sender_waits_for_a_clear_channel(pair):
    first = len(pair.frames)
    pair.nodes[1].serial_write(b"s 2 1 8\n")
    for _ in range(12):
        pair.network.inject(with_fcs(bytes(125)), (0, 5))
        pair.run(133 * 32e-6 + 10e-6)
    pair.run(1)
    frames = pair.frames[first:]
    sent = next(frame for frame in frames if frame.node == 1)
    assert sent.time > max(frame.end for frame in frames if frame.node is None)
    assert pair.said(2, "^got")[-1] == "got 1>2 08"


def test_an_application_timer_keeps_running_through_the_handshake(pair):
    for node in 1, 2:
        (answer,) = pair.type(node, "t")
        assert int(answer.removeprefix("late ")) <= 50  # milliseconds, of a period of 100


def test_ping_with_static_keys_in_suite_3():
    bench = keyed_pair("ping", method=3, suite=3)
    assert bench.said(1, r"ping 1 from 0200\.0000\.0000\.0002")
    assert bench.said(2, r"ping 1 from 0200\.0000\.0000\.0001")


def test_a_stranger_gets_no_key():
    contents = {1: eeproms(1, 3, credentials="kid")[1], 2: eeproms(1, 2, credentials="kid")[2]}
    bench = Bench("ping", contents, defines=build.WITH_KIDS)
    bench.run(120, until=lambda: bench.said(1, "handshake end"))
    bench.run(3)
    assert bench.said(1, "outcome=unknown-credential")
    assert bench.link_keys(1) == bench.link_keys(2) == {}
