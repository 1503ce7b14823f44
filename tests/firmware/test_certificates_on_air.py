"""Whom a simulated node takes as a neighbour, and `make firmware CA=dir`."""

import subprocess
from dataclasses import replace

import pytest

from motekey import build
from motekey.authority import simulation
from motekey.authority.core import Request
from motekey.common import toolchain
from motekey.common.errors import MotekeyError
from motekey.formats import identity
from support.edhoc_certificates import Authority
from support.firmware import Bench, eeproms

SEED, HONEST = 7, 2
RECORDS_AT = 88

# A node's address settles its role, so the stranger is tried on either side of the honest node.
either_role = pytest.mark.parametrize("stranger", [1, pytest.param(3, marks=pytest.mark.long)])


def network():
    return simulation.authority([1, 2, 3, 4], SEED)


def assert_refused(bench, stranger, cause):
    bench.run(60, until=lambda: bench.said(HONEST, "refused peer="))
    bench.run(3)
    assert bench.said(HONEST, f"refused peer=0200{stranger:012x} cause={cause}$")
    for node in bench.nodes:
        assert not bench.said(node, "outcome=ok|keyed peer=")
        assert bench.link_keys(node) == {}


@either_role
def test_another_authoritys_certificate_is_refused(stranger):
    """The stranger has this network's admission key, or it would not get as far."""
    ours = network()
    foreign = simulation.authority([stranger], SEED, foreign=True).identity(stranger)
    bench = Bench("ping", {HONEST: ours.image(HONEST), stranger: ours.image_of(foreign)})
    assert_refused(bench, stranger, "foreign-certificate")


@either_role
@pytest.mark.parametrize("cause", ["wrong-address", "authentication-failed", "bad-message"])
def test_another_nodes_certificate_is_refused(stranger, cause, monkeypatch):
    """Node 4's certificate and key under the stranger's address; or its own with 4's key; or that,
    with the y of 4's key as its hint."""
    ours = network()
    own, other = ours.identity(stranger), ours.identity(4)
    held = other if cause == "wrong-address" else replace(own, private_key=other.private_key)
    bench = Bench("ping", {HONEST: ours.image(HONEST), stranger: ours.image(stranger)})
    # A node checks its own certificate as it joins, so the other goes in afterwards.
    bench.run(5, until=lambda: bench.said(stranger, "ready"))
    if cause == "authentication-failed":
        own_y = identity._y_left_out(own)
        monkeypatch.setattr(identity, "_y_left_out", lambda node: own_y)
    board = bench.nodes[stranger]
    board.eeprom = board.eeprom[:RECORDS_AT] + ours.image_of(held)[RECORDS_AT:]
    assert_refused(bench, stranger, cause)


@pytest.mark.parametrize("change", [{"address": bytes(7) + b"\1"}, {"method": 3}, {"suite": 3}])
def test_a_node_does_not_join_with_a_certificate_for_something_else(change):
    ours = network()
    bench = Bench("ping", {1: ours.image_of(replace(ours.identity(1), **change))})
    bench.run(10)
    assert bench.said(1, "not joining: the identity is damaged")
    assert bench.frames == []


def test_a_node_provisioned_later_joins_with_no_change_to_the_others():
    ours = simulation.authority([1], SEED)
    earlier = ours.image(1)
    ours.provision([Request(900)])
    bench = Bench("ping", {1: earlier, 900: ours.image(900)})
    bench.key(links=1, within=60)
    assert bench.link_keys(1)[900] == bench.link_keys(900)[1]


@pytest.mark.long
def test_an_image_with_another_authoritys_table_trusts_its_eeprom():
    """The image has the simulations' table. Nodes 1 and 2 are provisioned by another authority."""
    theirs = simulation.authority([1, 2], SEED, foreign=True)
    bench = Bench("ping", {1: theirs.image(1), 2: theirs.image(2)})
    bench.key(links=1, within=90)
    bench = Bench("ping", {1: theirs.image_of(network().identity(1)), 2: theirs.image(2)})
    assert_refused(bench, 1, "foreign-certificate")


def publish(folder, key, suite="p256", version=1):
    folder.mkdir(exist_ok=True)
    (folder / "authority.pub").write_text(f"motekey-authority {version} {suite} {key.hex()}\n")
    return f"CA={folder}"


@pytest.mark.long
def test_the_image_holds_the_table_of_the_key_that_is_in_the_folder_now(tmp_path):
    folder, image = tmp_path / "Ann's ca", tmp_path / "image"
    keys = [Authority(name=name).point for name in ("first", "second")]
    for wanted in (*keys, keys[0], None):
        settings = [publish(folder, wanted)] if wanted else []
        toolchain.make("the image", "firmware", "APP=ping", f"IMAGE={image}", *settings)
        flash = image.with_suffix(".elf").read_bytes()
        assert [key in flash for key in keys] == [key == wanted for key in keys]


@pytest.mark.long
def test_the_installed_library_can_hold_the_table(tmp_path):
    authority = publish(tmp_path / "ca", Authority().point)
    for settings in ([authority], []):
        toolchain.make("the library", "install", "TARGET=micaz", f"PREFIX={tmp_path}", *settings)
        listing = subprocess.check_output(["avr-nm", tmp_path / "lib/libmotekey.a"], text=True)
        assert (" mk_edhoc_authority\n" in listing) == bool(settings)


def test_mistakes_in_the_authoritys_folder_are_named(tmp_path):
    key = Authority().point

    def complaint(*settings):
        with pytest.raises(MotekeyError) as raised:
            toolchain.make(
                "the image", "firmware", "APP=ping", f"IMAGE={tmp_path}/image", *settings
            )
        return str(raised.value)

    assert "holds no authority.pub" in complaint(f"CA={tmp_path}")
    assert "is for p256" in complaint(publish(tmp_path, key), "SUITE=p192")
    assert "is for p256" in complaint(publish(tmp_path, key), "SUITE=ted127")
    assert "is for ted127" in complaint(publish(tmp_path, key, "ted127"), "SUITE=p256")
    assert "has version 2" in complaint(publish(tmp_path, key, version=2))
    assert "a suite that this motekey lacks" in complaint(publish(tmp_path, key, "rsa"))
    assert "is damaged" in complaint(publish(tmp_path, b""))
    assert "not a point" in complaint(publish(tmp_path, key[:-1] + bytes([key[-1] ^ 1])))
    assert not list(tmp_path.glob("image*"))


@pytest.mark.long
def test_a_firmware_that_is_built_with_kids_takes_either_kind():
    for credentials in simulation.CREDENTIALS:
        bench = Bench("ping", eeproms(1, 2, credentials=credentials), defines=build.WITH_KIDS)
        bench.key(links=1, within=60)
        assert bench.link_keys(1)[2] == bench.link_keys(2)[1]
