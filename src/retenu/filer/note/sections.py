"""The Markdown of a note's sections. Every word from a source or a model is escaped."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from retenu.filer.duplicates.revisions import MOST_SHOWN
from retenu.filer.note.locator_links import NoteLinks
from retenu.records.outcome import Outcome
from retenu.spool.card import Card, Point
from retenu.spool.quote_position import Locator
from retenu.spool.result_kinds import OutcomeKind
from retenu.system.text import one_line
from retenu.text.escape import autolink, escape_markdown
from retenu.text.markdown import plain
from retenu.text.translations import Wording

_MAX_SECTIONS = 30
_MAX_SECTION_TITLE = 120
_MAX_WHOLE_MARKDOWN = 100_000  # characters; a longer text cannot fit in a summary
_ESCAPED_NUMBER = re.compile(r"^(\d+)\\([.)]) ")


class Places(NamedTuple):
    """Writes the locators of one note."""

    locator: Locator
    links: NoteLinks
    words: Wording

    def of(self, point: Point, *, under_its_title: bool = False) -> str:
        """Where the note already shows the section's title, the locator does not repeat it."""
        label = self.locator.place(point.offset).label
        if under_its_title and label.startswith("§"):
            label = self.words.source.lower()
        return self.links.locator(label, point.offset, point.quote, self.words)


def changes(outcome: Outcome, words: Wording) -> Iterator[str]:
    for change in outcome.changes[:MOST_SHOWN]:
        before, after = map(escape_markdown, change)
        if before and after:
            yield f"- {words.before} {before}\n  - {words.after} {after}"
        else:
            yield f"- {words.added if after else words.removed} {after or before}"
    if len(outcome.changes) > MOST_SHOWN:
        yield f"- {words.more_changes}"


def caveats(card: Card, note_id: str, words: Wording) -> Iterator[str]:
    """How the summary was made, and what went wrong."""
    synthesis = card.synthesis
    whole = _whole_label(card, words) if synthesis.method == "whole" else ""
    label = {"excerpts": words.excerpts, "whole": whole, "model": words.model}
    remarks = [label[synthesis.method].format(escape_markdown(synthesis.model or "?"))]
    if synthesis.dropped_points:
        remarks.append(words.dropped.format(synthesis.dropped_points))
    yield f"*{' '.join(remarks)}*"
    if synthesis.awaits_model:
        yield words.synthesis_coming.format(note_id)
    if synthesis.model_error:
        yield words.model_failed.format(escape_markdown(synthesis.model_error))


def _whole_label(card: Card, words: Wording) -> str:
    document, summary = card.document, card.synthesis.summary
    if len(document.text) > _MAX_WHOLE_MARKDOWN or len(_letters_and_digits(summary)) < len(
        _letters_and_digits(plain(document.text))
    ):
        return words.beginning
    return words.all_that_was_read if document.unread else words.whole


def key_point(point: Point, places: Places, is_excerpt: bool = False) -> str:
    quoted, place, words = plain(point.quote), places.of(point), places.words
    warning = f" {words.unsourced}" if point.unsourced_figure else ""
    warning += f" {words.unsupported}" if point.unsupported else ""
    bullet = f"- **{escape_markdown(point.label)}**{words.colon}" if point.label else "-"
    # A point that only repeats its quote is shown once, with the source's own punctuation.
    if is_excerpt or _letters_and_digits(point.text) in ("", _letters_and_digits(quoted)):
        shown = (point.text or quoted) if is_excerpt else (quoted or point.text)
        return f"{bullet} {escape_markdown(shown)} ({place}){warning}"
    text = escape_markdown(point.text)
    return f"{bullet} {text}{warning}\n  > {escape_markdown(quoted)} ({place})"


def outline(places: Places) -> Iterator[str]:
    """The two highest levels of headings, or only the highest if that would be too long."""
    locator, links, words = places
    levels = sorted({section.level for section in locator.sections})[:2]
    shown = [section for section in locator.sections if section.level in levels]
    top = [section for section in shown if section.level == levels[0]]
    if len(shown) > _MAX_SECTIONS and len(top) > 2:
        shown = top
    if len(shown) < 2:
        return
    has_parent = False
    for section in shown[:_MAX_SECTIONS]:
        indent = "  " if has_parent and section.level != levels[0] else ""
        has_parent |= section.level == levels[0]
        place = locator.marked(section.offset)
        where = f" ({links.locator(place.label, section.offset, '', words)})" if place else ""
        yield f"{indent}- {_section_title(section.title)}{where}"
    if len(shown) > _MAX_SECTIONS:
        yield f"- … {words.more.format(len(shown) - _MAX_SECTIONS)}"


def references(
    outcome: Outcome, card: Card, saved_from: str | None, links: NoteLinks, words: Wording
) -> Iterator[str]:
    address = deposited_address(outcome)
    source = autolink(address) if address else escape_markdown(outcome.source)
    lines = [
        (words.deposited, source),
        (words.saved_from, saved_from and autolink(saved_from)),
        (
            words.revises if outcome.kind == OutcomeKind.REVISION else words.resembles,
            links.earlier,
        ),
        (words.kept, links.kept),
        (words.original, links.original),
        (words.archive, escape_markdown(f"archive/{outcome.archive}")),
        *((words.unread, escape_markdown(part)) for part in card.document.unread),
    ]
    return (f"- {label} {text}" for label, text in lines if text)


def deposited_address(outcome: Outcome) -> str | None:
    """The link as the owner typed it, unless that was without its scheme."""
    is_whole = outcome.source.lower().startswith(("http://", "https://"))
    return outcome.source if outcome.url and is_whole else outcome.url


def _section_title(title: str) -> str:
    """A no-break space keeps "1. Introduction" from starting a list, with no backslash."""
    return _ESCAPED_NUMBER.sub("\\1\\2\u00a0", escape_markdown(one_line(title, _MAX_SECTION_TITLE)))


def _letters_and_digits(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))
