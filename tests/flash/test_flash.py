"""`motekey flash`, with the real avrdude, against a model of the programmer and the chip."""

import copy
import os
import re
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import pytest
from click.testing import CliRunner
from cryptography.hazmat.primitives.asymmetric import ec

from motekey import build
from motekey.authority import folder, simulation
from motekey.cli import main
from motekey.elf import FLASH_BYTES, Image
from motekey.emulator import Mote, Network
from motekey.flash import fuses
from motekey.formats.identity import address_of
from motekey.revocation import lists
from support.firmware import APPS
from support.programmer import GOOD_FUSES, Chip, Programmer
from support.sink import InNetwork, deliver

SEEDS = slice(16, 88)
LOCKED = {"hfuse": 0xD9, "lock": 0xFC}
VARIABLES = slice(3800, 4096)
# What tests/firmware/apps/calibrated begins with, and what it might have stored since.
INITIAL = bytes([0x2C, 0x01, 0x07]).ljust(296, b"\xff")
STORED = bytes([0x58, 0x02, 0xFF]).ljust(295, b"\xff") + b"\x42"
FACTORY = {"lfuse": 0xE1, "hfuse": 0x99, "efuse": 0xFD}  # the data sheet's defaults
# message_1 has its method, its suite and G_X. message_2 is a string that starts with G_Y.
EPHEMERAL_KEY = re.compile(rb"(?:\x00\x02\x58\x20|\x58\xfb)(.{32})", re.DOTALL)


def motekey(*words):
    return CliRunner().invoke(main, [str(word) for word in words], catch_exceptions=False)


def new_authority(path, *options):
    assert motekey("ca", "init", path, *options).exit_code == 0
    assert motekey("provision", 1, 2, 3, "--ca", path).exit_code == 0
    return path


@dataclass
class Site:
    ca: Path
    firmware: Path
    said: str = ""  # by the last flashing that succeeded

    def flash(self, chip, *options, ca=None, firmware=None, powered=True):
        with Programmer(chip, powered) as programmer:
            place = "--port", programmer.port, "--ca", ca or self.ca
            return motekey("flash", firmware or self.firmware, *place, *options)

    def flashed(self, chip, *options, **settings):
        done = self.flash(chip, *options, **settings)
        assert done.exit_code == 0, done.output
        self.said = done.output
        code = Image(settings.get("firmware", self.firmware)).flash
        assert chip.flash == code.ljust(FLASH_BYTES, b"\xff")
        return chip

    def refusal(self, chip, *options, **settings):
        """The command's output, when it has failed and left the chip and the ledger alone."""
        changes, ledger = list(chip.changes), (self.ca / folder.LEDGER).read_bytes()
        done = self.flash(chip, *options, **settings)
        assert done.exit_code == 1 and chip.changes == changes, done.output
        assert (self.ca / folder.LEDGER).read_bytes() == ledger
        return done.output

    def answered(self, chip, typed, *options):
        """Runs the command on a terminal, and gives its exit status and its questions."""
        keyboard, terminal = os.openpty()
        os.write(keyboard, typed + b"\x04")
        with Programmer(chip) as programmer:
            place = "--port", programmer.port, "--ca", self.ca
            words = sys.executable, "-m", "motekey", "flash", self.firmware, *place, *options
            done = subprocess.run(map(str, words), stdin=terminal, capture_output=True, text=True)
        os.close(keyboard)
        os.close(terminal)
        return done.returncode, done.stderr

    def board(self, node=1, variables=b"\xff" * 296, **fuses):
        """A chip that is a node already."""
        chip = Chip(**fuses)
        chip.eeprom[:] = folder.open_authority(self.ca).image(node)
        chip.eeprom[VARIABLES] = variables
        return chip

    def ephemeral_key(self, chip, peer):
        """Boots two chips until they have a key, and gives the G_X or G_Y that the first sent."""
        network = Network(None, seed=1)
        for node, board in enumerate((chip, peer), 1):
            network.add(node, self.firmware, (node * 10, 0), bytes(board.eeprom), node * 0.013)
        keyed = (line for line in network.lines(90) if line.data.endswith(b"outcome=ok"))
        assert {next(keyed).node, next(keyed).node} == {1, 2}
        found = (EPHEMERAL_KEY.search(f.data) for f in network.take_frames() if f.node == 1)
        # The first bytes of a fragment's body; a tag or a ciphertext may look the same by chance.
        return next(match[1] for match in found if match and is_on_p256(match[1]))


