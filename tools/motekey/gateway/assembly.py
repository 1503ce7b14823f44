"""Puts a message together from pieces, of which any may be damaged or forged.

A node sends a piece again only if it is asked to. So none replaces another: each way to join them
is offered, and EDHOC finds the true one.
"""

from collections.abc import Iterator
from itertools import islice

from motekey.gateway.bodies import Piece

_MOST_PIECES = 32  # a message needs four
_MOST_WAYS = 64


class Assembly:
    __slots__ = ("_pieces", "_tried")

    def __init__(self) -> None:
        self._pieces: list[Piece] = []  # each starts at 0, or where another ends
        self._tried: set[bytes] = set()

    def _ending_at(self, offset: int, like: Piece) -> list[Piece]:
        wanted = like.message, like.length, offset
        return [each for each in self._pieces if (each.message, each.length, each.end) == wanted]

    def _ways_to(self, last: Piece) -> Iterator[bytes]:
        if not last.offset:
            yield last.data
        for before in self._ending_at(last.offset, last):
            yield from (way + last.data for way in self._ways_to(before))

    def add(self, piece: Piece) -> int:
        """Gives the count of bytes that it has of the piece's message."""
        if piece.offset and not self._ending_at(piece.offset, piece):
            held = (each for each in self._pieces if each.message == piece.message)
            return max((each.end for each in held if each.end < piece.offset), default=0)
        is_last = piece.end == piece.length
        if not is_last and piece not in self._pieces and len(self._pieces) < _MOST_PIECES:
            self._pieces.append(piece)
        return piece.end

    def untried(self, last: Piece) -> Iterator[bytes]:
        """Each may cost curve work, so a session gets only so many."""
        for message in islice(self._ways_to(last), _MOST_WAYS):
            if message not in self._tried and len(self._tried) < _MOST_WAYS:
                self._tried.add(message)
                yield message
