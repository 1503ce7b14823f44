"""The CC2420, against its data sheet (SWRS041) and IEEE 802.15.4."""

import binascii

import pytest

from motekey.emulator import HZ, Event, with_fcs
from support.motes import US, cycle, fault_of, gaps, noted, notes, start

POLL = 45  # cycles that a loop over the SPI may add
LISTENING = 0.005  # by when a program that starts with radio_on and listen is
LATER = "radio_on(); listen(); _delay_ms(50);"
GOOD = 0x80 | 110  # CRC_OK, and the best correlation


def microseconds(*values):
    return pytest.approx([value * US for value in values], abs=POLL)


def hear(mote, *frames, dbm=-45):
    """Plays frames 6 ms apart, and gives the program's notes."""
    for i, frame in enumerate(frames):
        mote.run(LISTENING + 0.006 * i)
        mote.receive(frame, dbm)
    mote.run(0.2)
    return noted(mote)


def test_the_checksum_is_the_standards():
    # The example in IEEE 802.15.4, whose bits are listed in the order they are sent.
    header, fcs = "010000000000000001010110", "0010011110011110"
    sent = int((header + fcs)[::-1], 2).to_bytes(5, "little")
    assert with_fcs(sent[:3]) == sent

    def reflect(data):
        return bytes(int(f"{byte:08b}"[::-1], 2) for byte in data)

    crc = binascii.crc_hqx(reflect(b"123456789"), 0)
    assert with_fcs(b"123456789")[-2:] == reflect(crc.to_bytes(2, "big"))


def test_the_regulator_and_the_crystal_need_time():
    main = """regulator_on(); mark(); while (fetch(MANFIDL) != 0x233d) {} mark();
        command(SXOSCON); mark(); await(XOSC_STABLE); mark();"""
    regulator, _, crystal = gaps(main)
    assert 600 * US <= regulator <= 600 * US + 4 * POLL
    assert [crystal] == microseconds(1000)


def test_without_the_crystal_only_registers_work():
    main = """regulator_on(); _delay_us(600); command(SRXON); command(STXON); _delay_ms(1);
        note(command(SNOP)); set(SYNCWORD, 0x1234); note(fetch(SYNCWORD));"""
    assert notes(main) == [0, 0x1234]


@pytest.mark.parametrize(
    "reset",
    [
        "PORTA &= ~_BV(6); PORTA |= _BV(6);",
        "set(MAIN, 0); set(MAIN, 0xf800);",
        "PORTA &= ~_BV(5); regulator_on(); _delay_us(600);",
    ],
)
def test_a_reset_restores_the_registers(reset):
    registers = {"MDMCTRL0": 0x0AE2, "RSSI": 0xE080, "TXCTRL": 0xA0FF, "FSCTRL": 0x4165}
    main = "radio_on(); set(TXCTRL, 0); listen();" + reset + "note(command(SNOP));"
    main += "".join(f"note(fetch({name}));" for name in registers)
    assert notes(main) == [0, *registers.values()]


def test_ram_access():
    main = """radio_on(); command(0xe8); spi(0x80); spi(0xcd); spi(0xab);
        command(0xe8); spi(0xa0); note(spi(1)); note(spi(2));
        command(0xe8); spi(0x80); note(spi(3));
        load("hi", 2); command(0x80); spi(0x20); note(spi(0)); note(spi(0));
        command(0xff); spi(0xc0); for (int i = 0; i < 999; i++) spi(0xff); note(fetch(TXCTRL));"""
    assert notes(main) == [0xCD, 0xAB, 0xCD, 4, ord("h"), 0xA0FF]


def test_rssi_is_valid_20_symbols_after_the_strobe():
    assert gaps("radio_on(); command(SRXON); mark(); await(RSSI_VALID); mark();") == microseconds(
        192 + 128
    )


@pytest.mark.parametrize(("txctrl", "turnaround"), [(0xA0FF, 192), (0x80FF, 128)])
def test_the_timing_of_a_transmission(txctrl, turnaround):
    main = f"""radio_on(); set(TXCTRL, {txctrl}); load("hello", 5); command(STXON);
        mark(); while (!SFD) {{}} mark(); while (SFD) {{}} mark(); await(RSSI_VALID); mark();"""
    assert gaps(main) == microseconds(turnaround + 160, 32 * 8, 192 + 128)
    mote = start(main)
    times = []
    for event in (Event.TX_STROBE, Event.TX_BEGIN, Event.TX_END):
        assert event in mote.run(1, event)
        times.append(cycle(mote))
    assert times[1] - times[0] == pytest.approx(turnaround * US, abs=3)
    assert times[2] - times[1] == pytest.approx(32 * 13 * US, abs=3)
    assert mote.sent == with_fcs(b"hello")


