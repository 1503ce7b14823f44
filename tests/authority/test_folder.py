"""The folder's files: what OpenSSL makes of them, damage, and those that version 1 stored."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import cbor2
import pytest
from cryptography.hazmat.primitives.asymmetric.utils import encode_dss_signature

from motekey import suites
from motekey.authority import folder
from support.authority import contents, done, listed, refused

KEY = "ca/authority.pem"
VERSION_1 = Path(__file__).with_name("version1")
every_suite = pytest.mark.parametrize("suite", suites.SUITES)


def openssl(command, given=None):
    return subprocess.run(
        ["openssl", *command.split()], input=given, capture_output=True, check=True
    ).stdout


def verify_certificate(certificate, passin=""):
    """With the public key that OpenSSL finds in the PEM file. Returns the claims."""
    protected, _, payload, signature = cbor2.loads(certificate)
    half = len(signature) // 2
    r, s = int.from_bytes(signature[:half]), int.from_bytes(signature[half:])
    Path("signature").write_bytes(encode_dss_signature(r, s))
    signed = cbor2.dumps(["Signature1", protected, b"motekey certificate", payload])
    assert b"OK" in openssl(f"dgst -sha256 -prverify {KEY} {passin} -signature signature", signed)
    return cbor2.loads(payload)


@every_suite
def test_openssl_accepts_the_key_and_its_signatures(suite):
    done("ca", "init", "--suite", suite)
    done("provision", 258)
    assert Path(KEY).stat().st_mode & 0o777 == 0o600 and Path("ca").stat().st_mode & 0o077 == 0
    assert b"Key is valid" in openssl(f"pkey -in {KEY} -check -noout")
    *words, public = Path("ca/authority.pub").read_text().split()
    assert words == ["motekey-authority", "1", suite]
    assert openssl(f"pkey -in {KEY} -pubout -outform der").endswith(bytes.fromhex(public))
    claims = verify_certificate(folder.open_authority(Path("ca")).identity(258).credential)
    assert (claims[2], claims[7]) == ("0200000000000102", b"\0\1")
    assert claims[-65537] == [suites.SUITES[suite].id, 3 if suite == "ted127" else 0]


@pytest.mark.parametrize("suite", ["p256", "opf160"])
def test_openssl_can_remove_and_set_the_passphrase(suite, monkeypatch):
    Path("phrase").write_bytes("\ufeffcaf\u00e9\r\n".encode())
    done("ca", "init", "--suite", suite, "--passphrase-file", "phrase")
    assert "needs a passphrase" in refused("provision", 1)
    assert listed() == []
    Path(KEY).write_bytes(openssl(f"pkey -in {KEY} -passin pass:caf\u00e9"))
    done("provision", 1)
    Path(KEY).write_bytes(openssl(f"ec -in {KEY}"))
    done("provision", 2)
    Path(KEY).write_bytes(openssl(f"pkey -in {KEY} -aes128 -passout pass:other"))
    assert "wrong passphrase" in refused("provision", 3, "--passphrase-file", "phrase")
    monkeypatch.setenv("MOTEKEY_PASSPHRASE", "other")
    done("provision", 3)
    assert len(listed()) == 3


def test_a_passphrase_that_was_asked_for_is_never_left_out(monkeypatch):
    assert "needs a passphrase" in refused("ca", "init", "--passphrase")
    monkeypatch.setenv("MOTEKEY_PASSPHRASE", "")
    assert "is empty" in refused("ca", "init", "--passphrase")
    assert not Path("ca").exists()


def test_two_authorities_share_nothing_and_the_ledger_shows_no_secret(ca):
    done("ca", "init", "other")
    done("provision", "--ca", "other", 1)
    ours, theirs = (folder.open_authority(path) for path in (ca, Path("other")))
    assert ours.network.public_key != theirs.network.public_key
    assert ours.admission_key() != theirs.admission_key()
    assert ours.identity(1).private_key != theirs.identity(1).private_key
    stored = (ca / "ledger.json").read_text()
    for secret in ours.identity(1).private_key, ours.secrets.chain_end, ours.admission_key()[1]:
        assert secret.hex() not in stored
    Path(KEY).write_bytes(Path("other/authority.pem").read_bytes())
    assert "not the key that ledger.json belongs to" in refused("revoke", 1)


def test_a_key_that_others_can_read_is_not_used(ca):
    Path(KEY).chmod(0o640)
    assert "chmod 600" in refused("provision", 4)


@pytest.mark.parametrize("name", ["authority.pem", "ledger.json"])
def test_what_is_left_of_an_authority_is_not_overwritten(ca, name):
    (ca / name).unlink()
    before = contents(ca)
    assert "already holds an authority" in refused("ca", "init")
    assert f"{name} is missing: restore it" in refused("provision", 4)
    assert contents(ca) == before


@pytest.mark.parametrize("name", ["authority.pem", "ledger.json"])
def test_a_file_that_is_cut_short_or_altered_gives_one_line(ca, name):
    whole = (ca / name).read_bytes()
    needed = len(whole) // 2 if name.endswith(".pem") else len(whole) - 2  # not its public key
    for at in range(0, needed, needed // 12):
        for damaged in whole[:at], whole[:at] + b"\xff" * 9 + whole[at + 9 :]:
            (ca / name).write_bytes(damaged)
            assert name in refused("provision", 4)
            assert (ca / name).read_bytes() == damaged


def test_an_edited_ledger_is_refused_but_a_reformatted_one_is_not(ca):
    ledger = json.loads((file := ca / "ledger.json").read_text())
    for change, message in [
        ({"issued": ledger["issued"][:2]}, "was edited"),
        ({"simulated": True}, "was edited"),
        ({"given_out": {"lists": [], "recorded_from": 0, "epoch": 1}}, "was edited"),
        ({"version": 1}, "was edited"),
        ({"issued": 5}, "was edited"),
        ({"version": 3}, "was edited"),
        ({"version": 4}, "cannot read version 4"),
        ({"suite": "p521"}, "not in this release"),
    ]:
        file.write_text(json.dumps(ledger | change))
        assert message in refused("provision", 4)
    file.write_text(json.dumps(ledger, indent=4, sort_keys=True), "utf-8-sig", newline="\r\n")
    Path(KEY).write_text(Path(KEY).read_text(), "utf-8-sig", newline="\r\n")
    done("provision", 4)


@pytest.mark.parametrize("suite", ["p256", "opf160", "ted127"])
def test_a_folder_of_version_1_opens_whole(suite):
    """These folders stand for users' own. Never write them again: add others beside them."""
    shutil.copytree(VERSION_1 / suite, "ca")
    Path(KEY).chmod(0o600)
    expected = json.loads(Path("ca/expected.json").read_text())
    passphrase = expected["passphrase"] and expected["passphrase"].encode()
    assert json.loads(done("list", "--json")).items() >= expected["list"].items()
    with folder.editing(Path("ca"), passphrase) as authority:
        assert authority.admission_key()[1].hex() == expected["admission_key"]
        for node, key in expected["private_keys"].items():
            own = authority.identity(int(node))
            assert own.private_key.hex() == key and own.credential in authority.image(int(node))
        verify_certificate(own.credential, f"-passin pass:{expected['passphrase']}")
    with folder.editing(Path("ca"), passphrase) as authority:
        authority.revoke([1])
    assert listed() == [(1, 1, True), (2, 2, True), (2, 4, False), (300, 3, False)]


