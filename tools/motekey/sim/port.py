"""What holds the sink's serial port during a run: a gateway in simulated time, or a live one."""

from collections.abc import Iterator
from typing import Protocol

from motekey.sim.record import Event


class Holder(Protocol):
    @property
    def due_ns(self) -> int:
        """When it next wants to be served, if the sink says nothing."""

    def hear(self, time_ns: int, line: bytes) -> None:
        """Takes a line of the sink's, less its ending. It is served at once afterwards."""

    def serve(self, time_ns: int) -> Iterator[bytes | Event]:
        """Gives what it types at the sink, and what it adds to the record."""

    def end(self) -> Iterator[Event]:
        """Gives the last of that."""
