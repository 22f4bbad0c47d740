"""Find the paragraphs that are headings: by the bookmarks, else by size and weight."""

import re
from statistics import median

from retenu.reader.sources.pdf.paragraphs import BULLET, Paragraph

Outline = dict[tuple[int, str], int]  # the depth of each bookmark, by page and by `key`

_NUMBER = re.compile(r"(?:\d{1,2}|[A-Z](?=[. ]))((?:\.\d{1,2})*)\.? ")
_LABEL = re.compile(r"(?:(?:chap[it]+e?re?|appendix|annexe|part(?:ie)?|section) )?", re.I)
_NOT_A_HEADING = re.compile(r"(?:fig(?:ure)?|tab(?:le|leau)?)\b\.? ?\d|.*(?:\. ?){4}|.*[@=]", re.I)
_WORD = re.compile(r"[^\W\d_]{3}|[\u3040-\u9fff]{2}")
_MAX_HEADING_LENGTH = 200
_MAX_LEVEL = 4
_TITLE_PARAGRAPHS = 5
_LARGE_PRINT = 1.15  # times the size of the body text


def key(title: str) -> str:
    """Normalise a title, since a bookmark and its heading may differ in number and case."""
    rest = _LABEL.sub("", title, count=1)
    number = _NUMBER.match(rest)
    return re.sub(r"[\W_]+", "", rest[number.end() :] if number else title).lower()


def mark_headings(paragraphs: list[Paragraph], outline: Outline, body_size: float) -> None:
    """Level 1 is for the title, and the sections start at 2."""
    short = [p for p in paragraphs if len(p.lines) <= 4 and len(p.text) <= _MAX_HEADING_LENGTH]
    short = [p for p in short if not p.lines[0].rows]
    bold = sum(line.bold for p in paragraphs for line in p.lines)
    bold_is_rare = bold < sum(len(p.lines) for p in paragraphs) / 2
    prominent = [p for p in short if _stands_out(p, body_size, bold_is_rare)]
    title = _title(prominent, paragraphs[0].pages[0], body_size)
    bookmarked = _bookmarked(short, outline)
    # The bookmarks list the headings, so other bold text is only emphasis.
    if len(bookmarked) > 2:
        prominent = [
            p for p in prominent if p.size > _LARGE_PRINT * body_size or _NUMBER.match(p.text)
        ]
    # Large print in a size that no later heading has is the authors' names under the title.
    later_sizes = {round(p.size) for p in prominent if p.pages[0] > paragraphs[0].pages[0]}
    if title and later_sizes:
        prominent = [
            p
            for p in prominent
            if round(p.size) in later_sizes or p.lines[0].bold or _is_numbered(p)
        ]
    sizes = sorted({round(p.size) for p in prominent if p is not title}, reverse=True)
    for paragraph in prominent:
        if paragraph is not title:
            number = _NUMBER.match(paragraph.text)
            depth = number[1].count(".") if number else sizes.index(round(paragraph.size))
            paragraph.level = min(2 + depth, _MAX_LEVEL)
    for paragraph, depth in bookmarked:
        paragraph.level = min(2 + depth, _MAX_LEVEL)
    if title:
        title.level = 1


def scanned_title(paragraphs: list[Paragraph]) -> str:
    """The largest print near the top of a scan, or else a short first line that stands alone."""
    lines = (line for paragraph in paragraphs for line in paragraph.lines)
    sizes = [line.size for line in lines if line.scanned_paragraph is not None]
    opening = [
        p
        for p in paragraphs[:_TITLE_PARAGRAPHS]
        if p.lines[0].scanned_paragraph is not None
        and len(p.lines) <= 3
        and p.lines[0].right - p.lines[0].left > 2 * p.size  # not a stamp down the margin
        and len(p.text) <= _MAX_HEADING_LENGTH
        and _WORD.search(p.text)
        and not p.text.endswith((".", ",", ";", ":"))
    ]
    if not opening:
        return ""
    largest = max(opening, key=lambda paragraph: paragraph.size)
    if largest.size > _LARGE_PRINT * median(sizes):
        return largest.text
    first = paragraphs[0]
    return first.text if opening[0] is first and len(first.lines) == 1 < len(paragraphs) else ""


def _is_numbered(paragraph: Paragraph) -> bool:
    """Only digits count, since a capital and a full stop may be an author's initial."""
    return paragraph.text[0].isdecimal() and bool(_NUMBER.match(paragraph.text))


def _bookmarked(short: list[Paragraph], outline: Outline) -> list[tuple[Paragraph, int]]:
    unmatched = dict(outline)
    found = []
    for paragraph in short:
        if not unmatched:
            break
        page, title = paragraph.pages[0], key(paragraph.text)
        if title and (page, title) in unmatched:
            found.append((paragraph, unmatched.pop((page, title))))
    return found


def _stands_out(paragraph: Paragraph, body_size: float, bold_is_rare: bool) -> bool:
    text, first = paragraph.text, paragraph.lines[0]
    if first.scanned_paragraph is not None or BULLET.match(text) or not _WORD.search(text):
        return False
    if _NOT_A_HEADING.match(text) or first.has_wide_gap:
        return False
    if paragraph.size > _LARGE_PRINT * body_size:
        return len(text) < 80 or not text.endswith(".")
    is_bold = bold_is_rare and all(line.bold for line in paragraph.lines)
    is_label = len(text) < 100 and not text.endswith((".", ",", ";")) and not text[0].islower()
    return is_bold and is_label and paragraph.size > 0.95 * body_size


def _title(prominent: list[Paragraph], first_page: int, body_size: float) -> Paragraph | None:
    opening = [
        p for p in prominent if p.pages[0] == first_page and p.size > _LARGE_PRINT * body_size
    ]
    largest = max(opening, key=lambda paragraph: paragraph.size, default=None)
    if largest is None or re.match(r"\d{1,2}[. ]|(?:chapter|chapitre) \w", largest.text, re.I):
        return None
    return largest
