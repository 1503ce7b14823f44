"""Stored messages, for a thread that hands them on at its own pace."""

import sqlite3
import threading
from collections.abc import Callable

from motekey.gateway.store import Message, Store, explain


class Newest:
    """The id of the last message that is on the disk."""

    def __init__(self, first: int) -> None:
        self.id = first
        self.changed = threading.Condition()

    def announce(self, message: Message) -> None:
        with self.changed:
            self.id = message.id
            self.changed.notify_all()


class Feed:
    def __init__(
        self,
        store: Store,
        newest: Newest,
        after: int,
        save: Callable[[int], None],
        note: Callable[[str, str], None],
    ) -> None:
        """`store` is a connection for this feed alone."""
        self._store, self._newest, self._save, self._note = store, newest, save, note
        self._given = self._acknowledged = after

    def read(self, limit: int = 100, timeout: float = 1.0) -> list[Message]:
        """The next ones. It waits that long for the first."""
        with self._newest.changed:
            if not self._newest.changed.wait_for(lambda: self._newest.id > self._given, timeout):
                return []
            newest, after = self._newest.id, self._given
        try:
            found = self._store.messages(after, limit)
        except sqlite3.Error as error:
            self._note(explain(self._store.path, error), "feed")
            threading.Event().wait(timeout)
            return []
        with self._newest.changed:
            if self._given != after:  # it was rewound meanwhile
                return []
            self._given = found[-1].id if found else newest  # a user may have deleted them
        return found

    def acknowledge(self, message_id: int) -> None:
        """All up to this one are done with, also for the next run."""
        if message_id > self._acknowledged:
            self._acknowledged = message_id
            self._save(message_id)

    def rewind(self) -> None:
        with self._newest.changed:
            self._given = self._acknowledged
            self._newest.changed.notify_all()
