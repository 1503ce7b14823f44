"""`motekey deliver` and the image that gets flashed: who gets the key, and old copies."""

import json
import re
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest

from motekey import build
from motekey.authority import folder
from motekey.common.errors import MotekeyError
from motekey.deliver import delivery
from motekey.elf import Image
from motekey.emulator import Mote, Network
from motekey.revocation import lists
from motekey.revocation.session import Session, Survey
from revocation.rig import AREA, issuer
from support.authority import contents, done, listed
from support.firmware import image
from support.sink import InNetwork, deliver

VERSION_1 = Path(__file__).parents[1] / "authority" / "version1"


@pytest.fixture
def site(tmp_path):
    """An authority, its backup from before any flashing, and its sink."""
    ca, backup = tmp_path / "ca", tmp_path / "backup"
    done("ca", "init", ca)
    done("provision", "--ca", ca, 1, 2, 3, 4, 5)
    shutil.copytree(ca, backup)
    done("image", "--ca", ca, 1, "--out", tmp_path)
    return ca, backup, Mote(Image(image("collect")), (tmp_path / "1.eeprom").read_bytes())


def in_force(mote):
    slots = (mote.eeprom[at : at + 400] for at in (3000, 3400))
    slot = max((slot for slot in slots if slot[0] == 1), key=lambda slot: slot[2:4])
    return lists.contents(slot[:104] + slot[120 : 120 + 2 * slot[1]])


def shows_any_of(key, typed):
    return any(key[at : at + 4].hex().encode() in typed for at in range(13))


def test_the_list_is_delivered_once_and_its_key_is_not_on_the_wire(site):
    ca, _, sink = site
    done("revoke", "--ca", ca, 2)
    told = "The sink has list 1: 1 revoked, admission key 1. It spreads by radio from there.\n"
    assert deliver(sink, ca, typed=(typed := bytearray())) == (0, told)
    authority, stored = folder.open_authority(ca), sink.eeprom
    assert stored[AREA] == authority.image(1)[AREA]
    assert b"mk 0068" in typed and not shows_any_of(authority.admission_key()[1], typed)
    assert deliver(sink, ca) == (0, told) and sink.eeprom == stored
    assert "admission key 2" in done("revoke", "--ca", ca, 3)


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ([("revoke", 1)], "which is revoked"),
        ([("revoke", 1), ("provision", 1, "--reissue")], "an identity that was revoked"),
        ([("ca", "init"), ("provision", 1, 2), ("revoke", 2)], "another network"),
    ],
)
def test_a_revoked_or_foreign_sink_is_sent_nothing(site, change, complaint):
    ca, _, sink = site
    if change[0] == ("ca", "init"):
        shutil.rmtree(ca)
    for words in change:
        done(*words, "--ca", ca)
    before = contents(ca)
    status, said = deliver(sink, ca, "--reconcile", typed=(typed := bytearray()))
    assert status == 1 and complaint in said and b"mk 00" not in typed
    assert contents(ca) == before and sink.eeprom[AREA] == b"\xff" * 1000


@pytest.mark.parametrize("own", [[], [4], [4, 5]], ids=["behind", "same number", "ahead"])
def test_a_stale_copy_is_noticed_and_can_be_reconciled(site, own):
    ca, backup, sink = site
    done("provision", "--ca", ca, 6, 7)
    done("revoke", "--ca", ca, 3, 7)
    assert deliver(sink, ca)[0] == 0
    for node in own:
        done("revoke", "--ca", backup, node)
    before = contents(backup), sink.eeprom
    status, said = deliver(sink, backup)
    assert status == 1 and ("--reconcile" in said if own else "nothing to deliver" in said)
    assert (contents(backup), sink.eeprom) == before
    status, said = deliver(sink, backup, "--reconcile")
    assert status == 0 and "Node 3, serial 3, is revoked" in said
    assert in_force(sink).serials == (3, 7, *own) and in_force(sink).epoch == 2
    done("provision", "--ca", backup, 9)
    assert listed("--ca", backup)[2::3] == [(3, 3, True), (9, 8, False)]
    assert "admission key 3" in done("revoke", "--ca", backup, 9)


