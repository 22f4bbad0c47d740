"""The FTS5 index: a cache that follows the ledger and can always be remade."""

import contextlib
import os
import sqlite3
import zlib
from collections.abc import Iterator
from pathlib import Path

from retenu.home import Home
from retenu.owner.recall.entry import entry_of
from retenu.owner.recall.facets import kind_of, site_of
from retenu.owner.recall.memory import load
from retenu.owner.recall.scope import deposited_at, tag_keys
from retenu.records import scan_archive
from retenu.records.history import History
from retenu.records.note_versions import FIRST_VERSION
from retenu.records.outcome import Outcome

# Raise the number if the schema, `entry_of`, `cut`, `tag_key`, `kind_of` or `site_of` changes.
NAME = "search-6.sqlite"
_BATCH_SIZE = 200

# `number` is the ledger's row number, and `row` the note's row in the next three tables. A note
# that is still being filed has no `version`, and is not in those tables yet.
# `followed` holds the ledger's checksum of versions, as it was when the notes last agreed with it.
# SQLite before 3.43 cannot delete from an FTS5 table that keeps no content. So a note that is
# indexed again takes a new row, and nothing leads to its former one.
_SCHEMA = """
CREATE TABLE IF NOT EXISTS notes (
    row INTEGER PRIMARY KEY AUTOINCREMENT, number INTEGER UNIQUE, id TEXT UNIQUE,
    at REAL, tags TEXT, version INTEGER, kind TEXT, site TEXT
);
CREATE INDEX IF NOT EXISTS unready ON notes (number) WHERE version IS NULL;
CREATE INDEX IF NOT EXISTS by_time ON notes (at);
CREATE VIRTUAL TABLE IF NOT EXISTS words
    USING fts5 (owners, title, labels, details, source, content = '', tokenize = 'ascii');
CREATE VIRTUAL TABLE IF NOT EXISTS stems
    USING fts5 (owners, heading, rest, content = '', tokenize = 'ascii');
CREATE TABLE IF NOT EXISTS passages (row INTEGER PRIMARY KEY, compressed_stems BLOB);
CREATE TABLE IF NOT EXISTS vocabulary (
    word TEXT, stem TEXT, PRIMARY KEY (word, stem)
) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS followed (checksum INTEGER);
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
        """Index new and changed notes, in batches, so that an interruption loses little."""
        self.drop_forgotten(history)
        has_more = True
        while has_more:
            self._execute("BEGIN IMMEDIATE")
            with self.database:
                changed = self._mark_changed(history)
                last = self._catch_up(home, history)
                rows = history.notes_from(last + 1, _BATCH_SIZE)
                for row in rows:
                    self._add(home, *row)
            has_more = _BATCH_SIZE in (changed, len(rows))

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

    def _mark_changed(self, history: History) -> int:
        """Have the next batch of changed notes indexed again, and return their number.

        Their former words find nothing, but stay in the file until the index is remade.
        """
        checksum = history.versions_checksum()
        if self._execute("SELECT checksum FROM followed").fetchall() == [(checksum,)]:
            return 0
        versions = history.later_versions()
        indexed = self._execute("SELECT row, id, version FROM notes WHERE version IS NOT NULL")
        changed = [(row,) for row, id, known in indexed if known != versions.get(id, FIRST_VERSION)]
        batch = changed[:_BATCH_SIZE]
        self.database.executemany("UPDATE notes SET version = NULL WHERE row = ?", batch)
        self.database.executemany("DELETE FROM passages WHERE row = ?", batch)
        self._execute("DELETE FROM followed")
        if batch == changed:
            self._execute("INSERT INTO followed VALUES (?)", (checksum,))
        return len(batch)

    def _catch_up(self, home: Home, history: History) -> int:
        """Index the notes that were not ready last time. Return the highest number indexed."""
        columns = "SELECT number, id, version FROM notes"
        last = self._execute(f"{columns} ORDER BY number DESC LIMIT 1")
        known = sorted({*last, *self._execute(f"{columns} WHERE version IS NULL")})
        for number, id, version in known:
            rows = history.notes_from(number, 1)
            in_ledger = [(row_number, outcome.id) for row_number, _, outcome in rows]
            if in_ledger != [(number, id)]:  # the ledger was rebuilt, so start again
                self._empty()
                return 0
            if not version:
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
        note = (number, outcome.id, deposited_at(outcome), tags, outcome.version if ready else None)
        insert = "REPLACE INTO notes VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)"
        row = self._execute(insert, (*note, kind_of(outcome), site_of(outcome))).lastrowid
        if not ready:
            return
        owner_tags = scan_archive.owner_tags(home.archive / outcome.archive, outcome)
        words, stems, vocabulary = entry_of(load(home, outcome), owner_tags)
        columns = "rowid, owners, title, labels, details, source"
        self._execute(f"INSERT INTO words ({columns}) VALUES (?, ?, ?, ?, ?, ?)", (row, *words))
        values = (row, stems.owners, stems.heading, "".join([stems.details, *stems.passages]))
        self._execute(
            "INSERT INTO stems (rowid, owners, heading, rest) VALUES (?, ?, ?, ?)", values
        )
        compressed = zlib.compress(stems.joined().encode())
        self._execute("INSERT INTO passages VALUES (?, ?)", (row, compressed))
        self.database.executemany("INSERT OR IGNORE INTO vocabulary VALUES (?, ?)", vocabulary)
