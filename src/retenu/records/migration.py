"""Upgrades a ledger that an earlier version wrote."""

import sqlite3
from pathlib import Path

from retenu.records import note_versions, owner_tags, scan_archive, schema, similarity_index
from retenu.records.outcome import Outcome


def migrate(database: sqlite3.Connection, archive: Path) -> None:
    """Add what the ledger lacks in one transaction, so that a crash leaves it as it was."""
    is_current = schema.stored_format(database) == schema.FORMAT
    query = "SELECT count(*) FROM sqlite_master WHERE name = 'owner_tags'"
    (has_owner_tags,) = database.execute(query).fetchone()
    has_versions = note_versions.exists(database)
    if is_current and has_owner_tags and has_versions:
        return
    with database:
        database.execute("BEGIN IMMEDIATE")
        rows = database.execute("SELECT json FROM outcomes ORDER BY number").fetchall()
        outcomes = [Outcome.from_json(data) for (data,) in rows]
        if not is_current:
            _index_downloads_and_files(database, archive, outcomes)
        if not has_owner_tags:
            _index_owner_tags(database, archive, outcomes)
        if not has_versions:
            _index_versions(database, outcomes)
        database.execute(f"PRAGMA user_version = {schema.FORMAT}")


def _index_downloads_and_files(
    database: sqlite3.Connection, archive: Path, outcomes: list[Outcome]
) -> None:
    """Format 1 indexed neither the hash of a download nor the text of a file."""
    database.execute("DROP TABLE anchors")
    database.execute(schema.ANCHORS_TABLE)
    for outcome in outcomes:
        database.execute(
            "UPDATE outcomes SET sha256 = ? WHERE id = ?", (outcome.source_sha256, outcome.id)
        )
        folder = scan_archive.folder_of(archive, outcome)
        similarity_index.add(database, outcome, scan_archive.text_to_index(folder, outcome))


def _index_owner_tags(database: sqlite3.Connection, archive: Path, outcomes: list[Outcome]) -> None:
    database.execute(schema.OWNER_TAGS_TABLE)
    for outcome in outcomes:
        folder = scan_archive.folder_of(archive, outcome)
        owner_tags.add(database, outcome, scan_archive.owner_tags(folder, outcome))


def _index_versions(database: sqlite3.Connection, outcomes: list[Outcome]) -> None:
    for statement in note_versions.STATEMENTS:
        database.execute(statement)
    for outcome in outcomes:
        note_versions.record(database, outcome)
