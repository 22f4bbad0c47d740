"""Composes a note. Every word from a source or a model is escaped."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from retenu.filer.duplicates.revisions import MOST_SHOWN
from retenu.filer.note.front_matter import Value, escape_property, escape_property_link
from retenu.filer.note.locator_links import NoteLinks, link
from retenu.records.outcome import Outcome
from retenu.spool.card import Card, Point
from retenu.spool.quote_position import Locator
from retenu.spool.result_kinds import OutcomeKind
from retenu.system.text import one_line
from retenu.text.escape import escape_markdown
from retenu.text.markdown import plain
from retenu.text.translations import Wording, wording

_MAX_SECTIONS = 30
_MAX_SECTION_TITLE = 120
_MAX_WHOLE_MARKDOWN = 100_000  # characters; a longer text cannot fit in a summary


@dataclass(frozen=True)
class Note:
    outcome: Outcome
    card: Card
    original: Path | None  # in the archive

    @property
    def lang(self) -> str | None:
        return self.card.synthesis.lang or self.card.document.lang

    @property
    def saved_from(self) -> str | None:
        """The address that a file claims, unless the owner gave one."""
        return None if self.outcome.url else self.card.document.saved_from

    def properties(self) -> dict[str, Value]:
        outcome, document, synthesis = self.outcome, self.card.document, self.card.synthesis
        summariser = synthesis.model if synthesis.method == "model" else synthesis.method
        escape_source = escape_property_link if outcome.url or self.saved_from else escape_property
        return {
            "title": escape_property(outcome.title),
            "source": escape_source(self.saved_from or outcome.source),
            "author": escape_property(document.author) if document.author else None,
            "published": document.published,
            "deposited": datetime.fromisoformat(outcome.at),
            "lang": self.lang,
            "tags": outcome.tags,
            "keywords": outcome.keywords or None,
            "summarised_by": escape_property(summariser or "model"),
            "retenu_id": outcome.id,
        }

    def body(self, links: NoteLinks) -> str:
        """The note's Markdown, without its properties."""
        words, synthesis = wording(self.lang), self.card.synthesis
        locator = Locator(self.card.document, self.lang)
        points = [self._point(point, locator, links, words) for point in synthesis.points]
        sections = {
            words.changed: "\n".join(self._changes(words)),
            words.summary: "\n\n".join(self._summary(words)),
            words.points: "\n".join(points),
            words.outline: "\n".join(self._outline(locator, links, words)),
            words.source: "\n".join(self._source(words, links)),
        }
        blocks = []
        if self.outcome.why:
            blocks.append(f"**{words.why}** {escape_markdown(self.outcome.why)}")
        blocks += [f"## {heading}\n{text}" for heading, text in sections.items() if text]
        return "\n\n".join(blocks) + "\n"

    def _changes(self, words: Wording) -> Iterator[str]:
        for change in self.outcome.changes[:MOST_SHOWN]:
            before, after = map(escape_markdown, change)
            if before and after:
                yield f"- {words.before} {before}\n  - {words.after} {after}"
            else:
                yield f"- {words.added if after else words.removed} {after or before}"
        if len(self.outcome.changes) > MOST_SHOWN:
            yield f"- {words.more_changes}"

    def _summary(self, words: Wording) -> Iterator[str]:
        synthesis = self.card.synthesis
        yield from filter(None, map(escape_markdown, synthesis.summary.split("\n")))
        whole = self._whole_label(words) if synthesis.method == "whole" else ""
        label = {"excerpts": words.excerpts, "whole": whole, "model": words.model}
        remarks = [label[synthesis.method].format(escape_markdown(synthesis.model or "?"))]
        if synthesis.dropped_points:
            remarks.append(words.dropped.format(synthesis.dropped_points))
        yield f"*{' '.join(remarks)}*"
        if synthesis.model_error:
            yield words.model_failed.format(escape_markdown(synthesis.model_error))

    def _whole_label(self, words: Wording) -> str:
        document, summary = self.card.document, self.card.synthesis.summary
        if len(document.text) > _MAX_WHOLE_MARKDOWN or len(_letters_and_digits(summary)) < len(
            _letters_and_digits(plain(document.text))
        ):
            return words.beginning
        return words.all_that_was_read if document.unread else words.whole

    def _point(self, point: Point, locator: Locator, links: NoteLinks, words: Wording) -> str:
        quoted = plain(point.quote)
        place = links.locator(locator.place(point.offset).label, point.offset, point.quote, words)
        warning = f" {words.unsourced}" if point.unsourced_figure else ""
        warning += f" {words.unsupported}" if point.unsupported else ""
        # A point that only repeats its quote is shown once.
        if _letters_and_digits(point.text) in ("", _letters_and_digits(quoted)):
            return f"- {escape_markdown(point.text or quoted)} ({place}){warning}"
        return f"- {escape_markdown(point.text)}{warning}\n  > {escape_markdown(quoted)} ({place})"

    def _outline(self, locator: Locator, links: NoteLinks, words: Wording) -> Iterator[str]:
        """The two highest levels of headings, or only the highest if that would be too long."""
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
            yield f"{indent}- {escape_markdown(one_line(section.title, _MAX_SECTION_TITLE))}{where}"
        if len(shown) > _MAX_SECTIONS:
            yield f"- … {words.more.format(len(shown) - _MAX_SECTIONS)}"

    def _source(self, words: Wording, links: NoteLinks) -> Iterator[str]:
        outcome = self.outcome
        source = (
            link(outcome.source, outcome.url) if outcome.url else escape_markdown(outcome.source)
        )
        lines = [
            (words.deposited, source),
            (words.saved_from, self.saved_from and link(self.saved_from, self.saved_from)),
            (
                words.revises if outcome.kind == OutcomeKind.REVISION else words.resembles,
                links.earlier,
            ),
            (words.kept, links.kept),
            (words.original, links.original),
            (words.archive, escape_markdown(f"archive/{outcome.archive}")),
            *((words.unread, escape_markdown(part)) for part in self.card.document.unread),
        ]
        return (f"- {label} {text}" for label, text in lines if text)


def _letters_and_digits(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))
