"""Low-power listening, on whole images: one node against injected frames, then a keyed pair."""

import pytest

from motekey.emulator import HZ, Medium, Mote, with_fcs
from motekey.emulator.room import NO_NOISE, Room
from support.firmware import Bench, eeproms, image, is_ack, on_share, plain_frame

NEARBY = (5, 0)
PERIOD = 0.125  # of quick checks, as these nodes' mostly are. test_current.py has those at rest
REST = 0.5
QUICK = ("MK_CONF_CHECK_RATE=8",)
TICK = 1 / 1024
SECURED = 0x08
STAYS_AWAKE = 0x10  # an acknowledgement's frame-pending bit


def after_a_beacon(bench):
    bench.run(70)
    count = len(bench.frames)
    while len(bench.frames) == count:
        bench.run(0.1)
    bench.run(1)
    return bench


@pytest.fixture
def node():
    """A node with nobody to talk to, and half a minute or more to its next beacon."""
    return after_a_beacon(Bench("shell", eeproms(1)))


@pytest.fixture(scope="module")
def pair():
    bench = Bench("shell", eeproms(1, 2))
    bench.key(links=1, within=60)
    bench.run(20)
    return bench


def share_during(bench, action):
    before, start = bench.nodes[1].meter, bench.network.time
    action()
    return on_share(bench.nodes[1].meter - before, bench.network.time - start)


def data_from_1(bench, command, seconds):
    """Types at node 1. Gives the copies of its 4-byte payloads, and what node 2 got."""
    frames, lines = len(bench.frames), len(bench.lines)
    bench.type(1, command, seconds)
    secured = [each for each in bench.frames[frames:] if each.node == 1 and each.data[0] & SECURED]
    copies = [each for each in secured if len(each.data) == 40]  # a beacon is as long
    return copies, bench.said(2, "^got", bench.lines[lines:])


def test_a_quiet_channel_costs_under_one_per_cent(node):
    assert 0.005 < share_during(node, lambda: node.run(10)) < 0.01


@pytest.mark.parametrize("size", [21, 60, 125])
def test_a_train_is_heard_whenever_it_starts(node, size):
    for number in range(60):
        node.run(0.2 + number * 0.00213)
        assert node.inject_train(plain_frame(number, size=size), NEARBY), number


def test_a_train_is_heard_from_the_edge_of_the_range(node):
    assert node.inject_train(plain_frame(1), (50, 0))


def test_a_train_is_heard_during_curve_arithmetic():
    bench = Bench("shell", eeproms(1))
    bench.run(30, until=lambda: bench.said(1, "prepare start"))
    for number in range(2):
        assert bench.inject_train(plain_frame(number, size=120), NEARBY)
        bench.run(0.04)
    assert not bench.said(1, "prepare end")


def test_an_acknowledgement_says_when_its_sender_wakes_next(node):
    first = node.inject_train(plain_frame(1), NEARBY)
    node.run(0.02)
    second = node.inject_train(plain_frame(2), NEARBY, seconds=0.001)  # still awake
    assert first.data[0] & STAYS_AWAKE
    wakes = [ack.time + ack.data[3] * TICK for ack in (first, second)]
    assert wakes[0] == pytest.approx(wakes[1], abs=1.5 * TICK)

    node.run(wakes[1] + 8 * PERIOD - 0.02 - node.network.time)
    assert not node.inject_train(plain_frame(3), NEARBY, seconds=0.015)
    assert node.inject_train(plain_frame(3), NEARBY, seconds=0.015)


def test_only_a_sound_frame_for_this_node_is_acknowledged(node):
    damaged = plain_frame(5)[:-1] + bytes([plain_frame(5)[-1] ^ 1])
    for frame in plain_frame(2, to=2), plain_frame(3, pan=1), plain_frame(4, ack=False), damaged:
        assert not node.inject_train(frame, NEARBY, seconds=0.3)
    for size in range(3, 13):
        assert not node.inject_train(with_fcs(plain_frame(1)[:size]), NEARBY)
    assert node.inject_train(plain_frame(6), NEARBY)


@pytest.mark.parametrize(
    ("frame", "most"),
    [
        (plain_frame(0, to=2, size=125), 0.08),
        (plain_frame(0, size=125)[:-1] + b"\0", 0.13),
        (plain_frame(0, ack=False), 0.05),
    ],
    ids=["for another", "damaged", "asking nothing"],
)
def test_continuous_traffic_does_not_keep_the_radio_on(node, frame, most):
    assert share_during(node, lambda: node.inject_train(frame, NEARBY, seconds=20)) < most
    assert node.inject_train(plain_frame(1), NEARBY)


