"""A note and its source, as data. Only the source's `html` is markup; the rest is shown as text."""

import os
import re
import zlib
from functools import partial
from typing import Any

from retenu.home import Home
from retenu.owner.recall.facets import kind_of, site_of
from retenu.owner.recall.meaning.similarity import Meaning
from retenu.owner.recall.memory import Memory, remembered
from retenu.owner.recall.note_places import NotePlaces
from retenu.owner.recall.scope import EVERYTHING
from retenu.owner.web_page.reading.files import Files, can_be_shown, original_name
from retenu.owner.web_page.reading.inline_html import Marked
from retenu.owner.web_page.reading.source_html import source_html
from retenu.records.forgetting.manifest import Manifest
from retenu.records.history import History
from retenu.records.outcome import Highlight, Outcome
from retenu.spool.card import Point
from retenu.spool.links.recognise_url import without_password
from retenu.spool.quote_position import Locator
from retenu.system.text import one_line
from retenu.text.find_passage import Span
from retenu.text.markdown import plain
from retenu.text.tags import is_private

_MAX_TITLE = 300


def note(home: Home, id: str, meaning: Meaning | None) -> dict[str, Any]:
    if forgotten := _forgotten(home, id):
        return forgotten
    memory = remembered(home, id)
    outcome, synthesis, locator = memory.outcome, memory.synthesis, memory.locator()
    with History.open(home) as history:
        earlier = history.get(outcome.earlier or "")
    related = meaning.related(outcome.id, EVERYTHING) if meaning else []
    highlights = sorted(outcome.highlights, key=lambda each: (each.offset is None, each.offset))
    return (
        _heading(memory)
        | _place(home, outcome)
        | {
            "reasons": outcome.all_reasons,
            "tags": outcome.tags,
            "keywords": outcome.keywords,
            "privateTags": list(filter(is_private, outcome.tags_and_keywords)),
            "summary": synthesis.summary,
            "model": synthesis.model if synthesis.method == "model" else None,
            "awaitsModel": synthesis.awaits_model,
            "modelError": synthesis.model_error,
            "unread": memory.document.unread,
            "changes": outcome.changes,
            "highlights": [_highlight(each, locator) for each in highlights],
            "parts": [
                {"kind": part.kind, "items": [_point(item, locator) for item in part.items]}
                for part in synthesis.parts
            ],
            "points": [_point(point, locator) for point in synthesis.points],
            "earlier": _link(earlier) if earlier and earlier.has_own_note else None,
            "related": [_link(each) for each in related],
        }
    )


def source(home: Home, files: Files, id: str, target: Span) -> dict[str, Any]:
    if forgotten := _forgotten(home, id):
        return forgotten
    memory = remembered(home, id)
    marked = [
        Marked(each.offset, each.offset + len(each.text), "highlight")
        for each in memory.outcome.highlights
        if each.offset is not None
    ]
    address = partial(files.address, memory.outcome.id)
    return _heading(memory) | {
        "html": source_html(memory, [*marked, Marked(*target, "target")], address),
        "checksum": text_checksum(memory.text),
    }


def text_checksum(text: str) -> int:
    """Sent back with a selection, whose offsets would be wrong after a redo changed the text."""
    return zlib.crc32(text.encode())


def _forgotten(home: Home, id: str) -> dict[str, Any] | None:
    with History.open(home) as history:
        outcome = history.get(id)
    if not outcome or not outcome.forgotten_with:
        return None
    folder = home.forgotten / outcome.forgotten_with
    manifest = Manifest.read(folder)
    return {
        "id": outcome.forgotten_with,
        "forgotten": True,
        "folder": one_line(str(folder)) if manifest else None,
        "left": [one_line(sentence) for sentence in manifest.left] if manifest else [],
    }


def _heading(memory: Memory) -> dict[str, Any]:
    outcome, document = memory.outcome, memory.document
    url, original = outcome.url or document.saved_from or "", original_name(outcome)
    return _link(outcome) | {
        "at": outcome.at,
        "source": one_line(without_password(outcome.source)),
        "url": without_password(url) if re.match("https?://", url, re.I) else None,
        "kind": kind_of(outcome),
        "site": site_of(outcome),
        "author": document.author,
        "published": document.published.isoformat() if document.published else None,
        "lang": document.lang,
        "hasOriginal": bool(original),
        "canOpenOriginal": can_be_shown(original or ""),
    }


def _place(home: Home, outcome: Outcome) -> dict[str, Any]:
    """Under `install` the page cannot see a vault outside the home, so it misses no note there."""
    filed = outcome.note_in(home.root)
    place = NotePlaces(home).current(outcome) if os.access(home.vault, os.R_OK) else filed
    return {"place": one_line(place or filed or ""), "isMissing": not place}


def _link(outcome: Outcome) -> dict[str, Any]:
    return {"id": outcome.id, "title": one_line(outcome.title, _MAX_TITLE)}


def _passage(quote: str, offset: int, locator: Locator) -> dict[str, Any]:
    return {"from": offset, "to": offset + len(quote), "locator": locator.place(offset).label}


def _highlight(highlight: Highlight, locator: Locator) -> dict[str, Any]:
    place = {} if highlight.offset is None else _passage(highlight.text, highlight.offset, locator)
    return {"text": plain(highlight.text), **place}


def _point(point: Point, locator: Locator) -> dict[str, Any]:
    quote = plain(point.quote)
    text = point.text or quote
    return _passage(point.quote, point.offset, locator) | {
        "text": text,
        "quote": None if _letters(text) == _letters(quote) else quote,
        "label": point.label,
        "isDoubtful": point.unsupported or point.unsourced_figure,
    }


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))
