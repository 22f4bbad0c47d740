"""The ledger: what was filed, and how far. All of it can be remade from the archive."""

import contextlib
import os
import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from retenu.home import Home
from retenu.records import scan_archive
from retenu.records.open_ledger import FORMAT, HAS_NOTE, open_ledger
from retenu.records.outcome import Outcome
from retenu.spool.deposit import short_id
from retenu.system import durable
from retenu.text import resemblance
from retenu.text.tags import tag_key

PENDING, DONE, FINISHED = "pending", "done", "finished"
# A list, because the index on kind cannot serve `kind != 'aside'`.
_NOT_ASIDE = "kind IN ('filed', 'revision', 'duplicate', 'dismissed')"

# These keep a deposit's cost the same beside thousands of invoices with the same terms.
_CANDIDATES = 5
_NOTES_PER_ANCHOR = 50

_ANCHORS_TABLE = """CREATE TABLE anchors (
    anchor INTEGER, archived_at INTEGER, id TEXT, PRIMARY KEY (anchor, archived_at, id)
) WITHOUT ROWID"""
_SCHEMA = f"""
BEGIN;
CREATE TABLE outcomes (
    number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, state TEXT NOT NULL,
    deposit TEXT NOT NULL, kind TEXT NOT NULL, at REAL NOT NULL,
    fingerprint TEXT, sha256 TEXT, json BLOB NOT NULL
);
CREATE INDEX by_deposit ON outcomes (deposit);
CREATE INDEX by_time ON outcomes (at);
CREATE INDEX by_kind ON outcomes (kind, state);
CREATE INDEX by_fingerprint ON outcomes (fingerprint);
CREATE INDEX by_sha256 ON outcomes (sha256);
CREATE TABLE links (link TEXT, id TEXT, PRIMARY KEY (link, id)) WITHOUT ROWID;
{_ANCHORS_TABLE};
CREATE TABLE tags (key TEXT PRIMARY KEY, tag TEXT NOT NULL) WITHOUT ROWID;
PRAGMA user_version = {FORMAT};
COMMIT;
"""


class Row(NamedTuple):
    state: str
    outcome: Outcome