def test_frames_that_ask_a_node_to_stay_awake_are_rationed(node):
    def flood(seconds):
        end = node.network.time + seconds
        while node.network.time < end:
            assert node.inject_train(plain_frame(len(node.frames) % 256), NEARBY)

    assert share_during(node, lambda: flood(0.5)) > 0.7
    flood(2)
    assert share_during(node, lambda: flood(5)) < 0.15  # 5% in stays, and a frame at each check


@pytest.mark.parametrize("gap", [6, 6.5, 7, 7.5])
def test_frames_that_come_just_as_each_stay_ends_are_rationed_too(node, gap):
    def flood(seconds):
        for number in range(round(seconds / (gap * TICK))):
            node.network.inject(plain_frame(number % 256, size=60), NEARBY)
            node.run(gap * TICK)

    # Long, since it may be a while until a check meets a frame, and the saved second is spent.
    assert share_during(node, lambda: flood(40)) < 0.15


@pytest.mark.long
def test_the_threshold_follows_the_noise():
    """The test sets all of it: the room's own would hold the threshold a dB up, at random."""
    mote = Mote(image("shell", QUICK), eeproms(1)[1], room=Room(NO_NOISE, 0))

    def share(dbm, seconds):
        mote.signal(dbm)
        before = mote.meter
        mote.console(mote.time + seconds)
        return on_share(mote.meter - before, seconds)

    share(-100, 140)
    assert share(-88, 2) > 0.05  # each check hunts for 7 ms
    share(-88, 8)
    assert share(-88, 10) < 0.025  # with a beacon, perhaps
    share(-100, 2)
    # Back at the lowest, until two false alarms raise it. Any three periods hold two whole checks.
    assert 0.375 * share(-95, 0.375) > 0.25 * 0.05


def test_frames_that_collisions_have_spoiled_do_not_raise_the_threshold(node):
    """They are weak enough to count as noise. Raised, it would shut out the range's edge."""
    spoiled = plain_frame(0, to=2, size=21)[:-1] + b"\0"
    node.inject_train(spoiled, (47, 0), seconds=10)
    assert node.inject_train(plain_frame(1), (50, 0))


def test_switching_the_mac_off_stops_the_checks(node):
    assert node.type(1, "m 0") == ["mac 1"]
    before = node.nodes[1].meter
    assert not node.inject_train(plain_frame(1), NEARBY, seconds=0.5)
    assert (node.nodes[1].meter - before)["radio.power_down"] > 0.499 * HZ
    node.type(1, "m 1")
    assert node.inject_train(plain_frame(2), NEARBY)


def test_settings_may_change_at_any_moment_of_a_check(node):
    for step in range(300):
        assert node.type(1, f"p {-(step % 25)}", 0.0079) == ["power 0"]
    assert node.inject_train(plain_frame(1), NEARBY)
    node.run(0.2)
    # Long enough that one false alarm in the room's noise does not decide it.
    assert share_during(node, lambda: node.run(12)) < 0.01


def test_a_known_neighbour_is_reached_in_a_few_copies(pair):
    counts = []
    for number in range(20):
        copies, got = data_from_1(pair, f"s 2 4 {number}", 1.0137)
        assert got == [f"got 1>2 {bytes(range(number, number + 4)).hex()}"]
        counts.append(len(copies))
    assert sorted(counts)[-3] <= 4  # a beacon may get in the way


def test_queued_frames_share_one_wake_up(pair):
    copies, got = data_from_1(pair, "b 2 4 3", 1)
    assert len(got) == 3
    assert copies[-1].time - copies[0].time < PERIOD / 2


def acknowledged_by_2(bench, seconds):
    """Types a packet at node 1. Gives its acknowledgement, and runs no further."""
    first = len(bench.frames)
    bench.nodes[1].serial_write(b"s 2 4\n")
    for _ in range(round(seconds / TICK)):
        bench.run(TICK)
        for frame in bench.frames[first:]:
            if frame.node == 2 and is_ack(frame):
                return frame
    pytest.fail("no acknowledgement")


def test_a_backlog_keeps_both_ends_awake_and_a_lone_packet_does_not():
    pair = Bench("shell", eeproms(1, 2))
    pair.key(links=1, within=60)
    pair.run(20)
    assert not acknowledged_by_2(pair, 1).data[0] & STAYS_AWAKE
    pair.run(0.03)
    last = acknowledged_by_2(pair, 1)
    for _ in range(5):  # each is sealed only once the one before has left
        assert last.data[0] & STAYS_AWAKE
        ack = acknowledged_by_2(pair, 1)
        assert ack.time - last.time < PERIOD / 4
        last = ack


