"""Remove running heads, footers and page numbers."""

import re
from collections import defaultdict
from collections.abc import Iterator

from retenu.reader.sources.pdf.line import Line, Page

_PAGE_NUMBER = re.compile(
    r"\W*(?:(?:page|p\.|seite|página|pagina) ?)?(?:\d{1,4}|[ivx]{1,6})"
    r"(?: ?(?:/|of|sur|de|von) ?\d{1,4})?\W*",
    re.I,
)
_DIGITS = re.compile(r"\d+")
# Shares of the page's height. Wide margins put a running head where others have text.
_MARGIN, _WIDE_MARGIN = 0.11, 0.22
_DEEPEST = 3  # lines


def strip_margins(pages: list[Page], body: float) -> None:
    candidates = [(page, line) for page in pages for line in _in_margins(page, body)]
    seen: dict[tuple[str, bool], set[int]] = defaultdict(set)
    for page, line in candidates:
        for sign in _signs(page, line, body):
            seen[sign].add(page.number)
    enough = max(2, min(3, len(pages)))
    running = {
        id(line)
        for page, line in candidates
        if _PAGE_NUMBER.fullmatch(line.text)
        or (page.number > 1 and page.number in _numbers(page, line))
        or any(len(seen[sign]) >= enough for sign in _signs(page, line, body))
    }
    for page in pages:
        page.lines = [line for line in page.lines if id(line) not in running]


def _signs(page: Page, line: Line, body: float) -> Iterator[tuple[str, bool]]:
    """What it would share with other pages' heads: its words, or a number that follows the page."""
    at_top = line.y < page.height / 2
    is_discreet = line.size < 0.97 * body or line.gapped or _depth(line, page) < _MARGIN
    yield _DIGITS.sub("#", line.text) if is_discreet else line.text, at_top
    for number in _numbers(page, line):
        yield f"{number - page.number:+}", at_top


def _numbers(page: Page, line: Line) -> list[int]:
    """Each section may have its own head, with the page's number far to one side."""
    if not line.gapped or line.y > page.height / 2:
        return []
    ends = (line.text.partition(" ")[0], line.text.rpartition(" ")[2])
    return [int(word) for word in ends if word.isdecimal() and len(word) < 5]


def _in_margins(page: Page, body: float) -> Iterator[Line]:
    """The outermost lines, if a gap parts them from the rest."""
    downwards = sorted(page.lines, key=lambda line: line.y)
    for lines in (downwards, downwards[::-1]):
        for count in range(min(_DEEPEST, len(lines) - 1), 0, -1):
            last, inner = lines[count - 1], lines[count]
            # In double spacing every line stands apart; a head stands further still.
            spacing = abs(lines[count + 1].y - inner.y) if len(lines) > count + 1 else 0
            size = min(last.size, inner.size)
            is_apart = abs(inner.y - last.y) > max(1.6 * size, min(1.1 * spacing, 2.6 * size))
            if is_apart and all(_may_run(line, page, body) for line in lines[:count]):
                yield from lines[:count]
                break


def _may_run(line: Line, page: Page, body: float) -> bool:
    is_large = line.scanned_paragraph is None and line.size > 1.15 * body
    return not is_large and _depth(line, page) < _WIDE_MARGIN


def _depth(line: Line, page: Page) -> float:
    return min(line.y, page.height - line.y) / max(page.height, 1)
