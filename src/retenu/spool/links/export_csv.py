"""The bookmarks in the CSV that Pocket or Raindrop exports."""

import csv
import io
import re
from collections.abc import Iterator

from retenu.spool.links.link import Link
from retenu.system.errors import Code, Failure
from retenu.text.tags import split_tags

# Any other table with a column of addresses is data, and its links are not followed.
_POCKET_COLUMNS = {"url", "title", "time_added"}
_RAINDROP_COLUMNS = {"url", "title", "folder", "tags"}
_DELIMITERS = ",;\t"  # a spreadsheet may have saved the file again
_MAX_LINES_ABOVE_HEADER = 4
_MAX_LINES = 400_000
_LINE = re.compile(r"[^\r\n]+")
_DEFAULT_FOLDERS = ("", "unsorted", "unsorted bookmarks")


def is_export(start: str) -> bool:
    return _header(start) is not None


def bookmarks(text: str) -> Iterator[Link]:
    header = _header(text)
    if header is None:
        return
    columns, delimiter, end = header
    # Without `strict`, a quote that is never closed would swallow the rows below it.
    rows = csv.reader(io.StringIO(text[end:], newline=""), delimiter=delimiter, strict=True)
    try:
        for row in rows:
            if rows.line_num > _MAX_LINES:
                raise Failure(Code.TOO_LARGE, "it is an export of bookmarks with too many lines")
            if any(map(str.strip, row)):
                yield _bookmark(dict(zip(columns, map(str.strip, row), strict=False)))
    except csv.Error as error:
        line = text.count("\n", 0, end) + rows.line_num
        message = f"it is an export of bookmarks, but line {line} cannot be read: {error}"
        raise Failure(Code.CORRUPT, message) from None


def _header(text: str) -> tuple[list[str], str, int] | None:
    """The columns' names, the delimiter, and the offset at which the header ends."""
    for _, line in zip(range(_MAX_LINES_ABOVE_HEADER + 1), _LINE.finditer(text), strict=False):
        for delimiter in _DELIMITERS:
            names = [name.strip('" \xa0').lower() for name in line[0].split(delimiter, 50)]
            if _POCKET_COLUMNS.issubset(names) or _RAINDROP_COLUMNS.issubset(names):
                return names, delimiter, line.end()
    return None


def _bookmark(cells: dict[str, str]) -> Link:
    path = map(str.strip, cells.get("folder", "").split(" / "))
    folders = tuple(name for name in path if name.lower() not in _DEFAULT_FOLDERS)
    tags = split_tags(cells.get("tags", "").split("|"))  # Pocket's separator
    address = cells.get("url") or f"{cells.get('title', '')} (no address)"
    return Link(address, cells.get("note", ""), folders + tags)
