"""`motekey provision --gateway`."""

from pathlib import Path

import click

from motekey.authority import options
from motekey.gateway import folder
from motekey.gateway.credentials import Credentials, Roster


def provision(ca: options.Location, path: Path, reissue: bool) -> None:
    """The ledger has the key until the folder does, so an interrupted run can be repeated."""
    with ca.editing() as authority:
        ledger = authority.ledger
        held = folder.holder(path, ledger.network)
        latest = ledger.of_gateways()[-1:]
        is_same = held is not None and [held.certificate] == [each.certificate for each in latest]
        if held and is_same and held.serial not in ledger.status.serials:
            credentials, said = held, f"{path} already holds the gateway. Its names are up to date."
        else:
            folder.check_stopped(path)
            if not authority.gateway():
                authority.provision_gateway(reissue)
            credentials = Credentials.of(authority)
            said = (
                f"Provisioned the gateway, serial {credentials.serial}, in {path}."
                " Keep that folder secret."
            )
    folder.create(path, credentials, Roster.of(ledger))
    with ca.editing() as authority:
        authority.forget_gateway_key(credentials.serial)
    click.echo(said)
