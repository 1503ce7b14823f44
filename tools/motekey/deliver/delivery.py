"""Holds the serial protocol's conversations on the sink's port."""

import select
import socket
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import serial

from motekey.common.errors import MotekeyError
from motekey.gateway import control, ports
from motekey.revocation.session import Inquiry

SILENCE_S = 20
PATIENCE_S = 300  # the sink finishes a handshake first

_REPEAT_S = 0.5
_LONGEST_LINE = 1024


Converse = Callable[[Inquiry], None]  # runs a conversation


class _Relayed:
    """The sink's port, as the gateway offers it."""

    in_waiting = _LONGEST_LINE

    def __init__(self, channel: socket.socket, port: str) -> None:
        self._channel, self.port, self.write = channel, port, channel.sendall

    def read(self, size: int) -> bytes:
        if not select.select([self._channel], [], [], 0.05)[0]:
            return b""
        if not (data := self._channel.recv(size)):
            raise MotekeyError("the gateway stopped during the delivery: give the command again")
        return data


def _converse(port: serial.Serial | _Relayed, session: Inquiry) -> None:
    start = heard = time.monotonic()
    repeat_at, unfinished, part = start, b"", session.part
    while not session.done:
        now = time.monotonic()
        if session.part != part:
            start, part = now, session.part
        if now - heard > SILENCE_S:
            raise MotekeyError(
                f"{port.port}: no answer. Is the sink there, switched on, and running an"
                " application that calls mk_net_accept_revocations()?"
            )
        if now - start > PATIENCE_S:
            raise MotekeyError(f"{port.port}: the sink is still busy, or has not joined; try again")
        if now >= repeat_at:
            port.write(session.call())
            repeat_at = now + _REPEAT_S
        *lines, unfinished = (unfinished + port.read(port.in_waiting or 1)).split(b"\n")
        unfinished = unfinished[-_LONGEST_LINE:]
        for line in lines:
            if session.hear(line.decode(errors="replace").rstrip()):
                repeat_at = now
        if session.answered:
            heard, session.answered = now, False


@contextmanager
def connected(port: str, baud: int) -> Iterator[Converse]:
    with ports.opened(port, baud) as opened:
        yield ports.blaming(port)(partial(_converse, opened))


@contextmanager
def through_gateway(folder: Path, port: str) -> Iterator[Converse]:
    """The gateway passes the lines on as they are. None holds a key in clear."""
    if not (channel := control.connect(folder)):
        raise MotekeyError(f"the gateway on {folder} has stopped")
    with channel:
        with ports.blaming("the gateway"):
            control.write(channel, ask="deliver")
            if refusal := control.read(channel).get("error"):
                raise MotekeyError(refusal)
        yield ports.blaming("the gateway")(partial(_converse, _Relayed(channel, port)))
