"""PDFs with much on one page, and with many pages."""

from collections.abc import Callable
from typing import Any

from support.pdf import Text, build_pdf, column, rule, table, widget


def _file(pages: list[Any]) -> tuple[str, bytes]:
    return "file.pdf", build_pdf(pages)


def _many_pages(scale: int) -> tuple[str, bytes]:
    return _file([column(["A bee that has found flowers dances in the hive."] * 40)] * 25 * scale)


def _long_table(scale: int) -> tuple[str, bytes]:
    rows = [[f"Item {n}", str(n * 7), str(n % 13)] for n in range(500 * scale)]
    return _file([table(rows, (72, 200, 300))])


def _ruled_table(scale: int) -> tuple[str, bytes]:
    count, xs = 95 * scale, range(20, 600, 40)
    cells = table([[str(n + x) for x in xs[:-1]] for n in range(count)], [x + 3 for x in xs[:-1]])
    grid = [rule(xs[0], 613 - 18 * n, xs[-1], 613 - 18 * n) for n in range(count + 1)]
    return _file([cells + grid + [rule(x, 613, x, 613 - 18 * count) for x in xs]])


def _struck_lines(scale: int) -> tuple[str, bytes]:
    ys = range(700, 700 - 14 * 400 * scale, -14)
    return _file(
        [
            [Text(f"Was {y % 999:03} crowns", y=y) for y in ys]
            + [rule(72, y + 3, 120, y + 3) for y in ys]
        ]
    )


def _long_form(scale: int) -> tuple[str, bytes]:
    def page(number: int) -> list[Any]:
        ys = range(700, 100, -20)
        fields = [widget(f"/FT /Tx /T (f{number}-{y}) /V ({y})", 200, y) for y in ys]
        return [Text("Length:", y=y) for y in ys] + fields

    return _file([page(number) for number in range(20 * scale)])


CASES: dict[str, Callable[[int], tuple[str, bytes]]] = {
    "many pages": _many_pages,
    "long table": _long_table,
    "ruled table": _ruled_table,
    "struck lines": _struck_lines,
    "long form": _long_form,
}
