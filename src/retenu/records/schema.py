"""The ledger's tables, the states of a row, and the SQL conditions that queries share."""

import sqlite3
from enum import StrEnum, auto

from retenu.records import note_versions

# Format 1 has the same `outcomes` and `links` tables, so the owner's commands read either format.
FORMAT = 2

# Queries write `+kind` where SQLite should use a more selective index than the one on `kind`.
HAS_NOTE = "kind IN ('filed', 'revision')"
# Written as a list because the index on `kind` cannot serve `kind != 'aside'`.
IS_DEPOSIT = "kind IN ('filed', 'revision', 'duplicate', 'dismissed')"

ANCHORS_TABLE = """CREATE TABLE anchors (
    anchor INTEGER, archived_at INTEGER, id TEXT, PRIMARY KEY (anchor, archived_at, id)
) WITHOUT ROWID"""
OWNER_TAGS_TABLE = "CREATE TABLE owner_tags (key TEXT, tag TEXT, UNIQUE (key, tag))"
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
{ANCHORS_TABLE};
CREATE TABLE tags (key TEXT PRIMARY KEY, tag TEXT NOT NULL) WITHOUT ROWID;
{OWNER_TAGS_TABLE};
{";".join(note_versions.STATEMENTS)};
PRAGMA user_version = {FORMAT};
COMMIT;
"""


class RowState(StrEnum):
    """How far the filing of an outcome has got."""

    PENDING = auto()  # its archive folder is staged, and its note may or may not be written
    DONE = auto()  # its note is written, or it needs none; its entry may still be in the inbox
    FINISHED = auto()  # its archive folder has its final name, and its entry has left the inbox
    UNKNOWN = auto()  # any other value, read from a damaged ledger; `verify` reports it

    @classmethod
    def _missing_(cls, value: object) -> "RowState":
        return cls.UNKNOWN


def create_tables(database: sqlite3.Connection) -> None:
    database.executescript(_SCHEMA)


def stored_format(database: sqlite3.Connection) -> int:
    """The format of this ledger, or 0 if it has no tables yet."""
    return int(database.execute("PRAGMA user_version").fetchone()[0])
