"""The loop that runs the gateway. Other threads hand it their work."""

import os
import queue
import secrets
import select
import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

from motekey.common.errors import MotekeyError
from motekey.gateway import control, folder
from motekey.gateway.core import REVOKED, Gateway
from motekey.gateway.credentials import Roster
from motekey.gateway.outcomes import Outcome, Result
from motekey.gateway.store import Store
from motekey.gateway.surroundings import Notes, Surroundings
from motekey.operate.feed import Feed, Newest
from motekey.operate.port import Port

_ROSTER_S = 1  # between looks at its file
_MOST_JOBS = 10_000


class Service:
    """`run` is for the main thread. Everything else may be used from any."""

    def __init__(self, path: Path, say: Callable[[str], None], stack: ExitStack) -> None:
        """What it opens is closed with the `stack`."""
        self.folder, self._stack = path, stack
        self.credentials = folder.read_credentials(path)
        stack.enter_context(folder.running(path, f"another gateway is running on {path}"))
        self._store = stack.enter_context(closing(Store(path / folder.DATABASE)))
        self._newest = Newest(self._store.last_id())
        self._notes = Notes(control.clock, say)
        self._lock = threading.Lock()
        self._jobs: queue.SimpleQueue[Callable[[], None]] = queue.SimpleQueue()
        self._bell = os.eventfd(0, os.EFD_NONBLOCK | os.EFD_CLOEXEC)
        self._is_stopping = self._has_stopped = False
        self.on_line: Callable[[str], None] | None = None  # set while a delivery is relayed
        world = Surroundings(
            control.clock, time.time, secrets.token_bytes, self._newest.announce, say, self._hear
        )
        self._roster_mark = self._mark()
        self._gateway = Gateway(self.credentials, folder.read_roster(path), self._store, world)
        stack.callback(self._finish)  # for the cursors of those who were still at work

    @property
    def roster(self) -> Roster:
        return self._gateway.roster

    def note(self, text: str, kind: str = "") -> None:
        with self._lock:
            self._notes(text, kind)

    def _hear(self, line: str) -> None:
        if on_line := self.on_line:
            on_line(line)

    def _post(self, job: Callable[[], None]) -> None:
        self._jobs.put(job)
        os.eventfd_write(self._bell, 1)

    def submit(
        self,
        node: int | str,
        payload: bytes,
        done: Callable[[Outcome], None],
        given: float | None = None,
    ) -> None:
        """`done` must not block. `given` is by `control.clock`, and by default now."""
        moment = control.clock() if given is None else given

        def job() -> None:
            self._follow_roster()
            self._gateway.command(node, payload, done, moment)

        with self._lock:
            if not self._has_stopped and self._jobs.qsize() < _MOST_JOBS:
                self._post(job)
                return
        cause = "the gateway was stopped" if self._has_stopped else "the gateway is too busy"
        done(Outcome(Result.NOT_SENT, cause))

    def relay(self, data: bytes) -> None:
        if self._jobs.qsize() < _MOST_JOBS:
            self._post(lambda: self._gateway.relay(data))

    def feed(self, name: str | None = None) -> Feed:
        """Call it before `run`. One with no name gives only new messages.

        A name starts at the oldest, and in later runs goes on where it was.
        """
        reader = Store(self.folder / folder.DATABASE, read_only=True)
        self._stack.callback(reader.close)
        setting = f"cursor {name}"

        def save(message_id: int) -> None:
            if name:
                self._post(lambda: self._gateway.remember(setting, message_id))

        after = (self._store.setting(setting) or 0) if name else self._newest.id
        return Feed(reader, self._newest, after, save, self.note)

    def _mark(self) -> tuple[int, int] | None:
        with suppress(OSError):
            found = (self.folder / folder.ROSTER).stat()
            return found.st_ino, found.st_mtime_ns
        return None

    def _follow_roster(self) -> None:
        if (mark := self._mark()) != self._roster_mark:
            self._roster_mark = mark
            try:
                self._gateway.learn(folder.read_roster(self.folder))
            except (MotekeyError, OSError) as error:
                self.note(str(error), "roster")

    def _work(self) -> None:
        for _ in range(self._jobs.qsize()):
            self._jobs.get()()

    def _finish(self) -> None:
        with self._lock:
            self._has_stopped = True
        self._work()
        self._gateway.close()

    @contextmanager
    def _stopped_by_signals(self) -> Iterator[None]:
        def stop(*_: object) -> None:
            self._is_stopping = True
            os.eventfd_write(self._bell, 1)

        before = {each: signal.signal(each, stop) for each in (signal.SIGINT, signal.SIGTERM)}
        try:
            yield
        finally:
            for each, handler in before.items():
                signal.signal(each, handler)

    def _turn(self, port: Port) -> None:
        port.tend()
        self._follow_roster()
        self._work()
        port.write(self._gateway.poll())
        wait_s = min(self._gateway.deadline, port.deadline) - control.clock()
        writing = port.descriptors if port.unsent else []
        ready = select.select(
            [self._bell, *port.descriptors], writing, [], min(max(wait_s, 0), _ROSTER_S)
        )[0]
        if self._bell in ready:
            os.eventfd_read(self._bell)
        if any(each in ready for each in port.descriptors):
            port.read()

    def run(self, name: str, baud: int) -> None:
        """Until a signal comes. A revoked gateway first lets a delivery through it end."""
        with self._stopped_by_signals(), closing(Port(name, baud, self._gateway)) as port:
            try:
                while not (self._is_stopping or (self._gateway.revoked and not self.on_line)):
                    self._turn(port)
            finally:
                self._finish()
        if self._gateway.revoked:
            raise MotekeyError(REVOKED)
