"""The gateway's database (docs/reference/gateway.md).

Changes gather in one transaction until `commit`, so that many messages share one wait for the disk.
"""

import os
import sqlite3
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from motekey.common import files
from motekey.common.errors import MotekeyError

VERSION = 1
_APPLICATION = int.from_bytes(b"MKGW")
_PATIENCE_S = 0.25  # with another program's lock, during which the port is not served

_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE messages (
    id INTEGER PRIMARY KEY AUTOINCREMENT, time REAL NOT NULL, node INTEGER NOT NULL,
    name TEXT NOT NULL, payload BLOB NOT NULL, hops INTEGER NOT NULL, number INTEGER NOT NULL,
    boot BLOB NOT NULL, clock INTEGER NOT NULL);
CREATE TABLE nodes (
    node INTEGER PRIMARY KEY, serial INTEGER, secret BLOB, keyed_at REAL, next_serial INTEGER,
    next_secret BLOB, boot BLOB, sequence INTEGER NOT NULL DEFAULT 0, heard REAL, parent INTEGER,
    hops INTEGER, reported REAL, report BLOB);
CREATE TABLE boots (
    node INTEGER NOT NULL, boot BLOB NOT NULL, highest INTEGER NOT NULL, number INTEGER,
    PRIMARY KEY (node, boot)) WITHOUT ROWID;
CREATE TABLE settings (name TEXT PRIMARY KEY, value) WITHOUT ROWID;
PRAGMA application_id = {_APPLICATION};
PRAGMA user_version = {VERSION};
COMMIT;
"""


def timestamp(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="milliseconds")[:-6] + "Z"


@dataclass(frozen=True)
class Message:
    id: int
    time: float
    node: int
    name: str
    payload: bytes
    hops: int
    number: int  # the node's count, in this boot
    boot: bytes
    clock: int  # the node's

    def described(self) -> dict[str, Any]:
        text = self.payload.decode(errors="surrogateescape")
        return {
            "id": self.id,
            "time": round(self.time, 3),
            "utc": timestamp(self.time),
            "node": self.node,
            "name": self.name,
            "payload": self.payload.hex(),
            "text": text if text.isprintable() else None,
            "hops": self.hops,
            "number": self.number,
            "boot": self.boot.hex(),
            "clock": self.clock,
        }


@dataclass
class Node:
    """A node that has ended a handshake. Its secrets are wrapped under the gateway's key."""

    node: int
    serial: int | None = None
    secret: bytes | None = field(default=None, repr=False)
    keyed_at: float | None = None
    next_serial: int | None = None  # these two have yet to open a request
    next_secret: bytes | None = field(default=None, repr=False)
    boot: bytes | None = None
    sequence: int = 0  # the last that the gateway has used
    heard: float | None = None
    parent: int | None = None
    hops: int | None = None
    reported: float | None = None
    report: bytes | None = None


def explain(path: Path | None, error: sqlite3.Error) -> str:
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
        return f"{path} is damaged ({error}): restore it, or move it away to start a new one"
    if code == sqlite3.SQLITE_BUSY:
        return f"{path} is locked by another program"
    hint = ". Is the disk full?" if code == sqlite3.SQLITE_IOERR else ""
    return f"cannot use {path}: {error}{hint}"