@pytest.mark.parametrize("imaged", [False, True])
def test_a_copy_that_only_lacks_a_delivery_does_not_reuse_its_admission_key(site, imaged):
    ca, backup, sink = site
    done("ca", "rekey", "--ca", ca)
    assert deliver(sink, ca)[0] == 0
    for node in 4, 5:  # both may have that key
        done("revoke", "--ca", backup, node)
    if imaged:
        done("image", "--ca", backup, 2, "--out", backup.parent)
    assert "an old copy" in deliver(sink, backup)[1]
    assert deliver(sink, backup, "--reconcile")[0] == 0 and in_force(sink).epoch == 2


@pytest.mark.parametrize("own", [[4], [4, 5]], ids=["same number", "ahead"])
def test_a_sink_that_was_flashed_from_a_stale_copy_shows_its_neighbours_list(site, own):
    ca, backup, _ = site
    done("provision", "--ca", ca, *range(100, 140))
    done("revoke", "--ca", ca, 3, *range(100, 140))  # four pieces on the air
    for node in own:
        done("revoke", "--ca", backup, node)
    network = Network()
    for node, source in (1, backup), (2, ca):
        with folder.editing(source) as authority:
            network.add(node, image("collect"), (10 * node, 0), authority.image(node))
            key = authority.admission_key()[1]
    sink = InNetwork(network, 1)
    assert b"keyed" in sink.console(40)
    shown, console = bytearray(), sink.console
    sink.console = lambda until: shown.extend(said := console(until)) or said
    status, said = deliver(sink, backup)
    assert status == 1 and "a neighbour's list 1 revokes serial 3" in said
    assert b"neighbour piece=3" in shown and not shows_any_of(key, shown)
    assert deliver(sink, backup, "--reconcile")[0] == 0
    sink.console(sink.time + 30)
    for node in network.nodes.values():
        assert in_force(node).serials == (3, *range(6, 46), *own)


def test_a_neighbours_silence_or_nonsense_does_not_stop_a_survey():
    authority = issuer(2, suite=2, revoked=[900])
    signed, keys = authority.revocations(), authority.node_keys()
    survey = Survey(keys, authority.network.verifies)
    pieces = [signed[:52], signed[52:104], signed[104:], b"", b"", b""]
    for _ in range(200):
        offset, piece = int(survey.line[3:7], 16), bytes.fromhex(survey.line[7:].decode())
        if offset == 0xFFFF:
            address, key = next(iter(keys.items()))
            answer = f"sink address={address.hex()} proof={lists.proof(b'', piece, key).hex()}"
        elif offset == 0x8000:
            answer = "list at=0 bytes="
        elif piece[0] in (0, 3):
            answer = f"neighbour rank={piece[0]} asked={int(piece[0] == 0)}"
        else:
            part = pieces[piece[1]]
            forged = piece[0] == 1 and piece[1] == 1
            answer = f"neighbour piece={piece[1]} bytes={(part[::-1] if forged else part).hex()}"
        survey.hear("] " + answer)
    assert survey.done and survey.others == [signed]


class SlowNeighbours:
    """A sink's port, with its own clock. All neighbours but the last send nonsense, each piece of
    it as late as it is still taken."""

    port, in_waiting, now = "the port", 0, 0.0

    def __init__(self, authority, count):
        signed = authority.revocations()
        self._pieces = [signed[:52], signed[52:104], signed[104:]]
        self._address, self._key = next(iter(authority.node_keys().items()))
        self._count, self._asked, self._said = count, 0, ""

    def _answer(self, offset, piece):
        if offset == 0xFFFF:
            proof = lists.proof(b"", piece, self._key)
            return f"sink address={self._address.hex()} proof={proof.hex()}"
        if offset == 0x8000:
            return "list at=0 bytes="
        rank, index = piece
        self._asked += 1
        if rank == self._count - 1:
            return f"neighbour piece={index} bytes={self._pieces[index].hex()}"
        if rank < self._count and self._asked % 12 == 0:
            return f"neighbour piece={index} bytes=00"
        return f"neighbour rank={rank} asked={int(rank < self._count)}"

    def write(self, sent):
        line = bytes.fromhex(sent.split()[-1].decode())
        self._said += f"] {self._answer(int.from_bytes(line[:2]), line[2:])}\n"

    def read(self, _):
        self.now += 0.05
        said, self._said = self._said, ""
        return said.encode()


