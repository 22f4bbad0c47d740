"""Group lines into paragraphs, across columns and pages."""

import re
from dataclasses import dataclass
from itertools import pairwise

from retenu.reader.sources.pdf.line import FIGURE, Line, Page, same_size

BULLET = re.compile(r"[•◦▪▫■●○‣∙►➢]\s*")
_ITEM = re.compile(r"[-–—*] |\(?(?:\d{1,3}|[a-z])[.)] |\[\d{1,3}\] ")
_SENTENCE_END = re.compile(r"[.!?…:;。！？][ )\]»”\"’]*(?:[\d⁰¹²³⁴-⁹]{0,3}|\[\^[\d-]+\]|~~)$")
_NOTE = re.compile(r"\[\^[\d-]+\]: |[⁰¹²³⁴-⁹]+ ")
_NEARBY_LINES = 3  # lines, on each side, that show the column's width and its line spacing
_MAX_FOOTNOTES = 12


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


def group_paragraphs(pages: list[Page]) -> list[Paragraph]:
    found: list[Paragraph] = []
    for page in pages:
        for index, line in enumerate(page.lines):
            previous = page.lines[index - 1] if index else None
            last = found[-1].lines[-1] if found else None
            if last and (line.rows or last.rows):
                continues = not previous and _continues_table(last, line)
            elif _NOTE.match(line.text) or line.is_filled_in or (last and last.is_filled_in):
                continues = False
            elif previous and _is_below(previous, line):
                nearby = page.lines[max(0, index - _NEARBY_LINES - 1) : index + _NEARBY_LINES]
                continues = _continues_paragraph(
                    previous, line, nearby, after_first_line=len(found[-1].lines) == 1
                )
            else:
                continues = _resume_paragraph(found, line)
            if not continues:
                found.append(Paragraph([], []))
            found[-1].lines.append(line)
            found[-1].pages.append(page.number)
    return found


def _continues_table(last: Line, line: Line) -> bool:
    """Whether a table at the top of a page is the rest of the one that ended the page before."""
    if not last.rows or not line.rows or len(last.rows[0]) != len(line.rows[0]):
        return False
    # A row with words where the last one had figures is a header, and starts another table.
    pairs = zip(last.rows[-1], line.rows[0], strict=True)
    kinds = [bool(FIGURE.fullmatch(new)) for old, new in pairs if new and FIGURE.fullmatch(old)]
    return bool(kinds) and all(kinds) and not line.bold


def _is_below(previous: Line, line: Line) -> bool:
    return line.y > previous.y and line.left < previous.right + 2 * previous.size


def _continues_paragraph(
    previous: Line, line: Line, nearby: list[Line], after_first_line: bool
) -> bool:
    """Whether `line` is in the same paragraph as the line just above it."""
    if BULLET.match(line.text):
        return False
    if line.scanned_paragraph is not None:
        return line.scanned_paragraph == previous.scanned_paragraph or _continues_sentence(
            previous, line
        )
    size, gap = previous.size, line.y - previous.y
    gaps = (b.y - a.y for a, b in pairwise(nearby) if same_size(a.size, size))
    spacing = min((other for other in gaps if other > 0.9 * size), default=gap)
    if gap > min(2.6 * size, 1.6 * spacing) or abs(line.size - size) > 0.15 * size:
        return False
    if _continues_sentence(previous, line) and not (previous.has_wide_gap and line.has_wide_gap):
        return previous.bold <= line.bold or not after_first_line or gap < 1.3 * size
    if (
        gap > 1.2 * spacing
        or previous.has_wide_gap
        or line.has_wide_gap
        or not same_size(size, line.size)
    ):
        return False
    is_finished = bool(_SENTENCE_END.search(previous.text))
    is_indented = line.left > previous.left + 0.7 * size and not after_first_line
    if _ITEM.match(line.text) and (is_finished or _ITEM.match(previous.text)):
        return False
    is_centred = abs(previous.left + previous.right - line.left - line.right) < size
    if is_centred and not is_finished and abs(previous.left - line.left) > 1:
        return True
    if previous.bold != line.bold and (after_first_line or line.bold):
        return False
    return not (is_finished and is_indented) and not _stops_short(previous, line, nearby)


def _continues_sentence(previous: Line, line: Line) -> bool:
    """Whether a sentence clearly continues from one line to the next."""
    is_open = not _SENTENCE_END.search(previous.text) and not _ITEM.match(line.text)
    return is_open and (line.text[0].islower() or previous.text.endswith(("-", "–", ",")))


def _stops_short(previous: Line, line: Line, nearby: list[Line]) -> bool:
    """Whether the next word would have fitted on the line, so that the break is deliberate."""
    column = (o for o in nearby if o.left < previous.right and same_size(o.size, previous.size))
    room = max((other.right for other in column), default=previous.right) - previous.right
    letters = len(line.text.partition(" ")[0]) if " " in line.text or line.text.isascii() else 1
    return room > (line.right - line.left) * letters / len(line.text) + 3 * previous.size


def _is_cut(paragraph: Paragraph, line: Line) -> bool:
    """Whether it ends in mid-sentence on a full line, though `line` starts with a capital."""
    widths = [other.right - other.left for other in paragraph.lines[-3:]]
    is_full = len(widths) == 3 and min(widths[-1], line.right - line.left) > 0.9 * max(widths)
    return is_full and not line.bold and not _SENTENCE_END.search(paragraph.lines[-1].text)


def _resume_paragraph(found: list[Paragraph], line: Line) -> bool:
    """At the top of a column, find the paragraph that `line` continues, if there is one.

    That paragraph is moved to the end of `found`, after any footnotes that interrupted it.
    """
    for back, paragraph in enumerate(reversed(found[-_MAX_FOOTNOTES:]), 1):
        last = paragraph.lines[-1]
        if last.rows or _NOTE.match(paragraph.lines[0].text):
            continue
        if line.scanned_paragraph is not None or same_size(last.size, line.size):
            one_page = back == 1 or paragraph.pages[0] == found[-1].pages[-1]
            if not (one_page and (_continues_sentence(last, line) or _is_cut(paragraph, line))):
                return False
            found.append(found.pop(-back))
            return True
        if last.size > line.size:
            break
    return False
