"""The notes' vectors on disk: a cache that holds no words, and can always be remade."""

import contextlib
import os
import sqlite3
from collections.abc import Iterator
from pathlib import Path

from retenu.home import Home
from retenu.owner.private_folder import index_folder
from retenu.records.open_ledger import sqlite_errors_as_failures
from retenu.system.errors import Code, Failure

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


def drop_notes(home: Home, ids: set[str]) -> None:
    if path_in(home).exists():
        with Store.open(home) as store:
            for id in ids & store.stamps().keys():
                store.drop(id)


def drop_store_if_damaged(home: Home) -> None:
    try:
        with Store.open(home) as store:
            if store.is_sound():
                return
    except Failure as failure:
        if failure.code != Code.LEDGER_DAMAGED:
            raise
    drop_store(home)


class Store:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._execute = database.execute

    @classmethod
    @contextlib.contextmanager
    def open(cls, home: Home) -> Iterator["Store"]:
        """Damage raises a Failure with the code LEDGER_DAMAGED."""
        path = path_in(home)
        if not path.exists():  # closing a descriptor would release the locks of other threads
            os.close(os.open(path, os.O_CREAT | os.O_RDONLY, 0o600))
        with sqlite_errors_as_failures(path):
            database = sqlite3.connect(path, _BUSY_TIMEOUT_SECONDS, isolation_level=None)
            with contextlib.closing(database):
                database.executescript(_SCHEMA)
                yield cls(database)

    def is_sound(self) -> bool:
        return self._execute("PRAGMA integrity_check").fetchall() == [("ok",)]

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
