"""The sink's port, as `gateway` and `deliver` name and open it."""

import errno
import os
from collections.abc import Iterator
from contextlib import contextmanager

import click
import serial

from motekey.common.errors import MotekeyError

BAUD = 115200
HELP = "The sink's console: a device such as /dev/ttyUSB1, or socket://HOST:PORT for Cooja's."
_IN_USE = "in use by another program, such as a gateway with another --folder"

baud_option = click.option(
    "--baud",
    type=click.IntRange(300, 4_000_000),
    default=BAUD,
    metavar="N",
    help=f"The console's speed. By default {BAUD}.",
)


@contextmanager
def blaming(port: str) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError) as error:
        code = getattr(error, "errno", None)
        cause = _IN_USE if code == errno.EAGAIN else code and os.strerror(code)
        raise MotekeyError(f"{port}: {cause or error}") from None


def opened(port: str, baud: int) -> serial.Serial:
    """`port` is a device, or a pyserial URL."""
    with blaming(port):
        return serial.serial_for_url(port, baud, timeout=0.05, write_timeout=60, exclusive=True)


def canonical(port: str) -> str:
    return port if "://" in port else os.path.realpath(port)
