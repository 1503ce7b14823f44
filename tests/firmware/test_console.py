"""What reading the console costs, with and without anybody at its other end."""

import pytest

from motekey.emulator import HZ, Currents, Mote
from motekey.revocation.session import WAKE
from support.firmware import eeproms, image
from support.gadget import PORT_E, gadget, said, share_awake

LINE = "".join(map(chr, range(48, 126)))
PORTE, UCSR0B, RXEN0 = 0x23, 0x2A, 0x10


def current_ua(mote, seconds=30):
    before = mote.meter
    mote.console(mote.time + seconds)
    return Currents.load().energy(mote.meter - before).total_mj / 3 / seconds * 1000


def is_receiving(mote):
    return mote.read(UCSR0B, 1)[0] & RXEN0


def test_a_console_that_nobody_is_at_costs_next_to_nothing():
    reader, other = gadget(keys=eeproms(1)[1]), Mote(image("idler"), eeproms(1)[1])
    for mote in reader, other:
        mote.console(400)
    # Long enough that a beacon more or less does not decide it.
    with_it, without = current_ua(reader, 9000), current_ua(other, 9000)
    reader.serial_connect()
    print(f"{with_it:.1f} uA, against {without:.1f}; connected {current_ua(reader):.0f}")
    assert with_it < without + 10


@pytest.mark.parametrize("plugged_at", [0, 2.01, 2.13])
def test_a_connected_node_keeps_listening_and_sleeps_again_when_unplugged(plugged_at):
    mote = gadget()
    mote.console(plugged_at)
    mote.serial_connect()
    mote.console(max(plugged_at + 0.25, 1.2))
    for pause in 0.01, 0.3, 27.4, 28.1, 200:
        mote.serial_write(LINE.encode() + b"\n")
        assert said(mote, 0.02) == [f"typed {LINE}"]
        assert share_awake(mote, pause) == 1
    mote.serial_connect(False)
    mote.console(mote.time + 30)
    assert share_awake(mote, 5) < 0.01
    mote.serial_write(b"again\n")
    assert said(mote, 0.26) == ["typed again"]


def test_a_line_that_waits_for_the_boot_arrives():
    mote = gadget()
    mote.serial_write(b"early\n")
    assert said(mote, 1.2) == ["typed early"]


def test_a_programmer_without_power_is_nobody_and_is_not_fed_through_the_pull_up():
    mote = gadget()
    mote.ground_pin(PORT_E, 0)
    mote.console(2)
    assert share_awake(mote, 5) < 0.01
    assert not mote.read(PORTE, 1)[0] & 1
    mote.ground_pin(PORT_E, 0, False)
    assert share_awake(mote, 5) < 0.01 and mote.read(PORTE, 1)[0] & 1
    mote.serial_write(b"back\n")
    assert said(mote, 0.26) == ["typed back"]


def test_the_probe_of_a_silent_console_cuts_no_byte():
    """The chip loses the byte that is under way when its receiver goes off. The emulator would send
    it again, so this watches the receiver."""

    def silent(until):
        mote = gadget()
        mote.serial_connect()
        mote.console(until)
        return mote

    def goes_off(mote, seconds):
        end = mote.time + seconds
        while mote.time < end and is_receiving(mote):
            mote.console(mote.time + 8 / HZ)
        return not is_receiving(mote)

    mote, vigil = silent(20), 255
    while vigil >= (vigil := mote.read("uart_vigil", 1)[0]):
        mote.console(mote.time + 5e-4)
    mote = silent(mote.time - 1e-3)
    assert goes_off(mote, 2e-3)
    for lead in range(15, 80, 10):  # microseconds
        typist = silent(mote.time - lead * 1e-6)
        typist.serial_write(b"\x7fx\n")
        assert not goes_off(typist, 3e-4)
        assert said(typist, 0.01) == ["typed \x7fx"]


@pytest.mark.parametrize(
    ("defines", "third"),
    [
        ((), "three"),
        pytest.param(("SERIAL_LINE_CONF_BUFSIZE=512",), 5 * LINE, marks=pytest.mark.long),
    ],
    ids=["the usual buffer", "one of more than 255 bytes"],
)
def test_a_node_that_listens_by_itself_gets_each_line_of_a_burst(defines, third):
    mote = Mote(image("listener", defines))
    mote.console(2)
    mote.serial_write(WAKE)
    mote.console(3)
    lines = ["one", "two", third, "four"]
    mote.serial_write("".join(f"{line}\n" for line in lines).encode())
    assert said(mote, 0.2) == [f"typed {line}" for line in lines]


def test_a_line_that_began_before_the_node_listened_is_not_taken_for_whole():
    mote = gadget()
    mote.console(2)
    mote.serial_connect()
    while not is_receiving(mote):
        for is_low in True, False:  # as bits that go by
            mote.ground_pin(PORT_E, 0, is_low)
            mote.console(mote.time + 2e-5)
        assert mote.time < 2.5
    mote.serial_write(b"tail\nwhole\n")
    dropped, *rest = said(mote, 0.1)
    assert "dropped a line" in dropped and rest == ["typed whole"]


def test_an_applications_own_reader_gets_every_byte():
    mote = gadget("u")
    mote.console(2)
    typed = b"a\xffb\x80\n"
    mote.serial_write(typed)
    assert said(mote, 0.3) == ["typed ab"]
    assert int.from_bytes(mote.read("edges", 2), "little") == sum(typed)


def test_zeros_wake_a_sink_whose_radio_never_does():
    """Without keys it never checks the channel, so it is awake only for its clock."""
    sink = Mote(image("doorman"))
    sink.serial_connect()
    for _ in range(30):
        sink.console(sink.time + 30.0137)
        assert share_awake(sink, 1) < 0.01
        sink.serial_write(WAKE + b"mk 000000\n")
        assert b"delivery status" in sink.console(sink.time + 0.28)