def test_a_ledger_of_version_1_counts_as_having_given_its_key_out():
    shutil.copytree(VERSION_1 / "p256", "ca")
    Path(KEY).chmod(0o600)
    expected = json.loads(Path("ca/expected.json").read_text())
    environment = {"MOTEKEY_PASSPHRASE": expected["passphrase"]}
    for node in 1, 300:
        done("revoke", node, env=environment)
        assert (
            folder.read_ledger(Path("ca")).status.epoch == expected["list"]["admission_epoch"] + 1
        )


@pytest.mark.parametrize(("typed", "protected"), [(b"sesame\n", True), (b"\n", False)])
def test_init_asks_a_terminal_for_a_passphrase(typed, protected):
    child, terminal = os.forkpty()
    if not child:
        os.execv(sys.executable, [sys.executable, "-m", "motekey", "ca", "init"])
    for prompt in b"(empty for none): ", b"confirmation: ":
        shown = b""
        while not shown.endswith(prompt):
            shown += os.read(terminal, 1)
        os.write(terminal, typed)
    assert os.waitpid(child, 0)[1] == 0
    os.close(terminal)
    assert folder.needs_passphrase(Path("ca")) == protected
    folder.open_authority(Path("ca"), typed.strip() or None)


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can change another user's folder")
def test_root_leaves_the_ledger_to_its_owner(ca):
    for path in ca, *ca.iterdir():
        os.chown(path, 1234, 5678)
    (ca / "ledger.json").chmod(0o640)
    done("revoke", 2)
    after = (ca / "ledger.json").stat()
    assert (after.st_uid, after.st_gid, after.st_mode & 0o777) == (1234, 5678, 0o640)


def test_a_linked_ledger_stays_one_file(ca):
    Path("vault").mkdir()
    (ca / "ledger.json").rename(kept := Path("vault/kept.json"))
    (ca / "ledger.json").symlink_to("../vault/kept.json")
    done("provision", 4)
    assert (ca / "ledger.json").is_symlink() and len(json.loads(kept.read_text())["issued"]) == 4
    os.link(kept, "twin")
    assert "a hard link" in refused("provision", 5)
    assert kept.samefile("twin") and len(listed()) == 4


def test_keys_keep_themselves_out_of_git_and_hide_nothing_else():
    def added():
        subprocess.run(["git", "add", "--all"], check=True)
        return subprocess.check_output(["git", "ls-files"], text=True).split()

    subprocess.run(["git", "init", "--quiet"], check=True)
    done("ca", "init")
    done("provision", 1, 2)
    done("image", 1, "--out", "keys")
    assert added() == []
    Path("ca/.gitignore").unlink()  # as in a folder of version 1
    done("provision", 3)
    Path(".gitignore").write_bytes(b"*.o")
    for name in "app.c", "app.o":
        Path(name).touch()
    done("image", 2, "--out", ".")
    assert added() == [".gitignore", "app.c"]