def is_on_p256(x):
    try:
        return bool(ec.EllipticCurvePublicKey.from_encoded_point(ec.SECP256R1(), b"\x02" + x))
    except ValueError:
        return False


@cache
def first_authority(base):
    return new_authority(base / "site" / "ca")


@cache
def built(app, ca):
    assert motekey("firmware", app, "--ca", ca, "--out", ca.parent).exit_code == 0
    return ca.parent / f"{Path(app).name}.elf"


@pytest.fixture
def site(tmp_path_factory):
    """An authority that has written no board yet."""
    ca = first_authority(tmp_path_factory.getbasetemp())
    return Site(shutil.copytree(ca, tmp_path_factory.mktemp("own") / "ca"), built("ping", ca))


@pytest.fixture
def eemem(site, tmp_path_factory):
    """The same with an application that has EEMEM variables."""
    return Site(
        site.ca, built(APPS / "calibrated", first_authority(tmp_path_factory.getbasetemp()))
    )


@pytest.mark.long
def test_boards_of_an_authority_with_cooja_s_addresses_key_and_take_its_list(tmp_path):
    ca = new_authority(tmp_path / "ca", "--addresses", "cooja")
    site = Site(ca, built("collect", ca))
    chips = [site.flashed(Chip(), "--node", node) for node in (1, 2)]
    assert "no record of flashing node 3" in site.refusal(chips[1], "--node", 3)
    network = Network(None, seed=1)
    for node, chip in enumerate(chips, 1):
        network.add(node, site.firmware, (node * 10, 0), bytes(chip.eeprom), node * 0.013)

    def comes(text):
        return any(line.node == 1 and text in line.data for line in network.lines(240))

    assert comes(b"keyed peer=0200000000000000") and comes(b"reading node=2 ")
    assert motekey("revoke", 3, "--ca", ca).exit_code == 0
    status, said = deliver(InNetwork(network, 1), ca)
    assert status == 0 and "The sink has list 1: 1 revoked" in said
    list(network.lines(network.time + 60))
    listed = network.nodes[1].eeprom[3000:3104]
    assert listed[0] == 1 and listed in network.nodes[2].eeprom and listed not in chips[1].eeprom


def test_one_identity_flashed_twice_has_new_ephemeral_keys(site):
    chip, peer = site.flashed(Chip(), "--node", 1), site.board(2)
    before = bytes(chip.eeprom)
    first = site.ephemeral_key(chip, peer)
    assert site.ephemeral_key(chip, peer) == first, "an image written back repeats its key"

    site.flashed(chip, "--node", 1)
    assert site.ephemeral_key(chip, peer) != first
    assert chip.eeprom[SEEDS.stop :] == before[SEEDS.stop :]


def meet(site, chips):
    """Boots nodes 1 and 2 with these EEPROMs, lets them write there, and says how they keyed."""
    network = Network(None, seed=1)
    for node, chip in enumerate(chips, 1):
        network.add(node, site.firmware, (node * 10, 0), bytes(chip.eeprom), node * 0.013)
    ends = [line.data for line in network.lines(45) if line.data.endswith(b"outcome=ok")]
    for node, chip in enumerate(chips, 1):
        chip.eeprom[:] = network.nodes[node].eeprom
    return [re.search(rb"(\w+) end", end)[1] for end in ends]


