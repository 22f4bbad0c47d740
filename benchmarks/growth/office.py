"""The shapes of office files that are the most likely to take more than linear time."""

import io
import zipfile
from collections.abc import Callable


def _zipped(name: str, parts: dict[str, str]) -> tuple[str, bytes]:
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for path, content in parts.items():
            archive.writestr(path, content)
    return name, file.getvalue()


def _link(kind: str, target: str) -> str:
    return (
        f'<Relationships><Relationship Id="a" Type="x/{kind}" Target="{target}"/></Relationships>'
    )


def _docx(body: str, numbering: str = "") -> tuple[str, bytes]:
    parts = {
        "word/document.xml": f"<document><body>{body}</body></document>",
        "word/_rels/document.xml.rels": _link("numbering", "numbering.xml"),
        "word/numbering.xml": f"<numbering>{numbering}</numbering>",
    }
    return _zipped("a.docx", parts)


def _opendocument(kind: str, body: str) -> tuple[str, bytes]:
    parts = {
        "mimetype": f"application/vnd.oasis.opendocument.{kind}",
        "content.xml": f"<content><body><{kind}>{body}</{kind}></body></content>",
    }
    return _zipped("a.odt" if kind == "text" else "a.ods", parts)


def _docx_lists(scale: int) -> tuple[str, bytes]:
    ids = range(1, 1_000 * scale)
    item = '<p><pPr><numPr><numId val="{}"/></numPr></pPr><r><t>Clause</t></r></p>'.format
    listing = '<num numId="{}"><abstractNumId val="0"/></num>'.format
    definition = '<abstractNum abstractNumId="0"><lvl ilvl="0"/></abstractNum>'
    return _docx("".join(map(item, ids)), definition + "".join(map(listing, ids)))


def _xlsx_far_columns(scale: int) -> tuple[str, bytes]:
    rows = '<row><c r="A1"><v>1.5</v></c><c r="XFD1"><v>2</v></c></row>' * 4_000 * scale
    parts = {
        "xl/workbook.xml": '<workbook><sheets><sheet name="a" id="a"/></sheets></workbook>',
        "xl/_rels/workbook.xml.rels": _link("worksheet", "sheet.xml"),
        "xl/sheet.xml": f"<worksheet><sheetData>{rows}</sheetData></worksheet>",
    }
    return _zipped("a.xlsx", parts)


def _rtf(body: str) -> tuple[str, bytes]:
    return "a.rtf", rf"{{\rtf1 {body}}}".encode()


_EXPONENT = '<r><t> 10</t></r><r><rPr><vertAlign val="superscript"/></rPr><t>6</t></r>'
_LIST = "<list><list-item><p>a</p><list><list-item><p>b</p></list-item></list></list-item></list>"
_ROW = (
    '<table-row><table-cell number-columns-repeated="2"><p>7</p></table-cell>'
    '<table-cell number-columns-repeated="16000"/></table-row>'
)

CASES: dict[str, Callable[[int], tuple[str, bytes]]] = {
    "docx paragraph of many runs": lambda scale: _docx(f"<p>{_EXPONENT * 4_000 * scale}</p>"),
    "docx with a list for each item": _docx_lists,
    "odt nested lists": lambda scale: _opendocument("text", _LIST * 1_200 * scale),
    "ods blank repeats": lambda scale: _opendocument(
        "spreadsheet", f"<table>{_ROW * 3_000 * scale}</table>"
    ),
    "xlsx far columns": _xlsx_far_columns,
    "rtf stray braces": lambda scale: _rtf(r"10{\super 6}} cells " * 4_000 * scale),
    "rtf long line": lambda scale: _rtf("bees dance in the dark " * 15_000 * scale + ";"),
    "rtf merged cells": lambda scale: _rtf(
        r"\trowd\cellx100\cellx200\intbl a\cell b\cell\row\trowd\cellx200 c\cell\row"
        * 2_000
        * scale
    ),
}
