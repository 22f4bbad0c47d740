"""Gather lines into paragraphs, across columns and pages."""

import re
from dataclasses import dataclass
from itertools import pairwise

from retenu.reader.sources.pdf.line import Line, Page, same_size

BULLET = re.compile(r"[•◦▪▫■●○‣∙►➢]\s*")
_ITEM = re.compile(r"[-–—*] |\(?(?:\d{1,3}|[a-z])[.)] |\[\d{1,3}\] ")
_FINISHED = re.compile(r"[.!?…:;。！？][ )\]»”\"’]*\d{0,2}$")
_AROUND = 3  # lines, on each side, that show the column's width and its line spacing
_MOST_NOTES = 12


@dataclass
class Paragraph:
    """`pages[n]` is the page of `lines[n]`; `level` is 0 unless this is a heading."""

    lines: list[Line]
    pages: list[int]
    level: int = 0

    @property
    def text(self) -> str:
        return " ".join(line.text for line in self.lines)

    @property
    def size(self) -> float:
        return self.lines[0].size


def gather(pages: list[Page]) -> list[Paragraph]:
    found: list[Paragraph] = []
    for page in pages:
        for index, line in enumerate(page.lines):
            before = page.lines[index - 1] if index else None
            if before and _is_below(before, line):
                near = page.lines[max(0, index - _AROUND - 1) : index + _AROUND]
                goes_on = _goes_on(before, line, near, opens=len(found[-1].lines) == 1)
            else:
                goes_on = _resume(found, line)
            if not goes_on:
                found.append(Paragraph([], []))
            found[-1].lines.append(line)
            found[-1].pages.append(page.number)
    return found


def _is_below(before: Line, line: Line) -> bool:
    return line.y > before.y and line.left < before.right + 2 * before.size


def _goes_on(before: Line, line: Line, near: list[Line], opens: bool) -> bool:
    if BULLET.match(line.text):
        return False
    if line.scanned_paragraph is not None:
        return line.scanned_paragraph == before.scanned_paragraph or _runs_on(before, line)
    size, drop = before.size, line.y - before.y
    drops = (b.y - a.y for a, b in pairwise(near) if same_size(a.size, size))
    spacing = min((other for other in drops if other > 0.9 * size), default=drop)
    if drop > min(2.6 * size, 1.6 * spacing) or abs(line.size - size) > 0.15 * size:
        return False
    if _runs_on(before, line) and not (before.gapped and line.gapped):
        return before.bold <= line.bold or not opens or drop < 1.3 * size
    if drop > 1.2 * spacing or before.gapped or line.gapped or not same_size(size, line.size):
        return False
    is_finished = bool(_FINISHED.search(before.text))
    is_indented = line.left > before.left + 0.7 * size and not opens
    if _ITEM.match(line.text) and (is_finished or _ITEM.match(before.text)):
        return False
    is_centred = abs(before.left + before.right - line.left - line.right) < size
    if is_centred and not is_finished and abs(before.left - line.left) > 1:
        return True
    if before.bold != line.bold and (opens or line.bold):
        return False
    return not (is_finished and is_indented) and not _stops_short(before, line, near)


def _runs_on(before: Line, line: Line) -> bool:
    is_open = not _FINISHED.search(before.text) and not _ITEM.match(line.text)
    return is_open and (line.text[0].islower() or before.text.endswith(("-", ",")))


def _stops_short(before: Line, line: Line, near: list[Line]) -> bool:
    """Whether the next word would have had room, so that the writer chose to end the line."""
    column = (o for o in near if o.left < before.right and same_size(o.size, before.size))
    room = max((other.right for other in column), default=before.right) - before.right
    letters = len(line.text.partition(" ")[0]) if " " in line.text or line.text.isascii() else 1
    return room > (line.right - line.left) * letters / len(line.text) + 3 * before.size


def _is_cut(paragraph: Paragraph, line: Line) -> bool:
    """Whether it ends in mid-sentence on a full line, though `line` starts with a capital."""
    widths = [other.right - other.left for other in paragraph.lines[-3:]]
    is_full = len(widths) == 3 and min(widths[-1], line.right - line.left) > 0.9 * max(widths)
    return is_full and not line.bold and not _FINISHED.search(paragraph.lines[-1].text)


def _resume(found: list[Paragraph], line: Line) -> bool:
    """At the top of a column, take up the paragraph that was cut, and put its footnotes first."""
    for back, paragraph in enumerate(reversed(found[-_MOST_NOTES:]), 1):
        last = paragraph.lines[-1]
        if line.scanned_paragraph is not None or same_size(last.size, line.size):
            one_page = back == 1 or paragraph.pages[0] == found[-1].pages[-1]
            if not (one_page and (_runs_on(last, line) or _is_cut(paragraph, line))):
                return False
            found.append(found.pop(-back))
            return True
        if last.size > line.size:
            break
    return False
