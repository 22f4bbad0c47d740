"""The notes' vectors on disk: a cache that holds no words, and can always be remade."""

import contextlib
import os
import sqlite3
from collections.abc import Iterator
from pathlib import Path

from retenu.home import Home
from retenu.owner.private_folder import index_folder
from retenu.records.open_ledger import sqlite_errors_as_failures

NAME = "meaning-1.sqlite"  # raise the number if the schema or the texts that are embedded change
_BUSY_TIMEOUT_SECONDS = 30

# The vectors come last, so that the other columns are read without them.
_SCHEMA = """
PRAGMA secure_delete = ON;
CREATE TABLE IF NOT EXISTS notes (
    id TEXT PRIMARY KEY, stamp TEXT NOT NULL, vectors BLOB NOT NULL
);
"""


def path_in(home: Home) -> Path:
    return index_folder(home) / NAME


def drop_store(home: Home) -> None:
    for name in (f"{NAME}-journal", NAME):
        path_in(home).with_name(name).unlink(missing_ok=True)


class Store:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._execute = database.execute

    @classmethod
    @contextlib.contextmanager
    def open(cls, home: Home, *, read_only: bool = False) -> Iterator["Store"]:
        """Damage raises a Failure with the code LEDGER_DAMAGED."""
        path = path_in(home)
        if not read_only:
            os.close(os.open(path, os.O_CREAT | os.O_RDONLY, 0o600))
        is_absent = read_only and not (path.exists() and path.stat().st_size)
        uri = ":memory:" if is_absent else f"{path.as_uri()}?mode={'ro' if read_only else 'rw'}"
        with sqlite_errors_as_failures(path):
            database = sqlite3.connect(uri, _BUSY_TIMEOUT_SECONDS, isolation_level=None, uri=True)
            with contextlib.closing(database):
                database.executescript(_SCHEMA)
                yield cls(database)

    def stamps(self) -> dict[str, str]:
        return dict(self._execute("SELECT id, stamp FROM notes"))

    def vectors(self) -> Iterator[tuple[str, str, bytes]]:
        """Each note's id, stamp and vectors."""
        return self._execute("SELECT id, stamp, vectors FROM notes")

    def put(self, id: str, stamp: str, vectors: bytes) -> None:
        self._execute("REPLACE INTO notes VALUES (?, ?, ?)", (id, stamp, vectors))

    def drop(self, id: str) -> None:
        """Its bytes are overwritten in the file."""
        self._execute("DELETE FROM notes WHERE id = ?", (id,))
