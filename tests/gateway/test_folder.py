"""The gateway's certificate at the authority, and its folder."""

import json
import random
import shutil
import sqlite3
import stat
import subprocess
from contextlib import closing
from pathlib import Path

import cbor2
import pytest

from motekey.authority import folder as authorities
from motekey.authority import simulation
from motekey.common.errors import MotekeyError
from motekey.gateway import folder
from motekey.gateway.store import Store
from support import mbedtls
from support.authority import contents, done, listed, refused, run

HERE = Path("gateway")


@pytest.fixture(autouse=True)
def site(empty_folder):
    done("ca", "init")
    done("provision", 1, 2)
    done("provision", "--gateway")


def gateways():
    return json.loads(done("list", "--json"))["gateways"]


def names():
    return {row["node"]: row["name"] for row in json.loads(done("status", "--json"))["nodes"]}


def test_the_certificate_is_as_the_protocol_says():
    own = folder.read_credentials(HERE)
    protected, _, payload, signature = cbor2.loads(own.certificate)
    claims = cbor2.loads(payload)
    assert (claims[2], claims[7], claims[-65537]) == ("F" * 16, b"\0\3", [2, 16])
    assert claims[8][1][-2] == mbedtls.P256.public_key(own.private_key)[1:33]
    signed = cbor2.dumps(["Signature1", protected, b"motekey certificate", payload])
    assert mbedtls.P256.verify(own.network.public_key, mbedtls.sha256(signed), signature)


def test_neither_folder_has_the_others_secrets():
    done("ca", "rekey")
    done("provision", "--gateway")
    authority = authorities.open_authority(Path("ca"))
    held = authority.secrets
    assert sorted(held.node_keys) == [1, 2] and folder.read_roster(HERE).revocations
    text = b"".join(contents(HERE).values()).decode()
    secrets = held.signing_key.to_bytes(32), held.chain_end, authority.admission_key()[1]
    assert not [each for each in (*secrets, *held.node_keys.values()) if each.hex() in text]


def test_the_folder_is_private_and_kept_out_of_git():
    Store(HERE / folder.DATABASE).close()
    paths = HERE, HERE / folder.IDENTITY, HERE / folder.DATABASE
    assert [stat.S_IMODE(path.stat().st_mode) for path in paths] == [0o700, 0o600, 0o600]
    subprocess.run(["git", "init", "-q"], check=True)
    assert subprocess.check_output(["git", "status", "--porcelain"]) == b""
    (HERE / folder.IDENTITY).chmod(0o640)
    assert "chmod 600" in refused("gateway", "--port", "absent")


def test_the_gateway_is_no_node():
    assert listed() == [(1, 1, False), (2, 2, False)]
    assert gateways() == [{"serial": 3, "revoked": False}] and "\ngateway " in done("list")
    for node in 0, "gateway", 65535:
        refused("image", node, "--out", "images")
    with pytest.raises(MotekeyError):
        authorities.open_authority(Path("ca")).image(0)
    done("provision", 65535)
    assert listed()[-1] == (65535, 4, False)


def test_only_a_ledger_with_a_gateway_has_the_version_that_older_releases_refuse():
    done("ca", "init", "other")
    done("provision", 1, "--ca", "other")
    versions = [
        json.loads(Path(ca, "ledger.json").read_text())["version"] for ca in ("ca", "other")
    ]
    assert versions == [3, 2]


def test_a_ledger_of_version_1_gains_a_gateway():
    shutil.copytree(Path(__file__).parents[1] / "authority/version1/p256", "old")
    Path("old/authority.pem").chmod(0o600)
    before = listed("--ca", "old")
    assert "another authority's gateway" in refused("provision", "--gateway", "--ca", "old")
    done("provision", "--gateway", "--ca", "old", "--folder", "a folder")
    assert listed("--ca", "old") == before


def test_a_simulations_gateway_changes_no_motes_image():
    plain, other = (simulation.authority([1, 2], 1) for _ in range(2))
    assert other.provision_gateway().serial == 65534 and other.image(2) == plain.image(2)


