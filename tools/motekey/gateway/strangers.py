"""Numbers that neither the roster nor a handshake has shown to be a node's. Anybody can add one."""

MAX_STRANGERS = 4096


class Strangers:
    def __init__(self) -> None:
        self._heard: dict[int, None] = {}  # the least recent first

    def hear(self, node: int, is_stranger: bool) -> list[int]:
        """Gives those that must be forgotten, to make room."""
        self._heard.pop(node, None)
        if is_stranger:
            self._heard[node] = None
        if len(self._heard) <= MAX_STRANGERS:
            return []
        del self._heard[oldest := next(iter(self._heard))]
        return [oldest]