def test_an_update_keeps_the_neighbours_secrets_and_a_new_identity_leaves_none(site, tmp_path):
    chip, peer = site.board(1), site.board(2)
    stored = slice(SEEDS.stop, VARIABLES.start)
    fresh = bytes(chip.eeprom)
    assert meet(site, (chip, peer)) == [b"handshake"] * 2
    used = bytes(chip.eeprom)
    assert address_of(2) in used and address_of(2) not in fresh

    site.flashed(chip, "--firmware-only")
    assert chip.eeprom == used
    assert meet(site, (chip, peer)) == [b"resumption"] * 2

    # Unlocked, the chip's erase spares the EEPROM, so every byte must be written.
    site.flashed(chip, "--node", 3, "--replace", "--no-lock")
    assert motekey("image", 3, "--ca", site.ca, "--out", tmp_path).exit_code == 0
    image = (tmp_path / "3.eeprom").read_bytes()
    assert len(image) == len(chip.eeprom) and address_of(2) not in image
    assert chip.eeprom[stored] == image[stored]


def test_it_writes_all_of_the_eeprom_with_the_current_revocations(site, tmp_path, monkeypatch):
    ca = new_authority(tmp_path / "ca")
    assert motekey("revoke", 3, "--ca", ca).exit_code == 0
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    chip = Chip()
    chip.eeprom[:] = bytes(range(256)) * 16
    site.flashed(chip, "--node", 1, ca=ca, firmware=build.firmware("ping", ca=None))

    authority = folder.open_authority(ca)
    assert chip.changes == ["erase", "hfuse", "eeprom", "flash", "lock"]
    assert "data in the EEPROM was erased" in site.said
    assert chip.eeprom[SEEDS.stop :] == authority.image(1)[SEEDS.stop :]
    assert chip.eeprom[lists.AREA_AT :].startswith(authority.revocations()[:40])
    seed = bytes(chip.eeprom[SEEDS][:32])
    for path in filter(Path.is_file, tmp_path.rglob("*")):
        assert seed not in path.read_bytes() and seed.hex().encode() not in path.read_bytes()
    assert "revoked" in site.refusal(Chip(), "--node", 3, ca=ca)


@pytest.mark.parametrize("hfuse", [0xD1, 0xD9], ids=["EESAVE on", "EESAVE off"])
def test_a_firmware_update_keeps_the_eeprom(site, hfuse, tmp_path):
    chip = site.board(hfuse=hfuse)
    chip.flash[:] = bytes(FLASH_BYTES)
    before = bytes(chip.eeprom)
    site.flashed(chip, "--firmware-only", ca=tmp_path / "no authority")
    assert chip.eeprom == before and "eeprom" not in chip.changes
    assert chip.fuses == GOOD_FUSES and "not locked" in site.said
    assert b"ready address=0200000000000001" in Mote(site.firmware, before).console(2)


def test_a_new_chips_fuses_are_mended_and_no_other_bit_moves(site):
    done = site.flash(chip := Chip(**FACTORY), "--node", 1, "--fix-fuses")
    assert done.exit_code == 0 and "CKSEL" in done.output
    assert chip.fuses == {"lfuse": 0xA1, "hfuse": 0xD9, "efuse": 0xFF, "lock": 0xFC}


