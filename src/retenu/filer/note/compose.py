"""Composes a note, by giving its values to a template. docs/notes.md lists them."""

import functools
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from retenu.filer.note import later_words, parts_by_source_kind, sections
from retenu.filer.note.locator_links import NoteLinks
from retenu.filer.note.template import NoteTemplate, load
from retenu.filer.note.value_types import Address, Markdown, Value
from retenu.records.outcome import CARD_FILE, TEXT_FILE, Outcome
from retenu.spool.card import Card
from retenu.spool.quote_position import Locator
from retenu.system.text import one_line
from retenu.text.escape import escape_markdown
from retenu.text.translations import wording

_ID_PROPERTY = "retenu_id"


@dataclass(frozen=True)
class Note:
    outcome: Outcome
    card: Card
    original: Path | None  # in the archive
    template: NoteTemplate = field(default_factory=lambda: load(None))

    @property
    def lang(self) -> str | None:
        return self.card.synthesis.lang or self.card.document.lang

    @property
    def saved_from(self) -> str | None:
        """The address that a file claims, unless the owner gave one."""
        return None if self.outcome.url else self.card.document.saved_from

    def properties(self) -> dict[str, Value]:
        """The id is added to those of any template, since it is how a moved note is found."""
        values = self._texts() | self._blocks(NoteLinks(kept=""))
        return self.template.properties(values) | {_ID_PROPERTY: self.outcome.id}

    def body(self, links: NoteLinks) -> str:
        """The note's Markdown, without its properties."""
        body = self.template.body(self._texts() | self._blocks(links))
        return body + "".join(f"\n{each}\n" for each in self._left_out_by_template(links))

    def addition(self, old: Outcome, links: NoteLinks) -> str:
        """The dated section for a note that the owner has edited: all that is new since `old`."""
        places = self._places(links)
        pieces = [later_words.dated_heading(self.outcome, places.words)]
        pieces += later_words.additions(old, self.outcome, places)
        if any(old.current_file(x) != self.outcome.current_file(x) for x in (CARD_FILE, TEXT_FILE)):
            pieces += self._synthesis(links)
        return "\n\n".join(pieces) + "\n" if len(pieces) > 1 else ""  # no heading over nothing

    def _synthesis(self, links: NoteLinks) -> Iterator[str]:
        """The summary and key points, with headings one level below the dated one."""
        words, blocks = wording(self.lang), self._blocks(links)
        yield f"### {words.summary}"
        yield from filter(None, map(escape_markdown, self.card.synthesis.summary.split("\n")))
        yield str(blocks["caveats"])
        places = self._places(links)
        yield from (
            "#" + parts_by_source_kind.section(part, places) for part in self.card.synthesis.parts
        )
        if blocks["points"]:
            yield f"### {words.points}\n{blocks['points']}"
        if links.kept:
            yield f"{words.kept} {links.kept}"

    def _left_out_by_template(self, links: NoteLinks) -> Iterator[str]:
        """Later reasons and highlights end the note if the template has no place for them."""
        outcome, names, places = self.outcome, self.template.names, self._places(links)
        if names.isdisjoint(("why", "reasons")):
            yield from later_words.reasons(outcome.reasons, places.words)
        if outcome.highlights and "highlights" not in names:
            marked = later_words.highlights(outcome.highlights, places)
            yield f"## {places.words.highlights}\n{marked}"

    def _places(self, links: NoteLinks) -> sections.Places:
        return sections.Places(self._locator, links, wording(self.lang))

    @functools.cached_property
    def _locator(self) -> Locator:
        return Locator(self.card.document, self.lang)

    def _texts(self) -> dict[str, object]:
        """These are escaped when the template's output is filled in."""
        outcome, document, synthesis = self.outcome, self.card.document, self.card.synthesis
        words = wording(self.lang)
        summariser = synthesis.model if synthesis.method == "model" else synthesis.method
        address = self.saved_from or sections.deposited_address(outcome)
        return {
            "id": outcome.id,
            "title": one_line(outcome.title),
            "source": Address(address) if address else one_line(outcome.source),
            "author": one_line(document.author or ""),
            "published": document.published,
            "deposited": datetime.fromisoformat(outcome.at),
            "lang": self.lang or "",
            "why": one_line(outcome.why),
            "reasons": list(filter(None, map(one_line, outcome.all_reasons))),
            "tags": outcome.tags,
            "keywords": outcome.keywords,
            "summary": synthesis.summary.strip(),
            "summarised_by": one_line(summariser or "model"),
            "headings": {
                "why": words.why,
                "highlights": words.highlights,
                "changes": words.changed,
                "summary": words.summary,
                "points": words.points,
                "outline": words.outline,
                "references": words.source,
            },
        }

    def _blocks(self, links: NoteLinks) -> dict[str, object]:
        words, synthesis = wording(self.lang), self.card.synthesis
        places = self._places(links)
        blocks = {
            "highlights": later_words.highlights(self.outcome.highlights, places),
            "changes": "\n".join(sections.changes(self.outcome, words)),
            "caveats": "\n\n".join(sections.caveats(self.card, self.outcome.id, words)),
            "parts": "\n\n".join(
                parts_by_source_kind.section(part, places) for part in synthesis.parts
            ),
            "points": "\n".join(
                sections.key_point(each, places, synthesis.method == "excerpts")
                for each in synthesis.points
            ),
            # Parts follow the source's own sections, so an outline would repeat them.
            "outline": "" if synthesis.parts else "\n".join(sections.outline(places)),
            "references": "\n".join(
                sections.references(self.outcome, self.card, self.saved_from, links, words)
            ),
        }
        return {name: Markdown(text) for name, text in blocks.items()}
