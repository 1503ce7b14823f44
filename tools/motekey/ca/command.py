"""`motekey ca`, `provision`, `revoke` and `list`."""

import json
import sys
from collections.abc import Sequence
from pathlib import Path

import click

from motekey import suites
from motekey.authority import folder as authorities
from motekey.authority import options
from motekey.authority.core import GATEWAY, Authority, Ledger, Request
from motekey.ca import gateway_folder, roster
from motekey.common import parameters
from motekey.common.errors import MotekeyError
from motekey.common.text import excerpt, printable
from motekey.formats import identity
from motekey.gateway import folder as gateways
from motekey.revocation import lists

_BROADCAST_PAN_ID = 0xFFFF


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"


def _show(line: str) -> None:
    """A line with a name in it, which the terminal's encoding may not be able to spell."""
    encoding = sys.stdout.encoding or "utf-8"
    click.echo(printable(line.rstrip()).encode(encoding, "backslashreplace").decode(encoding))


def _pan_id(_context: click.Context, _option: click.Parameter, text: str) -> int:
    try:
        if 0 <= (value := int(text, 0)) < _BROADCAST_PAN_ID:
            return value
    except ValueError:
        pass
    raise MotekeyError(f"--pan-id is a number from 0 to 0xfffe, not '{excerpt(text)}'")


def _announce(ledger: Ledger) -> None:
    status = ledger.status
    click.echo(
        f"Signed list {status.number}: {len(status.serials)} of {lists.CAPACITY} revocations,"
        f" admission key {status.epoch}.\n"
        "The network learns of it from `motekey deliver`, at the sink or through the gateway."
    )


@click.group()
def ca() -> None:
    """Make a network's authority, or replace its admission key."""


@ca.command()
@click.argument("directory", type=parameters.PATH, required=False, metavar="[DIR]")
@options.ca_folder
@click.option(
    "--suite",
    type=click.Choice(list(suites.SUITES)),
    default=suites.DEFAULT,
    show_default=True,
    help=f"The network's cipher suite: {suites.CHOICES}.",
)
@options.method
@options.addresses
@click.option(
    "--pan-id",
    default=hex(identity.DEFAULT_PAN_ID),
    show_default=True,
    callback=_pan_id,
    metavar="N",
    help="The network's IEEE 802.15.4 PAN id.",
)
@click.option(
    "--passphrase/--no-passphrase",
    "protect",
    default=None,
    help="Whether to encrypt the authority's key. By default a terminal is asked.",
)
@options.passphrase_file
def init(
    directory: Path | None,
    ca: Path,
    suite: str,
    method: int | None,
    addresses: str | None,
    pan_id: int,
    protect: bool | None,
    passphrase_file: Path | None,
) -> None:
    """Make an authority, with a new key, in the folder DIR."""
    path = directory or ca
    method = suites.method_of(suite, method)  # before a passphrase is asked for
    authorities.check_unused(path)
    passphrase = options.new_passphrase(protect, passphrase_file)
    authorities.create(
        path, suite, method, pan_id, passphrase, addresses or identity.MOTEKEY_ADDRESSES
    )
    held = "under its passphrase" if passphrase else "with no passphrase"
    click.echo(
        f"Made an authority for {suites.describe(suite)} in {path}.\n"
        f"Its key is {path / authorities.KEY}, {held}."
        " Keep it secret, and back up the whole folder."
    )


@ca.command()
@options.authority
@click.option(
    "--oldest",
    type=int,
    metavar="EPOCH",
    help="Stops admitting earlier keys. A node that still has one must be flashed again.",
)
def rekey(ca: options.Location, oldest: int | None) -> None:
    """Move the network to its next admission key."""
    with ca.editing() as authority:
        authority.rekey(oldest)
    _announce(authority.ledger)


def _news(authority: Authority, listed: Sequence[Request], reissue: bool) -> list[Request]:
    """The rows that are still to be done, so that a file can grow and be given again."""
    nodes, revoked = authority.ledger.nodes(), authority.ledger.status.serials
    wanted = []
    for request in listed:
        earlier = nodes.get(request.node)
        if not earlier or (reissue and earlier.serial in revoked):
            wanted.append(request)
        elif earlier.serial in revoked:
            click.echo(f"Node {request.node} stays revoked: --reissue would give it a new key.")
        elif request.address not in (None, earlier.address):
            raise MotekeyError(
                f"node {request.node} is already provisioned, with the address"
                f" {earlier.address.hex(':')}: for another, revoke it and then give --reissue"
            )
    return wanted


def _typed(ids: Sequence[str], address: str | None, name: str | None) -> list[Request]:
    nodes = [roster.node_id(text) for text in ids]
    if len(nodes) > 1 and (address, name) != (None, None):
        raise MotekeyError("--address and --name are for one node: for several, use --csv")
    if len(set(nodes)) < len(nodes):
        raise MotekeyError(f"node {max(nodes, key=nodes.count)} is given twice")
    given = None if address is None else roster.address(address)
    return [Request(node, given, roster.name(name or "")) for node in nodes]