@pytest.mark.parametrize(
    ("fuses", "options", "name"),
    [
        ({"efuse": 0xFD}, ("--node", 1, "--keep-fuses"), "M103C is on"),
        ({"lfuse": 0x3F}, ("--node", 1, "--keep-fuses"), "BODLEVEL is on"),
        ({"lfuse": 0xFF}, ("--node", 1), "BODEN is off"),
        ({"hfuse": 0xD9}, ("--firmware-only", "--keep-fuses"), "EESAVE is off"),
        ({}, ("--node", 1, "--keep-fuses"), "EESAVE is on"),
        ({"hfuse": 0x99}, ("--node", 1, "--keep-fuses"), "JTAGEN is on"),
        ({"hfuse": 0x59}, ("--node", 1, "--keep-fuses"), "OCDEN is on"),
        ({"hfuse": 0x91}, ("--node", 1, "--no-lock"), "JTAGEN is on"),
        ({"hfuse": 0x51}, ("--node", 1, "--no-lock"), "OCDEN is on"),
        ({"hfuse": 0x91}, ("--firmware-only",), "JTAGEN is on"),
        ({"hfuse": 0x51}, ("--firmware-only",), "OCDEN is on"),
        ({"lfuse": 0xBD}, ("--node", 1), "CKSEL is wrong"),
        ({"lfuse": 0xBB}, ("--firmware-only",), "CKSEL is wrong"),
    ],
)
def test_a_wrong_fuse_stops_it_before_the_erase(site, fuses, options, name):
    said = site.refusal(site.board(**fuses), *options)
    assert name in said and "--fix-fuses" in said


def test_risky_fuses_can_be_kept(site):
    risky = {"lfuse": 0xFD, "hfuse": 0x19}
    chip = site.flashed(Chip(**risky), "--node", 1, "--no-lock", "--keep-fuses")
    assert chip.fuses == GOOD_FUSES | risky


def test_an_update_mends_the_debug_port_and_the_crystals_range(site):
    chip = site.flashed(site.board(lfuse=0xBB, hfuse=0x19), "--firmware-only", "--fix-fuses")
    assert chip.fuses == GOOD_FUSES and chip.eeprom[4:8] == b"MKEY"


@pytest.mark.parametrize("cksel", range(16))
@pytest.mark.parametrize("hfuse", [0xD9, 0xC9], ids=["as TinyOS writes it", "CKOPT on"])
def test_only_a_crystal_in_too_low_a_range_is_changed(hfuse, cksel):
    found = GOOD_FUSES | {"lfuse": 0xB0 | cksel, "hfuse": hfuse}
    too_low = {0b1010: 0xBE, 0b1011: 0xBF, 0b1100: 0xBE, 0b1101: 0xBF} if hfuse == 0xD9 else {}
    changes = fuses.mended(found, fuses.broken_rules(found, lock=True))
    assert changes == ({"lfuse": too_low[cksel]} if cksel in too_low else {})


def test_on_a_terminal_it_offers_the_fuses_and_locks_unasked(site):
    status, asked = site.answered(chip := Chip(hfuse=0x11), b"y\n", "--node", 1)
    assert status == 0 and "Mend these fuses?" in asked
    assert chip.fuses == GOOD_FUSES | LOCKED


def test_a_board_is_locked_and_stays_so_through_updates_until_told_otherwise(site):
    chip = site.flashed(Chip(), "--node", 1)
    assert chip.fuses == GOOD_FUSES | LOCKED and chip.changes[-1] == "lock"
    assert "give --node ID" in site.refusal(chip, "--firmware-only", "--fix-fuses")
    seed = chip.eeprom[SEEDS]
    site.flashed(chip, "--node", 1)
    assert chip.fuses == GOOD_FUSES | LOCKED and "EEPROM was erased" in site.said
    assert chip.eeprom[4:8] == b"MKEY" and chip.eeprom[SEEDS] != seed

    stolen = copy.deepcopy(chip)
    stolen.erase()
    assert set(stolen.eeprom) == {0xFF}, "lifting the lock leaves no key"
    assert site.flashed(chip, "--node", 1, "--no-lock").fuses == GOOD_FUSES


def test_a_firmware_update_can_lock(site):
    before = bytes((chip := site.board(variables=STORED)).eeprom)
    site.flashed(chip, "--firmware-only", "--lock")
    assert chip.fuses == GOOD_FUSES | LOCKED and chip.eeprom == before


