"""The FTS5 index: a cache that holds only words, follows the ledger and can always be remade."""

import contextlib
import os
import sqlite3
from collections.abc import Iterable, Iterator
from datetime import datetime
from pathlib import Path

from retenu.home import Home
from retenu.owner.recall import snippets
from retenu.owner.recall.scope import PRIVATE, Scope, tag_keys
from retenu.owner.recall.tokenise import words
from retenu.records.history import History
from retenu.records.outcome import Outcome

NAME = "search-3.sqlite"  # raise the number if the schema, `words` or `tag_key` changes
_BATCH_SIZE = 200
_MAX_RANKED = 1000

# `number` is the ledger's row number. A note that is still being filed is not `ready`: it has a
# row in `notes`, but none in `words` yet.
_SCHEMA = """
CREATE TABLE IF NOT EXISTS notes (
    number INTEGER PRIMARY KEY, id TEXT NOT NULL, at REAL, tags TEXT, ready INTEGER NOT NULL
);
CREATE INDEX IF NOT EXISTS unready ON notes (number) WHERE NOT ready;
CREATE VIRTUAL TABLE IF NOT EXISTS words
    USING fts5 (title, labels, note, source, content = '', tokenize = 'ascii');
"""
_RANK = "bm25(words, 12, 6, 2, 1)"  # the weights of the columns of `words`, in order


class Index:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        self._execute = database.execute

    @classmethod
    @contextlib.contextmanager
    def open(cls, path: Path) -> Iterator["Index"]:
        os.close(os.open(path, os.O_CREAT | os.O_RDONLY, 0o600))
        # The timeout is long because another search may be remaking the index.
        with contextlib.closing(sqlite3.connect(path, 600, isolation_level=None)) as database:
            database.executescript(_SCHEMA)
            yield cls(database)

    def update(self, home: Home, history: History) -> None:
        """Index the new notes, in batches, so that an interrupted update keeps its progress."""
        rows = None
        while rows is None or len(rows) == _BATCH_SIZE:
            self._execute("BEGIN IMMEDIATE")
            with self._database:
                last = self._catch_up(home, history)
                rows = history.notes_from(last + 1, _BATCH_SIZE)
                for row in rows:
                    self._add(home, *row)

    def best(self, wanted: list[str], scope: Scope, limit: int) -> list[str]:
        """The ids of the notes with every wanted phrase, best first; with none, newest first."""
        tag_values = {f"tag{n}": f"<{tag}>" for n, tag in enumerate(scope.required_keys)}
        filters = " AND ".join(
            ["at >= :since AND at < :before", *(f"instr(tags, :{name})" for name in tag_values)]
        )
        if scope.hide_private:
            filters += f" AND NOT instr(tags, '<{PRIVATE}>')"
        match = " ".join(f'"{phrase}"' for phrase in wanted)  # phrases never contain a quote
        values = {"since": scope.since, "before": scope.before, "limit": limit, **tag_values}
        values |= {"match": match, "in_heading": f"{{title labels}}: ({match})"}
        if not wanted:
            query = f"SELECT id FROM notes WHERE ready AND {filters} ORDER BY at DESC LIMIT :limit"
            return [id for (id,) in self._execute(query, values)]

        # Ranking is slow. So among very many matches, rank only the newest ones, and the newest
        # of those that match in their title or labels.
        matching = (
            f"FROM words CROSS JOIN notes ON number = words.rowid WHERE {filters} AND words MATCH"
        )
        newest = f"ORDER BY words.rowid DESC LIMIT max(:limit, {_MAX_RANKED})"
        query = f"""SELECT id {matching} :match AND (
                +words.rowid IN (SELECT number {matching} :match {newest})
                OR +words.rowid IN (SELECT number {matching} :in_heading {newest})
            ) ORDER BY {_RANK}, number DESC LIMIT :limit"""
        return [id for (id,) in self._execute(query, values)]

    def _catch_up(self, home: Home, history: History) -> int:
        """Index the notes that were not ready last time. Return the highest number indexed."""
        last = self._execute("SELECT number, id, ready FROM notes ORDER BY number DESC LIMIT 1")
        unready = self._execute("SELECT number, id, ready FROM notes WHERE NOT ready")
        known = sorted({*last, *unready})
        for number, id, ready in known:
            rows = history.notes_from(number, 1)
            in_ledger = [(row_number, outcome.id) for row_number, _, outcome in rows]
            if in_ledger != [(number, id)]:  # the ledger was rebuilt, so start again
                self._execute("DELETE FROM notes")
                self._execute("INSERT INTO words (words) VALUES ('delete-all')")
                return 0
            if not ready:
                self._add(home, *rows[0])
        return int(known[-1][0]) if known else 0

    def _add(self, home: Home, number: int, state: str, outcome: Outcome) -> None:
        # The archive folder is renamed into place just after the ledger's row is marked done.
        ready = state == "finished" or (home.archive / outcome.archive).is_dir()
        at = datetime.fromisoformat(outcome.at).timestamp()
        row = (number, outcome.id, at, _delimited_tags(outcome.tags), ready)
        self._execute("REPLACE INTO notes VALUES (?, ?, ?, ?, ?)", row)
        if ready:
            column_texts = (
                [outcome.title],
                [*outcome.tags, outcome.why],
                [outcome.source, *snippets.of_note(home, outcome)],
                snippets.of_source(home, outcome),
            )
            texts = (" ".join(" ".join(words(text)) for text in column) for column in column_texts)
            columns = "rowid, title, labels, note, source"
            self._execute(f"INSERT INTO words ({columns}) VALUES (?, ?, ?, ?, ?)", (number, *texts))


def _delimited_tags(tags: Iterable[str]) -> str:
    """Tags as `<one><two>`, so that a substring search matches only a whole tag."""
    return "".join(f"<{key}>" for key in tag_keys(tags))