@click.command()
@click.argument("ids", nargs=-1, metavar="[ID]...")
@options.authority
@click.option(
    "--address", metavar="EUI64", help="By default from the id: see `ca init --addresses`."
)
@click.option("--name", metavar="TEXT", help="A note for `motekey list`.")
@click.option(
    "--csv",
    "table",
    type=parameters.PATH,
    metavar="FILE",
    help="Nodes in the columns id, address and name. Those already provisioned are left alone.",
)
@click.option("--reissue", is_flag=True, help="Gives a revoked id a new key and certificate.")
@click.option("--gateway", is_flag=True, help="Provisions the gateway, and writes its folder.")
@gateways.option
def provision(
    ids: Sequence[str],
    ca: options.Location,
    address: str | None,
    name: str | None,
    table: Path | None,
    reissue: bool,
    gateway: bool,
    folder: Path,
) -> None:
    """Give nodes their keys and certificates: all of them, or after an error none.

    `motekey flash` or `motekey image` then puts each identity on its board.
    """
    if gateway:
        if ids or (table, address, name) != (None, None, None):
            raise MotekeyError("--gateway takes no ids, --csv, --address or --name")
        gateway_folder.provision(ca, folder, reissue)
        return
    if bool(ids) == bool(table) or (table and (address, name) != (None, None)):
        raise MotekeyError("give either node ids, or --csv FILE alone")
    listed, notes = roster.read(table) if table else (_typed(ids, address, name), [])
    for note in notes:
        click.echo(note, err=True)
    with ca.editing() as authority:
        made = authority.provision(_news(authority, listed, reissue) if table else listed, reissue)
    for entry in made:
        line = f"node {entry.node}  {entry.address.hex(':')}  serial {entry.serial}  {entry.name}"
        _show(line)
    left = f", and left {len(listed) - len(made)} unchanged" if len(made) < len(listed) else ""
    click.echo(f"Provisioned {_count(len(made), 'node')}{left}.")
    gateways.refresh(folder, authority.ledger)


@click.command()
@click.argument("ids", nargs=-1, metavar="[ID]...")
@options.authority
@click.option("--gateway", is_flag=True, help="Revokes the gateway's certificate.")
@click.option(
    "--keep-admission-key",
    is_flag=True,
    help="For a board that nobody else holds. By default the key, which it knows, is replaced.",
)
def revoke(
    ids: Sequence[str], ca: options.Location, gateway: bool, keep_admission_key: bool
) -> None:
    """Revoke nodes' certificates. It cannot be undone."""
    if not (ids or gateway):
        raise click.UsageError("give node ids, or --gateway")
    nodes = [roster.node_id(text) for text in ids]
    with ca.editing() as authority:
        added = {entry.node for entry in authority.revoke(nodes, not keep_admission_key, gateway)}
    if gateway:
        click.echo(
            "Revoked the gateway." if GATEWAY in added else "The gateway was already revoked."
        )
    for node in dict.fromkeys(nodes):
        click.echo(
            f"Revoked node {node}." if node in added else f"Node {node} was already revoked."
        )
    _announce(authority.ledger)


@click.command("list")
@options.ca_folder
@click.option("--json", "as_json", is_flag=True, help="Prints an object, for scripts.")
def listing(ca: Path, as_json: bool) -> None:
    """List the certificates that an authority has issued."""
    ledger = authorities.read_ledger(ca)
    network, status = ledger.network, ledger.status
    entries = sorted(ledger.of_nodes(), key=lambda entry: (entry.node, entry.serial))
    if as_json:
        described = {
            "suite": network.suite,
            "method": network.method,
            "pan_id": network.pan_id,
            "addresses": network.addresses,
            "simulated": network.simulated,
            "list_number": status.number,
            "admission_epoch": status.epoch,
            "oldest_admission_epoch": status.oldest,
            "certificates": [
                {
                    "node": entry.node,
                    "address": entry.address.hex(":"),
                    "serial": entry.serial,
                    "revoked": entry.serial in status.serials,
                    "name": entry.name,
                }
                for entry in entries
            ],
            "gateways": [
                {"serial": entry.serial, "revoked": entry.serial in status.serials}
                for entry in ledger.of_gateways()
            ],
        }
        click.echo(json.dumps(described, indent=2))
        return
    click.echo(f"{'node':>5}  {'address':23}  serial  state    name")
    for entry in entries + ledger.of_gateways():
        state = "revoked" if entry.serial in status.serials else "valid"
        holder = "gateway" if entry.node == GATEWAY else f"{entry.node:5}  {entry.address.hex(':')}"
        _show(f"{holder:30}  {entry.serial:6}  {state:7}  {entry.name}")
    click.echo(
        f"\n{network.suite}, method {network.method}, PAN {network.pan_id:#06x}"
        f"{', simulated keys' * network.simulated}: {len(ledger.valid())} valid,"
        f" {len(status.serials)} revoked of at most {lists.CAPACITY}; list {status.number};"
        f" admission key {status.epoch}, admitted from {status.oldest}"
    )