def test_a_locked_board_is_not_taken_for_a_node_that_was_never_flashed(site):
    chip = site.board(2, **LOCKED)
    assert "no record of flashing node 1: --replace" in site.refusal(chip, "--node", 1)
    assert site.flashed(chip, "--node", 1, "--replace").fuses == GOOD_FUSES | LOCKED


def test_an_identity_goes_to_a_second_board_only_after_a_yes(site):
    first = site.flashed(Chip(), "--node", 1, "--no-lock")
    for board, options in (Chip(), ()), (Chip(), ("--replace",)), (site.board(2), ("--replace",)):
        assert "--again" in site.refusal(board, "--node", 1, *options)
    status, asked = site.answered(second := Chip(), b"\n", "--node", 1)
    assert status == 1 and "written before" in asked and not second.changes
    assert site.answered(second, b"y\n", "--node", 1)[0] == 0
    assert second.eeprom[SEEDS.stop :] == first.eeprom[SEEDS.stop :]


def test_again_is_that_yes(site):
    with folder.editing(site.ca) as authority:
        authority.note_written(1)
    site.flashed(Chip(), "--node", 1, "--again")


@pytest.mark.long
def test_an_image_file_counts_as_a_board_and_a_new_key_starts_afresh(site, tmp_path):
    old = site.board(1, variables=STORED)
    for words in ("image", 1, "--out", tmp_path), ("revoke", 1), ("provision", 1, "--reissue"):
        assert motekey(*words, "--ca", site.ca).exit_code == 0
        if words[0] == "image":
            assert "--again" in site.refusal(Chip(), "--node", 1)
    site.flashed(Chip(), "--node", 1)
    assert "--again" in site.refusal(old, "--node", 1), "its address is the same, but not its key"


def test_the_ledger_is_saved_before_the_board_is_touched_and_is_free_meanwhile(site):
    assert motekey("revoke", 3, "--ca", site.ca).exit_code == 0
    assert "--fix-fuses" in site.refusal(Chip(efuse=0xFD), "--node", 1)
    seen = []

    class Watched(Chip):
        def erase(self):
            with folder.editing(site.ca) as authority:
                seen.append((authority.ledger.given_epoch, authority.was_written(1)))
            super().erase()

    site.flashed(Watched(), "--node", 1)
    assert seen == [(1, True)]


def test_two_programmers_cannot_both_be_the_first(site):
    class Overtaken(Chip):
        def instruction(self, code):
            if code[0] == 0x30:
                with folder.editing(site.ca) as authority:
                    authority.note_written(1)
            return super().instruction(code)

    done = site.flash(chip := Overtaken(), "--node", 1)
    assert done.exit_code == 1 and "another command" in done.output and not chip.changes


@pytest.mark.parametrize(
    "memory",
    ["eeprom", *(pytest.param(late, marks=pytest.mark.long) for late in ("flash", "lock"))],
)
def test_a_first_flashing_that_fails_is_finished_by_the_same_command(eemem, memory):
    chip = Chip()
    chip.unseated_at = memory
    done = eemem.flash(chip, "--node", 1, "--lock")
    assert done.exit_code == 1 and "flash it again" in done.output
    if memory != "eeprom":
        assert "--again" in eemem.refusal(Chip(), "--node", 1, "--lock")
    chip.unseated_at = None
    eemem.flashed(chip, "--node", 1, "--lock")
    assert chip.fuses == GOOD_FUSES | LOCKED and chip.eeprom[VARIABLES] == INITIAL


@pytest.mark.long
def test_an_update_that_fails_loses_none_of_the_applications_data(eemem):
    chip = eemem.board(variables=STORED, hfuse=0xD9)
    chip.unseated_at = "eeprom"
    assert eemem.flash(chip, "--node", 1, "--lock").exit_code == 1
    chip.unseated_at = None
    assert eemem.flashed(chip, "--node", 1, "--lock").eeprom[VARIABLES] == STORED


