"""The built-in medium, against the rules of Cooja's UDGM."""

import contextlib
import struct
from itertools import pairwise

import pytest

from motekey.common.errors import MotekeyError
from motekey.emulator import HZ, FaultError, Medium, Mote, Network, with_fcs
from motekey.emulator.room import NO_NOISE, Room
from support.motes import noted, program
from support.stations import heard, station


def test_range_and_signal_strength():
    net = Network()
    station(net, (0, 0), frames=1)
    places = [(0, 0), (10, 0), (0, 24, 32), (30, 40), (50.1, 0), (30, 40, 5)]
    listeners = [station(net, place) for place in places]
    net.run(0.1)
    assert [heard(node) for node in listeners] == [[-10], [-27], [-78], [-95], [], []]


def test_ranges_scale_with_the_power():
    net = Network(Medium(62, 124))
    station(net, (0, 0), frames=1, power=15)
    near, far = station(net, (29.9, 0)), station(net, (30.1, 0))
    net.run(0.1)
    assert (heard(near), noted(far)) == ([-95], [])


@pytest.mark.parametrize(
    ("x", "options", "survives"),
    [
        (20, {}, False),
        (20, {"boot": 0.0004}, False),
        (20, {"boot": 0.001}, True),  # after the first has ended
        (99, {}, False),
        (99, {"boot": 0.0004}, False),
        (101, {}, True),
        (60, {"power": 15}, True),
        (20, {"channel": 25}, True),
    ],
)
def test_a_second_sender(x, options, survives):
    net = Network()
    listener = station(net, (0, 0))
    station(net, (-10, 0), frames=1)
    station(net, (x, 0), frames=1, **options)
    net.run(0.1)
    assert (-27 in heard(listener)) == survives
    assert (-44 in heard(listener)) == (options == {"boot": 0.001})


def test_a_frame_that_started_first_disturbs_from_beyond_range():
    net = Network()
    listener = station(net, (0, 0))
    station(net, (-10, 0), frames=1, boot=0.0004)
    station(net, (90, 0), frames=1)
    net.run(0.1)
    assert noted(listener) == []


def test_senders_do_not_hear_each_other():
    net = Network()
    both = [station(net, (x, 0), frames=1) for x in (0, 10)]
    net.run(0.1)
    assert [noted(node) for node in both] == [[], []]


def test_signal_strength_over_time():
    main = """radio_on(); listen();
        for (;;) { int8_t r = fetch(RSSI); if (r != last) note(45 - (last = r)); }"""
    net = Network(room=Room(NO_NOISE))
    listener = net.add(9, program(main, "int8_t last;"))
    net.run(0.01)
    for x in (10, 75):
        net.inject(with_fcs(b"abc"), (x, 0), channel=11)
        net.run(net.time + 0.01)
    assert noted(listener) == [100, 27, 100, 95, 100]


def lossy(medium, seed):
    net = Network(medium, seed, room=Room(NO_NOISE))  # so that only the medium loses any
    station(net, (0, 0), frames=250)
    listeners = [station(net, place) for place in [(25, 0), (50, 0), (0, 50)]]
    net.run(1)
    assert len(net.take_frames()) == 250
    return [len(heard(node)) for node in listeners]


def test_one_draw_decides_for_all_whether_a_frame_is_sent():
    counts = [lossy(Medium(success_ratio_tx=0.7), seed) for seed in range(8)]
    assert all(len(set(count)) == 1 for count in counts)
    assert sum(count[0] for count in counts) / 2000 == pytest.approx(0.7, abs=0.04)


def test_reception_falls_with_the_square_of_the_distance():
    counts = [lossy(Medium(success_ratio_rx=0.2), seed) for seed in range(8)]
    shares = [sum(column) / 2000 for column in zip(*counts, strict=True)]
    assert shares == pytest.approx([0.8, 0.2, 0.2], abs=0.04)
    assert any(count[1] != count[2] for count in counts)


def test_a_failed_reception_disturbs_but_a_failed_transmission_does_not():
    def heard_beside_failures(medium):
        net = Network(medium, 1)
        listener = station(net, (0, 0))
        station(net, (50, 0), frames=200)
        station(net, (0, 0), frames=200, boot=0.0002)
        net.run(1)
        return heard(listener).count(-10)

    assert heard_beside_failures(Medium(success_ratio_rx=0)) == 0
    assert heard_beside_failures(Medium(success_ratio_tx=0.5)) == pytest.approx(50, abs=20)


