"""Puts a note's new version in its row of the ledger, and brings the indexes into line."""

import json
import sqlite3
from collections.abc import Iterator
from pathlib import Path

from retenu.records import note_versions, owner_tags, scan_archive, similarity_index
from retenu.records.outcome import TEXT_FILE, Outcome
from retenu.spool.result_kinds import OutcomeKind
from retenu.text.tags import tag_key


def replace_version(
    database: sqlite3.Connection, old: Outcome, new: Outcome, archive: Path
) -> None:
    """The caller commits."""
    folder = scan_archive.folder_of(archive, new)
    database.execute(
        "UPDATE outcomes SET fingerprint = ?, sha256 = ?, json = ? WHERE id = ?",
        (new.fingerprint, new.source_sha256, new.to_json(indent=None), new.id),
    )
    note_versions.record(database, new)
    links = [(link, new.id) for link in new.links]
    database.executemany("INSERT OR IGNORE INTO links VALUES (?, ?)", links)
    if new.current_file(TEXT_FILE) != old.current_file(TEXT_FILE):
        similarity_index.remove(database, old, scan_archive.text_to_index(folder, old))
        similarity_index.add(database, new, scan_archive.text_to_index(folder, new))

    for tag in set(old.tags_and_keywords) - set(new.tags_and_keywords):
        users = _outcomes_naming(database, tag)
        if not any(each.has_own_note and tag in each.tags_and_keywords for each in users):
            database.execute("DELETE FROM tags WHERE key = ? AND tag = ?", (tag_key(tag), tag))
    tags = [(tag_key(tag), tag) for tag in new.tags_and_keywords]
    database.executemany("INSERT OR IGNORE INTO tags VALUES (?, ?)", tags)
    _replace_owner_tags(database, old, new, archive)


def _replace_owner_tags(
    database: sqlite3.Connection, old: Outcome, new: Outcome, archive: Path
) -> None:
    def typed(outcome: Outcome) -> list[str]:
        return scan_archive.owner_tags(scan_archive.folder_of(archive, outcome), outcome)

    repeats = []
    if new.untagged != old.untagged:
        repeats = [x for x in _outcomes_naming(database, new.id) if x.kind is OutcomeKind.DUPLICATE]
    for tag in {tag for each in (old, *repeats) for tag in typed(each)} - set(typed(new)):
        users = _outcomes_naming(database, tag)
        if not any(tag in owner_tags.in_use(database, each, typed(each)) for each in users):
            database.execute("DELETE FROM owner_tags WHERE tag = ?", (tag,))
    for each in (new, *repeats):
        owner_tags.add(database, each, typed(each))


def _outcomes_naming(database: sqlite3.Connection, text: str) -> Iterator[Outcome]:
    """Those whose JSON has this string anywhere, which is far quicker than parsing them all."""
    quoted = json.dumps(text, ensure_ascii=False).encode()
    rows = database.execute("SELECT json FROM outcomes WHERE instr(json, ?)", (quoted,)).fetchall()
    return (Outcome.from_json(data) for (data,) in rows)