def frames_sent(mote, until=0.2):
    frames = []
    while Event.TX_BEGIN in mote.run(until, Event.TX_BEGIN):
        frames.append(mote.sent)
    return frames


def test_the_txfifo_keeps_a_frame_until_the_next_is_written():
    mote = start('radio_on(); load("one", 3); send(); send(); load("two", 3); send();')
    assert frames_sent(mote) == [with_fcs(b"one"), with_fcs(b"one"), with_fcs(b"two")]


def test_without_autocrc_the_frame_goes_out_as_written():
    mote = start('radio_on(); set(MDMCTRL0, 0x02c2); load("a", 1); spi(1); spi(2); send();')
    assert frames_sent(mote) == [b"a\x01\x02"]


def test_an_underflow_stays_flagged_until_a_flush():
    main = """radio_on(); command(TXFIFO); spi(20); spi(1); send();
        note(command(SFLUSHTX) & TX_UNDERFLOW); note(command(SNOP) & TX_UNDERFLOW);"""
    assert notes(main) == [0x20, 0]


def test_turning_off_cuts_a_transmission():
    mote = start('radio_on(); load("hello", 5); command(STXON); _delay_us(400); command(SRFOFF);')
    events = mote.run(1)
    assert Event.TX_CUT in events
    assert Event.TX_END not in events
    assert not mote.radio_is_on


def test_cca_is_clear_only_below_the_threshold_less_the_hysteresis():
    mote = start("radio_on(); listen(); uart_on(); for (;;) { get(); note(CCA); }")
    for i, dbm in enumerate([-80, -79, -77, -79, -80]):
        mote.run(LISTENING + i / 1000)
        mote.signal(dbm)
        mote.serial_write(b"?")
    mote.run(0.1)
    assert noted(mote) == [1, 0, 0, 0, 1]


@pytest.mark.parametrize(
    ("prepare", "dbm", "sent"),
    [("listen();", -100, 1), ("listen();", -60, 0), ("command(SRXON);", -100, 0), ("", -100, 0)],
)
def test_stxoncca_needs_a_channel_known_to_be_clear(prepare, dbm, sent):
    mote = start(f'radio_on(); load("x", 1); {prepare} command(STXONCCA);')
    mote.signal(dbm)
    assert len(frames_sent(mote)) == sent


def test_a_frame_is_received_with_its_rssi_and_verdict():
    main = LATER + "note(fetch(RSSI) & 0xff); note_rxfifo();"
    rssi = (-60 + 45) & 0xFF
    assert hear(start(main), with_fcs(b"abc"), b"abc??", dbm=-60) == [
        *(rssi, 5, *b"abc", rssi, GOOD),
        *(5, *b"abc", rssi, 110),
    ]


def test_the_pins_during_reception():
    main = """radio_on(); set(IOCFG0, 9); listen(); while (!SFD) {} mark(); while (!FIFO) {} mark();
        while (!FIFOP) {} mark(); while (SFD) {} mark();"""
    mote = start(main)
    mote.run(LISTENING)
    begun = cycle(mote)
    assert mote.receive(with_fcs(bytes(18)))
    marks = []
    while Event.LEDS in mote.run(0.1, Event.LEDS):
        marks.append(cycle(mote) - begun)
    assert marks[::2] == microseconds(160, 160 + 32, 160 + 32 * 10, 160 + 32 * 21)


def test_fifop_rises_at_the_end_and_falls_at_the_first_read():
    main = LATER + "note(FIFOP); command(RXFIFO | READ); spi(0); note(FIFOP); note(FIFO);"
    assert hear(start(main), with_fcs(b"abc")) == [1, 0, 1]


def test_pin_polarity():
    main = "radio_on(); set(IOCFG0, 0x07c0); note(FIFO + FIFOP + SFD + CCA);"
    assert notes(main) == [4]


def test_the_rxfifo_holds_128_bytes():
    main = LATER + "note(FIFO); note_rxfifo();"
    assert len(hear(start(main), with_fcs(bytes(125)))) == 1 + 128


def test_an_overflow_stops_reception_until_a_flush():
    main = """radio_on(); listen(); _delay_ms(20); note(FIFO); note(FIFOP);
        command(RXFIFO | READ); note(spi(0)); command(SFLUSHRX); note(FIFOP);
        _delay_ms(20); note_rxfifo();"""
    frames = [with_fcs(data) for data in (bytes(100), bytes(30), b"lost", b"kept")]
    assert hear(start(main), *frames) == [0, 1, 102, 0, 6, *b"kept", 0, GOOD]


