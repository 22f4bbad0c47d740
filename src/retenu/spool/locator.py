"""Where in its source an offset lies: on which page, in which section, at which second."""

from bisect import bisect_right
from typing import NamedTuple

from retenu.spool.card import Document
from retenu.system.text import one_line
from retenu.text.markdown import headings


class Place(NamedTuple):
    label: str
    second: int | None = None


class Locator:
    def __init__(self, document: Document, lang: str | None) -> None:
        self._text = document.text
        self._marks = sorted(document.marks, key=lambda mark: mark.offset)
        self._french = lang == "fr"
        title = document.title.casefold()
        self.sections = [h for h in headings(self._text) if h.title and h.title.casefold() != title]

    def marked(self, offset: int) -> Place | None:
        """By page, slide or second, in a source that has them."""
        if not self._marks:
            return None
        mark = self._marks[max(0, bisect_right(self._marks, offset, key=lambda m: m.offset) - 1)]
        if mark.unit == "second":
            return Place(clock(mark.value), mark.value)
        unit = "p." if mark.unit == "page" else "diapo" if self._french else "slide"
        return Place(f"{unit} {mark.value}")

    def place(self, offset: int) -> Place:
        if place := self.marked(offset):
            return place
        if before := bisect_right(self.sections, offset, key=lambda heading: heading.offset):
            return Place(f"§ {one_line(self.sections[before - 1].title, 60)}")
        paragraph = self._text.count("\n\n", 0, offset) + 1
        return Place(f"{'paragraphe' if self._french else 'paragraph'} {paragraph}")


def clock(second: int) -> str:
    hours, minutes, seconds = second // 3600, second // 60 % 60, second % 60
    return f"{hours}:{minutes:02}:{seconds:02}" if hours else f"{minutes}:{seconds:02}"
