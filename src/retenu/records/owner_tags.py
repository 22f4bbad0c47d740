"""The ledger's table of the tags that the owner has typed, with a deposit or with a repeat."""

import sqlite3
from collections.abc import Iterable

from retenu.text.tags import same_tag, tag_key


def add(database: sqlite3.Connection, tags: Iterable[str]) -> None:
    rows = [(tag_key(tag), tag) for tag in tags]
    database.executemany("INSERT OR IGNORE INTO owner_tags VALUES (?, ?)", rows)


def spelling(database: sqlite3.Connection, tag: str) -> str | None:
    """How the owner first spelt this tag, if they have used it."""
    query = "SELECT tag FROM owner_tags WHERE key = ? ORDER BY rowid"
    used = (str(each) for (each,) in database.execute(query, (tag_key(tag),)).fetchall())
    return next((each for each in used if same_tag(each, tag)), None)