def test_interference_spoils_a_frame():
    mote = start(LATER + "note_rxfifo();")
    mote.run(LISTENING)
    mote.receive(with_fcs(bytes(20)))
    mote.run(LISTENING + 400e-6)
    assert not mote.receive(with_fcs(b"other"))
    mote.disturb()
    mote.run(0.1)
    received = noted(mote)
    assert (len(received), received[0], received[-1] & 0x80) == (23, 22, 0)


def test_an_idle_radio_hears_nothing():
    mote = start("radio_on();")
    mote.run(LISTENING)
    assert not mote.receive(with_fcs(b"abc"))


ADDRESSED = """radio_on(); set(MDMCTRL0, 0x0af2); command(0xe0); spi(0x80);
    for (int i = 1; i <= 12; i++) spi(i); listen(); _delay_ms(50); note_rxfifo();"""


@pytest.mark.parametrize(
    ("header", "accepted"),
    [
        ("4188 07 090a 0b0c", True),
        ("4188 07 090a 0b0d", False),
        ("4188 07 090b 0b0c", False),
        ("4188 07 ffff ffff", True),
        ("418c 07 090a 0102030405060708", True),
        ("418c 07 090a 0102030405060709", False),
        ("0200 07", True),  # an acknowledgement
        ("0080 07 090a", True),  # a beacon of our PAN
        ("0180 07 090a", False),  # for the coordinator
        ("4588 07 090a 0b0c", False),  # a reserved type
    ],
)
def test_address_recognition(header, accepted):
    frame = bytes.fromhex(header)
    before = bytes.fromhex("020001")
    expected = [5, *before, 0, GOOD] + [len(frame) + 2, *frame, 0, GOOD] * accepted
    assert hear(start(ADDRESSED), with_fcs(before), with_fcs(frame)) == expected


def test_an_automatic_acknowledgement_follows_after_12_symbols():
    frame = with_fcs(bytes.fromhex("6188 6a 090a 0b0c 0000"))
    mote = start(ADDRESSED)
    mote.run(LISTENING)
    begun = mote.time
    mote.receive(frame)
    assert Event.TX_BEGIN in mote.run(1, Event.TX_BEGIN)
    assert (mote.time - begun) * HZ == pytest.approx((32 * (6 + len(frame)) + 192) * US, abs=4)
    assert mote.sent == bytes.fromhex("02006ae479")
    mote.run(0.02)
    assert mote.receive(frame[:-1] + b"?")
    assert frames_sent(mote) == []


def test_a_strobed_acknowledgement_waits_for_the_end_of_the_frame():
    mote = start("radio_on(); listen(); while (!SFD) {} command(SACKPEND);")
    mote.run(LISTENING)
    mote.receive(with_fcs(b"\x61\x88\x33" + bytes(30)))
    assert frames_sent(mote) == [with_fcs(b"\x12\x00\x33")]


def test_a_channel_takes_effect_at_the_next_calibration():
    mote = start("radio_on(); listen(); set(FSCTRL, 0x4000 | 432); _delay_ms(50); listen();")
    mote.run(0.04)
    assert mote.channel == 11
    assert Event.RADIO in mote.run(0.1)
    assert mote.channel == 26


FIFOP_HANDLER = "ISR(INT6_vect) { note(6); EIMSK = 0; }"


@pytest.mark.parametrize(
    "sleep",
    [
        "EICRB = 0x30; EIMSK = 0x40; doze(SLEEP_MODE_IDLE);",
        "set(IOCFG0, 0x0240); EIMSK = 0x40; doze(SLEEP_MODE_PWR_DOWN);",
    ],
)
def test_fifop_wakes_the_processor(sleep):
    assert hear(start("radio_on(); listen();" + sleep, FIFOP_HANDLER), with_fcs(b"abc")) == [6]


def test_an_edge_of_fifop_cannot_end_power_save():
    main = "radio_on(); listen(); EICRB = 0x30; EIMSK = 0x40; doze(SLEEP_MODE_PWR_SAVE);"
    mote = start(main, FIFOP_HANDLER)
    mote.run(LISTENING)
    mote.receive(with_fcs(b"abc"))
    assert "an edge on INT7:4" in fault_of(mote).text


def test_timer1_captures_the_sfd():
    main = """radio_on(); load("x", 1); command(STXON); TCCR1B = _BV(ICES1) | 1; _delay_ms(1);
        note(ICR1);"""
    assert notes(main) == microseconds(192 + 160)
