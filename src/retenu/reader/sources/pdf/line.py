"""A line of text on a page, from a PDF's own text or from OCR."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import NamedTuple

MAX_PAGES = 5_000
CELL_GAP = 0.7  # in font sizes; the widest space, that of a typewriter, is 0.6
FIGURE = re.compile(r"\W{0,3}\d[\d\W]*(?:[a-zA-Z]{1,3}\W?)?")  # with its sign and unit


class Word(NamedTuple):
    text: str
    left: float
    right: float


@dataclass(slots=True)
class Line:
    """Positions are in points, in the text's own direction; `y` grows down the page."""

    text: str
    left: float
    right: float
    y: float
    size: float
    bold: bool = False
    # Table rows and running headers have wide gaps.
    has_wide_gap: bool = False
    # The paragraph's number, for a line from OCR. Such a line has no exact size.
    scanned_paragraph: int | None = None
    # It holds a value of a form.
    is_filled_in: bool = False
    # Only upright pieces have words, and only until their page's tables are found.
    words: list[Word] = field(default_factory=list)
    # The cells, if this stands for a whole table.
    rows: list[list[str]] | None = None

    def with_words(self, words: list[Word]) -> "Line":
        left, right = words[0].left, max(word.right for word in words)
        return replace(self, text=join_words(words), left=left, right=right, words=words)


@dataclass
class Page:
    number: int
    height: float
    lines: list[Line]
    has_unclear_text: bool = False  # which OCR left out


class RowIndex:
    """Finds lines by their height on the page."""

    def __init__(self, lines: Iterable[Line]) -> None:
        self._lines = sorted(lines, key=lambda line: (round(line.y), line.left))
        self._ys = [round(line.y) for line in self._lines]

    def between(self, top: float, bottom: float) -> list[Line]:
        return self._lines[bisect_left(self._ys, top) : bisect_right(self._ys, bottom)]

    def last_above(self, y: float) -> Line | None:
        count = bisect_right(self._ys, y)
        return self._lines[count - 1] if count else None


def in_rows(pieces: Iterable[Line]) -> list[list[Line]]:
    """Group by baseline, from the top down and from left to right."""
    rows: list[list[Line]] = []
    for piece in sorted(pieces, key=lambda piece: piece.y):
        if rows and piece.y - rows[-1][0].y < 0.4 * piece.size:
            rows[-1].append(piece)
        else:
            rows.append([piece])
    return [sorted(row, key=lambda piece: piece.left) for row in rows]


def join_words(words: list[Word]) -> str:
    return " ".join([word.text for word in words if word.text]).replace("~~ ~~", " ")


def cell_text(parts: list[Line]) -> str:
    """Join a cell's lines. A hyphen or a dash that ends one is kept, with no space after it."""
    return re.sub(r"(?<=\w[-–])\n", "", "\n".join(p.text for p in parts)).replace("\n", " ")


def body_size(lines: Iterable[Line]) -> float:
    """The size in which most of the text is set."""
    sizes: Counter[float] = Counter()
    for line in lines:
        if line.scanned_paragraph is None:
            sizes[line.size] += len(line.text)
    return max(sizes, key=sizes.__getitem__, default=0)


def same_size(one: float, other: float) -> bool:
    return abs(one - other) <= 0.06 * max(one, other)
