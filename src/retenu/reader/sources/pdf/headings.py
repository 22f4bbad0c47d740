"""Find the paragraphs that are headings: by the bookmarks, else by size and weight."""

import re

from retenu.reader.sources.pdf.paragraphs import BULLET, Paragraph

Outline = dict[tuple[int, str], int]  # the depth of each bookmark, by page and by `key`

_NUMBER = re.compile(r"(?:\d{1,2}|[A-Z](?=[. ]))((?:\.\d{1,2})*)\.? ")
_LABEL = re.compile(r"(?:(?:chap[it]+e?re?|appendix|annexe|part(?:ie)?|section) )?", re.I)
_NOT_A_HEADING = re.compile(r"(?:fig(?:ure)?|tab(?:le|leau)?)\b\.? ?\d|.*(?:\. ?){4}|.*[@=]", re.I)
_WORD = re.compile(r"[^\W\d_]{3}|[\u3040-\u9fff]{2}")
_LONGEST = 200
_DEEPEST = 4


def key(title: str) -> str:
    """A bookmark and its heading may differ in number, case and punctuation."""
    rest = _LABEL.sub("", title, count=1)
    number = _NUMBER.match(rest)
    return re.sub(r"[\W_]+", "", rest[number.end() :] if number else title).lower()


def mark_headings(paragraphs: list[Paragraph], outline: Outline, body: float) -> None:
    """Level 1 is for the title, and the sections start at 2."""
    short = [p for p in paragraphs if len(p.lines) <= 4 and len(p.text) <= _LONGEST]
    bold = sum(line.bold for p in paragraphs for line in p.lines)
    bold_is_rare = bold < sum(len(p.lines) for p in paragraphs) / 2
    standing = [p for p in short if _stands_out(p, body, bold_is_rare)]
    title = _title(standing, paragraphs[0].pages[0], body)
    bookmarked = _bookmarked(short, outline)
    if len(bookmarked) > 2:  # then anything else in bold is only stressed
        standing = [p for p in standing if p.size > 1.15 * body or _NUMBER.match(p.text)]
    # The large print under a title is its authors' names, in a size that no section has.
    later = {round(p.size) for p in standing if p.pages[0] > paragraphs[0].pages[0]}
    if title and later:
        standing = [
            p for p in standing if round(p.size) in later or p.lines[0].bold or _is_numbered(p)
        ]
    sizes = sorted({round(p.size) for p in standing if p is not title}, reverse=True)
    for paragraph in standing:
        if paragraph is not title:
            number = _NUMBER.match(paragraph.text)
            depth = number[1].count(".") if number else sizes.index(round(paragraph.size))
            paragraph.level = min(2 + depth, _DEEPEST)
    for paragraph, depth in bookmarked:
        paragraph.level = min(2 + depth, _DEEPEST)
    if title:
        title.level = 1


def _is_numbered(paragraph: Paragraph) -> bool:
    """By a digit: a capital and a full stop may be an author's initial."""
    return paragraph.text[0].isdecimal() and bool(_NUMBER.match(paragraph.text))


def _bookmarked(short: list[Paragraph], outline: Outline) -> list[tuple[Paragraph, int]]:
    left = dict(outline)
    places = ((p, (p.pages[0], key(p.text))) for p in short if left)
    return [(p, left.pop(place)) for p, place in places if place[1] and place in left]


def _stands_out(paragraph: Paragraph, body: float, bold_is_rare: bool) -> bool:
    text, first = paragraph.text, paragraph.lines[0]
    if first.scanned_paragraph is not None or BULLET.match(text) or not _WORD.search(text):
        return False
    if _NOT_A_HEADING.match(text) or first.gapped:
        return False
    if paragraph.size > 1.15 * body:
        return len(text) < 80 or not text.endswith(".")
    is_bold = bold_is_rare and all(line.bold for line in paragraph.lines)
    is_label = len(text) < 100 and not text.endswith((".", ",", ";")) and not text[0].islower()
    return is_bold and is_label and paragraph.size > 0.95 * body


def _title(standing: list[Paragraph], first_page: int, body: float) -> Paragraph | None:
    opening = [p for p in standing if p.pages[0] == first_page and p.size > 1.15 * body]
    largest = max(opening, key=lambda paragraph: paragraph.size, default=None)
    if largest is None or re.match(r"\d{1,2}[. ]|(?:chapter|chapitre) \w", largest.text, re.I):
        return None
    return largest
