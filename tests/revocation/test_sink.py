"""The image that gets flashed, as a sink: `motekey deliver` on a terminal, and power cuts."""

import random
import re

import pytest

from motekey import build
from motekey.authority import folder
from motekey.authority.core import Request
from motekey.common.errors import MotekeyError
from motekey.deliver import delivery
from motekey.elf import Image
from motekey.emulator import Mote
from motekey.emulator.mote import Event
from motekey.gateway.ports import BAUD
from motekey.revocation import lists
from motekey.revocation.session import Inquiry, Session
from motekey.sim.keys import broadcast_keys
from revocation.rig import AREA, add_revocations, issuer
from support.firmware import CRYSTAL_S, image
from support.sink import console_port, deliver

SEED_WRITES = 72
RESERVE = slice(11, 16)  # of boots, which so many cuts would use up
UCSR0B, RXEN0 = 0x2A, 0x10


@pytest.fixture(scope="module")
def collect():
    return Image(image("collect"))


def test_a_ted127_sink_takes_a_list_that_is_signed_on_p256(tmp_path):
    folder.create(tmp_path, "ted127")
    with folder.editing(tmp_path) as authority:
        authority.provision([Request(1), Request(2)])
        eeprom = authority.image(1)
        authority.revoke([2])
    mote = Mote(build.firmware("collect", "ted127", ca=tmp_path), eeprom)
    status, said = deliver(mote, tmp_path)
    assert status == 0 and "The sink has list 1: 1 revoked" in said
    assert mote.eeprom[AREA] == authority.image(1)[AREA]


def test_a_missing_or_silent_port_gives_one_line(collect, tmp_path, monkeypatch):
    authority = issuer(2, suite=2, revoked=[900])

    def inquire(port):
        with delivery.connected(port, BAUD) as run:
            run(Inquiry({}))

    (tmp_path / "file").touch()
    for name in ("absent", "file"):
        with pytest.raises(MotekeyError, match=rf"\A[^\n]*{name}: [^\n]+\Z"):
            inquire(str(tmp_path / name))
    monkeypatch.setattr(delivery, "SILENCE_S", 0.2)
    not_the_sink = Mote(collect, authority.image(2))
    with console_port(not_the_sink) as port, pytest.raises(MotekeyError, match="no answer"):
        inquire(port)


def converse(mote, authority, at_write=lambda: None, garble=lambda line: line):
    """Delivers in emulated time. `at_write` is called as each EEPROM write starts."""
    authority.give_out()
    session = Session(authority.revocations(), authority.admission_key()[1], authority.node_keys())
    due, end = mote.time, mote.time + 60
    while not session.done:
        assert mote.time < end
        if mote.time >= due:
            mote.serial_write(garble(session.call()))
            due = mote.time + 0.5
        events = mote.run(due + 1e-6, Event.LINE | Event.EEPROM)
        if Event.EEPROM in events:
            at_write()
        if Event.LINE in events and session.hear(mote.serial_read().decode().rstrip()):
            due = mote.time


def test_a_noisy_line_only_delays_the_list(collect):
    authority, chance = issuer(1, suite=2), random.Random(1)
    mote = Mote(collect, authority.image(1))
    add_revocations(authority, range(1000, 1040))
    noise = [b"", b"mk \n", b"mk 0\n", b"mk 00zz\n", b"mk " + b"0" * 38 + b"\n", b"x" * 99 + b"\n"]
    changed = []

    def garble(line):
        if b"mk 0030" in line and not changed:
            changed.append(line)
            return line[:-33] + b"0" * 32 + b"\n"
        return chance.choice(noise) if chance.random() < 0.3 else line

    converse(mote, authority, garble=garble)
    assert changed and mote.eeprom[AREA] == authority.image(1)[AREA]


def test_only_the_sink_listens_to_its_console(collect):
    authority = issuer(2, suite=2)
    for node in (1, 2):
        mote = Mote(collect, authority.image(node))
        mote.console(3)
        assert bool(mote.read(UCSR0B, 1)[0] & RXEN0) == (node == 1)


def boot_and_ask(mote):
    """The number of the list in force, and the random bytes of this boot's broadcast key."""
    said, listening = b"", mote.time + CRYSTAL_S + 1.3  # collect looks at its id once a second
    while b"] ready address=0200000000000001 " not in said:
        assert Event.LINE in mote.run(mote.time + 5, Event.LINE), said
        said += mote.serial_read()
    mote.console(listening)
    mote.serial_write(bytes(3000) + b"\nmk ffff00\n")
    number = re.search(rb" number=(\d+) mark=", mote.console(mote.time + 0.33))[1]
    return int(number), next(broadcast_keys(mote.image, mote.read))[1]


def spoiled(before, after, chance):
    """The EEPROM in which the one write between these two was cut short."""
    (at,) = (at for at in range(len(before)) if before[at] != after[at])
    wrong = chance.choice([byte for byte in range(256) if byte != after[at]])
    return before[:at] + bytes([wrong]) + before[at + 1 :]


def test_a_cut_in_each_write_of_the_seed_repeats_no_random_bytes(collect):
    authority, chance = issuer(1, suite=2, revoked=[900]), random.Random(1)
    first = authority.image(1)
    mote, drawn = Mote(collect, first), []
    for write in range(SEED_WRITES):
        mote.eeprom = mote.eeprom[: RESERVE.start] + first[RESERVE] + mote.eeprom[RESERVE.stop :]
        written = []
        while len(written) <= write:
            events = mote.run(mote.time + CRYSTAL_S + 1, Event.EEPROM)
            assert Event.EEPROM in events and Event.TX_BEGIN not in events
            at = int.from_bytes(mote.read(0x3E, 2), "little")  # EEAR
            written += [at] if at >= RESERVE.stop else []
        assert 16 <= at < 88
        mote.reboot()
        mote.eeprom = mote.eeprom[:at] + chance.randbytes(1) + mote.eeprom[at + 1 :]
        mote.serial_read()
        number, key = boot_and_ask(mote)
        assert number == 1 and mote.eeprom[88:] == first[88:]
        drawn.append(key)
        mote.reboot()
    assert len(set(drawn)) == SEED_WRITES


@pytest.mark.parametrize(
    ("added", "stride"), [(1, 8), pytest.param(lists.CAPACITY - 2, 1, marks=pytest.mark.long)]
)
def test_a_cut_in_each_write_of_a_list_leaves_the_last_one_whole(collect, added, stride):
    authority, chance = issuer(1, suite=2, revoked=[900]), random.Random(1)
    mote = Mote(collect, authority.image(1))
    _, first_key = boot_and_ask(mote)
    add_revocations(authority, [901])
    converse(mote, authority)
    add_revocations(authority, range(1000, 1000 + added))
    states = []
    converse(mote, authority, lambda: states.append(mote.eeprom))
    states.append(mote.eeprom)
    assert len(states) > 80 + added
    for write in range(len(states) - 2, -1, -stride):
        survivor = Mote(collect, spoiled(states[write], states[write + 1], chance))
        number, key = boot_and_ask(survivor)
        assert number == 2 and key != first_key
        assert survivor.eeprom[3400:] == states[0][3400:]
    converse(survivor, authority)
    survivor.reboot()
    assert boot_and_ask(survivor)[0] == 3
