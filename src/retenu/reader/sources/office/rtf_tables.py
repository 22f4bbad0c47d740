"""Collect the rows of an RTF table, where a merged cell is only a wider one."""

from bisect import bisect_left

# Two cell edges that are this close, in twentieths of a point, are the same.
_SAME_EDGE = 30


class Table:
    def __init__(self) -> None:
        self.cells: list[str] = []
        # The right edge of each cell of the current row.
        self.edges: list[int] = []
        self._rows: list[tuple[list[str], list[int]]] = []

    def end_row(self) -> None:
        if self.cells:
            self._rows.append((self.cells, self.edges[: len(self.cells)]))
        self.cells = []

    def pop_rows(self) -> list[dict[int, str]]:
        """Each row's cells by column. The row with the most cells gives the columns."""
        self.end_row()
        stored, self._rows = self._rows, []
        columns = max((sorted(edges) for _, edges in stored), key=len, default=[])
        rows = []
        for cells, edges in stored:
            row, column = {}, 0
            for position, text in enumerate(cells):
                row[column] = text
                column += 1
                if position < len(edges) < len(columns):
                    column = max(column, bisect_left(columns, edges[position] - _SAME_EDGE) + 1)
            rows.append(row)
        return rows
