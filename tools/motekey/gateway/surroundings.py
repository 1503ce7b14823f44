"""All that the gateway has of the world but its port and its database."""

from collections.abc import Callable
from dataclasses import dataclass

from motekey.gateway.store import Message

_QUIET_S = 60


def _nothing(_: object) -> None:
    pass


@dataclass(frozen=True)
class Surroundings:
    monotonic: Callable[[], float]
    wall: Callable[[], float]
    entropy: Callable[[int], bytes]
    on_message: Callable[[Message], None] = _nothing  # once it is on the disk
    on_note: Callable[[str], None] = _nothing
    on_line: Callable[[str], None] = _nothing  # an answer in the revocations' protocol


class Notes:
    """Passes on at most one note of a kind in a minute, and counts the others."""

    def __init__(self, monotonic: Callable[[], float], say: Callable[[str], None]) -> None:
        self._monotonic, self._say = monotonic, say
        self._kinds: dict[str, tuple[float, int]] = {}  # when it was last said, and how many since

    def __call__(self, text: str, kind: str = "") -> None:
        if not kind:
            self._say(text)
            return
        now = self._monotonic()
        said, held = self._kinds.get(kind, (now - 2 * _QUIET_S, 0))
        if now - said < _QUIET_S:
            self._kinds[kind] = said, held + 1
            return
        self._kinds[kind] = now, 0
        self._say(f"{text} (and {held} more like it)" if held else text)
