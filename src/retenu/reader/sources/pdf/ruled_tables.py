"""Find the tables that are drawn as a grid."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby, pairwise

from retenu.reader.sources.pdf.drawings import Rule
from retenu.reader.sources.pdf.line import CELL_GAP, FIGURE, Line, RowIndex, cell_text, in_rows

_SNAP = 3.5  # points between rules that count as one, such as the borders of two cells
_MAX_RULES = 400  # each way; more are a map or a plan
_MAX_CELL_LINES = 25  # a longer cell is a column of prose in a frame
_MIN_FILLED = 0.3  # an emptier grid is a chart

_Band = dict[int, list[Line]]  # what lies between two horizontal rules, by column


def ruled_tables(
    pieces: list[Line], horizontal: list[Rule], vertical: list[Rule]
) -> Iterator[tuple[list[Line], list[list[str]]]]:
    """Each table's pieces, and its rows."""
    if not horizontal or not vertical:
        return
    horizontal, vertical = _merged(horizontal), _merged(vertical)
    if max(len(horizontal), len(vertical)) > _MAX_RULES:
        return
    index = RowIndex(piece for piece in pieces if piece.words)
    for across, down in _grids(horizontal, vertical):
        xs, ys = _edges(down, across), _edges(across, down)
        inside = [
            piece
            for piece in index.between(ys[0], ys[-1])
            if xs[0] - _SNAP < piece.left and piece.right < xs[-1] + _SNAP
        ]
        bands = _bands(inside, xs, ys, across, down)
        rows = [row for band in bands for row in _rows(band, len(bands))]
        cells = [cell for row in rows for cell in row.values()]
        if (
            sum(len(row) > 1 for row in rows) > 1
            and len(cells) > _MIN_FILLED * len(rows) * (len(xs) - 1)
            and sum(map(_holds_columns, cells)) < 2
            and max(map(len, cells)) <= _MAX_CELL_LINES
        ):
            yield inside, [[cell_text(row.get(n, [])) for n in range(len(xs) - 1)] for row in rows]


def _holds_columns(cell: list[Line]) -> bool:
    """Whether figures stand side by side in it: the rules then only part groups of columns."""
    figures = [(part, word) for part in cell for word in part.words if FIGURE.fullmatch(word.text)]
    return len(figures) == sum(len(part.words) for part in cell) and any(
        b.left - a.right > CELL_GAP * part.size for (part, a), (_, b) in pairwise(figures)
    )


def _merged(rules: list[Rule]) -> list[Rule]:
    """Join the rules that continue each other: most programs draw each cell's borders apart."""
    places = _distinct(rule.at for rule in rules)
    merged: list[Rule] = []
    for rule in sorted(r._replace(at=places[bisect(places, r.at) - 1]) for r in rules):
        if merged and merged[-1].at == rule.at and rule.start < merged[-1].end + _SNAP:
            merged[-1] = merged[-1]._replace(end=max(rule.end, merged[-1].end))
        else:
            merged.append(rule)
    return merged


def _distinct(places: Iterable[float]) -> list[float]:
    found: list[float] = []
    for place in sorted(places):
        if not found or place > found[-1] + _SNAP:
            found.append(place)
    return found


def _grids(horizontal: list[Rule], vertical: list[Rule]) -> list[tuple[set[Rule], set[Rule]]]:
    """The groups of rules that touch each other."""
    grids: list[tuple[set[Rule], set[Rule]]] = []
    for rule in horizontal:
        across = {rule}
        down = {other for other in vertical if _reaches(rule, other) and _reaches(other, rule)}
        for grid in [grid for grid in grids if not down.isdisjoint(grid[1])]:
            grids.remove(grid)
            across, down = across | grid[0], down | grid[1]
        if down:
            grids.append((across, down))
    return sorted(grids, key=lambda grid: min(grid[0]))


def _reaches(rule: Rule, other: Rule) -> bool:
    return rule.start - _SNAP <= other.at <= rule.end + _SNAP


def _edges(rules: set[Rule], crossing: set[Rule]) -> list[float]:
    """Where cells begin and end. A table may have no outer border."""
    ends = min(rule.start for rule in crossing), max(rule.end for rule in crossing)
    return _distinct([*(rule.at for rule in rules), *ends])


def _bands(
    pieces: list[Line], xs: list[float], ys: list[float], across: set[Rule], down: set[Rule]
) -> list[_Band]:
    bands: dict[int, _Band] = defaultdict(lambda: defaultdict(list))
    for piece in pieces:
        y = piece.y - piece.size / 3
        # A cell that spans columns has no rule in it, and its text goes in the first of them.
        walls = sorted([xs[0], *(rule.at for rule in down if rule.start < y < rule.end)])
        starts = [walls[max(0, bisect(walls, (w.left + w.right) / 2) - 1)] for w in piece.words]
        for start, group in groupby(zip(starts, piece.words, strict=True), lambda pair: pair[0]):
            column = min(max(bisect(xs, start), 1), len(xs) - 1) - 1
            bands[bisect(ys, y)][column].append(piece.with_words([word for _, word in group]))
    ordered = [(number, bands[number]) for number in sorted(bands)]
    # A cell that spans rows has its text in the first of them, too.
    for (_, upper), (number, lower) in reversed(list(pairwise(ordered))):
        ceiling = [rule for rule in across if abs(rule.at - ys[number - 1]) <= _SNAP]
        for column in [column for column in lower if column not in upper]:
            middle = (xs[column] + xs[column + 1]) / 2
            if not any(rule.start < middle < rule.end for rule in ceiling):
                upper[column] = lower.pop(column)
    return [band for _, band in ordered if band]


def _rows(band: _Band, band_count: int) -> list[_Band]:
    """Split a band into its lines, where the table has no rule between its rows."""
    tall = [cell for cell in band.values() if cell[-1].y - cell[0].y > cell[0].size]
    has_figures = any(all(FIGURE.fullmatch(part.text) for part in cell) for cell in tall)
    is_whole_body = band_count <= 2 and all(
        len(cell) > 2 and not any(part.text[:1].islower() for part in cell)
        for cell in band.values()
    )
    if len(tall) < 2 or not (has_figures or is_whole_body):
        return [band]
    columns = {id(part): column for column, cell in band.items() for part in cell}
    rows: list[_Band] = []
    for parts in in_rows(part for cell in band.values() for part in cell):
        rows.append(defaultdict(list))
        for part in parts:
            rows[-1][columns[id(part)]].append(part)
    return rows
