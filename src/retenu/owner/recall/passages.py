"""Cuts a text into the passages that are indexed and shown. A change here outdates the indexes."""

import re
from typing import NamedTuple

USUAL_LENGTH = 600
MAX_LENGTH = 700
_MIN_LENGTH = 250

SENTENCE_END = r"[.!?…](?:\s?[»”\"')\]*]){0,3}(?=\s+[^\sa-zà-ÿ»])|[。！？]"
# Where a passage may end, from the best kind of place to the worst.
_BREAKS = [re.compile(pattern) for pattern in (rf"{SENTENCE_END}|\n\n", r"[;:]\s|\n", r"\s")]
_NEXT_HEADING = re.compile(r"\n#{1,6} ")
_ONLY_HEADINGS = re.compile(r"(?:#{1,6} [^\n]*+\s*+)+")
_VISIBLE = re.compile(r"\S")


class Span(NamedTuple):
    start: int
    end: int


def cut(text: str) -> list[Span]:
    """Whole sentences where possible, in order, covering all but the space between them."""
    spans, position = [], 0
    while visible := _VISIBLE.search(text, position):
        start = visible.start()
        position = _end(text, start)
        spans.append(Span(start, start + len(text[start:position].rstrip())))
    return spans


def _end(text: str, start: int) -> int:
    limit = start + MAX_LENGTH
    # A passage stays within one section, so that the section named for it is right.
    for heading in _NEXT_HEADING.finditer(text, start, limit):
        if not _ONLY_HEADINGS.fullmatch(text, start, heading.start()):
            return heading.start()
    if len(text) <= limit:
        return len(text)
    for pattern in _BREAKS:
        if ends := [found.end() for found in pattern.finditer(text, start + _MIN_LENGTH, limit)]:
            return min(ends, key=lambda end: abs(end - start - USUAL_LENGTH))
    return limit