class Store:
    """With no path it is in memory. Methods raise sqlite3.Error, after which call `abandon`."""

    def __init__(self, path: Path | None, durable: bool = True, read_only: bool = False) -> None:
        self.path = path
        self._waiting: list[Callable[[bool], None]] = []
        if path and not read_only and not path.exists():  # SQLite would let others read it
            os.close(os.open(path, os.O_WRONLY | os.O_CREAT, files.PRIVATE))
        mode = "ro" if read_only else "rw"
        place = f"{path.absolute().as_uri()}?mode={mode}" if path else ":memory:"
        try:
            self._db = sqlite3.connect(
                place, 5, isolation_level=None, check_same_thread=False, uri=True
            )
            try:
                self._open(durable, read_only)
            except BaseException:
                self._db.close()
                raise
        except sqlite3.Error as error:
            raise MotekeyError(explain(path, error)) from None
        self._opened_file = self._file()

    def _file(self) -> int | None:
        with suppress(OSError):
            return self.path.stat().st_ino if self.path else None
        return None

    def _value(self, query: str, *values: object) -> Any:
        row = self._db.execute(query, values).fetchone()
        return row[0] if row else None

    def _open(self, durable: bool, read_only: bool) -> None:
        is_new = not self._value("SELECT count(*) FROM sqlite_master")
        if not is_new and self._value("PRAGMA application_id") != _APPLICATION:
            raise MotekeyError(f"{self.path} is not a gateway's database")
        if not is_new and (version := self._value("PRAGMA user_version")) != VERSION:
            raise MotekeyError(f"{self.path}: this motekey cannot read version {version}")
        if read_only:
            if is_new:  # its gateway is only just starting
                self._db.close()
                self._db = Store(None)._db
            return
        if self._value("PRAGMA quick_check(1)") != "ok":
            error = sqlite3.DatabaseError("it fails SQLite's check")
            error.sqlite_errorcode = sqlite3.SQLITE_CORRUPT
            raise error
        self._db.execute("PRAGMA journal_mode = WAL")
        self._db.execute(f"PRAGMA synchronous = {'FULL' if durable else 'OFF'}")
        if is_new:
            self._db.executescript(_SCHEMA)
        self._db.execute(f"PRAGMA busy_timeout = {round(_PATIENCE_S * 1000)}")

    def _change(self, statement: str, *values: object) -> sqlite3.Cursor:
        if not self._db.in_transaction:
            self._db.execute("BEGIN IMMEDIATE")
        return self._db.execute(statement, values)

    @property
    def has_changes(self) -> bool:
        return self._db.in_transaction

    def then(self, effect: Callable[[bool], None]) -> None:
        """Calls it once all changes so far are on the disk, or with False once they are lost."""
        if self.has_changes:
            self._waiting.append(effect)
        else:
            effect(True)

    def _settle(self, is_kept: bool) -> None:
        waiting, self._waiting = self._waiting, []
        for effect in waiting:
            effect(is_kept)

    def commit(self) -> None:
        if self._file() != self._opened_file:  # what went into it would be lost with this process
            raise sqlite3.OperationalError("it was moved or deleted, so restart the gateway")
        self._db.commit()
        self._settle(True)

    def abandon(self) -> None:
        self._db.rollback()
        self._settle(False)

    def close(self) -> None:
        self._db.close()

    def setting(self, name: str) -> Any:
        return self._value("SELECT value FROM settings WHERE name = ?", name)

    def set(self, name: str, value: bytes | int) -> None:
        self._change("REPLACE INTO settings VALUES (?, ?)", name, value)

    def node(self, number: int) -> Node | None:
        row = self._db.execute("SELECT * FROM nodes WHERE node = ?", (number,)).fetchone()
        return Node(*row) if row else None

    def nodes(self) -> list[Node]:
        return [Node(*row) for row in self._db.execute("SELECT * FROM nodes ORDER BY node")]

    def save(self, node: Node) -> None:
        values = vars(node).values()
        self._change(f"REPLACE INTO nodes VALUES ({', '.join('?' * len(values))})", *values)

    def boot(self, node: int, boot: bytes) -> tuple[int, int | None] | None:
        """The highest sequence number, and the last message's number."""
        query = "SELECT highest, number FROM boots WHERE node = ? AND boot = ?"
        row = self._db.execute(query, (node, boot)).fetchone()
        return (row[0], row[1]) if row else None

    def save_boot(self, node: int, boot: bytes, highest: int, number: int | None) -> None:
        self._change("REPLACE INTO boots VALUES (?, ?, ?, ?)", node, boot, highest, number)

    def add_message(self, *columns: Any) -> Message:
        """Takes a message's members, less its id."""
        added = self._change("INSERT INTO messages VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)", *columns)
        return Message(added.lastrowid or 0, *columns)

    def messages(self, after: int = 0, limit: int = 1000) -> list[Message]:
        query = (
            "SELECT id, time, node, name, payload, hops, number, boot, clock FROM messages"
            " WHERE id > ? ORDER BY id LIMIT ?"
        )
        return [Message(*row) for row in self._db.execute(query, (after, limit)).fetchall()]

    def last_id(self) -> int:
        return int(self._value("SELECT seq FROM sqlite_sequence WHERE name = 'messages'") or 0)
