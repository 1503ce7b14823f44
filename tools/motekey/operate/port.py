"""The sink's port, which may be absent, go away and come back."""

import os
import termios
from contextlib import suppress
from urllib.parse import urlsplit

import serial

from motekey.common.errors import MotekeyError
from motekey.common.text import excerpt
from motekey.gateway import control, ports
from motekey.gateway.core import Gateway

_RETRY_S = 1
_MOST_UNSENT = 8192


def check(name: str) -> None:
    """Refuses now what waiting would not mend."""
    if "://" not in name:
        if not name or os.path.isfile(name) or os.path.isdir(name):
            raise MotekeyError(f"'{excerpt(name)}' is not a serial port")
        return
    with suppress(ValueError):
        if (url := urlsplit(name)).scheme == "socket" and url.hostname and url.port:
            return
    raise MotekeyError(f"--port is a device or socket://HOST:PORT, not '{excerpt(name)}'")


class Port:
    """Never waits to read or to write. pyserial only opens it."""

    def __init__(self, name: str, baud: int, gateway: Gateway) -> None:
        self._name, self._baud, self._gateway = name, baud, gateway
        self._serial: serial.Serial | None = None
        self.unsent = b""
        self.deadline = control.clock()

    @property
    def descriptors(self) -> list[int]:
        return [self._serial.fileno()] if self._serial else []

    def tend(self) -> None:
        if control.clock() < self.deadline:
            return
        try:
            self._serial = ports.opened(self._name, self._baud)
        except (MotekeyError, termios.error) as error:
            self._gateway.note(f"{error}. Trying again until it is there", "port absent")
            self.deadline = control.clock() + _RETRY_S
            return
        self.deadline = float("inf")
        self._gateway.note(f"{self._name} is open", "port open")
        self._gateway.connect()

    def _lose(self, cause: str | None) -> None:
        self.close()
        self._gateway.note(f"{self._name} is gone ({cause}). Waiting for it", "port gone")
        self._gateway.disconnect()
        self.deadline = control.clock() + _RETRY_S

    def read(self) -> None:
        """Only when it is ready to be read."""
        try:
            data = os.read(self.descriptors[0], 4096)
        except BlockingIOError:
            return
        except OSError as error:
            self._lose(error.strerror)
            return
        if data:
            self._gateway.receive(data)
        else:
            self._lose("it was closed or unplugged")

    def write(self, data: bytes) -> None:
        """What a port will not take is dropped in the end, and the gateway repeats it."""
        self.unsent = (self.unsent + data)[-_MOST_UNSENT:] if self._serial else b""
        try:
            if self.unsent:
                self.unsent = self.unsent[os.write(self.descriptors[0], self.unsent) :]
        except BlockingIOError:
            pass
        except OSError as error:
            self._lose(error.strerror)

    def close(self) -> None:
        if self._serial:
            with suppress(OSError):
                self._serial.close()
        self._serial, self.unsent = None, b""