def test_neighbours_that_answer_slowly_do_not_use_up_the_time_for_a_delivery(monkeypatch):
    authority = issuer(2, suite=2, revoked=[900])
    port = SlowNeighbours(authority, count=8)
    monkeypatch.setattr(delivery, "time", SimpleNamespace(monotonic=lambda: port.now))
    delivery._converse(port, survey := Survey(authority.node_keys(), authority.network.verifies))
    assert survey.others == [authority.revocations()]


def test_a_signature_that_is_changed_on_the_wire_does_not_hide_a_stale_copy(site):
    ca, backup, sink = site
    done("ca", "rekey", "--ca", ca)
    assert deliver(sink, ca)[0] == 0
    for node in 4, 5:
        done("revoke", "--ca", backup, node)
    before, console = sink.eeprom, sink.console
    sink.console = lambda until: re.sub(rb"(at=48 bytes=)\w{8}", rb"\g<1>00000000", console(until))
    status, said = deliver(sink, backup)
    assert status == 1 and "arrives damaged" in said and sink.eeprom == before


@pytest.mark.parametrize("suite", [2, -24, -23])
def test_only_a_list_with_the_authoritys_signature_is_reconciled_with(suite):
    genuine, ours = issuer(2, suite, revoked=[2]).revocations(), issuer(2, suite)
    for at in 1, 3, 10, 30, 41, 75, 105:
        changed = genuine[:at] + bytes([genuine[at] ^ 1]) + genuine[at + 1 :]
        assert ours.ledger.staleness(changed) is None
        with pytest.raises(MotekeyError, match="signature"):
            ours.reconcile(changed)
    for signature in bytes(64), b"\xff" * 64:  # a neighbour may send any
        assert ours.ledger.staleness(genuine[:40] + signature + genuine[104:]) is None
    assert ours.revocations() == b"" and "serial 2" in ours.ledger.staleness(genuine)
    assert [entry.node for entry in ours.reconcile(genuine)] == [2]


def play(session, answer):
    """Gives the lines that the session sent, and its error."""
    sent = []
    with pytest.raises(MotekeyError) as error:
        for _ in range(1000):
            sent.append(session.line)
            session.hear("] " + answer(int(session.line[3:7], 16)))
    return b"".join(sent), error.value.message


def test_a_device_that_claims_the_list_or_wants_it_in_clear_gets_nothing():
    authority = issuer(2, suite=2, revoked=[900])
    signed, key = authority.revocations(), authority.admission_key()[1]

    def boasts(offset):
        if offset == 0xFFFF:
            return f"sink address=0200000000000001 proof={'00' * 16}"
        return f"list at={offset - 0x8000} bytes={signed[offset - 0x8000 :][:16].hex()}"

    for answer, complaint in [
        (boasts, "does not have the key"),
        (lambda _: "delivery status=-2 next=0 number=0 mark=00000000", "only in clear"),
    ]:
        sent, said = play(Session(signed, key, authority.node_keys()), answer)
        assert complaint in said and b"mk 00" not in sent


@pytest.mark.parametrize(
    "suite", ["p256", *(pytest.param(s, marks=pytest.mark.long) for s in ("opf160", "ted127"))]
)
def test_an_authority_and_an_eeprom_of_version_1_take_a_delivery(tmp_path, monkeypatch, suite):
    """The EEPROM was made by `motekey image` of the release that made the folder."""
    shutil.copytree(VERSION_1 / suite, ca := tmp_path / "ca")
    (ca / "authority.pem").chmod(0o600)
    expected = json.loads((ca / "expected.json").read_text())
    monkeypatch.setenv("MOTEKEY_PASSPHRASE", expected["passphrase"] or "")
    eeprom = bytes.fromhex((ca / "node-1.txt").read_text())
    sink = Mote(build.firmware("collect", suite), eeprom)
    before = in_force(sink)
    assert deliver(sink, ca)[0] == 0 and in_force(sink) == before
    done("revoke", "--ca", ca, 300)
    assert deliver(sink, ca)[0] == 0
    assert in_force(sink).serials == (*before.serials, 3)
    assert in_force(sink).epoch == before.epoch + 1
