"""The sink's port in a live run: a pseudo-terminal, served at the pace of the wall clock."""

import os
import time
import tty
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from motekey.common.errors import MotekeyError
from motekey.sim.record import SECOND, Event
from motekey.sim.schedule import BYTE_NS

_TICK_NS = SECOND // 50
_AHEAD_NS = 2 * _TICK_NS  # of typing; the rest waits in the terminal, as it would for a cable
_LATE_NS = 2 * SECOND
_COMPLAINT_NS = 60 * SECOND


class Port:
    """A port.Holder. As on a cable, what the sink says while nobody listens is lost."""

    def __init__(self, descriptor: int, complain: Callable[[str], None]) -> None:
        self.due_ns = 0
        self._descriptor, self._complain = descriptor, complain
        self._origin_ns: int | None = None  # the wall clock at the simulation's time 0
        self._typed_until_ns = 0.0
        self._lost_ns = 0
        self._complained_ns = -_COMPLAINT_NS

    def hear(self, time_ns: int, line: bytes) -> None:
        with suppress(BlockingIOError):
            os.write(self._descriptor, line + b"\n")

    def serve(self, time_ns: int) -> Iterator[bytes]:
        if time_ns < self.due_ns:
            return
        self.due_ns = time_ns + _TICK_NS
        self._pace(time_ns)
        begins_ns = max(self._typed_until_ns, time_ns)
        if data := self._read(int((time_ns + _AHEAD_NS - begins_ns) / BYTE_NS)):
            self._typed_until_ns = begins_ns + len(data) * BYTE_NS
            yield data

    def end(self) -> Iterator[Event]:
        return iter(())

    def _read(self, most: int) -> bytes:
        try:
            return os.read(self._descriptor, most)
        except BlockingIOError:
            return b""

    def _pace(self, time_ns: int) -> None:
        if self._origin_ns is None:
            self._origin_ns = time.monotonic_ns() - time_ns
        time.sleep(max(0, self._origin_ns + time_ns - time.monotonic_ns()) / SECOND)
        late_ns = time.monotonic_ns() - self._origin_ns - time_ns
        if late_ns < _LATE_NS:
            return
        # The nodes' clocks give up that time. To them, a command that has waited it out in the
        # terminal would look fresh, although the gateway may have called it expired.
        self._origin_ns += late_ns
        self._lost_ns += late_ns
        while self._read(1 << 16) and time.monotonic_ns() < self._origin_ns + time_ns + _TICK_NS:
            pass
        if time_ns + self._lost_ns >= self._complained_ns + _COMPLAINT_NS:
            self._complained_ns = time_ns + self._lost_ns
            self._complain(
                f"The simulation cannot keep up: it is {self._lost_ns / SECOND:.0f} s behind the"
                " clock, so commands may fail. Fewer nodes or a quieter computer would help."
            )


@contextmanager
def opened(link: Path, complain: Callable[[str], None]) -> Iterator[Port]:
    """Only this user can open the port, under the name `link`."""
    if link.exists() and not link.is_symlink():
        raise MotekeyError(f"{link} is in the way of the sink's port: move it")
    # We hold the far end open too, so that gateways can come and go.
    ours, theirs = os.openpty()
    try:
        os.fchmod(theirs, 0o600)
        tty.setraw(theirs)
        os.set_blocking(ours, False)
        link.unlink(missing_ok=True)
        # Not /dev/pts/N: if we were killed, that would soon be somebody's shell.
        link.symlink_to(f"/proc/{os.getpid()}/fd/{theirs}")
        yield Port(ours, complain)
    finally:
        link.unlink(missing_ok=True)
        os.close(ours)
        os.close(theirs)
