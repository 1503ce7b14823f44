"""The gateway's end of its control socket."""

import math
import os
import queue
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from motekey.common import files
from motekey.gateway import control, folder
from motekey.gateway.outcomes import Outcome
from motekey.operate.service import Service

_MOST_CALLERS = 256
_PATIENCE_S = 30  # for a caller's next line
_LAST_WORDS_S = 1


class _Listener:
    def __init__(self, service: Service, port: str) -> None:
        self._service, self._port = service, port
        self._delivering = threading.Lock()
        self.callers: list[threading.Thread] = []

    def accept(self, server: socket.socket) -> None:
        with suppress(OSError):  # which is how it is stopped
            while True:
                channel = server.accept()[0]
                self.callers = [each for each in self.callers if each.is_alive()]
                caller = threading.Thread(target=self._serve, args=[channel], daemon=True)
                caller.start()
                self.callers.append(caller)

    def _serve(self, channel: socket.socket) -> None:
        channel.settimeout(_PATIENCE_S)
        with channel, suppress(OSError, ValueError, KeyError, TypeError, RecursionError):
            request = control.read(channel)
            if len(self.callers) > _MOST_CALLERS:
                control.write(channel, error="the gateway has too many callers")
            elif request["ask"] == "port":
                control.write(channel, port=self._port)
            elif request["ask"] == "send":
                self._send(channel, request)
            elif request["ask"] == "deliver":
                self._deliver(channel)
            else:
                control.write(channel, error="the gateway is of another release: restart it")

    def _send(self, channel: socket.socket, request: dict[str, Any]) -> None:
        outcomes: queue.SimpleQueue[Outcome] = queue.SimpleQueue()
        payload, given = bytes.fromhex(request["payload"]), float(request["given"])
        if math.isfinite(given):
            self._service.submit(str(request["node"]), payload, outcomes.put, given)
            outcome = outcomes.get()
            control.write(channel, result=outcome.result, detail=outcome.detail)

    def _deliver(self, channel: socket.socket) -> None:
        def answer(line: str) -> None:
            with suppress(OSError):  # on the loop's thread, which waits for nobody
                os.write(channel.fileno(), line.encode() + b"\n")

        if not self._delivering.acquire(blocking=False):
            control.write(channel, error="another delivery is under way")
            return
        try:
            control.write(channel, ready=True)
            self._service.on_line = answer
            with channel.makefile("rb") as stream:
                while line := stream.readline(4096):
                    self._service.relay(line)
        finally:
            self._service.on_line = None
            self._delivering.release()


@contextmanager
def listening(service: Service, port: str) -> Iterator[None]:
    """The folder's lock is held, so a socket that is there was left by a crash."""
    file, listener = service.folder / folder.SOCKET, _Listener(service, port)
    file.unlink(missing_ok=True)
    with socket.socket(socket.AF_UNIX) as server:
        with control.address(service.folder) as name:
            server.bind(name)
        try:
            file.chmod(files.PRIVATE)  # nobody can connect before it listens
            server.listen(_MOST_CALLERS)
            threading.Thread(target=listener.accept, args=[server], daemon=True).start()
            yield
        finally:
            file.unlink(missing_ok=True)
            with suppress(OSError):
                server.shutdown(socket.SHUT_RDWR)
            end = control.clock() + _LAST_WORDS_S
            for caller in listener.callers:
                caller.join(max(0, end - control.clock()))