def test_eemem_variables_need_a_choice_and_reach_a_blank_board(eemem):
    chip = Chip()
    assert re.search("--lock .* --no-lock", eemem.refusal(chip, "--node", 1))
    assert eemem.answered(chip, b"\n", "--node", 1)[0] == 1 and not chip.changes
    assert eemem.answered(chip, b"n\n", "--node", 1)[0] == 0
    assert chip.fuses == GOOD_FUSES and chip.eeprom[VARIABLES] == INITIAL
    said = Mote(eemem.firmware, bytes(chip.eeprom)).console(3)
    assert b"period=300 gain=7" in said and b"ready address=0200000000000001" in said


@pytest.mark.parametrize(
    "choice", ["--lock", pytest.param("--reset-eemem", marks=pytest.mark.long)]
)
def test_a_locked_boards_variables_are_lost_only_by_choice(eemem, choice):
    chip, options = eemem.board(variables=STORED, **LOCKED), ("--node", 1, "--replace")
    assert "EEMEM" in eemem.refusal(chip, *options)
    assert "cannot be kept" in eemem.refusal(chip, *options, "--lock", "--keep-eemem")
    eemem.flashed(chip, *options, choice)
    assert chip.fuses == GOOD_FUSES | LOCKED and chip.eeprom[VARIABLES] == INITIAL
    assert "EEPROM was erased" in eemem.said


@pytest.mark.parametrize(
    ("held", "options", "left"),
    [
        (STORED, ("--node", 1, "--no-lock"), STORED),
        (STORED, ("--firmware-only",), STORED),
        (STORED, ("--firmware-only", "--reset-eemem"), INITIAL),
        (b"\xff" * 296, ("--firmware-only",), INITIAL),
        (STORED, ("--node", 2, "--replace", "--no-lock", "--keep-eemem"), STORED),
        (STORED, ("--node", 2, "--replace", "--no-lock", "--reset-eemem"), INITIAL),
    ],
    ids=["node", "firmware", "reset", "first variables", "other node kept", "other node reset"],
)
def test_what_an_unlocked_board_has_stored(eemem, held, options, left):
    chip = eemem.flashed(eemem.board(variables=held, hfuse=0xD9), *options)
    assert chip.eeprom[VARIABLES] == left
    assert ("was erased" in eemem.said) == (held == STORED != left)


def test_stored_data_counts_though_the_firmware_declares_no_variables(site):
    chip = site.board(variables=STORED, hfuse=0xD9)
    assert "--keep-eemem or --reset-eemem" in site.refusal(chip, "--node", 2, "--replace")
    assert "EESAVE is off" in site.refusal(chip, "--node", 1, "--no-lock", "--keep-fuses")
    assert site.flashed(chip, "--node", 1).eeprom[VARIABLES] == STORED


def test_firmware_that_writes_at_its_own_addresses_needs_the_choice_too(site, tmp_path_factory):
    firmware = built(APPS / "boot-count", first_authority(tmp_path_factory.getbasetemp()))
    assert not Image(firmware).eemem
    locked = site.board(variables=STORED, **LOCKED)
    for chip in site.board(variables=STORED), locked:
        said = site.refusal(chip, "--node", 1, "--replace", firmware=firmware)
        assert re.search("--lock .* --no-lock", said)
    unnamed = Chip()
    unnamed.eeprom[VARIABLES] = STORED
    assert "--keep-eemem" in site.refusal(unnamed, "--node", 1, "--no-lock", firmware=firmware)


def test_variables_that_lie_over_the_identity_are_refused(eemem, tmp_path):
    moved = tmp_path / "moved.elf"
    command = "avr-objcopy", "--change-section-address", ".eeprom=0x810000", eemem.firmware, moved
    subprocess.run(command, check=True)
    chip = eemem.board(variables=STORED)
    assert "EEMEM variables at 0" in eemem.refusal(chip, "--firmware-only", firmware=moved)


