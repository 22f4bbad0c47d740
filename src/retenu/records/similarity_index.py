"""The ledger's `anchors` table, which finds the notes whose text may resemble a new one.

An anchor is the hash of a few consecutive words. Similar texts share some of their anchors.
"""

import sqlite3
from collections import Counter

from retenu.records.outcome import Outcome
from retenu.text.resemblance import anchors

# Thousands of invoices can share an anchor. Reading only the newest keeps a lookup's cost fixed.
_MAX_NOTES_PER_ANCHOR = 50


def add(database: sqlite3.Connection, outcome: Outcome, text: str) -> None:
    if text:
        rows = [(anchor, outcome.archived_at, outcome.id) for anchor in anchors(text)]
        database.executemany("INSERT INTO anchors VALUES (?, ?, ?)", rows)


def remove(database: sqlite3.Connection, outcome: Outcome, text: str) -> None:
    """Without the text that was indexed, the whole table has to be searched."""
    if text:
        rows = [(anchor, outcome.archived_at, outcome.id) for anchor in anchors(text)]
        query = "DELETE FROM anchors WHERE anchor = ? AND archived_at = ? AND id = ?"
        database.executemany(query, rows)
    else:
        database.execute("DELETE FROM anchors WHERE id = ?", (outcome.id,))


def closest_ids(database: sqlite3.Connection, text: str, count: int) -> list[str]:
    """The ids of the notes that share the most anchors with `text`, the best match first."""
    query = "SELECT id FROM anchors WHERE anchor = ? ORDER BY archived_at DESC LIMIT ?"
    shared_anchors = Counter(
        id
        for anchor in anchors(text)
        for (id,) in database.execute(query, (anchor, _MAX_NOTES_PER_ANCHOR))
    )
    return [id for id, _ in shared_anchors.most_common(count)]
