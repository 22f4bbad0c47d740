"""Read an Excel workbook: one table for each sheet, with the values as last computed."""

import re
import warnings
from collections.abc import Iterator
from datetime import datetime, time
from typing import Any

from openpyxl import load_workbook

from retenu.reader.sources.input import Raw, check_length
from retenu.reader.sources.markdown_builder import MarkdownBuilder
from retenu.reader.sources.office.zip_package import Package
from retenu.reader.sources.sniff import file_name
from retenu.spool.card import Document
from retenu.system.errors import Code, Failure

_NEVER_COMPUTED = re.compile(rb"</f>(?:<v ?/>|<v></v>)?</c>")
_EMPTY_RESULT = re.compile(rb'(?<= t="str")><f[^<]*+</f>')
_LITERAL = re.compile(r'"[^"]*"|\\.')


def read_xlsx(raw: Raw) -> Document:
    package, builder = Package(raw), MarkdownBuilder()
    metadata = package.metadata()
    builder.skip(_check_parts(package), "uncomputed formula")
    # openpyxl warns about features that it could not save, but we only read.
    with warnings.catch_warnings(action="ignore"):
        book = load_workbook(raw.file, read_only=True, data_only=True, keep_links=False)
        for sheet in book.worksheets:
            if sheet.sheet_state != "visible":
                builder.unread.append(f"the hidden sheet {sheet.title}")
            elif rows := list(_rows(sheet)):
                used_columns = sorted({column for row in rows for column in row})
                builder.heading(sheet.title, 2)
                builder.table((row.get(column, "") for column in used_columns) for row in rows)
    # Fall back on the file's name, or the title would be the first heading, "Sheet1".
    title = metadata.title or re.sub(r"\.\w+$", "", file_name(raw))
    return builder.document(title, metadata.author, metadata.published)


def _check_parts(package: Package) -> int:
    """Apply the package's limits before openpyxl reads; count the formulas with no result."""
    uncomputed = 0
    for name in package.names:
        if not re.search(r"/media/[^/]*(?<!\.xml)$", name, re.I):
            data = package.read(name)
            if b"<!ENTITY" in data.replace(b"\0", b""):
                raise Failure(Code.CORRUPT, "it declares XML entities, which are never expanded")
            uncomputed += len(_NEVER_COMPUTED.findall(_EMPTY_RESULT.sub(b">", data)))
    return uncomputed


def _rows(sheet: Any) -> Iterator[dict[int, str]]:
    sheet.reset_dimensions()  # the size that a sheet declares is often wrong
    size = 0
    for cells in sheet.iter_rows():
        if row := {cell.column: _cell_text(cell) for cell in cells if cell.value not in (None, "")}:
            size += sum(map(len, row.values()))
            check_length(size)
            yield row


def _cell_text(cell: Any) -> str:
    value = cell.value
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, datetime):
        return str(value.date() if value.time() == time() else value.replace(microsecond=0))
    if isinstance(value, int | float):
        if "%" in _LITERAL.sub("", cell.number_format or ""):
            return f"{value * 100:.12g}%"
        return f"{value:.15g}" if isinstance(value, float) else str(value)
    return re.sub("_x000[DA9]_", " ", str(value))
