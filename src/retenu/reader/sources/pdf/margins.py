"""Remove running headers, footers and page numbers."""

import re
from collections import defaultdict
from collections.abc import Iterator

from retenu.reader.sources.pdf.line import Line, Page

_PAGE_NUMBER = re.compile(
    r"(?:[-–—|•·] ?(?=.*[-–—|•·]$)|[(\[])?(?P<word>(?:page|p\.|seite|página|pagina) ?)?"
    r"(?:(?P<number>\d{1,4})|[ivx]{1,6})(?: ?(?:/|of|sur|de|von) ?\d{1,4})?[-–—|•·)\]. ]*",
    re.I,
)
_AMOUNT = re.compile(r"[$€£¥] ?\d|\d ?(?:[$€£¥]|%(?!\w)|(?:EUR|USD|GBP|CHF)\b)")
_MAX_NUMBERS = 12  # in a header
_DIGITS = re.compile(r"\d+")
# Shares of the page's height. With wide margins, a header is where other layouts have text.
_MARGIN, _WIDE_MARGIN = 0.11, 0.22
_MAX_MARGIN_LINES = 3  # lines


def strip_margins(pages: list[Page], body_size: float) -> list[str]:
    """Return what was removed. A figure goes only if it repeats, or counts the pages."""
    candidates = [(page, line) for page in pages for line in _in_margins(page, body_size)]
    pages_by_key: dict[tuple[str, bool], set[int]] = defaultdict(set)
    for page, line in candidates:
        for key in _repeat_keys(page, line, body_size):
            pages_by_key[key].add(page.number)
    min_pages = max(2, min(3, len(pages)))
    running = {
        id(line): line.text
        for page, line in candidates
        if _is_own_number(page, line)
        or any(len(pages_by_key[key]) >= min_pages for key in _repeat_keys(page, line, body_size))
    }
    for page in pages:
        page.lines = [line for line in page.lines if id(line) not in running]
    return list(running.values())


def _is_own_number(page: Page, line: Line) -> bool:
    """Whether the line is a page number, going by this page alone."""
    if found := _PAGE_NUMBER.fullmatch(line.text):
        if found["word"] or not found["number"]:
            return True
        return int(found["number"]) == page.number and _is_at_the_edge(page, line)
    is_header = page.number > 1 and not line.bold and len(_DIGITS.findall(line.text)) == 1
    return is_header and page.number in _edge_numbers(page, line)


def _is_at_the_edge(page: Page, line: Line) -> bool:
    """A figure on a line of its own is content if it is in the body, with text beyond it."""
    if _distance_from_edge(line, page) < _MARGIN:
        return True
    if line.y < page.height / 2:
        return all(other.y > line.y - line.size for other in page.lines)
    return all(other.y < line.y + line.size for other in page.lines)


def _repeat_keys(page: Page, line: Line, body_size: float) -> Iterator[tuple[str, bool]]:
    """Keys by which to match a header across pages: its text, or its page number's offset."""
    at_top = line.y < page.height / 2
    yield line.text, at_top
    numbers = list(_DIGITS.finditer(line.text))
    if (found := _PAGE_NUMBER.fullmatch(line.text)) and found["number"]:
        # A chapter's first page often has its number at the foot, and the others at the top.
        yield f"{int(found['number']) - page.number:+}", True
    elif len(numbers) <= _MAX_NUMBERS and (
        line.size < 0.97 * body_size
        or line.has_wide_gap
        or _distance_from_edge(line, page) < _MARGIN
    ):
        for number in (number for number in numbers if len(number[0]) < 5):
            offset = int(number[0]) - page.number
            yield f"{line.text[: number.start()]}{offset:+}{line.text[number.end() :]}", at_top
    for edge in _edge_numbers(page, line):
        yield f"{edge - page.number:+}", at_top


def _edge_numbers(page: Page, line: Line) -> list[int]:
    """Numbers at either end of a header. Its text may change with each section."""
    if not line.has_wide_gap or line.y > page.height / 2:
        return []
    ends = (line.text.partition(" ")[0], line.text.rpartition(" ")[2])
    return [int(word) for word in ends if word.isdecimal() and len(word) < 5]


def _in_margins(page: Page, body_size: float) -> Iterator[Line]:
    """The top and bottom lines, if a gap separates them from the rest."""
    downwards = sorted(page.lines, key=lambda line: line.y)
    for lines in (downwards, downwards[::-1]):
        for count in range(min(_MAX_MARGIN_LINES, len(lines) - 1), 0, -1):
            last, inner = lines[count - 1], lines[count]
            # In double-spaced text every line has a gap, so a header needs a wider one.
            spacing = abs(lines[count + 1].y - inner.y) if len(lines) > count + 1 else 0
            size = min(last.size, inner.size)
            is_apart = abs(inner.y - last.y) > max(1.6 * size, min(1.1 * spacing, 2.6 * size))
            if is_apart and all(_could_be_header(line, page, body_size) for line in lines[:count]):
                yield from lines[:count]
                break


def _could_be_header(line: Line, page: Page, body_size: float) -> bool:
    if line.rows or line.is_filled_in or _AMOUNT.search(line.text):
        return False
    is_large = line.scanned_paragraph is None and line.size > 1.15 * body_size
    return not is_large and _distance_from_edge(line, page) < _WIDE_MARGIN


def _distance_from_edge(line: Line, page: Page) -> float:
    return min(line.y, page.height - line.y) / max(page.height, 1)
