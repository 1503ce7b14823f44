"""What chance decides on the emulated board, and what a brown-out keeps."""

import pytest

from motekey.emulator import HZ, Event, Mote
from support.motes import noted, program, start, times_of

FREE_RAM = (0x800, 1024)


def differing(a, b):
    return (int.from_bytes(a) ^ int.from_bytes(b)).bit_count() / (8 * len(a))


def test_ram_starts_mostly_as_it_did_on_that_chip():
    mote = start("", seed=1)
    first = mote.read(*FREE_RAM)
    assert start("", seed=1).read(*FREE_RAM) == first
    assert differing(start("", seed=2).read(*FREE_RAM), first) == pytest.approx(0.5, abs=0.03)
    mote.run(0.01)
    mote.reboot()
    assert differing(mote.read(*FREE_RAM), first) == pytest.approx(2 / 16 * 15 / 16, abs=0.02)


def test_a_brown_out_keeps_ram_and_names_itself():
    mote = start("note(MCUCSR);")
    mote.run(0.01)
    before = mote.read(*FREE_RAM)
    mote.brown_out()
    mote.run(0.02)
    assert (noted(mote), mote.read(*FREE_RAM)) == ([0x04], before)
    mote.reboot()
    mote.run(0.03)
    assert noted(mote) == [0x01]


def test_the_crystal_starts_within_a_second_and_never_at_the_same_time():
    mote, starts = Mote(program("start_crystal_timer(1, 0, 0); mark();")), set()
    for _ in range(20):
        boot = mote.time
        starts.add(times_of(mote, Event.LEDS, boot + 1)[0] / HZ - boot)
        mote.reboot()
    assert len(starts) == 20 and all(0.2 < time < 0.91 for time in starts)


@pytest.mark.parametrize(("volts", "counts"), [(2.7, 0x1CF), (3.3, 379)])
def test_the_bandgap_tells_the_supply(volts, counts):
    """TinyOS has 0x1cf for 2.7 V (tosboot), and 1223 * 1024 / counts for millivolts (VoltageP)."""
    mote = start("ADMUX = 30; ADCSRA = 0xc6; while (ADCSRA & _BV(ADSC)) {} note(ADC);")
    mote.set_supply(volts)
    mote.run(0.01)
    assert noted(mote) == [pytest.approx(counts, rel=0.012)]