def crowd(seed, step):
    net = Network(Medium(success_ratio_tx=0.9, success_ratio_rx=0.5), seed)
    for i in range(16):
        station(net, (i % 4 * 45, i // 4 * 45), frames=i % 3 * 20, size=1 + i, boot=i * 0.00913)
    frames = []
    for i in range(1, round(0.25 / step) + 1):
        net.run(i * step)
        frames += net.take_frames()
    return frames, [(noted(node), node.meter) for node in net.nodes.values()]


def test_a_seed_gives_one_run_however_it_is_cut():
    frames, nodes = whole = crowd(1, 0.25)
    assert whole == crowd(1, 0.25) == crowd(1, 0.0001)
    assert nodes != crowd(2, 0.25)[1]
    assert len(frames) == 300
    assert sum(len(notes) for notes, _ in nodes) > 100
    assert all(a.time <= b.time for a, b in pairwise(frames))


# Random strobes, frames, register writes and naps, from a seed in the EEPROM.
VANDAL = """
    srandom(eeprom_read_dword(0)); eeprom_write_byte(0, random()); radio_on(); sei();
    for (;;) {
        uint32_t r = random();
        uint8_t a = r >> 8, b = r >> 16;
        switch (r & 15) {
        case 0: *(volatile uint8_t *)(0x24 + a % 0x34) = b & 0xd5; break;
        case 1: *(volatile uint8_t *)(0x78 + a % 0x14) = b & 0xdd; break;
        case 2: case 3: command(SRXON + a % 9); break;
        case 4: command(SFLUSHTX); load((const char *)0x100, b % 40); command(STXON); break;
        case 5: command(a | 0x40); while (b-- & 31) spi(a); break;
        case 6: radio_on(); set(MDMCTRL0, (r >> 8 & 0x3ff0) | 2); command(SRXON); break;
        default: while (a--) _delay_us(1);
        }
        if (SPCR != 0x50) SPCR = 0x50;
    }"""


def test_vandals_stay_within_the_emulator_and_repeat_exactly():
    def run(step):
        net = Network(seed=5)
        image = program(VANDAL, "EMPTY_INTERRUPT(BADISR_vect)")
        nodes = [net.add(i, image, (10 * i, 0), bytes([i, i + 1])) for i in range(6)]
        for i in range(1, round(2 / step) + 1):
            while net.time < round(i * step * HZ) / HZ:
                with contextlib.suppress(FaultError):
                    net.run(i * step)
            if i % round(0.1 / step) == 0:
                for node in nodes:
                    node.reboot()
        return net.take_frames(), [node.meter for node in nodes]

    frames, meters = run(0.1)
    assert len(frames) > 100
    assert (frames, meters) == run(0.001)


def test_the_record_of_frames():
    net = Network()
    station(net, (0, 0), frames=1, channel=12, power=7, size=3)
    listener = station(net, (900, 0))
    net.run(0.1)
    net.inject(with_fcs(b"forged"), (910, 0))
    (sent,) = net.take_frames()
    assert (sent.node, sent.channel, sent.power, sent.data) == (1, 12, 7, with_fcs(bytes(3)))
    assert sent.end - sent.time == pytest.approx(32e-6 * 11, abs=1 / HZ)
    net.run(0.2)
    (forged,) = net.take_frames()
    assert (forged.node, forged.data) == (None, with_fcs(b"forged"))
    assert forged.time == pytest.approx(0.1 + 192e-6, abs=1 / HZ)
    assert heard(listener) == [-27]


def test_a_reboot_cuts_a_frame_short():
    net = Network()
    sender, listener = station(net, (0, 0), frames=1, size=60), station(net, (10, 0))
    while not net.take_frames():
        net.run(net.time + 0.0005)
    sender.reboot(off_for=0.05)
    net.run(0.2)
    assert noted(listener) == [0, 27]


def test_an_automatic_acknowledgement_comes_back_in_time():
    main = """radio_on(); set(MDMCTRL0, 0x0af2); listen();
        if (eeprom_read_byte(0) == 1) {
            load("\\x21\\x08\\x07\\xff\\xff\\x00\\x00", 7);
            send(); _delay_us(560); note_rxfifo();
        }"""
    net = Network()
    sender = net.add(1, program(main), (0, 0), b"\x01", boot=0.01)
    net.add(2, program(main), (10, 0))
    net.run(0.1)
    assert noted(sender) == [5, 2, 0, 7, -27 + 45, 0x80 | 110]


TALKER = """uart_on();
    for (uint8_t i = 0; i < 9; i++) {
        for (uint8_t ms = eeprom_read_byte(0); ms; ms--) _delay_ms(1);
        put('0' + i); put('\\r'); put('\\n');
    }"""


def test_lines_come_in_order_with_every_meter_at_that_time():
    net = Network()
    for node in (3, 5, 7):
        net.add(node, program(TALKER), eeprom=bytes([node]))
    net.add(1, program(""))
    lines = []
    for line in net.lines(1):
        lines.append(line)
        for node in net.nodes.values():
            late = node.meter["radio.off"] / HZ - line.time
            assert late == 0 if node.id == line.node else 0 <= late <= 130e-6
    assert [line.data for line in lines if line.node == 5] == [b"%d" % i for i in range(9)]
    assert len(lines) == 27
    assert all(a.time <= b.time for a, b in pairwise(lines))
    assert net.time == 1


def test_a_node_that_ran_ahead_is_seen_as_one_that_did_not():
    """Its radio is off, so it runs on to its next write while the other is still printing."""
    writer = program(
        "for (;;) { eeprom_write_byte((void *)(note_count % 3), note_count); note(1); }"
    )
    net, alone = Network(), Mote(writer)
    node = net.add(1, writer)
    net.add(2, program(TALKER), eeprom=bytes([7]))

    def state(mote):
        return mote.time, mote.meter, noted(mote), mote.eeprom, mote.eeprom_wear

    for line in net.lines(0.1):
        assert 0 <= node.time - line.time < 5e-6
        alone.run(node.time)
        assert state(node) == state(alone)
    assert line.data == b"8"
    assert sum(alone.eeprom_wear) == 8


def test_a_reboot_forestalls_a_crash_that_was_still_to_come():
    net = Network()
    crasher = net.add(1, program("_delay_ms(20); abort();"))
    net.add(2, program(TALKER), eeprom=bytes([7]))
    for _ in range(9):
        last = net.run(1)
        assert crasher.fault is None
        crasher.reboot()
    with pytest.raises(FaultError) as crash:
        net.run(1)
    assert crash.value.fault.time == pytest.approx(last.time + 0.02, abs=1e-3)


def test_input_wakes_a_sleeping_node():
    main = "uart_on(); UCSR0B |= _BV(RXCIE0); for (;;) doze(SLEEP_MODE_IDLE);"
    net = Network()
    node = net.add(1, program(main, "ISR(USART0_RX_vect) { put(UDR0); }"))
    net.run(5)
    node.serial_write(b"hi\n")
    line = net.run(9)
    assert line.data == b"hi"
    assert line.time == pytest.approx(5 + 4 * 10 / 115200, abs=1e-5)


def test_a_crash_stops_the_run_and_a_reboot_resumes_it():
    net = Network()
    station(net, (0, 0), frames=200)
    crasher = net.add(42, program("radio_on(); listen(); note(1); _delay_ms(100); abort();"))
    with pytest.raises(FaultError, match=r"^node 42 crashed at 0\.10\d+ s in main: "):
        net.run(1)
    assert net.run(0.3) is None
    crasher.reboot()
    with pytest.raises(FaultError, match=r"at 0\.40"):
        net.run(1)


def test_a_thousand_sleepers_keep_their_own_time():
    main = "start_crystal_timer(7, 0, 1); for (;;) { doze(SLEEP_MODE_PWR_SAVE); _delay_us(31); }"
    image = program(main, "ISR(TIMER0_OVF_vect) { note_count++; }")
    net = Network()
    nodes = [net.add(i, image, (i, 0), boot=i * 0.8 + 0.1) for i in range(1000)]
    for node in nodes:
        node.set_crystal_start(0)
    net.run(1600)
    counts = [struct.unpack("<H", node.read("note_count", 2))[0] for node in nodes]
    assert counts == [199 - i // 10 for i in range(1000)]


def test_nodes_are_added_once_and_before_the_run():
    net = Network()
    net.add(1, program(""))
    with pytest.raises(MotekeyError, match="two nodes have the id 1"):
        net.add(1, program(""))
    net.run(0.001)
    with pytest.raises(MotekeyError, match="before the network runs"):
        net.add(2, program(""))
