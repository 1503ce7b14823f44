"""How other commands reach a running gateway: a Unix socket in its folder.

Each connection starts with a line of JSON, and is answered with one. That of a delivery then
carries the console's lines.
"""

import json
import os
import socket
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from motekey.common.errors import MotekeyError
from motekey.gateway import folder

_LONGEST_LINE = 8192
_PATIENCE_S = 10


def clock() -> float:
    """The same in every process. It goes on while the computer sleeps, as the nodes' clocks do."""
    return time.clock_gettime(time.CLOCK_BOOTTIME)


@contextmanager
def address(path: Path) -> Iterator[str]:
    """A socket's name may have 107 bytes, which the folder's own path may exceed."""
    descriptor = os.open(path, os.O_PATH | os.O_DIRECTORY)
    try:
        yield f"/proc/self/fd/{descriptor}/{folder.SOCKET}"
    finally:
        os.close(descriptor)


def connect(path: Path) -> socket.socket | None:
    """None if no gateway runs there."""
    channel = socket.socket(socket.AF_UNIX)
    channel.settimeout(_PATIENCE_S)
    try:
        with address(path) as name:
            channel.connect(name)
    except OSError as error:
        channel.close()
        if isinstance(error, FileNotFoundError | NotADirectoryError | ConnectionRefusedError):
            return None
        raise MotekeyError(f"cannot reach the gateway on {path}: {error.strerror}") from None
    return channel


def write(channel: socket.socket, **members: object) -> None:
    channel.sendall(json.dumps(members).encode() + b"\n")


def read(channel: socket.socket) -> dict[str, Any]:
    """Takes nothing past the line's end. Raises OSError or ValueError if none comes."""
    with channel.makefile("rb", buffering=0) as stream:
        found = json.loads(stream.readline(_LONGEST_LINE))
    if not isinstance(found, dict):
        raise ValueError("not an object")
    return found


def port_of(path: Path) -> str | None:
    """That of the gateway that runs there, if one does."""
    if not (channel := connect(path)):
        return None
    with channel:
        try:
            write(channel, ask="port")
            return str(read(channel)["port"])
        except (OSError, ValueError):
            raise MotekeyError(f"the gateway on {path} does not answer") from None
