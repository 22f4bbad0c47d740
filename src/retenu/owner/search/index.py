"""The FTS5 index: a cache of words alone, which follows the ledger and can always be remade."""

import contextlib
import os
import sqlite3
from collections.abc import Iterable, Iterator
from datetime import datetime
from pathlib import Path

from retenu.home import Home
from retenu.owner.search import passages
from retenu.owner.search.tokenise import words
from retenu.records.history import History
from retenu.records.outcome import Outcome
from retenu.text.tags import owners_tag, split_tags, tag_key

NAME = "search-2.sqlite"  # a new number for any change to the schema, `words` or `tag_key`
_BATCH = 200
_MOST_RANKED = 1000

# `number` is the ledger's. A note that is still being filed has a row here, but no words yet.
_SCHEMA = """
CREATE TABLE IF NOT EXISTS notes (
    number INTEGER PRIMARY KEY, id TEXT NOT NULL, at REAL, tags TEXT, ready INTEGER NOT NULL
);
CREATE INDEX IF NOT EXISTS unready ON notes (number) WHERE NOT ready;
CREATE VIRTUAL TABLE IF NOT EXISTS words
    USING fts5 (title, labels, note, source, content = '', tokenize = 'ascii');
"""
_RANK = "bm25(words, 12, 6, 2, 1)"


class Index:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database, self._run = database, database.execute

    @classmethod
    @contextlib.contextmanager
    def open(cls, path: Path) -> Iterator["Index"]:
        os.close(os.open(path, os.O_CREAT | os.O_RDONLY, 0o600))
        # The long wait is for another search that is remaking the index.
        with contextlib.closing(sqlite3.connect(path, 600, isolation_level=None)) as database:
            database.executescript(_SCHEMA)
            yield cls(database)

    def update(self, home: Home, history: History) -> None:
        """In batches, so that an interrupted update keeps what it has done."""
        rows = None
        while rows is None or len(rows) == _BATCH:
            self._run("BEGIN IMMEDIATE")
            with self._database:
                last = self._catch_up(home, history)
                rows = history.notes_from(last + 1, _BATCH)
                for row in rows:
                    self._add(home, *row)

    def best(
        self, wanted: list[str], tags: Iterable[str], since: float, before: float, limit: int
    ) -> list[str]:
        """The ids, best first; with nothing wanted, newest first."""
        marks = {
            f"tag{n}": _tag_marks([tag]) for n, tag in enumerate(map(owners_tag, split_tags(tags)))
        }
        kept = " AND ".join(
            ["at >= :since AND at < :before", *(f"instr(tags, :{x})" for x in marks)]
        )
        match = " ".join(f'"{phrase}"' for phrase in wanted)  # `words` leaves no quote in them
        values = {"since": since, "before": before, "limit": limit, **marks}
        values |= {"match": match, "headed": f"{{title labels}}: ({match})"}
        if not wanted:
            query = f"SELECT id FROM notes WHERE ready AND {kept} ORDER BY at DESC LIMIT :limit"
            return [id for (id,) in self._run(query, values)]

        # Ranking is the dear part. Of very many matches, rank the newest, and the newest of
        # those that match by their title or labels.
        found = f"FROM words CROSS JOIN notes ON number = words.rowid WHERE {kept} AND words MATCH"
        newest = f"ORDER BY words.rowid DESC LIMIT max(:limit, {_MOST_RANKED})"
        query = f"""SELECT id {found} :match AND (
                +words.rowid IN (SELECT number {found} :match {newest})
                OR +words.rowid IN (SELECT number {found} :headed {newest})
            ) ORDER BY {_RANK}, number DESC LIMIT :limit"""
        return [id for (id,) in self._run(query, values)]

    def _catch_up(self, home: Home, history: History) -> int:
        """Add the notes that were not ready last time. Returns the last number that we know."""
        last = self._run("SELECT number, id, ready FROM notes ORDER BY number DESC LIMIT 1")
        unready = self._run("SELECT number, id, ready FROM notes WHERE NOT ready")
        known = sorted({*last, *unready})
        for number, id, ready in known:
            rows = history.notes_from(number, 1)
            if [(row[0], row[2].id) for row in rows] != [(number, id)]:  # a rebuilt ledger
                self._run("DELETE FROM notes")
                self._run("INSERT INTO words (words) VALUES ('delete-all')")
                return 0
            if not ready:
                self._add(home, *rows[0])
        return int(known[-1][0]) if known else 0

    def _add(self, home: Home, number: int, state: str, outcome: Outcome) -> None:
        # Its folder gets its name a moment after the row is marked done.
        ready = state == "finished" or (home.archive / outcome.archive).is_dir()
        at = datetime.fromisoformat(outcome.at).timestamp()
        row = (number, outcome.id, at, _tag_marks(outcome.tags), ready)
        self._run("REPLACE INTO notes VALUES (?, ?, ?, ?, ?)", row)
        if ready:
            parts = (
                [outcome.title],
                [*outcome.tags, outcome.why],
                [outcome.source, *passages.of_note(home, outcome)],
                passages.of_source(home, outcome),
            )
            texts = (" ".join(" ".join(words(text)) for text in part) for part in parts)
            columns = "rowid, title, labels, note, source"
            self._run(f"INSERT INTO words ({columns}) VALUES (?, ?, ?, ?, ?)", (number, *texts))


def _tag_marks(tags: Iterable[str]) -> str:
    return "".join(f"<{tag_key(tag.replace('/', '-'))}>" for tag in tags)
