"""What the authority makes, on emulated nodes and in simulations."""

import json
from dataclasses import replace
from pathlib import Path

import pytest

from motekey import build
from motekey.authority import simulation
from motekey.common import toolchain
from motekey.emulator import Network
from motekey.formats import identity
from motekey.sim import plan, scenario
from support.authority import done

PAIR = toolchain.ROOT / "cooja_sims" / "pair.csc"


@pytest.mark.parametrize(
    ("suite", "method"),
    [
        ("opf160", 0),
        pytest.param("ted127", 3, marks=pytest.mark.long),
        pytest.param("p256", 0, marks=pytest.mark.long),
        pytest.param("p192", 3, marks=pytest.mark.long),
        pytest.param("opf160", 3, marks=pytest.mark.long),
    ],
)
def test_a_node_added_after_a_revocation_joins_one_flashed_before(suite, method):
    done("ca", "init", "$a b", "--suite", suite, "--method", method)
    for command in "provision 1 2", "image 1 --out .", "revoke 2", "provision 3", "image 3 --out .":
        done(*command.split(), "--ca", "$a b")
    firmware = build.firmware("ping", suite, ca=Path("$a b"))
    public_key = bytes.fromhex(Path("$a b/authority.pub").read_text().split()[-1])
    assert public_key in firmware.read_bytes()
    assert public_key not in build.firmware("ping", suite).read_bytes()
    network = Network(seed=1)
    for node in 1, 3:
        network.add(
            node, firmware, (10 * node, 0, 0), Path(f"{node}.eeprom").read_bytes(), node / 4
        )
    wanted = {(1, b"keyed peer=0200000000000003"), (3, b"keyed peer=0200000000000001")}
    for line in network.lines(120):
        if not (wanted := wanted - {(line.node, line.data.strip().rpartition(b"] ")[2])}):
            break
    assert not wanted


def test_simulations_use_certificates_and_one_firmware_for_every_seed():
    options = plan.Options(app="ping", suite="opf160")
    first, again, other = (
        plan.prepare(scenario.read(PAIR), replace(options, seed=seed)) for seed in (1, 1, 2)
    )
    assert [node.eeprom for node in first.nodes] == [node.eeprom for node in again.nodes]
    assert first.authority.identity(1).credential in first.nodes[0].eeprom
    assert identity.PEER not in dict(identity.records(first.nodes[0].eeprom))
    assert first.authority.identity(1).private_key != other.authority.identity(1).private_key
    assert first.authority.admission_key() != other.authority.admission_key()
    assert first.nodes[0].image.flash == other.nodes[0].image.flash
    assert first.authority.network.public_key in first.nodes[0].image.flash
    foreign = simulation.authority([], 1, suite=-23, foreign=True)
    assert foreign.network.public_key != first.authority.network.public_key


def test_kids_are_an_option_and_save_the_certificates_verification():
    cycles = {}
    for credentials in simulation.CREDENTIALS:
        options = "--app ping --suite opf160 --duration 25 --out out --credentials"
        done("sim", PAIR, *options.split(), credentials)
        summary = json.loads(Path("out/summary.json").read_text())
        assert (summary["credentials"], summary["links_keyed"]) == (credentials, 1)
        cycles[credentials] = summary["handshake_cycles"]["mean"]
    assert cycles["kid"] < 0.9 * cycles["certificate"]
