"""The gateway's standard output and error. A reader that is slow or gone holds up no node."""

import json
import os
import queue
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from motekey.common.text import printable
from motekey.operate.service import Service

_LAST_WORDS_S = 2
_MOST_NOTES = 1000
_RETRY_S = 1


def _write(descriptor: int, data: bytearray) -> None:
    """Leaves in `data` what an error kept from being written."""
    while data:
        del data[: os.write(descriptor, data)]


@contextmanager
def _alongside(work: Callable[[], None], finish: Callable[[], None]) -> Iterator[None]:
    thread = threading.Thread(target=work, daemon=True)
    thread.start()
    try:
        yield
    finally:
        finish()
        thread.join(_LAST_WORDS_S)


@contextmanager
def noting() -> Iterator[Callable[[str], None]]:
    """Gives the function that prints a note, with the time."""
    notes: queue.SimpleQueue[str] = queue.SimpleQueue()

    def say(text: str) -> None:
        if notes.qsize() < _MOST_NOTES:
            notes.put(f"{time.strftime('%Y-%m-%d %H:%M:%S')} {printable(text)}\n")

    def work() -> None:
        while line := notes.get():
            if error := sys.__stderr__:
                with suppress(OSError):
                    _write(error.fileno(), bytearray(line, error.encoding, "backslashreplace"))

    with _alongside(work, lambda: notes.put("")):
        yield say


@contextmanager
def printing(service: Service) -> Iterator[None]:
    """Prints each message that is stored from now on."""
    feed, ending = service.feed(), threading.Event()
    closed = "standard output is closed. Messages are still stored"

    def work(descriptor: int) -> None:
        lines = bytearray()
        while True:
            is_last = ending.is_set()
            if not lines:
                for message in feed.read(timeout=0 if is_last else 0.1):
                    lines += json.dumps(message.described()).encode() + b"\n"
                if is_last and not lines:
                    return
            try:
                _write(descriptor, lines)
            except BrokenPipeError:
                service.note(closed)
                return
            except OSError as error:
                service.note(f"standard output: {error.strerror}. Trying again", "output")
                if ending.wait(_RETRY_S):
                    return

    out = sys.__stdout__  # None if it was closed from the start, and its number is another file's
    with _alongside(lambda: work(out.fileno()) if out else service.note(closed), ending.set):
        yield
