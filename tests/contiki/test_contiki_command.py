"""`motekey contiki`."""

from pathlib import Path

import pytest
from click.testing import CliRunner

from motekey.cli import main
from motekey.common import toolchain
from support.authority import provisioned
from support.firmware import Bench


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("MOTEKEY_BUILD", str(toolchain.directory()))
    monkeypatch.chdir(tmp_path)


def run(*arguments):
    return CliRunner().invoke(main, ["contiki", *map(str, arguments)])


def refused(*arguments):
    result = run(*arguments)
    assert result.exit_code == 1 and len(result.output.splitlines()) == 1, result.output
    return result.output


def test_an_application_with_a_fixed_address_runs_on_these_keys():
    provisioned(Path("keys"), {1: "0100.0000.0000.0000", 300: None})
    bench = Bench("nullnet", {n: Path(f"keys/{n}.eeprom").read_bytes() for n in (1, 300)})
    bench.key(1, within=60)
    bench.run(7)
    assert bench.said(300, "Unicast 0 to 0100.0000.0000.0000")
    heard = [int(line.split()[-3]) for line in bench.said(1, r"Heard \d+ from 0200.0+.0+.012c")]
    assert len(heard) >= 5 and heard == list(range(len(heard)))  # the first waited for the key
    assert not bench.said(300, "not sent")
    assert bench.said(1, r"Broadcast 0 to \(NULL LL addr\)")
    assert bench.said(1, r"not sent: no key for 0000\.0000")
    assert bench.said(300, r"Heard \d+ from 0100.0000.0000.0000")


def test_the_path_is_one_that_make_can_use(tmp_path, monkeypatch):
    (tmp_path / "site packages").symlink_to(toolchain.ROOT)
    monkeypatch.setattr(toolchain, "ROOT", tmp_path / "site packages")
    monkeypatch.setenv("MOTEKEY_BUILD", str(tmp_path / "cache"))
    for _ in range(2):
        (path,) = run("path").output.split()
        assert Path(path, "motekey.mk").is_file()
    monkeypatch.setenv("MOTEKEY_BUILD", str(tmp_path / "my cache"))
    assert "set MOTEKEY_BUILD" in refused("path")