def test_a_short_train_is_not_sent_once_its_receiver_has_gone_back_to_sleep(pair):
    """The frames that cover the receiver's check are damaged, so nobody knows whose they are."""
    after_a_beacon(pair)
    ack = acknowledged_by_2(pair, 1)
    check = ack.time + ack.data[3] * TICK + 8 * PERIOD
    pair.run(check - 0.05 - pair.network.time)
    first = len(pair.frames)
    pair.type(1, "s 2 1 9", 0.04)
    pair.inject_train(plain_frame(0, to=7)[:-1] + b"\0", (20, 0), seconds=0.022)
    pair.run(1)
    assert next(each for each in pair.frames[first:] if each.node == 1).time > check + PERIOD / 2
    assert pair.said(2, "^got")[-1] == "got 1>2 09"


def test_a_neighbour_whose_phase_has_changed_is_found_again(pair):
    for _ in range(5):
        pair.type(2, "m 0", 0.2)
        pair.type(2, "m 1", 0.2)
        assert len(data_from_1(pair, "s 2 4", 3)[1]) == 1


def test_a_silent_neighbour_is_given_up(pair):
    pair.type(2, "m 0")
    copies, got = data_from_1(pair, "s 2 4", 10)
    pair.type(2, "m 1")
    assert got == []
    assert copies[-1].time - copies[0].time < 7
    assert REST < len(copies) * 2.8e-3 < 2 * REST + 2 * PERIOD


def test_a_broadcast_lasts_a_period_and_arrives_once(pair):
    """The resting one, until frequent broadcasts have roused the neighbour."""
    pair.run(400)
    for number in range(10):
        frames, lines = len(pair.frames), len(pair.lines)
        pair.type(1, f"s 0 1 {number}", 1.0137)
        assert [line[-2:] for line in pair.said(2, "^got", pair.lines[lines:])] == [f"0{number}"]
        control = 0x49 | STAYS_AWAKE * (number >= 2)
        copies = [f for f in pair.frames[frames:] if f.node == 1 and f.data[0] == control]
        period = REST if number <= 2 else PERIOD
        assert period < copies[-1].end - copies[0].time < period + 0.012


def test_a_sender_waits_for_another_train_to_end(pair):
    first = len(pair.frames)
    pair.nodes[1].serial_write(b"s 2 1 8\n")
    pair.inject_train(plain_frame(0, to=7), (0, 5), seconds=0.4)
    pair.run(2)
    frames = pair.frames[first:]
    sent = next(frame for frame in frames if frame.node == 1)
    assert sent.time > max(frame.end for frame in frames if frame.node is None)
    assert pair.said(2, "^got")[-1] == "got 1>2 08"


def test_two_nodes_that_send_at_once_over_a_lossy_link_both_get_through():
    bench = Bench("shell", eeproms(1, 2), medium=Medium(success_ratio_tx=0.7))
    bench.key(links=1, within=200)
    bench.run(20)
    for number in range(50):
        bench.nodes[2].serial_write(f"s 1 1 {number}\n".encode())
        bench.type(1, f"s 2 1 {number}", 3.0137)
    for node in 1, 2:
        got = bench.said(node, "^got")
        assert len(set(got)) == len(got) >= 49


def test_a_sink_sleeps_until_its_console_is_woken():
    bench = Bench("collect", eeproms(1))
    sink = bench.nodes[1]

    def deep_share():
        before = sink.meter
        bench.run(10)
        return (sink.meter - before)["cpu.power_save"] / (10 * HZ)

    bench.run(20)
    for _ in range(5):
        assert deep_share() > 0.9
        sink.serial_write(bytes(3000) + b"\n")
        assert any("delivery" in line for line in bench.type(1, "mk 000000", 1))
        assert deep_share() == 0
        assert any("delivery" in line for line in bench.type(1, "mk 000000", 0.0313))
        bench.run(30)


def test_the_longest_broadcast_is_heard_wherever_in_its_train_the_check_falls():
    bench = Bench("shell", eeproms(1, 2), room=Room(NO_NOISE, 20))
    bench.key(links=1, within=60)
    bench.run(5)
    for _ in range(400):
        bench.type(1, "s 0 86 65", 0.5137)
    assert len(bench.said(2, "^got")) >= 399  # one may meet a beacon


def test_a_train_waits_for_a_regulator_that_is_still_starting():
    """The chip would miss its settings, and send on the channel that it has after a reset."""
    bench = Bench("hasty", {1: b""})
    bench.run(15)
    assert len(bench.frames) > 80 and {frame.channel for frame in bench.frames} == {26}
