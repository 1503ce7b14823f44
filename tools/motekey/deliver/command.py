"""`motekey deliver`."""

import os
from pathlib import Path

import click

from motekey.authority import options
from motekey.authority.core import Authority
from motekey.authority.folder import read_ledger
from motekey.common.errors import MotekeyError
from motekey.deliver import delivery, spread
from motekey.gateway import control, ports
from motekey.gateway import folder as gateways
from motekey.revocation import lists
from motekey.revocation.session import Session, Survey

_NOTHING = "there is nothing to deliver before `motekey revoke` or `ca rekey`"


def _catch_up(ca: options.Location, holder: str, held: bytes, reconcile: bool) -> None:
    """Stops at a folder that is behind a list in the field, unless it may be brought up to date."""
    with ca.editing() as authority:
        if not (cause := authority.ledger.staleness(held)):
            return
        found = f"{holder}'s list {lists.contents(held).number} {cause}"
        if not reconcile:
            raise MotekeyError(
                f"{found}, so {ca.path} is an old copy: use the latest, or give --reconcile"
            )
        added = authority.reconcile(held)
    click.echo(f"Reconciled, since {found}.")
    for entry in added:
        click.echo(f"Node {entry.node}, serial {entry.serial}, is revoked by it.")
    click.echo(
        "Use no other copy of the folder from now on. It does not know the nodes that were"
        " provisioned in another, and cannot revoke them.",
        err=True,
    )


def _hand_over(
    ca: options.Location, authority: Authority, converse: delivery.Converse, reconcile: bool
) -> None:
    converse(survey := Survey(authority.node_keys(), authority.network.verifies))
    sink = survey.sink
    assert sink is not None
    _catch_up(ca, "the sink", sink.signed, reconcile)
    for signed in survey.others:
        _catch_up(ca, "a neighbour", signed, reconcile)
    with ca.editing() as authority:
        node_keys = authority.node_keys()
        if sink.doubt or sink.address not in node_keys:
            raise MotekeyError(sink.doubt or "the sink is revoked")
        if not authority.revocations():
            raise MotekeyError(_NOTHING)
        authority.give_out()
    converse(Session(authority.revocations(), authority.admission_key()[1], node_keys))


@click.command()
@options.authority
@click.option("--port", metavar="PORT", help=f"{ports.HELP} By default the running gateway's.")
@ports.baud_option
@gateways.option
@click.option(
    "--wait",
    type=click.IntRange(0, 86400),
    default=60,
    metavar="SECONDS",
    help="With a running gateway, how long to wait for the nodes to have the list. By default 60.",
)
@click.option(
    "--reconcile",
    is_flag=True,
    help="If this folder is an old copy, first adds the network's revocations to its own.",
)
def deliver(
    ca: options.Location, port: str | None, baud: int, folder: Path, wait: int, reconcile: bool
) -> None:
    """Give the sink the current revocations and admission key, which spread from there."""
    authority = ca.open()
    if not (authority.revocations() or reconcile):
        raise MotekeyError(_NOTHING)
    held = control.port_of(folder) if os.path.exists(folder / gateways.SOCKET) else None
    if held and not gateways.is_of(folder, authority.network):
        held = None
    if held and (port is None or ports.canonical(port) == held):
        connection = delivery.through_gateway(folder, held)
    elif port is not None:
        connection = delivery.connected(port, baud)
    else:
        raise MotekeyError(
            f"give --port, or a gateway's --folder: none of this authority's runs on '{folder}'"
        )
    try:
        with connection as converse:
            _hand_over(ca, authority, converse, reconcile)
    finally:  # also if the sink is away; but not before, since the list may revoke the gateway
        gateways.refresh(folder, ledger := read_ledger(ca.path))
    said = ledger.status
    click.echo(
        f"The sink has list {said.number}: {len(said.serials)} revoked,"
        f" admission key {said.epoch}. It spreads by radio from there."
    )
    if held:
        spread.watch(folder, said, wait)
