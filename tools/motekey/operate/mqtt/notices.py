"""Tells the operator of the bridge's troubles, without filling the log."""

import time
from collections import Counter
from collections.abc import Callable

_QUIET_S = 60
_REMINDER_S = 600


class Notices:
    def __init__(self, say: Callable[[str], None]) -> None:
        self._say = say
        self._state, self._state_at = "", 0.0
        self._told_at: dict[str, float] = {}
        self._untold: Counter[str] = Counter()
        self._latest: dict[str, str] = {}

    def state(self, text: str) -> None:
        """How the connection stands. The same again is a rare reminder."""
        now = time.monotonic()
        if text != self._state or now >= self._state_at + _REMINDER_S:
            self._state, self._state_at = text, now
            self._say(f"MQTT: {text}")

    def event(self, kind: str, text: str) -> None:
        """Of each of the few kinds, the first is told at once, and the rest of a minute counted."""
        self._untold[kind] += 1
        self._latest[kind] = text
        self.catch_up()

    def catch_up(self, is_last: bool = False) -> None:
        now = time.monotonic()
        for kind, count in list(self._untold.items()):
            if is_last or now >= self._told_at.get(kind, now - _QUIET_S) + _QUIET_S:
                del self._untold[kind]
                self._told_at[kind] = now
                more = f" (and {count - 1:,} more like it)" if count > 1 else ""
                self._say(f"MQTT: {self._latest[kind]}{more}")
