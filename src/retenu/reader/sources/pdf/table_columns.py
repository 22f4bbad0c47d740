"""Work out the columns of a table without rules, by fitting one row after another."""

import re
from bisect import bisect
from itertools import pairwise

from retenu.reader.sources.pdf.line import Line

Column = tuple[float, float]  # its left and right
Row = list[Line]

CAPTION = re.compile(r"(?:tab(?:le|leau)?|fig(?:ure)?)\.? ?[\dIVX]+\b", re.I)
MAX_COLUMNS = 60
_MAX_ROW_STEP = 4  # in font sizes
_MAX_SIZE_RATIO = 1.3
_ALIGNED = 1  # points
_COMPARED_ROWS = 50


def grow(
    columns: list[Column], known: list[Row], rows: list[Row], numbers: range
) -> tuple[list[Column], list[Row]]:
    """Take rows while they fit the columns. Return the widened columns, and the rows as cells."""
    taken: list[Row] = []
    for number in numbers:
        row, neighbour = rows[number], rows[number - numbers.step]
        if _is_set_apart(row[0], neighbour[0]) or len(columns) > MAX_COLUMNS:
            break
        cells = [cell for piece in row for cell in _split(piece, columns)]
        touched = [_touched(cell, columns) for cell in cells]
        all_touched = [column for found in touched for column in found]
        if len(set(all_touched)) < len(all_touched):
            break
        spanned = [found for found in touched if len(found) > 1]
        if any(_are_apart(found, known + taken[-_COMPARED_ROWS:]) for found in spanned):
            if numbers.step < 0 and len(row) > 2:
                taken.append(cells)  # a header in which one name spans several columns
            break
        widened = [
            (min([cell.left, *(c[0] for c in found)]), max([cell.right, *(c[1] for c in found)]))
            for cell, found in zip(cells, touched, strict=True)
        ]
        columns = sorted({*columns}.difference(all_touched).union(widened))
        taken.append(cells)
    return columns, taken


def column_of(piece: Line, columns: list[Column]) -> int:
    return max(0, bisect(columns, (piece.left + _ALIGNED,)) - 1)


def cut(piece: Line, cuts: list[int]) -> list[Line]:
    return [piece.with_words(piece.words[a:b]) for a, b in pairwise([0, *cuts, len(piece.words)])]


def _is_set_apart(piece: Line, neighbour: Line) -> bool:
    """Whether it starts a caption, a heading or a running header, rather than a row."""
    small, large = sorted((piece.size, neighbour.size))
    is_far = abs(piece.y - neighbour.y) > _MAX_ROW_STEP * small
    return is_far or large > _MAX_SIZE_RATIO * small or bool(CAPTION.match(piece.text))


def _touched(piece: Line, columns: list[Column]) -> list[Column]:
    return [column for column in columns if piece.left < column[1] and piece.right > column[0]]


def _are_apart(columns: list[Column], rows: list[Row]) -> bool:
    """Whether a row fills two of them. If none does, they may be a centred header and its cells."""
    return any(sum(bool(_touched(cell, columns)) for cell in row) > 1 for row in rows)


def _split(piece: Line, columns: list[Column]) -> list[Line]:
    """Part cells that are only a space apart, where their words line up with the columns."""
    touched = _touched(piece, columns)
    if len(touched) < 2:
        return [piece]
    if len(touched) == len(piece.words):
        return [piece.with_words([word]) for word in piece.words]
    cuts = [
        number
        for number, (before, word) in enumerate(pairwise(piece.words), 1)
        if any(
            abs(word.left - right[0]) < _ALIGNED
            or (abs(before.right - left[1]) < _ALIGNED and word.right > right[0])
            for left, right in pairwise(touched)
        )
    ]
    cells = cut(piece, cuts)
    # In the prose under a table, a word may line up by chance.
    widest = max(right - left for left, right in touched)
    return [piece] if all(cell.right - cell.left > 1.5 * widest for cell in cells) else cells