def test_it_is_revoked_and_reissued_into_the_same_folder():
    with closing(Store(HERE / folder.DATABASE)) as store:
        store.add_message(1.0, 2, "", b"kept", 1, 1, bytes(8), 5)
        store.commit()
    assert "already provisioned" in refused("provision", "--gateway", "--folder", "second")
    assert "admission key 0" in done("revoke", "--gateway") and not Path("second").exists()
    assert "already revoked" in done("revoke", "--gateway")
    assert "--reissue" in refused("provision", "--gateway")
    with folder.running(HERE, "-"):
        assert "stop it first" in refused("provision", "--gateway", "--reissue")
    done("provision", "--gateway", "--reissue")
    assert gateways() == [{"serial": 3, "revoked": True}, {"serial": 4, "revoked": False}]
    assert folder.read_credentials(HERE).serial == 4
    with closing(Store(HERE / folder.DATABASE)) as store:
        assert [message.payload for message in store.messages()] == [b"kept"]


def test_a_folder_that_could_not_be_written_costs_no_certificate():
    done("revoke", "--gateway")
    Path("file").touch()
    refused("provision", "--gateway", "--reissue", "--folder", "file/inside")
    done("provision", "--gateway", "--reissue")
    assert [each["serial"] for each in gateways()] == [3, 4]


def test_later_names_reach_it_by_node_id_and_stay_text():
    done("provision", 3, "--name", "[red]\x1b[2J'; --")
    done("provision", 4, "--name", "Pump", "--address", "00:12:4b:00:06:0d:01:02")
    assert names() == {1: "", 2: "", 3: "[red]\x1b[2J'; --", 0x102: "Pump"}
    table = done("status")
    assert r"[red]\x1b[2J'; --" in table and "\x1b" not in table and table.count("never") == 4


def test_another_authority_leaves_it_alone():
    before = contents(HERE)
    done("ca", "init", "other")
    done("provision", 9, "--ca", "other")
    assert "not provisioned a gateway" in refused("revoke", "--gateway", "--ca", "other")
    assert contents(HERE) == before


@pytest.mark.parametrize("name", [folder.IDENTITY, folder.ROSTER])
def test_a_damaged_or_newer_file_is_named(name):
    text = (HERE / name).read_text()
    for changed, words in (
        (text.replace('"serial": ', '"serial": 1'), "damaged"),
        (text[:-9], "damaged"),
        ("[]", "damaged"),
        (text.replace('"version": 1', '"version": 2'), "cannot read version 2"),
    ):
        (HERE / name).write_text(changed)
        said = refused("gateway", "--port", "absent")
        assert words in said and name in said
    assert run("provision", 3).exit_code == 0


def spoil(file, damage):
    if damage == "pages":
        data = file.read_bytes()
        file.write_bytes(data[:4096] + random.Random(1).randbytes(len(data) - 4096))
    elif damage == "text":
        file.write_text("not a database, though long enough to be taken for one\n" * 9)
    else:
        with closing(sqlite3.connect(file)) as database:
            database.execute(damage)


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        ("pages", "is damaged"),
        ("text", "is damaged"),
        ("PRAGMA user_version = 2", "cannot read version 2"),
        ("PRAGMA application_id = 0", "not a gateway's database"),
    ],
)
def test_a_damaged_or_newer_database_is_named_and_left_as_it_is(damage, words):
    Store(file := HERE / folder.DATABASE).close()
    spoil(file, damage)
    before = file.read_bytes()
    assert words in refused("gateway", "--port", "absent") and words in refused("status")
    assert file.read_bytes() == before


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["gateway", "--port", "loop://"], "socket://HOST:PORT"),
        (["gateway", "--port", "socket://localhost"], "socket://HOST:PORT"),
        (["gateway", "--port", "ca/ledger.json"], "not a serial port"),
        (["gateway", "--port", "absent", "--folder", "none"], "holds no gateway"),
        (["status", "--folder", "none"], "holds no gateway"),
        (["send", 2, "x"], "no gateway is running"),
        (["send", 2, "é" * 21], "this has 42"),
        (["send", 2, "--hex", "abc"], "not bytes in hex"),
        (["provision", 3, "--gateway"], "takes no ids"),
    ],
)
def test_mistakes_get_one_line(words, said):
    assert said in refused(*words)
