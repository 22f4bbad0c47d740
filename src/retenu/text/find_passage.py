"""Finds, in a source's Markdown, a passage that was selected in a browser or a PDF viewer.

Both are reduced to what a selection keeps: letters, digits and signs, without case or accents.
"""

import functools
import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from retenu.text.markdown import FOOTNOTE_MARK, LINK

_MARKDOWN_SIGNS = "|~>$"
_LATIN_ACCENT = re.compile("[\u0300-\u036f]")
_LIGATURES = str.maketrans({"œ": "oe", "æ": "ae"})
# What a PDF viewer copies for a ligature that its font does not name, as in "e↵ort".
_LOST_LIGATURE = re.compile("[↵\x0b\x0c\x0e\x1b-\x1f\ue000-\uf8ff\ufffd\ufffe]")
_ANY_LIGATURE = "(?:f{1,2}[il]?|↵)?"
_INLINE_TAG = re.compile(r"</?(?:br|sub|sup|mark|u)\s?/?>")
# A page shows these or not, and a selection copies them or not: list numbers, and "[12]".
_NUMBERING = re.compile(r"^[ \t>]{0,20}\d{1,3}\\?[.)](?=\s)|\\?\[\d{1,3}\\?\]", re.M)
_DECIMAL_POINT = re.compile(r"(?<=\d)[.,](?=\d)")
_DECIMAL_STAND_IN = "\u2396"  # a sign, so that 3.5 is not 35 once the punctuation is gone
_OPENING, _CLOSING = "\"'“‘«([*_`$¿¡-−", "\"'”’»)]*_`$.!?…%。！？"
# A selection may begin or end inside a word, but a few letters would be found in any text.
_MIN_LETTERS_TO_CUT_A_WORD = 20


class Span(NamedTuple):
    start: int
    end: int


def find_passage(text: str, selection: str) -> Span | None:
    """Where `text` has the selection, widened to whole words. The first such place wins."""
    for without_numbering in (False, True):
        visible = _blank_out_marks(text, without_numbering)
        parts = _LOST_LIGATURE.split(_blank_out_marks(selection, without_numbering))
        wanted = ["".join(map(_reduce, part)) for part in parts]
        spans = list(_occurrences(visible, wanted)) if any(wanted) else []
        whole = [span for span in spans if _whole_words(visible, span) == span]
        if whole or (spans and sum(map(len, wanted)) >= _MIN_LETTERS_TO_CUT_A_WORD):
            return _with_its_marks(text, _whole_words(visible, (whole or spans)[0]))
    return None


def widened(text: str, span: Span) -> Span:
    """The span with the whole of any word or link that it cuts."""
    return _with_its_marks(text, _whole_words(text, span))


def _occurrences(visible: str, wanted: list[str]) -> Iterator[Span]:
    pieces = list(map(_reduce, visible))
    reduced = "".join(pieces)
    pattern = re.compile(_ANY_LIGATURE.join(re.escape(part) for part in wanted if part))
    if pattern.search(reduced):
        ends = list(accumulate(map(len, pieces)))
        for found in pattern.finditer(reduced):
            yield Span(bisect_right(ends, found.start()), bisect_right(ends, found.end() - 1) + 1)


def _blank_out_marks(text: str, without_numbering: bool) -> str:
    """Spaces replace what a reader does not see, so that every offset stays the same."""
    for pattern in (FOOTNOTE_MARK, _INLINE_TAG):
        text = pattern.sub(_spaces, text)
    for _ in range(2):  # an image may stand inside a link
        text = LINK.sub(lambda link: _spaces(link) if link[1] else _label_only(link), text)
    if without_numbering:
        text = _NUMBERING.sub(_spaces, text)
    return _DECIMAL_POINT.sub(_DECIMAL_STAND_IN, text)


def _spaces(found: re.Match[str]) -> str:
    return " " * len(found[0])


def _label_only(link: re.Match[str]) -> str:
    return f"[{link[2]}]".ljust(len(link[0]))


@functools.lru_cache(maxsize=8192)
def _reduce(character: str) -> str:
    if unicodedata.category(character) == "Sk" or character in f"{_MARKDOWN_SIGNS}−ʼ":
        return ""
    letters = unicodedata.normalize("NFKD", character).casefold().translate(_LIGATURES)
    kept = (each for each in letters if unicodedata.category(each)[0] in "LMNS")
    return _LATIN_ACCENT.sub("", "".join(kept))


def _whole_words(visible: str, span: Span) -> Span:
    start, end = span
    while start and _is_in_word(visible[start - 1]) and _is_in_word(visible[start]):
        start -= 1
    while end < len(visible) and _is_in_word(visible[end - 1]) and _is_in_word(visible[end]):
        end += 1
    return Span(start, end)


def _is_in_word(character: str) -> bool:
    """Scripts with no letter case, such as Chinese, often have no spaces between words either."""
    is_cased = character.lower() != character.upper()
    return is_cased or character.isdigit() or character == _DECIMAL_STAND_IN


def _with_its_marks(text: str, span: Span) -> Span:
    """Take in the punctuation that touches it, and all of a link that it would cut in two."""
    start, end = span
    for link in LINK.finditer(text):
        if link.start() < start < link.end():
            start = link.start()
        if link.start() < end < link.end():
            end = link.end()
    while start and text[start - 1] in _OPENING and not text[max(0, start - 2)].isalnum():
        start -= 1
    while end < len(text) and (text[end] in _CLOSING or _LATIN_ACCENT.match(text[end])):
        if text[end + 1 : end + 2].isalnum() and text[end].isascii():  # as in "bee's"
            break
        end += 1
    return Span(start, end)
