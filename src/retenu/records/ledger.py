"""The filer's reads and writes of the ledger, which records what was filed and how far.

The ledger is an index: `retenu verify --rebuild` can remake all of it from the archive.
"""

import contextlib
import os
import sqlite3
from collections.abc import Iterable, Iterator
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from retenu.home import Home
from retenu.records import migration, note_versions, owner_tags, schema, similarity_index
from retenu.records.open_ledger import BUSY_TIMEOUT_SECONDS, open_ledger
from retenu.records.outcome import Outcome
from retenu.records.replace_version import replace_version
from retenu.records.schema import HAS_NOTE, IS_DEPOSIT, RowState
from retenu.spool.deposit import short_id
from retenu.system import durable
from retenu.text.tags import tag_key

# A new deposit is compared with each candidate's whole text, so their number bounds its cost.
_MAX_CANDIDATES = 5
_NO_LIMIT = -1

IndexEntry = tuple[object, ...]  # an outcome's id, then the values that it is looked up by


class Row(NamedTuple):
    state: RowState
    outcome: Outcome


class Ledger:
    """Lists of rows come newest first, unless a method says otherwise."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self.database = database
        # Not WAL: the owner's account must be able to read the ledger without writing beside it.
        database.execute("PRAGMA journal_mode = TRUNCATE")
        database.execute("PRAGMA synchronous = FULL")
        database.execute("PRAGMA temp_store = MEMORY")

    @classmethod
    @contextlib.contextmanager
    def open(cls, home: Home) -> Iterator["Ledger"]:
        """Open the home's ledger, after creating or upgrading it if necessary."""
        with open_ledger(home) as database, contextlib.ExitStack() as stack:
            ledger = cls(database) if database else stack.enter_context(cls.create(home.ledger))
            ledger.migrate(home.archive)
            yield ledger

    @classmethod
    @contextlib.contextmanager
    def create(cls, path: Path) -> Iterator["Ledger"]:
        # SQLite would create the file with mode 644, which masks the access list that lets both
        # the owner's account and the filer's write it.
        os.close(os.open(path, os.O_WRONLY | os.O_CREAT, 0o666))
        with contextlib.closing(sqlite3.connect(path, timeout=BUSY_TIMEOUT_SECONDS)) as database:
            ledger = cls(database)
            schema.create_tables(database)
            durable.sync_folder(path.parent)
            yield ledger

    @classmethod
    def in_memory(cls, copy_of: sqlite3.Connection | None = None) -> "Ledger":
        database = sqlite3.connect(":memory:")
        if copy_of:
            copy_of.backup(database)
        else:
            schema.create_tables(database)
        return cls(database)

    def migrate(self, archive: Path) -> None:
        migration.migrate(self.database, archive)

    # Writing

    def add(self, outcome: Outcome, state: RowState, text: str = "") -> None:
        """Insert an outcome and its index entries. The caller commits."""
        values = (
            outcome.id,
            state,
            outcome.deposit,
            outcome.kind,
            datetime.fromisoformat(outcome.at).timestamp(),
            outcome.fingerprint,
            outcome.source_sha256,
            outcome.to_json(indent=None),
        )
        self.database.execute("INSERT INTO outcomes VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)", values)
        self._index(outcome, text)

    def replace(self, outcome: Outcome, text: str) -> None:
        """Put a tombstone in an outcome's row, or an outcome back. The caller commits."""
        execute, id = self.database.execute, outcome.id
        values = (outcome.kind, outcome.fingerprint, outcome.source_sha256, outcome.to_json(None))
        query = "UPDATE outcomes SET kind = ?, fingerprint = ?, sha256 = ?, json = ? WHERE id = ?"
        execute(query, (*values, id))
        execute("DELETE FROM anchors WHERE id = ?", (id,))
        if not outcome.has_own_note:
            execute("DELETE FROM links WHERE id = ?", (id,))
        self._index(outcome, text)

    def _index(self, outcome: Outcome, text: str) -> None:
        execute = self.database.execute
        note_versions.record(self.database, outcome)
        # The links of a duplicate lead to the note that it repeats.
        if note_id := (outcome.id if outcome.has_own_note else outcome.earlier):
            for link in outcome.links:
                execute("INSERT OR IGNORE INTO links VALUES (?, ?)", (link, note_id))
        self.add_owner_tags(outcome, outcome.owner_tags or ())
        if outcome.has_own_note:
            for tag in outcome.tags_and_keywords:
                execute("INSERT OR IGNORE INTO tags VALUES (?, ?)", (tag_key(tag), tag))
            similarity_index.add(self.database, outcome, text)

    def add_owner_tags(self, outcome: Outcome, typed: Iterable[str]) -> None:
        owner_tags.add(self.database, outcome, typed)

    def begin(self, outcome: Outcome, state: RowState, text: str) -> None:
        """Insert an outcome in its first state, and commit."""
        with self.database:
            self.add(outcome, state, text)

    def advance(self, outcomes: Iterable[Outcome], state: RowState) -> None:
        """Store these outcomes with their new state, in one transaction."""
        with self.database:
            self.database.executemany(
                "UPDATE outcomes SET state = ?, kind = ?, json = ? WHERE id = ?",
                [(state, each.kind, each.to_json(indent=None), each.id) for each in outcomes],
            )

    def replace_version(self, old: Outcome, new: Outcome, archive: Path) -> None:
        with self.database:
            replace_version(self.database, old, new, archive)

    # Following a filing

    def get(self, id: str) -> Row | None:
        return next(iter(self._rows("id = ?", id)), None)

    def free_id(self, id: str) -> str:
        """An unused outcome id. A file dropped twice has the same deposit id both times."""
        while self.get(id):
            id = short_id(id)
        return id

    def of_deposit(self, deposit: str) -> list[Row]:
        return self._rows("deposit = ?", deposit)

    def unfinished(self, deposit: str) -> Row | None:
        rows = self._rows(
            "deposit = ? AND state != ? AND +kind != 'aside'", deposit, RowState.FINISHED
        )
        return rows[0] if rows else None

    def pending(self) -> list[Row]:
        return self._rows(f"{HAS_NOTE} AND state = ?", RowState.PENDING)

    def done_in(self, entry: str) -> list[Outcome]:
        """The outcomes of this inbox entry that are filed, but not yet cleared from the inbox."""
        rows = self._rows(f"{IS_DEPOSIT} AND state = ?", RowState.DONE)
        return [row.outcome for row in rows if row.outcome.entry == entry]

    def done_deposits(self) -> set[str]:
        """The ids of the deposits that are filed, but not yet cleared from the inbox."""
        query = f"SELECT deposit FROM outcomes WHERE {IS_DEPOSIT} AND state = ?"
        return {deposit for (deposit,) in self.database.execute(query, (RowState.DONE,))}

    def latest(self, count: int) -> list[Row]:
        return self._rows("number > (SELECT max(number) FROM outcomes) - ?", count)

    # Finding what was filed before

    def with_bytes(self, sha256: str) -> list[Row]:
        return self._rows("sha256 = ?", sha256)

    def note_for_bytes(self, sha256: str) -> Row | None:
        """The note last made from a file with this hash, or the note that the file repeated."""
        condition = "sha256 = ? AND +kind IN ('filed', 'revision', 'duplicate')"
        for row in self._rows(condition, sha256, limit=1):
            note = row if row.outcome.has_own_note else self.get(row.outcome.earlier or "")
            if note and note.outcome.has_own_note:
                return note
        return None

    def with_text(self, fingerprint: str) -> list[Row]:
        return self._rows(f"fingerprint = ? AND +{HAS_NOTE}", fingerprint, limit=_MAX_CANDIDATES)

    def with_link(self, links: list[str]) -> list[Row]:
        placeholders = ", ".join("?" for _ in links)
        ids = f"SELECT id FROM links WHERE link IN ({placeholders})"
        return self._rows(f"id IN ({ids}) AND +{HAS_NOTE}", *links, limit=_MAX_CANDIDATES)

    def resembling(self, text: str) -> list[Row]:
        """The notes whose text may resemble `text`, the likeliest first."""
        rows = map(self.get, similarity_index.closest_ids(self.database, text, _MAX_CANDIDATES))
        return [row for row in rows if row and row.outcome.has_own_note]

    def known_tag(self, tag: str) -> str | None:
        """How earlier notes spell this tag, if any has it."""
        query = "SELECT tag FROM tags WHERE key = ?"
        row = self.database.execute(query, (tag_key(tag),)).fetchone()
        return str(row[0]) if row else None

    def owners_spelling(self, tag: str) -> str | None:
        return owner_tags.spelling(self.database, tag)

    # Verifying

    def everything(self) -> list[Row]:
        return self._rows("TRUE")

    def corruption(self) -> str | None:
        """The first problem that SQLite's integrity check finds, if there is one."""
        (verdict,) = self.database.execute("PRAGMA integrity_check(1)").fetchone()
        return None if verdict == "ok" else str(verdict)

    def index_entries(self) -> set[IndexEntry]:
        """Every entry through which a repeated deposit is recognised."""
        queries = (
            "SELECT id, deposit, kind, at, fingerprint, sha256 FROM outcomes",
            "SELECT id, link FROM links",
            "SELECT id, anchor FROM anchors",
        )
        return {entry for query in queries for entry in self.database.execute(query)}

    def _rows(self, condition: str, *values: object, limit: int = _NO_LIMIT) -> list[Row]:
        query = f"SELECT state, json FROM outcomes WHERE {condition} ORDER BY number DESC LIMIT ?"
        rows = self.database.execute(query, (*values, limit))
        return [Row(RowState(state), Outcome.from_json(data)) for state, data in rows]
