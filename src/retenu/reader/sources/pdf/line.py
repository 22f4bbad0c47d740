"""A line of text on a page, from a PDF's own text or from OCR."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

MAX_PAGES = 5_000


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


@dataclass
class Page:
    number: int
    height: float
    lines: list[Line]


def body_size(lines: Iterable[Line]) -> float:
    """The size in which most of the text is set."""
    sizes: Counter[float] = Counter()
    for line in lines:
        if line.scanned_paragraph is None:
            sizes[line.size] += len(line.text)
    return max(sizes, key=sizes.__getitem__, default=0)


def same_size(one: float, other: float) -> bool:
    return abs(one - other) <= 0.06 * max(one, other)
