"""Find the sections of a book, a long report or a newsletter, for an overview of each."""

from typing import NamedTuple

from retenu.reader.summarisers.excerpts import phrases
from retenu.spool.card import Document
from retenu.text.markdown import headings

# Lengths, in characters. Eight key points cannot cover a long text, nor one of many subjects.
_LONG_TEXT, _MIN_SECTIONS = 15_000, 4
_MEDIUM_TEXT, _MANY_SECTIONS = 5_000, 8
_LONGEST_PAPER = 80_000  # up to this, an abstract and key points serve better
_MAX_SECTIONS = 30
_MIN_SECTION_SHARE = 0.005  # under it, a title page or a dedication
_MAX_SECTION_SHARE = 0.6  # a section that holds most of the text is given by its subsections


class Section(NamedTuple):
    title: str
    start: int
    end: int

    @property
    def length(self) -> int:
        return self.end - self.start


def overview_sections(document: Document) -> list[Section]:
    """The highest level of sections that divides the text. Empty if it needs no overview."""
    size = len(document.text)
    if size < _MEDIUM_TEXT:
        return []
    found = [h for h in headings(document.text) if h.title and h.title != document.title]
    if size < _LONGEST_PAPER and any(phrases.PAPER.match(phrases.fold(h.title)) for h in found):
        return []
    needed = _MIN_SECTIONS if size >= _LONG_TEXT else _MANY_SECTIONS
    for level in sorted({heading.level for heading in found}):
        titles = [heading for heading in found if heading.level <= level]
        ends = [*(heading.offset for heading in titles[1:]), size]
        sections = [Section(h.title, h.offset, end) for h, end in zip(titles, ends, strict=True)]
        sections = [s for s in sections if _is_content(s, size)]
        longest = sorted(sections, key=lambda section: -section.length)[:_MAX_SECTIONS]
        if len(longest) >= needed and longest[0].length < _MAX_SECTION_SHARE * size:
            return sorted(longest, key=lambda section: section.start)
    return []


def _is_content(section: Section, text_length: int) -> bool:
    is_boilerplate = phrases.BOILERPLATE.search(phrases.fold(section.title))
    return section.length > _MIN_SECTION_SHARE * text_length and not is_boilerplate
