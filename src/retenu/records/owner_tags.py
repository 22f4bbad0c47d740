"""The ledger's table of the tags that the owner has typed, with a deposit or with a repeat."""

import sqlite3
from collections.abc import Iterable

from retenu.records.outcome import Outcome
from retenu.spool.result_kinds import OutcomeKind
from retenu.text.tags import same_tag, tag_key


def in_use(database: sqlite3.Connection, outcome: Outcome, typed: Iterable[str]) -> list[str]:
    """The tags typed with a deposit. Those of a repeat count until they are taken off its note."""
    tags = list(typed)
    if tags and outcome.kind is OutcomeKind.DUPLICATE:
        query = "SELECT json FROM outcomes WHERE id = ?"
        if row := database.execute(query, (outcome.earlier,)).fetchone():
            note = Outcome.from_json(row[0])
            return [tag for tag in tags if not note.was_untagged(tag)]
    return tags


def add(database: sqlite3.Connection, outcome: Outcome, typed: Iterable[str]) -> None:
    rows = [(tag_key(tag), tag) for tag in in_use(database, outcome, typed)]
    database.executemany("INSERT OR IGNORE INTO owner_tags VALUES (?, ?)", rows)


def spelling(database: sqlite3.Connection, tag: str) -> str | None:
    """How the owner first spelt this tag, if they have used it."""
    query = "SELECT tag FROM owner_tags WHERE key = ? ORDER BY rowid"
    used = (str(each) for (each,) in database.execute(query, (tag_key(tag),)).fetchall())
    return next((each for each in used if same_tag(each, tag)), None)
