"""The links from a note back to its source: to the kept files, and to each quote's place."""

import re
from bisect import bisect_right
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import NamedTuple
from urllib.parse import quote

from retenu.filer.note.text_fragment import sentence_url
from retenu.spool.card import Document
from retenu.text.escape import escape_link_text, escape_markdown
from retenu.text.translations import Wording
from retenu.text.url_key import at_second

_STRAY_PERCENT = re.compile(r"%(?![0-9a-fA-F]{2})")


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


def find_targets(
    document: Document, url: str | None, copy: str, in_copy: Mapping[int, str], pdf: str | None
) -> FindTargets:
    """`copy` and `pdf` are the targets of the kept files, and `in_copy` those of cited offsets."""

    def targets(offset: int, quote: str) -> Targets:
        kept = in_copy.get(offset, copy)
        if page := marked_target(document, offset, None, pdf):
            return Targets(page)
        live = marked_target(document, offset, url, None)
        if not live and url and document.kind == "page":
            live = sentence_url(url, document.text, offset, quote)
        return Targets(live, kept) if live else Targets(kept)

    return targets


def marked_target(document: Document, offset: int, url: str | None, pdf: str | None) -> str | None:
    """The moment of the recording at `url`, or the page of the kept PDF."""
    before = bisect_right(document.marks, offset, key=lambda mark: mark.offset)
    mark = document.marks[max(0, before - 1)] if document.marks else None
    if mark and mark.unit == "second" and url:
        return at_second(url, mark.value)
    if mark and mark.unit == "page" and pdf:
        return f"{pdf}#page={mark.value}"
    return None


def link(text: str, target: str) -> str:
    """A Markdown link. `target` must come from the owner or the filer, or be a card's `Address`."""
    return f"[{escape_link_text(text)}]({encode_target(target)})"


def encode_target(target: str) -> str:
    """Percent-encode all that could end a link or start other markup."""
    encoded = quote(_STRAY_PERCENT.sub("%25", target), safe=":/?#@!&*+,;=%~", errors="replace")
    # Obsidian's link to a block, which only a relative target can be.
    return encoded if ":" in encoded else encoded.replace("#%5E", "#^")
