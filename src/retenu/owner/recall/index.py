"""The FTS5 index: a cache that follows the ledger and can always be remade."""

import contextlib
import os
import sqlite3
import zlib
from collections.abc import Iterator
from pathlib import Path

from retenu.home import Home
from retenu.owner.recall.entry import entry_of
from retenu.owner.recall.memory import load, stamp
from retenu.owner.recall.scope import deposited_at, tag_keys
from retenu.records.history import History
from retenu.records.outcome import Outcome

NAME = "search-4.sqlite"  # raise the number if the schema, `entry_of`, `cut` or `tag_key` changes
_BATCH_SIZE = 200

# `number` is the ledger's row number, and `row` the note's row in the next three tables. A note
# that is still being filed has no `stamp`, and is not in those tables yet.
# SQLite before 3.43 cannot delete from an FTS5 table that keeps no content. So a note that is
# indexed again takes a new row, and nothing leads to its former one.
_SCHEMA = """
CREATE TABLE IF NOT EXISTS notes (
    row INTEGER PRIMARY KEY AUTOINCREMENT, number INTEGER UNIQUE, id TEXT UNIQUE,
    at REAL, tags TEXT, stamp TEXT
);
CREATE INDEX IF NOT EXISTS unready ON notes (number) WHERE stamp IS NULL;
CREATE INDEX IF NOT EXISTS by_time ON notes (at);
CREATE VIRTUAL TABLE IF NOT EXISTS words
    USING fts5 (title, labels, details, source, content = '', tokenize = 'ascii');
CREATE VIRTUAL TABLE IF NOT EXISTS stems
    USING fts5 (heading, rest, content = '', tokenize = 'ascii');
CREATE TABLE IF NOT EXISTS passages (row INTEGER PRIMARY KEY, compressed_stems BLOB);
CREATE TABLE IF NOT EXISTS vocabulary (
    word TEXT, stem TEXT, PRIMARY KEY (word, stem)
) WITHOUT ROWID;
"""


class Index:
    def __init__(self, database: sqlite3.Connection) -> None:
        self.database = database
        self._execute = database.execute

    @classmethod
    @contextlib.contextmanager
    def open(cls, path: Path) -> Iterator["Index"]:
        if not path.exists():  # closing a descriptor would release the locks of other threads
            os.close(os.open(path, os.O_CREAT | os.O_RDONLY, 0o600))
        # The timeout is long because another search may be remaking the index.
        with contextlib.closing(sqlite3.connect(path, 600, isolation_level=None)) as database:
            database.execute("PRAGMA temp_store = MEMORY")
            database.executescript(_SCHEMA)
            yield cls(database)

    def update(self, home: Home, history: History) -> None:
        """Index the new notes, in batches, so that an interrupted update keeps its progress."""
        self.drop_forgotten(history)
        rows = None
        while rows is None or len(rows) == _BATCH_SIZE:
            self._execute("BEGIN IMMEDIATE")
            with self.database:
                last = self._catch_up(home, history)
                rows = history.notes_from(last + 1, _BATCH_SIZE)
                for row in rows:
                    self._add(home, *row)

    def outdate(self, id: str) -> None:
        """Have the next update index this note again.

        Its former words find nothing but stay in the file. To leave no trace, remove the file.
        """
        self._execute("UPDATE notes SET stamp = NULL WHERE id = ?", (id,))

    def drop_forgotten(self, history: History) -> None:
        """Start again after a `forget` or a `restore`, since one note's words cannot be deleted."""
        version = history.forgetting_version()
        if self._execute("PRAGMA user_version").fetchone() == (version,):
            return
        self._execute("BEGIN IMMEDIATE")
        with self.database:
            self._empty()
        self._execute("VACUUM")
        self._execute(f"PRAGMA user_version = {version}")

    def _catch_up(self, home: Home, history: History) -> int:
        """Index the notes that were not ready last time. Return the highest number indexed."""
        columns = "SELECT number, id, stamp FROM notes"
        last = self._execute(f"{columns} ORDER BY number DESC LIMIT 1")
        known = sorted({*last, *self._execute(f"{columns} WHERE stamp IS NULL")})
        for number, id, known_stamp in known:
            rows = history.notes_from(number, 1)
            in_ledger = [(row_number, outcome.id) for row_number, _, outcome in rows]
            if in_ledger != [(number, id)]:  # the ledger was rebuilt, so start again
                self._empty()
                return 0
            if not known_stamp:
                self._add(home, *rows[0])
        return int(known[-1][0]) if known else 0

    def _empty(self) -> None:
        for table in ("notes", "passages", "vocabulary"):
            self._execute(f"DELETE FROM {table}")
        for table in ("words", "stems"):
            self._execute(f"INSERT INTO {table} ({table}) VALUES ('delete-all')")

    def _add(self, home: Home, number: int, state: str, outcome: Outcome) -> None:
        # The archive folder is renamed into place just after the ledger's row is marked done.
        ready = state == "finished" or (home.archive / outcome.archive).is_dir()
        tags = "".join(f"<{key}>" for key in tag_keys(outcome.tags_and_keywords))
        note = (number, outcome.id, deposited_at(outcome), tags, stamp(outcome) if ready else None)
        row = self._execute("REPLACE INTO notes VALUES (NULL, ?, ?, ?, ?, ?)", note).lastrowid
        if not ready:
            return
        words, stems, vocabulary = entry_of(load(home, outcome))
        columns = "rowid, title, labels, details, source"
        self._execute(f"INSERT INTO words ({columns}) VALUES (?, ?, ?, ?, ?)", (row, *words))
        values = (row, stems.heading, "".join([stems.details, *stems.passages]))
        self._execute("INSERT INTO stems (rowid, heading, rest) VALUES (?, ?, ?)", values)
        compressed = zlib.compress(stems.joined().encode())
        self._execute("INSERT INTO passages VALUES (?, ?)", (row, compressed))
        self.database.executemany("INSERT OR IGNORE INTO vocabulary VALUES (?, ?)", vocabulary)
