"""The gateway's folder (docs/reference/gateway.md)."""

import json
import os
import zlib
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from motekey.authority.core import Ledger, Network
from motekey.common import files, reading
from motekey.common.errors import MotekeyError
from motekey.common.parameters import PATH
from motekey.common.text import printable
from motekey.gateway.credentials import Credentials, Member, Roster
from motekey.revocation import lists

IDENTITY, ROSTER, DATABASE = "identity.json", "roster.json", "gateway.db"
SOCKET, LOCK = "control.sock", "gateway.lock"
SIMULATED = "simulated.txt"  # marks a folder whose times count from a simulation's start
VERSION = 1

_NOT_FOR_GIT = (f"/{IDENTITY}", f"/{ROSTER}", f"/{DATABASE}*", f"/{SOCKET}", f"/{LOCK}")
_LARGEST_FILE = 192 * reading.MB  # every node with the longest name, in escapes

option = click.option(
    "--folder",
    type=PATH,
    default="gateway",
    envvar="MOTEKEY_GATEWAY",
    metavar="DIR",
    help="The gateway's folder. By default $MOTEKEY_GATEWAY, or ./gateway.",
)


def _checksum(document: dict[str, Any]) -> int:
    return zlib.crc32(json.dumps(document, sort_keys=True).encode())


def _write(file: Path, document: dict[str, Any]) -> None:
    document = {"version": VERSION, **document}
    text = json.dumps({**document, "checksum": _checksum(document)}, indent=1)
    files.write(file, text.encode() + b"\n")


@contextmanager
def _document(file: Path, advice: str) -> Iterator[dict[str, Any]]:
    try:
        document = json.loads(reading.data(file, _LARGEST_FILE))
        if document["version"] != VERSION:
            raise MotekeyError(f"this motekey cannot read version {int(document['version'])}")
        if document.pop("checksum") != _checksum(document):
            raise ValueError
        yield document
    except (ValueError, KeyError, TypeError, OverflowError, RecursionError):
        raise MotekeyError(f"{file} is damaged or was edited: {advice}") from None
    except MotekeyError as error:
        raise MotekeyError(f"{file}: {error.message}") from None


def check(path: Path) -> None:
    if not (path / IDENTITY).exists():
        raise MotekeyError(
            f"the folder '{path}' holds no gateway: name another with --folder, or make one with"
            " `motekey provision --gateway` or `motekey sim --live`"
        )


def read_credentials(path: Path) -> Credentials:
    check(path)
    if (path / IDENTITY).stat().st_mode & 0o077:
        raise MotekeyError(f"others have access to {path / IDENTITY}: run `chmod 600` on it")
    advice = "restore it, or delete it and then revoke and reissue the gateway"
    with _document(path / IDENTITY, advice) as found:
        public_key = bytes.fromhex(found["network"]["public_key"])
        return Credentials(
            Network(**{**found["network"], "public_key": public_key}),
            found["suite"],
            found["serial"],
            bytes.fromhex(found["certificate"]),
            bytes.fromhex(found["private_key"]),
        )


def read_roster(path: Path) -> Roster:
    if not (path / ROSTER).exists():
        return Roster()
    with _document(path / ROSTER, "delete it, and run `motekey provision --gateway`") as found:
        members = {int(node): Member(**each) for node, each in found["nodes"].items()}
        return Roster(members, bytes.fromhex(found["revocations"]))


def _add_to_roster(path: Path, new: Roster) -> None:
    """An old copy of the authority takes away neither a node nor a revocation."""
    old = read_roster(path)
    members = {**old.members, **new.members}
    held = filter(None, (old.revocations, new.revocations))
    signed = max(held, key=lambda each: lists.contents(each).number, default=b"")
    if Roster(members, signed) != old or not (path / ROSTER).exists():
        nodes = {str(node): asdict(members[node]) for node in sorted(members)}
        _write(path / ROSTER, {"revocations": signed.hex(), "nodes": nodes})


def running(path: Path, refusal: str) -> AbstractContextManager[None]:
    """Held by the one gateway that uses the folder."""
    return files.locked(path / LOCK, refusal)


def _stopped(path: Path) -> AbstractContextManager[None]:
    refusal = f"a gateway is running on {path}: stop it first"
    return running(path, refusal) if (path / LOCK).exists() else nullcontext()


def check_stopped(path: Path) -> None:
    with _stopped(path):
        pass


def is_of(path: Path, network: Network) -> bool:
    """Whether the folder holds a gateway of that network."""
    if not os.path.exists(path / IDENTITY):
        return False
    return read_credentials(path).network.public_key == network.public_key


def holder(path: Path, network: Network) -> Credentials | None:
    """The gateway that is in the folder, which must be this network's."""
    if os.path.lexists(path) and not path.is_dir():
        raise MotekeyError(f"{path} is not a folder")
    if not (path / IDENTITY).exists():
        return None
    if not is_of(path, network):
        raise MotekeyError(f"{path} holds another authority's gateway: give another --folder")
    return read_credentials(path)


def create(path: Path, credentials: Credentials, roster: Roster) -> None:
    """Messages that the folder holds are kept. An earlier key's secrets can no longer be opened."""
    holder(path, credentials.network)
    path.mkdir(mode=0o700, parents=True, exist_ok=True)
    with files.locked(path):
        files.keep_out_of_git(path, _NOT_FOR_GIT)
        _add_to_roster(path, roster)
        if holder(path, credentials.network) == credentials:
            return
        network = credentials.network
        document = {
            "network": {**asdict(network), "public_key": network.public_key.hex()},
            "suite": credentials.suite,
            "serial": credentials.serial,
            "certificate": credentials.certificate.hex(),
            "private_key": credentials.private_key.hex(),
        }
        with _stopped(path):
            _write(path / IDENTITY, document)


def refresh(path: Path, ledger: Ledger) -> None:
    """Gives this authority's gateway, if the folder holds it, the names and the list.

    It is a courtesy of other commands, which have done their work even if it fails.
    """
    try:
        if is_of(path, ledger.network):
            with files.locked(path):
                _add_to_roster(path, Roster.of(ledger))
    except (MotekeyError, OSError) as error:
        click.echo(printable(f"The gateway's names and list are not up to date: {error}"), err=True)
