"""The gateway. It has no I/O but its database, so a simulation runs it as the command does."""

import sqlite3
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace

from motekey.common.errors import MotekeyError
from motekey.gateway import bodies
from motekey.gateway.commands import Commands
from motekey.gateway.console import Console, Up
from motekey.gateway.credentials import Credentials, Roster
from motekey.gateway.handshakes import Handshakes
from motekey.gateway.intake import Intake
from motekey.gateway.invitations import Invitations
from motekey.gateway.outcomes import Outcome, Result
from motekey.gateway.parts import Parts
from motekey.gateway.store import Store, explain
from motekey.gateway.surroundings import Surroundings
from motekey.gateway.trust import LIST

REVOKED = (
    "this gateway's certificate is revoked, so it serves no more."
    " For a new one, run `motekey provision --gateway --reissue`"
)

_CERTIFICATE = "certificate"  # among the database's settings
_GATHER_S, _AT_ONCE_S = 0.2, 1e-4
_HOLD_S, _MOST_HELD = 3, 512  # packets wait for the sink's list, which may revoke their senders
_IDLE_S = 60


class Gateway:
    """Call `poll` after each other call and at the `deadline`, and send the sink what it gives."""

    def __init__(
        self, credentials: Credentials, roster: Roster, store: Store, world: Surroundings
    ) -> None:
        self._parts = parts = Parts(credentials, roster, store, world)
        self._now, self.note = world.monotonic, parts.note
        self._console = Console(world, parts.note, parts.routes, parts.outbox, self._take_list)
        self._invitations = Invitations(self._now, parts.standing, parts.routes, parts.outbox)
        self._handshakes = Handshakes(parts, self._invitations)
        self._commands = Commands(parts)
        self._intake = Intake(parts, self._invitations, self._commands, self._console.read_list)
        self._held: deque[Up] = deque(maxlen=_MOST_HELD)
        self._hold_until = float("-inf")
        self._commit_at = float("inf")
        self._unsaved: dict[str, bytes | int] = {}  # settings, kept until a commit has taken them
        self._is_failing = False
        try:
            self._resume()
        except sqlite3.Error as error:
            raise MotekeyError(explain(store.path, error)) from None
        self.learn(roster)
        if self.revoked:
            raise MotekeyError(REVOKED)

    def _resume(self) -> None:
        parts, store = self._parts, self._parts.store
        if store.setting(_CERTIFICATE) != parts.credentials.certificate:
            for node in store.nodes():
                store.save(replace(node, secret=None, next_secret=None, keyed_at=None))
            store.set(_CERTIFICATE, parts.credentials.certificate)
            store.commit()
        parts.standing.take(store.setting(LIST) or b"")
        for node in sorted(store.nodes(), key=lambda node: node.heard or 0):
            if node.parent == node.hops == 0:  # until the sink has said who it is
                parts.routes.sink = node.node
            if (
                node.secret
                and node.parent is not None
                and node.serial not in parts.standing.serials
            ):
                report = bodies.report(node.report or b"")
                parts.routes.learn(node.node, node.parent, report.neighbours if report else None)

    @property
    def revoked(self) -> bool:
        return self._parts.credentials.serial in self._parts.standing.serials

    @property
    def roster(self) -> Roster:
        return self._parts.standing.roster

    @contextmanager
    def _storing(self) -> Iterator[None]:
        """What fails to be stored is not confirmed, and so its node sends it again."""
        try:
            yield
        except sqlite3.Error as error:
            self._is_failing = True
            cause = explain(self._parts.store.path, error).removesuffix(".")
            stop = "" if cause.endswith("?") else "."
            self.note(f"{cause}{stop} Nothing is confirmed meanwhile: the nodes wait", "database")
            self._parts.store.abandon()

    def remember(self, name: str, value: bytes | int) -> None:
        """Stores a setting, with the next commit that succeeds."""
        self._unsaved[name] = value
        with self._storing():
            self._parts.store.set(name, value)

    def _commit(self) -> None:
        store, self._commit_at = self._parts.store, float("inf")
        with self._storing():
            for name, value in self._unsaved.items():
                store.set(name, value)
            if store.has_changes:
                store.commit()
                self._unsaved.clear()
                if self._is_failing:
                    self._is_failing = False
                    self.note("the database takes messages again", "database mended")

    def learn(self, roster: Roster) -> None:
        self._parts.standing.roster = roster
        if roster.revocations and not self._take_list(roster.revocations):
            self.note("the roster's revocation list is not this authority's", "list")

    def _take_list(self, signed: bytes) -> bool:
        """Whether it is the authority's, or empty."""
        standing = self._parts.standing
        try:
            if not standing.take(signed):
                return not signed or standing.is_genuine(signed)
        except MotekeyError as error:
            self.note(error.message, "list")
            return True
        self.note(f"list {standing.number} is in force: {len(standing.serials)} revoked")
        self.remember(LIST, signed)
        with self._storing():
            for node in self._parts.store.nodes():
                if node.serial in standing.serials:
                    self._parts.routes.forget(node.node)
        self._commands.review()
        if self.revoked:
            self._commands.close("the gateway is revoked")
        return True

    def connect(self) -> None:
        self._console.connect()
        self._hold_until = self._now() + _HOLD_S

    def disconnect(self) -> None:
        self._console.disconnect()

    def relay(self, data: bytes) -> None:
        """Sends the sink a delivery's line when it is its turn. The answer goes to `on_line`."""
        self._console.relay(data)

    def receive(self, data: bytes) -> None:
        for up in self._console.receive(data):
            self._held.append(up)
            self._release()

    def _release(self) -> None:
        if self._console.is_reading and self._now() < self._hold_until:
            return
        self._hold_until = float("-inf")
        while self._held:
            up = self._held.popleft()
            if not self.revoked:
                with self._storing():
                    self._take(up.origin, up.body)

    def _take(self, origin: bodies.Origin, body: bytes) -> None:
        match bodies.decode(body):
            case bodies.Request() as request:
                self._intake.take(origin, request)
            case bodies.Response() as response:
                self._commands.take(origin, response)
            case bodies.Piece() as piece:
                self._handshakes.take(origin, piece)
            case bodies.Knock():
                self._parts.routes.hint(origin)
                self._invitations.knock(origin)

    def command(
        self,
        node: int | str,
        payload: bytes,
        done: Callable[[Outcome], None],
        given: float | None = None,
    ) -> None:
        """`done` is called once. `given` is when the user gave the command: by default now."""
        try:
            number = self.roster.find(str(node))
            if self.revoked:
                raise MotekeyError("the gateway is revoked")
        except MotekeyError as error:
            done(Outcome(Result.NOT_SENT, error.message))
            return
        now = self._now()
        self._commands.add(number, payload, now if given is None else min(given, now), done)

    def _tend_commands(self) -> None:
        is_through = False
        while not is_through:  # each failure ends a command
            with self._storing():
                self._commands.poll()
                is_through = True

    def poll(self) -> bytes:
        self._release()
        self._tend_commands()
        store = self._parts.store
        if store.has_changes and (not self._parts.outbox or self._now() >= self._commit_at):
            self._commit()
            self._tend_commands()
        self._invitations.poll()
        self._parts.outbox.poll()
        line, now = self._console.poll(), self._now()
        # A commit holds up the port. So while there is something to send, changes gather, and go
        # to the disk just after a line has left, whose answer is awaited anyway.
        if not store.has_changes:
            self._commit_at = float("inf")
        elif line and self._commit_at < now + _GATHER_S:
            self._commit_at = now + _AT_ONCE_S
        else:
            self._commit_at = min(self._commit_at, now + 2 * _GATHER_S)
        return line

    @property
    def deadline(self) -> float:
        return min(
            self._now() + _IDLE_S,
            self._commit_at,
            self._hold_until if self._held else float("inf"),
            self._console.deadline,
            self._invitations.deadline,
            self._parts.outbox.deadline,
            self._commands.deadline,
        )

    def close(self) -> None:
        self._commands.close("the gateway was stopped")
        self._commit()
