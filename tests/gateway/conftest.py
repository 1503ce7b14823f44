import pytest

from motekey.common import toolchain


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("MOTEKEY_BUILD", str(toolchain.directory()))
    for variable in "MOTEKEY_CA", "MOTEKEY_GATEWAY", "MOTEKEY_PASSPHRASE":
        monkeypatch.delenv(variable, raising=False)
    monkeypatch.chdir(tmp_path)
