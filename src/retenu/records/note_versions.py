"""The version of each note that has changed, so that the search index need not read every row.

One checksum of them all tells at once whether any has changed.
"""

import sqlite3
import zlib

from retenu.records.outcome import Outcome

FIRST_VERSION = 1  # a note that has this one is not listed
STATEMENTS = (
    "CREATE TABLE versions (id TEXT PRIMARY KEY, version INTEGER NOT NULL) WITHOUT ROWID",
    "CREATE TABLE versions_checksum (total INTEGER NOT NULL)",
    "INSERT INTO versions_checksum VALUES (0)",
)


def exists(database: sqlite3.Connection) -> bool:
    """False until the filer has upgraded the ledger, which it does before it changes a note."""
    return bool(database.execute("SELECT 1 FROM sqlite_master WHERE name = 'versions'").fetchall())


def record(database: sqlite3.Connection, outcome: Outcome) -> None:
    """The caller commits."""
    id, execute = outcome.id, database.execute
    row = execute("SELECT version FROM versions WHERE id = ?", (id,)).fetchone()
    old, new = row[0] if row else FIRST_VERSION, outcome.version
    if old == new:
        return
    execute("DELETE FROM versions WHERE id = ?", (id,))
    if new != FIRST_VERSION:
        execute("INSERT INTO versions VALUES (?, ?)", (id, new))
    execute("UPDATE versions_checksum SET total = total + ?", (_hash(id, new) - _hash(id, old),))


def checksum(database: sqlite3.Connection) -> int:
    query = "SELECT total FROM versions_checksum"
    return sum(total for (total,) in database.execute(query)) if exists(database) else 0


def by_id(database: sqlite3.Connection) -> dict[str, int]:
    return dict(database.execute("SELECT id, version FROM versions")) if exists(database) else {}


def _hash(id: str, version: int) -> int:
    return zlib.crc32(f"{id}/{version}".encode())
