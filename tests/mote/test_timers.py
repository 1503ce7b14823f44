"""The timers, against the ATmega128's data sheet."""

import pytest

from motekey.emulator import HZ
from support.motes import gaps, notes

TOSC = HZ // 32768
FOR_EVER = "for (;;) doze(SLEEP_MODE_IDLE);"


def handler(vector):
    return f"ISR({vector}_vect) {{ mark(); }}"


@pytest.mark.parametrize(
    ("vector", "setup", "period"),
    [
        ("TIMER0_OVF", "TCCR0 = 3; TIMSK = 1;", 256 * 32),
        ("TIMER0_COMP", "start_crystal_timer(_BV(WGM01) | 2, 9, 2);", 10 * 8 * TOSC),
        ("TIMER2_COMP", "OCR2 = 99; TCCR2 = _BV(WGM21) | 3; TIMSK = 0x80;", 100 * 64),
        ("TIMER1_OVF", "TCCR1B = 1; TIMSK = 4;", 65536),
        ("TIMER1_COMPA", "OCR1A = 1; TCCR1B = _BV(WGM12) | 5; TIMSK = 0x10;", 2 * 1024),
        ("TIMER1_COMPC", "OCR1C = 7; TCCR1A = 2; TCCR1B = _BV(WGM12) | 2; ETIMSK = 1;", 512 * 8),
        ("TIMER3_COMPB", "OCR3B = 500; TCCR3B = 1; ETIMSK = 8;", 65536),
        ("TIMER3_CAPT", "ICR3 = 999; TCCR3B = 0x18 | 2; ETIMSK = 0x20;", 1000 * 8),
    ],
)
def test_periods(vector, setup, period):
    measured = gaps(setup + FOR_EVER, handler(vector))
    assert len(measured) > 5
    assert set(measured[1:]) == {period}


def test_timer0_keeps_time_in_power_save():
    main = """start_crystal_timer(5, 0, 1);
        for (;;) { doze(SLEEP_MODE_PWR_SAVE); _delay_us(31); }"""
    assert gaps(main, handler("TIMER0_OVF"), until=100.5) == [HZ] * 99


def test_timer1_stands_still_in_power_save_but_not_in_idle():
    main = """start_crystal_timer(1, 0, 1); TCCR1B = 5;
        doze(SLEEP_MODE_PWR_SAVE); note(TCNT1); doze(SLEEP_MODE_IDLE); note(TCNT1);"""
    deep, light = notes(main, "EMPTY_INTERRUPT(TIMER0_OVF_vect)")
    assert deep <= 1
    assert light - deep == pytest.approx((256 * TOSC - 16384) / 1024, abs=1)  # less the wake-up


def test_a_ctc_match_is_not_an_overflow():
    assert notes("OCR0 = 9; TCCR0 = _BV(WGM01) | 1; CYCLES(1000); note(TIFR);") == [0x02]


def test_a_count_above_its_top_runs_to_the_maximum():
    main = """OCR2 = 9; TCNT2 = 200; TCCR2 = _BV(WGM21) | 5;
        CYCLES(50 * 1024L); note(TIFR); CYCLES(8 * 1024L); note(TIFR);
        CYCLES(10 * 1024L); note(TIFR);"""
    assert notes(main) == [0, 0x40, 0xC0]


def test_assr_is_busy_for_two_edges_of_the_crystal():
    main = """ASSR = _BV(AS0); TCNT0 = 77; note(ASSR); note(TCNT0); while (ASSR & 7) {}
        mark(); OCR0 = 1; TCCR0 = 0; note(ASSR); while (ASSR & 7) {} mark(); note(TCNT0);"""
    assert notes(main) == [0x0C, 0, 0x0B, 77]
    assert gaps(main)[0] == pytest.approx(2 * TOSC, abs=4)


def test_a_stopped_timer_keeps_its_count():
    main = """TCNT1 = 0x1234; CYCLES(99); note(TCNT1);
        asm volatile("out %0, %1\\n nop\\n nop\\n out %0, r1" :: "I"(_SFR_IO_ADDR(TCCR1B)), "r"(1));
        CYCLES(99); note(TCNT1);"""
    assert notes(main) == [0x1234, 0x1237]


def test_the_high_byte_is_latched_when_the_low_is_read():
    main = "TCCR3B = 1; (void)TCNT3L; CYCLES(2000); note(TCNT3H); note(TCNT3 >> 8);"
    assert notes(main) == [0, 2000 // 256]
