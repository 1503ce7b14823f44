"""Which stored message goes to the broker next, and how far the broker has confirmed them."""

import time
from dataclasses import dataclass

from motekey.gateway.store import Message
from motekey.operate.feed import Feed

_BATCH = 32
_RETRY_S = 5


@dataclass
class _Entry:
    message: Message
    due: float | None = 0  # None while the broker has it
    is_confirmed: bool = False


class Backlog:
    """It holds two batches at most. The rest stays in the database, however long that takes."""

    def __init__(self, feed: Feed) -> None:
        self._feed = feed
        self._window: dict[int, _Entry] = {}

    def take(self) -> Message | None:
        if len(self._window) <= _BATCH:
            self._window |= {found.id: _Entry(found) for found in self._feed.read(_BATCH, 0)}
        now = time.monotonic()
        for entry in self._window.values():
            if entry.due is not None and entry.due <= now:
                entry.due = None
                return entry.message
        return None

    def settle(self, message: Message, is_taken: bool) -> None:
        """The broker has answered. The cursor never passes a message that it refused."""
        entry = self._window[message.id]
        entry.is_confirmed, entry.due = is_taken, None if is_taken else time.monotonic() + _RETRY_S
        while (first := next(iter(self._window.values()), None)) and first.is_confirmed:
            self._feed.acknowledge(first.message.id)
            del self._window[first.message.id]

    def rewind(self) -> None:
        """The connection is gone, and with it what the broker had not confirmed."""
        for entry in self._window.values():
            entry.due = None if entry.is_confirmed else 0