def test_another_identity_is_not_overwritten_unasked(site):
    chip = site.board(2)
    assert "another node, 0200000000000002: --replace" in site.refusal(chip, "--node", 1)
    site.flashed(chip, "--node", 1, "--replace")
    assert chip.eeprom[SEEDS.stop :] == site.board(1).eeprom[SEEDS.stop :]


def test_a_simulations_keys_are_refused(site, tmp_path):
    authority, firmware = simulation.authority([1], seed=1), build.firmware("ping")
    folder.save_new(tmp_path, authority)
    chip = Chip()
    assert "no secret" in site.refusal(chip, "--node", 1, ca=tmp_path, firmware=firmware)
    chip.eeprom[:] = authority.image(1)
    assert "no secret" in site.refusal(chip, "--firmware-only", firmware=firmware)


def test_firmware_for_another_network_is_refused(site, tmp_path):
    other = build.firmware("ping")  # with the simulations' table
    assert "another authority" in site.refusal(Chip(), "--node", 1, firmware=other)
    assert "another authority" in site.refusal(site.board(), "--firmware-only", firmware=other)
    ca = new_authority(tmp_path / "ca", "--suite", "opf160")
    assert "is for p256" in site.refusal(Chip(), "--node", 1, ca=ca)
    hex_file = site.firmware.with_suffix(".hex")
    assert "ping.elf" in site.refusal(Chip(), "--node", 1, firmware=hex_file)


@pytest.mark.long
def test_ted127_and_p256_are_told_apart_though_both_sign_on_p256(site, tmp_path):
    ca, firmware = new_authority(tmp_path / "ca", "--suite", "ted127"), tmp_path / "ping.elf"
    assert motekey("firmware", "ping", "--ca", ca, "--out", tmp_path).exit_code == 0
    assert "is for p256" in site.refusal(Chip(), "--node", 1, ca=ca)
    assert "is for ted127" in site.refusal(Chip(), "--node", 1, firmware=firmware)
    chip = site.flashed(Chip(), "--node", 1, ca=ca, firmware=firmware)
    assert b" suite=-22 method=3" in Mote(firmware, bytes(chip.eeprom)).console(2)


def test_a_byte_that_does_not_hold_is_reported_and_no_code_is_written(site):
    chip = Chip()
    chip.worn.add(4)
    done = site.flash(chip, "--node", 1)
    assert done.exit_code == 1 and "does not hold what was written" in done.output
    assert set(chip.flash) == {0xFF}


def test_what_is_missing_is_named(site, tmp_path, monkeypatch):
    assert "no identity to keep" in site.refusal(Chip(), "--firmware-only")
    assert "finds no node" in site.flash(None, "--node", 1).output
    other = Chip()
    other.signature = b"\x1e\x97\x04"
    assert "not an ATmega128" in site.refusal(other, "--node", 1)

    command = "flash", site.firmware, "--firmware-only", "--port"
    assert "is the programmer plugged in?" in motekey(*command, tmp_path / "tty").output
    assert "not a serial port" in motekey(*command, site.firmware).output
    monkeypatch.setenv("PATH", str(tmp_path))
    assert "avrdude is not installed" in site.refusal(Chip(), "--node", 1)


@pytest.mark.long
def test_a_silent_programmer_is_named(site):
    assert "no programmer answers" in site.refusal(Chip(), "--node", 1, powered=False)


@pytest.mark.parametrize("security", ["none", "shared-key"])
@pytest.mark.parametrize("options", [["--node", 1, "--replace", "--again"], ["--firmware-only"]])
def test_a_baseline_is_refused_whatever_its_file_is_called(site, tmp_path, security, options):
    image = shutil.copy(build.firmware("ping", security=security), tmp_path / "ping-p256.elf")
    (line,) = site.refusal(site.board(), *options, firmware=image).splitlines()
    assert "is a baseline with" in line and "for simulations only" in line
    subprocess.run(["avr-strip", image], check=True)
    assert "does not use motekey" in site.refusal(site.board(), *options, firmware=image)