class Ledger:
    def __init__(self, database: sqlite3.Connection) -> None:
        self.database = database
        # Not WAL: the owner's account must be able to read the ledger without writing beside it.
        database.execute("PRAGMA journal_mode = TRUNCATE")
        database.execute("PRAGMA synchronous = FULL")
        database.execute("PRAGMA temp_store = MEMORY")

    @classmethod
    @contextlib.contextmanager
    def open(cls, home: Home) -> Iterator["Ledger"]:
        with open_ledger(home) as database, contextlib.ExitStack() as stack:
            ledger = cls(database) if database else stack.enter_context(cls.create(home.ledger))
            ledger.migrate(home.archive)
            yield ledger

    @classmethod
    @contextlib.contextmanager
    def create(cls, path: Path) -> Iterator["Ledger"]:
        # SQLite's own 0644 would shut out the filer's account after the owner's rebuild.
        path.open("ab").close()
        # SQLite's own mode, 644, would mask the access list that lets a second account write.
        os.close(os.open(path, os.O_WRONLY | os.O_CREAT, 0o666))
        with contextlib.closing(sqlite3.connect(path, timeout=30)) as database:
            ledger = cls(database)
            database.executescript(_SCHEMA)
            durable.sync_folder(path.parent)
            yield ledger

    @classmethod
    def in_memory(cls, copy_of: sqlite3.Connection | None = None) -> "Ledger":
        database = sqlite3.connect(":memory:")
        if copy_of:
            copy_of.backup(database)
        else:
            database.executescript(_SCHEMA)
        return cls(database)

    def migrate(self, archive: Path) -> None:
        """Format 1 indexed neither a download's bytes nor a file's text.

        It is one transaction: after a crash the ledger is still of format 1, and whole.
        """
        if self._format() == FORMAT:
            return
        run = self.database.execute
        with self.database:
            run("BEGIN IMMEDIATE")
            run("DROP TABLE anchors")
            run(_ANCHORS_TABLE)
            for _, outcome in self.everything():
                values = (outcome.source_sha256, outcome.id)
                run("UPDATE outcomes SET sha256 = ? WHERE id = ?", values)
                self._index_text(
                    outcome,
                    scan_archive.text_to_index(scan_archive.folder_of(archive, outcome), outcome),
                )
            run(f"PRAGMA user_version = {FORMAT}")

    def add(self, outcome: Outcome, state: str, text: str = "") -> None:
        """Within the caller's transaction."""
        run, id = self.database.execute, outcome.id
        at = datetime.fromisoformat(outcome.at).timestamp()
        columns = (id, state, outcome.deposit, outcome.kind, at, outcome.fingerprint)
        values = (*columns, outcome.source_sha256, outcome.to_json())
        run("INSERT INTO outcomes VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)", values)
        owner = id if outcome.has_own_note else outcome.earlier
        for link in outcome.links if owner else ():
            run("INSERT OR IGNORE INTO links VALUES (?, ?)", (link, owner))
        if outcome.has_own_note:
            for tag in outcome.tags:
                run("INSERT OR IGNORE INTO tags VALUES (?, ?)", (tag_key(tag), tag))
            self._index_text(outcome, text)

    def begin(self, outcome: Outcome, state: str, text: str) -> None:
        with self.database:
            self.add(outcome, state, text)

    def advance(self, outcomes: Iterable[Outcome], state: str) -> None:
        with self.database:
            self.database.executemany(
                "UPDATE outcomes SET state = ?, kind = ?, json = ? WHERE id = ?",
                [(state, each.kind, each.to_json(), each.id) for each in outcomes],
            )

    def get(self, id: str) -> Row | None:
        return next(iter(self._rows("id = ?", id)), None)

    def free_id(self, id: str) -> str:
        """A file dropped again comes with the same id, and its outcome needs another."""
        while self.get(id):
            id = short_id(id)
        return id

    def of_deposit(self, deposit: str) -> list[Row]:
        """Newest first, like all the lists here."""
        return self._rows("deposit = ?", deposit)

    def unfinished(self, deposit: str) -> Row | None:
        rows = self._rows("deposit = ? AND state != ? AND +kind != 'aside'", deposit, FINISHED)
        return rows[0] if rows else None

    def pending(self) -> list[Row]:
        return self._rows(f"{HAS_NOTE} AND state = ?", PENDING)

    def done_in(self, entry: str) -> list[Outcome]:
        """What is filed from that entry of the inbox, but not yet cleared away."""
        rows = self._rows(f"{_NOT_ASIDE} AND state = ?", DONE)
        return [row.outcome for row in rows if row.outcome.entry == entry]

    def done_deposits(self) -> set[str]:
        """The ids of the deposits that are filed, but not yet cleared away."""
        rows = self.database.execute(
            f"SELECT deposit FROM outcomes WHERE {_NOT_ASIDE} AND state = ?", (DONE,)
        )
        return {deposit for (deposit,) in rows}

    def latest(self, count: int) -> list[Row]:
        return self._rows("number > (SELECT max(number) FROM outcomes) - ?", count)

    def everything(self) -> list[Row]:
        return self._rows("1")

    def with_bytes(self, sha256: str) -> list[Row]:
        return self._rows("sha256 = ?", sha256)

    def note_for_bytes(self, sha256: str) -> Row | None:
        """The note that these bytes last gave, or were last found to repeat."""
        condition = "sha256 = ? AND +kind IN ('filed', 'revision', 'duplicate')"
        for row in self._rows(condition, sha256, limit=1):
            note = row if row.outcome.has_own_note else self.get(row.outcome.earlier or "")
            if note and note.outcome.has_own_note:
                return note
        return None

    def with_text(self, fingerprint: str) -> list[Row]:
        return self._rows(f"fingerprint = ? AND +{HAS_NOTE}", fingerprint, limit=_CANDIDATES)

    def with_link(self, links: list[str]) -> list[Row]:
        ids = f"SELECT id FROM links WHERE link IN ({_marks(links)})"
        return self._rows(f"id IN ({ids}) AND +{HAS_NOTE}", *links, limit=_CANDIDATES)

    def resembling(self, text: str) -> list[Row]:
        """The notes that share most anchors with it, the likeliest first."""
        query = "SELECT id FROM anchors WHERE anchor = ? ORDER BY archived_at DESC LIMIT ?"
        shared = Counter(
            id
            for anchor in resemblance.anchors(text)
            for (id,) in self.database.execute(query, (anchor, _NOTES_PER_ANCHOR))
        )
        rows = (self.get(id) for id, _ in shared.most_common(_CANDIDATES))
        return [row for row in rows if row and row.outcome.has_own_note]

    def known_tag(self, tag: str) -> str | None:
        row = self.database.execute("SELECT tag FROM tags WHERE key = ?", (tag_key(tag),))
        return next((str(known) for (known,) in row), None)

    def _format(self) -> int:
        return int(self.database.execute("PRAGMA user_version").fetchone()[0])

    def _index_text(self, outcome: Outcome, text: str) -> None:
        anchors = resemblance.anchors(text) if text else []
        rows = [(anchor, outcome.archived_at, outcome.id) for anchor in anchors]
        self.database.executemany("INSERT INTO anchors VALUES (?, ?, ?)", rows)

    def _rows(self, condition: str, *values: object, limit: int = -1) -> list[Row]:
        query = f"SELECT state, json FROM outcomes WHERE {condition} ORDER BY number DESC"
        rows = self.database.execute(f"{query} LIMIT ?", (*values, limit))
        return [Row(state, Outcome.from_json(data)) for state, data in rows]


def _marks(values: list[str] | list[int]) -> str:
    return ", ".join("?" * len(values))
