"""Replace the pieces of each table by one line that holds its cells."""

from retenu.reader.sources.pdf.drawings import Rule
from retenu.reader.sources.pdf.line import Line
from retenu.reader.sources.pdf.ruled_tables import ruled_tables
from retenu.reader.sources.pdf.unruled_tables import unruled_tables


def find_tables(
    pieces: list[Line], horizontal: list[Rule], vertical: list[Rule], page_height: float
) -> list[Line]:
    pieces = _replace(pieces, list(ruled_tables(pieces, horizontal, vertical)))
    return _replace(pieces, list(unruled_tables(pieces, page_height)))


def _replace(pieces: list[Line], tables: list[tuple[list[Line], list[list[str]]]]) -> list[Line]:
    owners: dict[int, Line] = {}
    for members, rows in tables:
        if any(id(piece) in owners for piece in members):
            continue  # a table in a table's cell, whose text the outer one holds
        used = [n for n in range(len(rows[0])) if any(row[n] for row in rows)]
        table = Line(
            text=" ".join(cell for row in rows for cell in row if cell),
            left=min(piece.left for piece in members),
            right=max(piece.right for piece in members),
            y=min(piece.y for piece in members),
            size=members[-1].size,
            bold=min(members, key=lambda piece: piece.y).bold,
            rows=[[row[n] for n in used] for row in rows],
        )
        owners.update((id(piece), table) for piece in members)
    lines = (owners.get(id(piece), piece) for piece in pieces)
    return list({id(line): line for line in lines}.values())
