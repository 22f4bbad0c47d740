"""Find the tables that have no grid: rows of pieces with white space running down between them."""

import re
from collections.abc import Iterator
from itertools import pairwise
from statistics import fmean

from retenu.reader.sources.pdf.line import CELL_GAP, FIGURE, Line, cell_text, in_rows
from retenu.reader.sources.pdf.table_columns import (
    CAPTION,
    MAX_COLUMNS,
    Column,
    Row,
    column_of,
    cut,
    grow,
)

# In font sizes.
_MAX_LINE_STEP = 1.6
_COLUMN_JUMP = 8

_PROSE_LETTERS = 20  # on average, in a line of a column of prose
_MAX_HEADER_LINES = 6
_MARGIN = 0.11  # of the page's height
# What stands beside a list's items, a heading, an equation or the values of a form.
_LABEL = re.compile(r"\W|[(\[]?(?:\d{1,3}|[a-zA-Z]|[ivx]+)[.)\]]|\d(?:\.\d)+\.|.*:|\[[x ]\].*")


def unruled_tables(pieces: list[Line], height: float) -> Iterator[tuple[Row, list[list[str]]]]:
    """Each table's pieces, and its rows."""
    for flow in _flows(pieces):
        parts = [(part, piece) for piece in flow for part in _at_gaps(piece)]
        order = {id(part): number for number, (part, _) in enumerate(parts)}
        rows, start, taken = in_rows(part for part, _ in parts), 0, 0
        while start < len(rows):
            if not 1 < len(rows[start]) <= MAX_COLUMNS or CAPTION.match(rows[start][0].text):
                start += 1
                continue
            columns = [(piece.left, piece.right) for piece in rows[start]]
            columns, below = grow(columns, [rows[start]], rows, range(start + 1, len(rows)))
            highest = max(taken, start - _MAX_HEADER_LINES) if below else start
            upwards = range(start - 1, highest - 1, -1)
            columns, above = grow(columns, [rows[start], *below], rows, upwards)
            first, split = start - len(above), [*reversed(above), rows[start], *below]
            wrapped = _wrapped_rows(rows[first : first + len(split)], columns, order)
            kept = _without_loose_ends(split, columns, wrapped)
            drawn = rows[first + kept.start : first + kept.stop]
            cells = _cells(split, kept, columns, wrapped)
            if _is_table(cells, drawn, height) and not _is_set_as_prose(cells, drawn, order):
                taken = first + kept.stop
                yield [parts[order[id(part)]][1] for row in drawn for part in row], cells
            start = max(start + 1, first + kept.stop)


def _without_loose_ends(rows: list[Row], columns: list[Column], wrapped: set[int]) -> range:
    """Leave out the headings and short paragraphs around the table, which fit any columns."""

    def belongs(number: int) -> bool:
        row = rows[number]
        is_value = row[0].left > columns[0][1] and FIGURE.fullmatch(row[0].text)
        return len(row) > 1 or bool(is_value)

    inner = [number for number in range(len(rows)) if belongs(number)]
    start, stop = inner[0], inner[-1] + 1
    while start in wrapped:
        start -= 1
    while stop in wrapped:
        stop += 1
    return range(start, stop)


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
    return cut(piece, cuts) if cuts and not is_justified else [piece]


def _is_long(texts: list[str]) -> bool:
    return bool(texts) and fmean(map(len, texts)) >= _PROSE_LETTERS


def _is_drawn_by_column(rows: list[Row], order: dict[int, int]) -> bool:
    pieces = sorted((piece for row in rows for piece in row), key=lambda piece: order[id(piece)])
    return sum(b.left > a.right for a, b in pairwise(pieces)) < max(map(len, rows))


def _wrapped_rows(rows: list[Row], columns: list[Column], order: dict[int, int]) -> set[int]:
    """The rows that only continue the cells above. A cell's lines are drawn one after another."""
    placed = [(n, piece) for n, row in enumerate(rows) for piece in row]
    steps = list(pairwise(sorted(placed, key=lambda pair: order[id(pair[1])])))
    if _is_drawn_by_column(rows, order):
        return set()
    wrapped: set[int] = set()
    for (upper, a), (lower, b) in steps:
        column = column_of(b, columns)
        left, right = columns[column]
        is_under = column == column_of(a, columns) and 0 < b.y - a.y < _MAX_LINE_STEP * a.size
        is_full = a.right - a.left + b.words[0].right - b.left + a.size / 2 > right - left
        # A label alone on its line, over a row with a capital, heads a group of rows.
        heads_group = len(rows[upper]) == 1 < len(rows[lower]) and not b.text[0].islower()
        if is_under and is_full and not FIGURE.fullmatch(a.text) and not heads_group:
            wrapped.update(range(upper + 1, lower + 1))
    return wrapped


def _cells(
    rows: list[Row], kept: range, columns: list[Column], wrapped: set[int]
) -> list[list[str]]:
    table: list[list[list[Line]]] = []
    for number in kept:
        if number not in wrapped:
            table.append([[] for _ in columns])
        for piece in rows[number]:
            table[-1][column_of(piece, columns)].append(piece)
    _align_header(table, columns)
    return [[cell_text(cell) for cell in row] for row in table]


def _align_header(table: list[list[list[Line]]], columns: list[Column]) -> None:
    """Move a name that has no cells under it to the nearer neighbour that has no name."""
    header = table[0]
    for number, (left, right) in enumerate(columns):
        if header[number] and not any(row[number] for row in table[1:]):
            free = [n for n in (number - 1, number + 1) if 0 <= n < len(header) and not header[n]]
            if free:
                _, nearer = min((max(left - columns[n][1], columns[n][0] - right), n) for n in free)
                header[nearer], header[number] = header[number], []


def _is_set_as_prose(cells: list[list[str]], drawn: list[Row], order: dict[int, int]) -> bool:
    """Whether these are narrow columns of prose, or justified lines with wide spaces."""
    figures = sum(bool(FIGURE.fullmatch(cell)) for row in cells for cell in row)
    if figures >= len(cells) / 2:
        return False
    ends = [row[-1].right for row in drawn]
    return max(ends) - min(ends) < 1 or _is_drawn_by_column(drawn, order)


def _is_table(rows: list[list[str]], drawn: list[Row], page_height: float) -> bool:
    if sum(len(row) > 1 for row in drawn) < 2:
        return False
    is_in_margin = not _MARGIN < drawn[0][0].y / page_height < 1 - _MARGIN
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
