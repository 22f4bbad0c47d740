"""Fills in NOTE_FOLDER for one note."""

from collections.abc import Sequence
from urllib.parse import urlsplit

from retenu.filer.note.compose import Note
from retenu.filer.note.file_names import folded, legal_name
from retenu.text.folder_pattern import FIELD, SOURCES


def folder_names(pattern: Sequence[str], note: Note) -> list[str]:
    """One legal name for each level. No value can add a level or leave one."""
    if not pattern:
        return []
    outcome = note.outcome
    year, month, day = outcome.at[:10].split("-")
    values = {
        "year": year,
        "month": month,
        "day": day,
        "tag": outcome.tags[0].replace("/", "-") if outcome.tags else "untagged",
        "site": (urlsplit(outcome.url or "").hostname or "files").removeprefix("www."),
        "kind": note.card.document.kind,
    }
    names = [legal_name(FIELD.sub(lambda field: values[field[1]], level)) for level in pattern]
    if folded(names[0]) == SOURCES:
        names[0] = f"_{names[0]}"
    return names
