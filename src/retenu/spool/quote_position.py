"""Turns an offset in a source's text into a page, slide, time, section or paragraph."""

from bisect import bisect_right
from typing import NamedTuple

from retenu.spool.card import Document
from retenu.system.text import one_line
from retenu.text.markdown import headings
from retenu.text.translations import wording

_MAX_SECTION_TITLE = 60


class Place(NamedTuple):
    label: str
    second: int | None = None  # in a recording, for a link to that moment


class Locator:
    def __init__(self, document: Document, lang: str | None) -> None:
        self._text = document.text
        self._marks = sorted(document.marks, key=lambda mark: mark.offset)
        self._words = wording(lang)
        title = document.title.casefold()
        self.sections = [
            heading
            for heading in headings(self._text)
            if heading.title and heading.title.casefold() != title
        ]

    def marked(self, offset: int) -> Place | None:
        """The page, slide or time at this offset, or None if the source has none of these."""
        if not self._marks:
            return None
        marks_before = bisect_right(self._marks, offset, key=lambda mark: mark.offset)
        mark = self._marks[max(0, marks_before - 1)]
        if mark.unit == "second":
            return Place(clock(mark.value), mark.value)
        unit = self._words.page if mark.unit == "page" else self._words.slide
        return Place(f"{unit} {mark.value}")

    def place(self, offset: int) -> Place:
        """The page, slide or time; failing that the section; failing that the paragraph."""
        if place := self.marked(offset):
            return place
        if before := bisect_right(self.sections, offset, key=lambda heading: heading.offset):
            return Place(f"§ {one_line(self.sections[before - 1].title, _MAX_SECTION_TITLE)}")
        paragraph = self._text.count("\n\n", 0, offset) + 1
        return Place(f"{self._words.paragraph} {paragraph}")


def clock(second: int) -> str:
    """A time in a recording, such as 4:05 or 1:04:05."""
    hours, minutes, seconds = second // 3600, second // 60 % 60, second % 60
    return f"{hours}:{minutes:02}:{seconds:02}" if hours else f"{minutes}:{seconds:02}"
