"""A battery that resets its node over and over cannot wear the EEPROM out.

The test plays the battery: it sets the voltage that the node measures, and picks when it fails.
"""

import re

import pytest

from motekey.emulator import Event, Mote
from support.firmware import eeproms, image
from support.link_resumption import era_at

PERIOD = 2**20 / 1000
RESERVE, WEAK_SHARE = 32, 14
WEAK, FRESH = 2.75, 3.1
REFILL = {FRESH: 2**15 / 1000, WEAK: 2**17 / 1000}
NEW = eeproms(1, suite=-23)[1]
WITHOUT_RESERVE = NEW[:9] + b"\xff" * 7 + NEW[16:]


def node(volts, eeprom=NEW):
    mote = Mote(image("ping", suite="opf160"), eeprom)
    mote.set_supply(volts)
    return mote


def until_line(mote, text, within):
    """What was printed, up to that line; or None."""
    end, printed = mote.time + within, b""
    while text not in printed and Event.LINE in mote.run(end, Event.LINE):
        printed += mote.serial_read()
    return printed if text in printed else None


def in_write(number):
    def play(mote, end):
        return all(Event.EEPROM in mote.run(end, Event.EEPROM) for _ in range(number))

    return play


def under_load(mote, end):
    """The curve work that follows the seed's writes."""
    return until_line(mote, b"prepare start", end - mote.time)


def loop(mote, fails, seconds, keeps_ram=False):
    """Gives the number of resets."""
    end, resets = mote.time + seconds, 0
    while fails(mote, end):
        mote.run(mote.time + 0.001)
        mote.serial_read()
        (mote.brown_out if keeps_ram else mote.reboot)(off_for=0.05)
        resets += 1
        assert resets < 60
    return resets


@pytest.mark.parametrize(
    ("fails", "keeps_ram"),
    [(in_write(1), False), (in_write(20), True), (in_write(60), False), (under_load, True)],
    ids=["first write", "new seed", "erasure", "curve work"],
)
def test_a_weak_battery_gets_one_boot_a_period_and_a_fresh_one_joins_at_once(fails, keeps_ram):
    mote = node(WEAK)
    assert loop(mote, fails, 3 * PERIOD, keeps_ram) > 2
    assert max(mote.eeprom_wear) <= WEAK_SHARE + 3
    mote.set_supply(FRESH)
    (mote.brown_out if keeps_ram else mote.reboot)()
    assert until_line(mote, b"ready", within=2.2)


@pytest.mark.parametrize("fails", [in_write(1), under_load], ids=["first write", "curve work"])
def test_the_bound_holds_though_the_supply_looks_good(fails):
    mote = node(FRESH)
    loop(mote, fails, 3 * PERIOD)
    assert max(mote.eeprom_wear) <= RESERVE + 3
    mote.reboot()
    assert re.search(rb"waiting 1049 s.*ready", until_line(mote, b"ready", PERIOD + 3), re.S)


def test_a_battery_that_fails_under_the_receiver_writes_nothing():
    mote = node(WEAK)
    for _ in range(3):
        while not mote.radio_is_on:
            assert Event.RADIO in mote.run(mote.time + 5, Event.RADIO)
        mote.reboot()
    assert not any(mote.eeprom_wear)


@pytest.mark.parametrize("volts", REFILL)
def test_running_gives_a_boot_back_and_no_more(volts):
    mote = node(volts)
    until_line(mote, b"ready", 3)
    mote.console(mote.time + REFILL[volts] - 0.1)
    assert mote.eeprom[11:16] != NEW[11:16]
    mote.console(mote.time + 0.3)
    assert mote.eeprom[11:16] == NEW[11:16]
    mote.console(2 * PERIOD + 130)
    assert sum(mote.eeprom_wear[:16]) == 2
    written = [at for at, count in enumerate(mote.eeprom_wear) for _ in range(count) if at >= 88]
    assert written in ([], [era_at(mote.eeprom)])  # one era may have begun


@pytest.mark.parametrize(("volts", "seconds"), [(FRESH, 35), (WEAK, 135), (WEAK, 600)])
def test_a_node_on_a_time_switch_never_waits(volts, seconds):
    mote = node(volts)
    for _ in range(RESERVE + 2):
        assert until_line(mote, b"ready", within=2.2)
        mote.console(mote.time + seconds)
        mote.reboot()


def test_time_spent_waiting_gives_nothing_back():
    def soon_after_joining(mote, end):
        return until_line(mote, b"ready", end - mote.time) and mote.console(mote.time + 30)

    mote = node(FRESH)
    loop(mote, soon_after_joining, 4 * PERIOD)
    assert max(mote.eeprom_wear) <= RESERVE + 3


def test_an_eeprom_without_a_reserve_joins_at_once_and_gets_one():
    mote = node(3.0, WITHOUT_RESERVE)
    assert until_line(mote, b"ready", within=2.2)
    assert mote.eeprom[9:16] == b"\xff\xff\x01\0\0\0\0"


def test_on_a_weak_battery_it_is_rationed_from_the_first_write():
    mote = node(WEAK, WITHOUT_RESERVE)
    assert loop(mote, in_write(1), 2.5 * PERIOD) == 2
