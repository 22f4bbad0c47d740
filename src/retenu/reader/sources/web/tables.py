"""Lay a table of data out as a grid, and write it as a pipe table."""

from lxml import etree
from lxml.html import HtmlElement

from retenu.reader.sources.web.inline import InlineReader, Line, Piece
from retenu.reader.sources.web.inline_markdown import line_markdown

# Spans stop at this column, so that a small table cannot ask for a huge grid.
_MAX_SPANNED_COLUMNS = 100
_BOUNDARIES = frozenset({"p", "div", "li", "dt", "dd", "h3", "h4", "h5", "h6", "blockquote", "hr"})


def grid(table: HtmlElement) -> list[list[Line]]:
    """The rows, with an empty cell wherever a spanning one reaches, so that columns line up."""
    rows: list[list[Line]] = []
    last_covered_row: dict[int, int] = {}
    group = None
    # A browser shows the footer last, wherever it is written.
    ordered = sorted(table.iter("tr"), key=lambda tr: _parent_tag(tr) == "tfoot")
    for number, tr in enumerate(ordered):
        if tr.getparent() is not group and _parent_tag(tr) in ("tbody", "thead", "tfoot"):
            group, last_covered_row = tr.getparent(), {}
        row: list[Line] = []
        for cell in tr.iterchildren("td", "th"):
            while last_covered_row.get(len(row), -1) >= number:
                row.append([])
            end = min(len(row) + (_span(cell, "colspan") or 1), _MAX_SPANNED_COLUMNS)
            height = _span(cell, "rowspan") or len(ordered)  # 0 means to the end of the group
            last_covered_row.update(dict.fromkeys(range(len(row), end), number + height - 1))
            row.append(cell_line(cell))
            row += [[] for _ in range(end - len(row))]
        if any(row):
            rows.append(row)
    # A title that spans "99" columns does not make the table that wide.
    width = max((n + 1 for row in rows for n, line in enumerate(row) if line), default=0)
    return [row[:width] for row in rows]


def cell_line(cell: HtmlElement) -> Line:
    """All that a cell holds, on one line."""
    if not len(cell) and "\xad" not in (text := cell.text or ""):  # most cells
        return [Piece(text)] if text.strip() else []
    reader = InlineReader()
    for event, element in etree.iterwalk(cell, events=("start", "end")):
        if element.tag in _BOUNDARIES:
            reader.add(" ")
        if event == "start":
            reader.start(element, element.tag)
            text = element.text
        else:
            reader.end(element)
            text = None if element is cell else element.tail
        if text:
            reader.add(text)
    return [piece for line in reader.take_lines() if line for piece in (*line, Piece(" "))]


def table_markdown(rows: list[list[Line]]) -> str:
    cells = [
        [line_markdown(line).replace("|", r"\|") if line else "" for line in row] for row in rows
    ]
    cells[0] += [""] * (max(map(len, cells)) - len(cells[0]))
    cells.insert(1, ["---"] * len(cells[0]))
    return "\n".join(f"| {' | '.join(row)} |" for row in cells)


def _span(cell: HtmlElement, name: str) -> int:
    value = cell.get(name, "").strip()[:5]
    return int(value) if value.isdecimal() else 1


def _parent_tag(element: HtmlElement) -> str:
    parent = element.getparent()
    return "" if parent is None else parent.tag
