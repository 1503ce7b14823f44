"""ledger.json: the authority's whole state in one file, so that it changes in one step.

Its secrets are sealed under the authority's key, and the seal also covers the rest of the file.
"""

import json
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import cbor2
from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.kdf.hkdf import HKDF

from motekey import suites
from motekey.authority.core import Issued, Ledger, Network, Secrets
from motekey.common.errors import MotekeyError
from motekey.formats import identity

VERSION = 2
VERSION_WITH_GATEWAY = 3  # a reader of version 2 would take its certificate for a node's

_NONCE_BYTES = 12
_DAMAGED = "the file is damaged or was edited: restore it from a backup"


def _seal(signing_key: int) -> AESGCM:
    derivation = HKDF(hashes.SHA256(), 32, salt=None, info=b"motekey ledger")
    return AESGCM(derivation.derive(signing_key.to_bytes(32)))


def _covered(document: dict[str, Any]) -> bytes:
    clear = {name: value for name, value in document.items() if name != "sealed"}
    return json.dumps(clear, sort_keys=True, separators=(",", ":")).encode()


def encode(ledger: Ledger, held: Secrets) -> bytes:
    network = ledger.network
    document = {
        "version": VERSION_WITH_GATEWAY if ledger.of_gateways() else VERSION,
        "suite": network.suite,
        "method": network.method,
        "pan_id": network.pan_id,
        "public_key": network.public_key.hex(),
        "simulated": network.simulated,
        "addresses": network.addresses,
        "revocations": ledger.revocations.hex(),
        "given_out": {
            "lists": sorted(each.hex() for each in ledger.given_lists),
            "recorded_from": ledger.recorded_from,
            "epoch": ledger.given_epoch,
        },
        "issued": [
            {
                "node": entry.node,
                "serial": entry.serial,
                "address": entry.address.hex(),
                "name": entry.name,
                "certificate": entry.certificate.hex(),
                "written": entry.serial in ledger.written,
            }
            for entry in ledger.issued.values()
        ],
    }
    nonce = secrets.token_bytes(_NONCE_BYTES)
    hidden = cbor2.dumps([held.chain_end, held.node_keys])
    sealed = nonce + _seal(held.signing_key).encrypt(nonce, hidden, _covered(document))
    return json.dumps({**document, "sealed": sealed.hex()}, indent=1).encode() + b"\n"


@contextmanager
def _document(data: bytes) -> Iterator[dict[str, Any]]:
    try:
        document = json.loads(data)
        if document["version"] not in (1, VERSION, VERSION_WITH_GATEWAY):
            raise MotekeyError(f"this motekey cannot read version {int(document['version'])}")
        yield document
    except (ValueError, KeyError, TypeError, OverflowError, RecursionError, InvalidTag):
        raise MotekeyError(_DAMAGED) from None


def _issued(entry: dict[str, Any]) -> Issued:
    address, certificate = bytes.fromhex(entry["address"]), bytes.fromhex(entry["certificate"])
    return Issued(
        int(entry["node"]), int(entry["serial"]), address, str(entry["name"]), certificate
    )


def decode(data: bytes) -> Ledger:
    """What anyone can read. Only `unseal` shows that it is as the authority left it."""
    with _document(data) as document:
        if document["suite"] not in suites.SUITES:
            raise MotekeyError(f"the suite {document['suite']!r:.40} is not in this release")
        if (
            addresses := document.get("addresses", identity.MOTEKEY_ADDRESSES)
        ) not in identity.SCHEMES:
            raise MotekeyError(f"the addresses {addresses!r:.40} are not in this release")
        network = Network(
            document["suite"],
            int(document["method"]),
            int(document["pan_id"]),
            bytes.fromhex(document["public_key"]),
            bool(document["simulated"]),
            addresses,
        )
        issued = {entry.serial: entry for entry in map(_issued, document["issued"])}
        ledger = Ledger(network, issued, bytes.fromhex(document["revocations"]))
        if document["version"] == 1:  # it does not say what has left, so its key may have
            ledger.note_given()
            ledger.recorded_from = ledger.status.number
        else:
            given = document["given_out"]
            ledger.given_lists = set(map(bytes.fromhex, given["lists"]))
            ledger.recorded_from = int(given["recorded_from"])
            ledger.given_epoch = int(given["epoch"])
            ledger.written = {int(each["serial"]) for each in document["issued"] if each["written"]}
        return ledger


def unseal(data: bytes, signing_key: int) -> Secrets:
    with _document(data) as document:
        sealed = bytes.fromhex(document["sealed"])
        nonce, hidden = sealed[:_NONCE_BYTES], sealed[_NONCE_BYTES:]
        clear = _seal(signing_key).decrypt(nonce, hidden, _covered(document))
        return Secrets(signing_key, *cbor2.loads(clear))
