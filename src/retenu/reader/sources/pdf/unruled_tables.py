"""Find the tables that have no grid: rows of pieces with white space running down between them."""

import re
from bisect import bisect
from collections.abc import Iterator
from itertools import pairwise
from statistics import fmean

from retenu.reader.sources.pdf.line import CELL_GAP, FIGURE, Line, cell_text, in_rows

_Column = tuple[float, float]  # its left and right
_Row = list[Line]

# In font sizes.
_MAX_ROW_STEP = 3.6
_MAX_LINE_STEP = 1.6
_COLUMN_JUMP = 8
_ALIGNED = 1  # points
_PROSE_LETTERS = 20  # on average, in a line of a column of prose
_MAX_COLUMNS = 60
_MARGIN = 0.11  # of the page's height
# What stands beside a list's items, a heading, an equation or the values of a form.
_LABEL = re.compile(r"\W|[(\[]?(?:\d{1,3}|[a-zA-Z]|[ivx]+)[.)\]]|\d(?:\.\d)+\.|.*:|\[[x ]\].*")
_CAPTION = re.compile(r"(?:tab(?:le|leau)?|fig(?:ure)?)\.? ?[\dIVX]+\b", re.I)


def unruled_tables(pieces: list[Line], height: float) -> Iterator[tuple[_Row, list[list[str]]]]:
    """Each table's pieces, and its rows."""
    for flow in _flows(pieces):
        parts = [(part, piece) for piece in flow for part in _at_gaps(piece)]
        order = {id(part): number for number, (part, _) in enumerate(parts)}
        rows, start, taken = in_rows(part for part, _ in parts), 0, 0
        while start < len(rows):
            if not 1 < len(rows[start]) <= _MAX_COLUMNS or _CAPTION.match(rows[start][0].text):
                start += 1
                continue
            columns = [(piece.left, piece.right) for piece in rows[start]]
            columns, below = _grow(columns, rows, range(start + 1, len(rows)))
            above: list[_Row] = []
            if below:
                columns, above = _grow(columns, rows, range(start - 1, taken - 1, -1))
            first, split = start - len(above), [*reversed(above), rows[start], *below]
            wrapped = _wrapped_rows(rows[first : first + len(split)], columns, order)
            end = len(split)
            # What follows the last full row is a caption or a short paragraph.
            while len(split[end - 1]) == 1 and end - 1 not in wrapped:
                if split[end - 1][0].left > columns[0][1] and FIGURE.match(split[end - 1][0].text):
                    break
                end -= 1
            cells = _cells(split[:end], columns, wrapped)
            is_in_margin = not _MARGIN < rows[start][0].y / height < 1 - _MARGIN
            has_gaps = sum(len(row) > 1 for row in rows[first : first + end]) > 1
            if has_gaps and _is_table(cells, is_in_margin):
                taken = first + end
                yield (
                    [parts[order[id(part)]][1] for row in rows[first:taken] for part in row],
                    cells,
                )
            start = max(start + 1, first + end)


def _flows(pieces: list[Line]) -> Iterator[list[Line]]:
    """Part the page where the drawing goes back up to start another column of prose."""
    flow: list[Line] = []
    for number, piece in enumerate(pieces):
        goes_up = flow and flow[-1].y - piece.y > _COLUMN_JUMP * piece.size
        around = (flow[-3:], pieces[number : number + 3])
        if not piece.words or (goes_up and any(_is_long([p.text for p in s]) for s in around)):
            yield flow
            flow = []
        if piece.words:
            flow.append(piece)
    yield flow


def _at_gaps(piece: Line) -> list[Line]:
    """Cut where a gap is wider than a space, unless all are, as in justified prose."""
    gaps = [b.left - a.right for a, b in pairwise(piece.words)]
    cuts = [number for number, gap in enumerate(gaps, 1) if gap > CELL_GAP * piece.size]
    is_justified = len(cuts) == len(gaps) > 1 and not FIGURE.match(piece.words[-1].text)
    return _cut(piece, cuts) if cuts and not is_justified else [piece]


def _cut(piece: Line, cuts: list[int]) -> list[Line]:
    return [piece.with_words(piece.words[a:b]) for a, b in pairwise([0, *cuts, len(piece.words)])]


def _is_long(texts: list[str]) -> bool:
    return bool(texts) and fmean(map(len, texts)) >= _PROSE_LETTERS


