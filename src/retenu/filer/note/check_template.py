"""Tries a template on made-up notes, so that its faults show before a deposit meets them."""

from dataclasses import replace
from datetime import date
from pathlib import Path

from retenu.filer.note.compose import Note
from retenu.filer.note.locator_links import NoteLinks
from retenu.filer.note.template import NoteTemplate, load
from retenu.records.outcome import Highlight, Outcome
from retenu.spool.card import FORMAT, Card, Document, Part, Point, Synthesis
from retenu.spool.result_kinds import OutcomeKind

_ID = "0" * 12
_TEXT = "One two.\n\n## Three\n\nFour.\n\n## Five\n\nSix.\n"
_URL = "https://example.org/page"


def load_checked(path: Path | None) -> NoteTemplate:
    """The template that NOTE_TEMPLATE names, or the default one."""
    template = load(path)
    if path:
        _try_examples(template)
    return template


def _try_examples(template: NoteTemplate) -> None:
    """On a note that has every value, on one with parts, and on one with as few as can be."""
    at = "2026-01-01T00:00:00+00:00"
    bare = Outcome(_ID, _ID, "", OutcomeKind.FILED, at, "add", "file.txt", "Title", "folder")
    full = replace(
        bare, source=_URL, url=_URL, why="Why", tags=["a"], keywords=["b"], changes=[["c", "d"]]
    )
    full = replace(full, highlights=[Highlight("One two.", 0)])
    document = Document(
        kind="page", text=_TEXT, author="Ada Keeper", published=date(2026, 1, 1), lang="en"
    )
    points = (Point(text="One two.", quote="One two.", offset=0),)
    summary = Synthesis(method="excerpts", summary="One two.")
    examples = [
        (full, document, summary.model_copy(update={"points": points})),
        (full, document, summary.model_copy(update={"parts": (Part(kind="steps", items=points),)})),
        (bare, Document(kind="document", text="One two."), summary),
    ]
    for outcome, source, synthesis in examples:
        card = Card(
            format=FORMAT, deposit=_ID, entry=_ID, sha256=None, document=source, synthesis=synthesis
        )
        try_note(Note(outcome, card, None, template))


def try_note(note: Note) -> None:
    note.properties()
    note.body(NoteLinks(kept=""))
