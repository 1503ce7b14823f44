"""The options of `motekey gateway` that ask for the bridge."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from motekey.common import parameters
from motekey.common.errors import MotekeyError
from motekey.operate.mqtt.broker import PASSWORD_VARIABLE, parse

_options = parameters.combined(
    click.option(
        "--mqtt",
        metavar="URL",
        help="Publishes messages to this broker, and takes commands from it:"
        " mqtts://[USER@]HOST[:PORT][/PREFIX], or mqtt:// for no TLS.",
    ),
    click.option(
        "--mqtt-password-file",
        type=parameters.PATH,
        metavar="FILE",
        help=f"Holds the user's password, which is otherwise ${PASSWORD_VARIABLE}.",
    ),
    click.option(
        "--mqtt-ca-file",
        type=parameters.PATH,
        metavar="FILE.pem",
        help="The roots for the broker's certificate. By default the system's.",
    ),
)


def broker(command: Callable[..., None]) -> Callable[..., None]:
    """Adds the options, which reach the command as `broker`: a Broker, or None."""

    @functools.wraps(command)
    def bridged(
        mqtt: str | None, mqtt_password_file: Path | None, mqtt_ca_file: Path | None, **others: Any
    ) -> None:
        files = mqtt_password_file, mqtt_ca_file
        if mqtt is None and any(files):
            raise MotekeyError("--mqtt-password-file and --mqtt-ca-file need --mqtt")
        command(broker=None if mqtt is None else parse(mqtt, *files), **others)

    decorated: Callable[..., None] = _options(bridged)
    return decorated
