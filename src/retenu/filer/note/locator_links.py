"""The links from a note back to its source: to the kept files, and to each quote's place."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple
from urllib.parse import quote

from retenu.spool.card import Document
from retenu.spool.quote_position import Locator
from retenu.text.escape import escape_link_text, escape_markdown
from retenu.text.translations import Wording
from retenu.text.url_key import at_second


class Targets(NamedTuple):
    """Where a locator leads."""

    main: str | None = None
    kept: str | None = None  # the same place in the kept copy, if `main` is on the web


# Takes an offset in the source's text, and the quote that starts there (empty for a heading).
FindTargets = Callable[[int, str], Targets]


@dataclass(frozen=True)
class NoteLinks:
    """Made by a destination, since each writes links in its own way. The strings are Markdown."""

    kept: str
    earlier: str | None = None
    original: str | None = None
    targets: FindTargets = lambda offset, quote: Targets()

    def locator(self, label: str, offset: int, quote: str, words: Wording) -> str:
        """Markdown that shows `label` and leads to that place in the source."""
        main, kept = self.targets(offset, quote)
        shown = link(label, main) if main else escape_markdown(label)
        return f"{shown}, {link(words.copy, kept)}" if kept else shown


def find_targets(document: Document, url: str | None) -> FindTargets:
    locator = Locator(document, None)

    def targets(offset: int, quote: str) -> Targets:
        place = locator.marked(offset)
        if url and place and place.second is not None:
            return Targets(at_second(url, place.second))
        return Targets()

    return targets


def link(text: str, target: str) -> str:
    """A Markdown link. `target` must come from the owner or the filer, or be a card's `Address`."""
    return f"[{escape_link_text(text)}]({quote(target, safe=':/?#@!&*+,;=%~', errors='replace')})"
