"""`motekey gateway`."""

from contextlib import ExitStack
from pathlib import Path

import click

from motekey.common.terminal import attended
from motekey.gateway import folder as gateways
from motekey.gateway import ports
from motekey.operate import listener, output
from motekey.operate.mqtt import bridge
from motekey.operate.mqtt import options as mqtt
from motekey.operate.mqtt.broker import Broker
from motekey.operate.port import check as check_port
from motekey.operate.service import Service


@click.command()
@click.option("--port", required=True, metavar="PORT", help=ports.HELP)
@ports.baud_option
@gateways.option
@mqtt.broker
def gateway(port: str, baud: int, folder: Path, broker: Broker | None) -> None:
    """Store the nodes' messages, print them as JSON lines, and carry commands to the nodes.

    It runs until it is stopped, and waits for a port that is not there.
    """
    with attended(), ExitStack() as stack:
        check_port(port)
        service = Service(folder, stack.enter_context(output.noting()), stack)
        if service.credentials.network.simulated:
            service.note("these keys come from a simulation's seed, and are no secret")
        stack.enter_context(output.printing(service))
        stack.enter_context(listener.listening(service, ports.canonical(port)))
        if broker:
            stack.enter_context(bridge.running(service, broker))
        service.run(port, baud)
