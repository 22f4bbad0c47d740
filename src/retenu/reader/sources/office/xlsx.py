"""Read an Excel workbook: one table for each sheet, with its values as they were last shown."""

import io
import re
from collections.abc import Iterator

from lxml import etree
from openpyxl.utils import column_index_from_string

from retenu.reader.sources.input import Raw, check_length
from retenu.reader.sources.markdown_builder import MarkdownBuilder
from retenu.reader.sources.office.charts import add_drawings
from retenu.reader.sources.office.drawing_text import drop_fallbacks, paragraph_text
from retenu.reader.sources.office.runs import join_runs, linked
from retenu.reader.sources.office.xlsx_cells import CellText, rich_text
from retenu.reader.sources.office.zip_package import Element, Package, attribute, number, tag
from retenu.reader.sources.sniff import file_name
from retenu.spool.card import Document
from retenu.system.errors import Code, Failure

_REFERENCE = re.compile(r"([A-Z]{1,3})(\d{1,9})")


def read_xlsx(raw: Raw) -> Document:
    package, builder = Package(raw), MarkdownBuilder()
    main = package.main_part("xl/workbook.xml")
    book, links = package.xml(main), package.links(main)
    strings = [
        rich_text(string)
        for part in package.linked(main, "sharedStrings")
        for string in _stream(package, part, "si")
    ]
    styles = next(map(package.xml, package.linked(main, "styles")), None)
    from_1904 = attribute(book.find("{*}workbookPr"), "date1904") in ("1", "true")
    cells, skipped = CellText(styles, strings, from_1904), []
    for sheet in book.iterfind("{*}sheets/{*}sheet"):
        name, link = sheet.get("name", ""), links.get(attribute(sheet, "id"))
        if sheet.get("state", "visible") != "visible":
            skipped.append(f"the hidden sheet {name}")
        elif link is None or link.part not in package:
            skipped.append(f"the sheet {name}, which is missing from the file")
        else:
            _add_sheet(builder, package, link.part, name, cells)
    builder.skip(cells.uncomputed, "uncomputed formula")
    builder.skip(cells.missing, "damaged cell")
    builder.unread += skipped
    if not skipped:  # the strings of all sheets are stored together
        builder.report_missing(" ".join("".join(run.text for run in runs) for runs in strings))
    metadata = package.metadata()
    # Fall back on the file's name, or the title would be the first heading, "Sheet1".
    title = metadata.title or re.sub(r"\.\w+$", "", file_name(raw))
    return builder.document(title, metadata.author)


def _add_sheet(
    builder: MarkdownBuilder, package: Package, part: str, name: str, cells: CellText
) -> None:
    rows = _rows(package, part, cells)
    drawings = package.linked(part, "drawing")
    if rows or drawings:
        builder.heading(name, 2)
    builder.sparse_table(list(rows.values()))
    for drawing in drawings:
        root, addresses = drop_fallbacks(package.xml(drawing)), package.addresses(drawing)
        for paragraph in root.iter("{*}p"):
            builder.paragraph(paragraph_text(paragraph, addresses))
        add_drawings(builder, package, package.links(drawing), root)
        builder.skip_pictures(len(list(root.iter("{*}pic"))))
    for comments in map(package.xml, package.linked(part, "comments")):
        for text in comments.iterfind(".//{*}comment/{*}text"):
            builder.comment(attribute(text.getparent(), "ref"), join_runs(rich_text(text)))
    if package.linked(part, "oleObject") or package.linked(part, "package"):
        builder.unread.append(f"a document embedded in the sheet {name}")


def _rows(package: Package, part: str, cells: CellText) -> dict[int, dict[int, str]]:
    """The cells that show something, by row and column."""
    addresses = package.addresses(part)
    rows: dict[int, dict[int, str]] = {}
    size = row = 0
    for element in _stream(package, part, "row", "hyperlink"):
        if tag(element) == "hyperlink":
            if place := _REFERENCE.match(element.get("ref", "")):
                values, column = rows.get(int(place[2]), {}), column_index_from_string(place[1])
                address = addresses.get(attribute(element, "id"), "")
                if column in values and address:
                    anchor = element.get("location")
                    values[column] = linked(values[column], address + f"#{anchor}" * bool(anchor))
            continue
        row, column = number(element.get("r", ""), row + 1), 0
        for cell in element.iterchildren("{*}c"):
            place = _REFERENCE.match(cell.get("r", ""))
            column = column_index_from_string(place[1]) if place else column + 1
            if (text := cells.read(cell)).strip():
                rows.setdefault(row, {})[column] = text
                size += len(text)
        check_length(size)
    return rows


def _stream(package: Package, part: str, *names: str) -> Iterator[Element]:
    """The elements with these names, one by one: a large sheet's tree would not fit in memory."""
    data = package.read(part)
    if b"<!ENTITY" in data.replace(b"\0", b""):
        raise Failure(Code.CORRUPT, "it declares XML entities, which are never expanded")
    tags = [f"{{*}}{name}" for name in names]
    for _, element in etree.iterparse(io.BytesIO(data), tag=tags, resolve_entities=False):
        yield element
        element.clear()
