"""The ids of the commands that were taken, so that none is taken again, even after a restart."""

import hashlib
import sqlite3
from contextlib import closing
from pathlib import Path

from motekey.common import files

FILE = "mqtt-commands.db"
KEPT = 100_000


def is_first(folder: Path, node: int, command_id: bytes) -> bool:
    """If so, the id is on the disk by now. Raises OSError or sqlite3.Error if it cannot be."""
    mark = hashlib.sha256(node.to_bytes(2) + command_id).digest()[:16]
    (folder / FILE).touch(files.PRIVATE)
    with closing(sqlite3.connect(folder / FILE, timeout=1)) as db, db:
        db.execute("CREATE TABLE IF NOT EXISTS seen (number INTEGER PRIMARY KEY, mark BLOB UNIQUE)")
        added = db.execute("INSERT OR IGNORE INTO seen (mark) VALUES (?)", (mark,))
        if added.rowcount:
            db.execute("DELETE FROM seen WHERE number <= ? - ?", (added.lastrowid, KEPT))
        return bool(added.rowcount)
