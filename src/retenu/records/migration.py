"""Upgrades a ledger that an earlier version wrote."""

import sqlite3
from pathlib import Path

from retenu.records import scan_archive, schema, similarity_index
from retenu.records.outcome import Outcome


def migrate(database: sqlite3.Connection, archive: Path) -> None:
    """Index the hash of each download and the text of each file, which format 1 did not.

    This is one transaction, so a crash leaves a complete ledger of format 1.
    """
    if schema.stored_format(database) == schema.FORMAT:
        return
    with database:
        database.execute("BEGIN IMMEDIATE")
        database.execute("DROP TABLE anchors")
        database.execute(schema.ANCHORS_TABLE)
        for (data,) in database.execute("SELECT json FROM outcomes").fetchall():
            outcome = Outcome.from_json(data)
            database.execute(
                "UPDATE outcomes SET sha256 = ? WHERE id = ?", (outcome.source_sha256, outcome.id)
            )
            folder = scan_archive.folder_of(archive, outcome)
            similarity_index.add(database, outcome, scan_archive.text_to_index(folder, outcome))
        database.execute(f"PRAGMA user_version = {schema.FORMAT}")
