"""The noise on the air, and crystals that drift and take their time to start."""

import struct
from array import array
from itertools import pairwise

import numpy as np
import pytest

from motekey.emulator import HZ, Event, Mote, Network, Room, with_fcs
from motekey.emulator.room import NO_NOISE, QUIET, Noise
from support.motes import gaps, noted, program, start, times_of
from support.shared import shared_file
from support.stations import heard, station

# Each byte that is typed has the radio read its RSSI and CCA.
ON_REQUEST = """radio_on(); listen(); uart_on();
    for (;;) { get(); seen[0] = (int8_t)fetch(RSSI) - 45; seen[1] = CCA; }"""


def trace(*dbm):
    return Noise("made up", array("b", dbm).tobytes())


def readings(noise, count, seed=0, signal=-100):
    """The RSSI and CCA in each of that many milliseconds."""
    mote = start(ON_REQUEST, "volatile int8_t seen[2];", seed=seed, room=Room(noise, 0))
    mote.signal(signal)
    mote.run(0.02)
    found = []
    for millisecond in range(20, 20 + count):
        mote.serial_write(b"?")
        mote.run((millisecond + 1) / 1000)
        found.append(struct.unpack("bb", mote.read("seen", 2)))
    return found


def test_the_quiet_room_has_the_statistics_of_a_recorded_one():
    real = np.loadtxt(shared_file("noise/casino-lab.txt"))
    ours = np.array([dbm for dbm, _ in readings(QUIET, len(real))])
    for level in range(-99, -50):
        share = np.mean(real >= level)
        chance = np.sqrt(2 * max(share * (1 - share), 1e-4) / len(real))  # of two such samples
        assert np.mean(ours >= level) == pytest.approx(share, abs=4 * chance), level
    assert (ours.mean(), ours.std()) == pytest.approx((real.mean(), real.std()), abs=0.2)
    for lag in 1, 2, 10:
        both = [np.corrcoef(dbm[lag:], dbm[:-lag])[0, 1] for dbm in (ours, real)]
        assert both[0] == pytest.approx(both[1], abs=0.02)


def test_without_noise_the_channel_is_steady():
    assert set(readings(NO_NOISE, 100)) == {(-100, 1)}


def test_a_trace_repeats_from_a_place_of_each_motes_own():
    ramp, starts = range(-99, -49), set()
    for seed in range(10):
        found = readings(trace(*ramp), 120, seed)
        assert all((b[0] - a[0]) % len(ramp) == 1 for a, b in pairwise(found))
        assert set(found) == {(dbm, dbm < -77 - 2) for dbm in ramp}  # the threshold after a reset
        starts.add(found[0])
    assert len(starts) > 6


def test_rssi_is_the_stronger_of_the_signal_and_the_noise():
    assert {dbm for dbm, _ in readings(trace(-90, -60), 4, signal=-80)} == {-80, -60}


@pytest.mark.parametrize(("noise", "count"), [(-80, 20), (-79, 0)])
def test_a_frame_must_be_2_db_above_the_noise(noise, count):
    net = Network(room=Room(trace(noise)))
    station(net, (0, 0), frames=20)
    listener = station(net, (40, 0))
    net.run(0.1)
    assert heard(listener) == [-78] * count


@pytest.mark.parametrize("size", [10, 60])
def test_a_burst_spoils_the_frames_that_it_meets(size):
    net = Network(room=Room(trace(-40, *[-98] * 9)))
    listener = station(net, (0, 0))
    for number in range(200):
        net.run(0.05 + number * 0.01005)
        net.inject(with_fcs(bytes(size)), (40, 0))
    net.run(3)
    exposed_ms = 1 + (size + 3) * 0.032  # from the SFD's end to the last byte
    assert len(heard(listener)) / 200 == pytest.approx(1 - exposed_ms / 10, abs=0.011)


def test_a_quiet_room_leaves_the_data_sheets_sensitivity():
    """That is -95 dBm, at which it loses about one in a hundred frames of 20 bytes."""
    lost = 0
    for seed in range(4):
        net = Network(seed=seed)
        station(net, (0, 0), frames=250, size=18)
        listener = station(net, (50, 0))
        net.run(1)
        lost += 250 - len(heard(listener))
    assert 5 <= lost <= 40


def errors_ppm(main, handler, period, room):
    """How much faster than they should 40 motes mark, in the network's time."""
    found = []
    for seed in range(40):
        marks = times_of(start(main, handler, seed=seed, room=room), Event.LEDS, 3.5)[::2]
        found.append(1e6 * (period * (len(marks) - 1) / (marks[-1] - marks[0]) - 1))
    return np.array(found)


@pytest.mark.parametrize("ppm", [0, 40])
def test_each_crystal_has_an_error_of_its_own(ppm):
    forever, room = "for (;;) doze(SLEEP_MODE_IDLE);", Room(drift_ppm=ppm)
    handlers = "ISR(TIMER0_OVF_vect) { mark(); } ISR(TIMER1_OVF_vect) { mark(); }"
    slow = errors_ppm("start_crystal_timer(5, 0, 1);" + forever, handlers, HZ, room)
    fast = errors_ppm("TCCR1B = 3; TIMSK = _BV(TOIE1);" + forever, handlers, 64 << 16, room)
    for errors in slow, fast:
        assert max(abs(errors)) <= ppm + 0.1
        assert errors.min() <= -0.7 * ppm and errors.max() >= 0.7 * ppm
    assert np.std(slow - fast) >= 0.6 * ppm


def test_drift_moves_neither_a_boot_nor_the_meters_total():
    for seed in range(5):
        mote = Mote(program("mark();"), seed=seed, room=Room(drift_ppm=500))
        mote.run(50)
        assert mote.meter["cpu.active"] + mote.meter["cpu.idle"] == round(mote.time * HZ)
        assert mote.time == pytest.approx(50, abs=1.5 / HZ)
        mote.reboot(off_for=1000)
        assert times_of(mote, Event.LEDS, 1051)[0] / HZ == pytest.approx(1050, abs=0.001)


def test_a_run_with_drift_is_the_same_however_it_is_cut():
    main = "start_crystal_timer(1, 0, 1); for (;;) { doze(SLEEP_MODE_PWR_SAVE); _delay_us(99); }"
    ends = set()
    for calls in 1, 997:
        mote = start(main, "ISR(TIMER0_OVF_vect) { note(1); }", room=Room(drift_ppm=500))
        for call in range(1, calls + 1):
            mote.run(0.5 * call / calls)
        ends.add((mote.meter, len(noted(mote))))
    assert len(ends) == 1


@pytest.mark.parametrize(("mode", "cycles"), [("PWR_SAVE", 16384), ("EXT_STANDBY", 0)])
def test_the_main_crystal_takes_16k_cycles_if_a_sleep_has_stopped_it(mode, cycles):
    main = f"""start_crystal_timer(1, 0, 1);
        doze(SLEEP_MODE_IDLE); doze(SLEEP_MODE_IDLE); _delay_us(31); doze(SLEEP_MODE_{mode});"""
    usual, longer = gaps(main, "ISR(TIMER0_OVF_vect) { mark(); }")
    assert longer - usual == cycles
