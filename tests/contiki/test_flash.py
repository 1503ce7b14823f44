"""The storage in flash, against a plain array of bytes: its contents, its secrets and its wear."""

import ctypes
import random
import shutil
import subprocess
from pathlib import Path

import pytest

from motekey.common.toolchain import ROOT

AREA, STORE = 4096, 3800
RECORDS_AT, RECORD, MOVED = 514, 32, 11  # a move rewrites a record from that byte on
ENDURANCE = 20_000


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    built = tmp_path_factory.mktemp("flash") / "rig.so"
    folders = ".", "crypto/include", "protocols/include", "os/net/motekey"
    sources = Path(__file__).with_name("flash_rig.c"), *(ROOT / "crypto/common").glob("*.c")
    command = ["gcc", "-O1", "-Wall", "-Werror", "-shared", "-fPIC", *sources, "-o", built]
    subprocess.run([*command, *(f"-I{ROOT / folder}" for folder in folders)], check=True)
    return built


class Flash:
    def __init__(self, path):
        self.c = ctypes.CDLL(str(path))
        self.c.mk_net_storage_commit.restype = ctypes.c_bool
        self.cells = (ctypes.c_uint8 * (3 * AREA)).in_dll(self.c, "cells")
        self.erasures = (ctypes.c_int * 3).in_dll(self.c, "erasures")
        self.draw = random.Random(1)
        self.image = bytearray(b"\xff" * 4 + b"MKEY" + self.draw.randbytes(STORE - 8))
        self.cells[:] = self.image.ljust(2 * AREA, b"\xff") + self.draw.randbytes(AREA)

    def variable(self, name):
        return ctypes.c_int.in_dll(self.c, name)

    def read(self):
        out = ctypes.create_string_buffer(STORE)
        self.c.mk_net_storage_read(0, out, ctypes.c_size_t(STORE))
        return out.raw

    def store(self, offset, data):
        for at, byte in enumerate(data, offset):
            self.c.mk_net_storage_write(at, byte)
        self.image[offset : offset + len(data)] = data
        return self.c.mk_net_storage_commit()

    def record(self, index, start=0):
        return self.store(RECORDS_AT + RECORD * index + start, self.draw.randbytes(RECORD - start))

    def has_any_of(self, secret):
        """Whether five bytes in a row of it lie anywhere: so many include part of two words."""
        raw = bytes(self.cells)
        return any(secret[at : at + 5] in raw for at in range(len(secret) - 4))


@pytest.fixture
def flash(library, tmp_path):
    return Flash(shutil.copy(library, tmp_path))


def test_it_reads_what_was_written_and_keeps_nothing_that_was_replaced(flash):
    assert flash.read() == flash.image
    for turn in range(1500):
        size = flash.draw.choice([1, 21, 32, 300])
        offset = flash.draw.randrange(8, flash.draw.choice([400, STORE]) - size + 1)
        old = bytes(flash.image[offset : offset + size])
        assert flash.store(offset, flash.draw.randbytes(size))
        if turn % 500 == 499:
            flash.c.reboot()
        assert flash.read() == flash.image and not flash.has_any_of(old)
    assert flash.erasures[2] > 10 and flash.variable("most_programmings").value == 2


@pytest.mark.parametrize("fault", ["cut", "dud"])
@pytest.mark.parametrize("earlier", [3, 102], ids=["journal", "full journal"])
def test_a_fault_in_any_operation_leaves_the_old_or_the_new_and_a_boot_clears_up(
    library, tmp_path, fault, earlier
):
    outcomes, place = set(), slice(RECORDS_AT, RECORDS_AT + RECORD)
    for operation in range(1, 100):
        flash = Flash(shutil.copy(library, tmp_path / f"{operation}.so"))
        for turn in range(earlier + 1):
            assert flash.record(turn % 3)
        old, before = bytes(flash.image), flash.variable("operations").value
        flash.variable(fault).value = before + operation
        committed = flash.record(0)
        if flash.variable("operations").value < before + operation:
            assert committed and flash.erasures[2] == (1 if earlier == 3 else 2)
            break
        flash.c.reboot()
        held = flash.read()
        assert held == flash.image or (held == old and not committed)
        assert not (committed and flash.has_any_of(old[place]))
        outcomes.add(held == old)
        gone = old[place] if held != old else flash.image[place]
        flash.image[:] = held
        assert flash.store(16, b"the next seed")
        assert flash.read() == flash.image and not flash.has_any_of(gone)
    else:
        pytest.fail("a commit never ended")
    assert outcomes == ({False} if (fault, earlier) == ("dud", 3) else {False, True})


def test_a_newly_flashed_image_takes_nothing_from_the_journal(flash):
    for bank in 1, 0:
        assert all(flash.record(index) for index in range(5))
        assert bytes(flash.cells[bank * AREA + 4 : bank * AREA + 8]) == b"MKEY"
        flash.image[8:] = flash.draw.randbytes(STORE - 8)
        flash.cells[:AREA] = flash.image.ljust(AREA, b"\xff")
        flash.c.reboot()
        assert flash.read() == flash.image
        assert flash.record(0)  # which leaves it in bank 1
        flash.c.reboot()


@pytest.mark.parametrize(
    ("neighbours", "hourly", "years"), [(20, False, 50), (20, True, 9), (32, True, 5)]
)
def test_the_flash_lasts(flash, neighbours, hourly, years):
    """Each day brings a handshake with each neighbour, 8 eras, and in each week a boot. A link that
    is resumed all the time also moves its secret every 59 minutes."""
    days = 28
    for day in range(days):
        if day % 7 == 0:
            flash.c.reboot()
            assert flash.store(11, flash.draw.randbytes(77)) and flash.store(11, b"\0")
        for _ in range(25 * hourly + (day % 7 == 0)):
            assert all(flash.record(index, MOVED) for index in range(neighbours))
        assert all(flash.record(index) for index in range(neighbours))
        assert all(flash.store(RECORDS_AT - 1, bytes([era])) for era in range(8))
    lasts = ENDURANCE / (max(flash.erasures) / days) / 365
    print(f"{neighbours} neighbours, hourly moves {hourly}: {lasts:.1f} years")
    assert lasts >= years