def _grow(
    columns: list[_Column], rows: list[_Row], numbers: range
) -> tuple[list[_Column], list[_Row]]:
    """Take rows while they fit the columns. Return the widened columns, and the rows as cells."""
    taken: list[_Row] = []
    for number in numbers:
        row, neighbour = rows[number], rows[number - numbers.step]
        if abs(row[0].y - neighbour[0].y) > _MAX_ROW_STEP * min(row[0].size, neighbour[0].size):
            break
        cells = [cell for piece in row for cell in _split(piece, columns)]
        touched = [_touched(cell.left, cell.right, columns) for cell in cells]
        numbers_touched = [n for found in touched for n in found]
        if len(set(numbers_touched)) < len(numbers_touched) or _CAPTION.match(row[0].text):
            break
        if max(map(len, touched)) > 1:
            if numbers.step < 0 and len(row) > 2:
                taken.append(cells)  # a header in which one name spans several columns
            break
        if (numbers.step < 0 and len(cells) == 1) or len(columns) > _MAX_COLUMNS:
            break
        columns = list(columns)
        for cell, found in zip(cells, touched, strict=True):
            if found:
                left, right = columns[found[0]]
                columns[found[0]] = min(left, cell.left), max(right, cell.right)
            else:
                columns.append((cell.left, cell.right))
        columns.sort()
        taken.append(cells)
    return columns, taken


def _touched(left: float, right: float, columns: list[_Column]) -> list[int]:
    return [n for n, column in enumerate(columns) if left < column[1] and right > column[0]]


def _split(piece: Line, columns: list[_Column]) -> list[Line]:
    """Part cells that are only a space apart, where their words line up with the columns."""
    touched = [columns[n] for n in _touched(piece.left, piece.right, columns)]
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
    return _cut(piece, cuts)


def _column_of(piece: Line, columns: list[_Column]) -> int:
    return max(0, bisect(columns, (piece.left + _ALIGNED,)) - 1)


def _wrapped_rows(rows: list[_Row], columns: list[_Column], order: dict[int, int]) -> set[int]:
    """The rows that only continue the cells above. A cell's lines are drawn one after another."""
    placed = [(n, piece) for n, row in enumerate(rows) for piece in row]
    steps = list(pairwise(sorted(placed, key=lambda pair: order[id(pair[1])])))
    if sum(b.left > a.right for (_, a), (_, b) in steps) < len(columns):
        return set()  # it was drawn column by column
    wrapped: set[int] = set()
    for (upper, a), (lower, b) in steps:
        column = _column_of(b, columns)
        left, right = columns[column]
        is_under = column == _column_of(a, columns) and 0 < b.y - a.y < _MAX_LINE_STEP * a.size
        is_full = a.right - a.left + b.words[0].right - b.left + a.size / 2 > right - left
        # A label alone on its line, over a row with a capital, heads a group of rows.
        heads_group = len(rows[upper]) == 1 < len(rows[lower]) and not b.text[0].islower()
        if is_under and is_full and not FIGURE.fullmatch(a.text) and not heads_group:
            wrapped.update(range(upper + 1, lower + 1))
    return wrapped


def _cells(rows: list[_Row], columns: list[_Column], wrapped: set[int]) -> list[list[str]]:
    table: list[list[list[Line]]] = []
    for number, row in enumerate(rows):
        if number not in wrapped:
            table.append([[] for _ in columns])
        for piece in row:
            table[-1][_column_of(piece, columns)].append(piece)
    return [[cell_text(cell) for cell in row] for row in table]


def _is_table(rows: list[list[str]], is_in_margin: bool) -> bool:
    full = [row for row in rows if sum(map(bool, row)) > 1]
    columns = [cells for column in zip(*rows, strict=True) if (cells := [c for c in column if c])]
    has_figures = sum(bool(FIGURE.fullmatch(cell)) for cell in rows[-1][1:]) > 1
    # Two rows may be a running header, or the names of authors over their addresses.
    if len(full) < (2 if has_figures and not is_in_margin else 3) or len(full) < len(rows) / 2:
        return False
    if sum(len(column) > 1 for column in columns) < 2 or all(map(_is_long, columns)):
        return False
    prose = sum(map(_is_prose, columns))
    if len(columns) == 2:
        has_line_numbers = prose and all(cell.isdecimal() for cell in columns[0])
        if has_line_numbers or any(all(map(_LABEL.fullmatch, column)) for column in columns):
            return False
    return prose <= len(columns) / 2


def _is_prose(column: list[str]) -> bool:
    """Whether sentences run on from cell to cell."""
    return sum(" " in cell and cell[0].islower() for cell in column) >= len(column) / 2
