"""Put a page's pieces in reading order, and join those that share a line.

Nearly every program draws one column, then the next, and that order is kept. A few draw across.
"""

from collections import Counter
from dataclasses import replace
from itertools import groupby, pairwise
from statistics import fmean

from retenu.reader.sources.pdf.line import Line

_MIN_CROSSINGS = 3
_MIN_COLUMN_LETTERS = 20  # on average; shorter pieces side by side are the cells of a table
_MAX_COLUMNS = 4


def to_lines(pieces: list[Line]) -> list[Line]:
    lines: list[Line] = []
    for piece in _by_column(pieces, _MAX_COLUMNS):
        if lines and _continues(lines[-1], piece):
            _extend(lines[-1], piece)
        else:
            lines.append(replace(piece, words=[], has_wide_gap=piece.is_filled_in))
    return lines


def _by_column(pieces: list[Line], columns: int) -> list[Line]:
    """If the pieces were drawn across columns, reorder them to go down each column in turn."""
    starts = Counter(round(b.left) for a, b in pairwise(pieces) if b.left > a.right + a.size)
    edges = [x for x, count in starts.items() if count >= _MIN_CROSSINGS]
    if not edges or columns == 1:
        return pieces
    gutter = min(x for x in edges if 2 * starts[x] >= max(starts.values())) - 2
    ordered = []
    for spans_gutter, group in groupby(pieces, lambda piece: piece.left < gutter < piece.right):
        run = list(group)
        left = [piece for piece in run if piece.left < gutter]
        right = [piece for piece in run if piece.left >= gutter]
        crossings = sum(a.left < gutter <= b.left for a, b in pairwise(run))
        if (
            not spans_gutter
            and not any(piece.is_filled_in for piece in run)
            and crossings >= _MIN_CROSSINGS
            and _is_column(left)
            and _is_column(right)
        ):
            run = left + _by_column(right, columns - 1)
        ordered += run
    return ordered


def _is_column(pieces: list[Line]) -> bool:
    return fmean(len(piece.text) for piece in pieces) >= _MIN_COLUMN_LETTERS


def _continues(line: Line, piece: Line) -> bool:
    """Whether the piece is on the same line."""
    if line.rows or piece.rows:
        return False
    size = max(line.size, piece.size)
    return abs(piece.y - line.y) < 0.6 * size and piece.left > line.right - size


def _extend(line: Line, piece: Line) -> None:
    size, gap = max(line.size, piece.size), piece.left - line.right
    # A short start, such as a section number or a bullet, needs a wider gap to count as a table
    # cell.
    line.has_wide_gap = line.has_wide_gap or gap > (1.2 if len(line.text) > 6 else 2.5) * size
    if piece.is_filled_in:
        line.is_filled_in = line.has_wide_gap = True
    if len(piece.text) > len(line.text):
        line.y, line.size, line.bold = piece.y, piece.size, piece.bold
    elif len(piece.text) > 3:
        line.bold = line.bold and piece.bold
    line.text += (" " if gap > 0.15 * size or line.is_filled_in else "") + piece.text
    line.right = piece.right
