"""Write an Excel cell as it is shown: with its number format, and the marks of its rich text."""

import math
import re

from openpyxl.styles.numbers import BUILTIN_FORMATS

from retenu.reader.sources.office.number_format import format_number
from retenu.reader.sources.office.runs import Run, Style, join_runs, linked
from retenu.reader.sources.office.zip_package import Element, attribute, number, tag

# These built-in formats follow the settings of the computer, which the file does not record.
# Dates are then written in ISO order, and amounts with no currency rather than a guessed one.
_ISO_DATE = "yyyy-mm-dd"
_FORMATS = {
    **BUILTIN_FORMATS,
    **dict.fromkeys((14, *range(27, 32), 36, *range(50, 59)), _ISO_DATE),
    **dict.fromkeys(range(32, 36), "h:mm:ss"),
    **dict.fromkeys((5, 6, 42), "#,##0;(#,##0)"),
    **dict.fromkeys((7, 8, 44), "#,##0.00;(#,##0.00)"),
    22: f"{_ISO_DATE} h:mm",
    47: "mm:ss.0",
}
_LINK_FORMULA = re.compile(r'HYPERLINK\("([^"]+)"[,)]')
_ESCAPED_CHARACTER = re.compile("_x([0-9A-F]{4})_")
# Stands for the style of the cell, in a run that has none of its own.
_CELL_STYLE = Style()


class CellText:
    def __init__(self, styles: Element | None, strings: list[list[Run]], from_1904: bool) -> None:
        def listed(path: str) -> list[Element]:
            return [] if styles is None else styles.findall(path)

        codes = _FORMATS | {
            number(each.get("numFmtId", "")): each.get("formatCode", "")
            for each in listed("{*}numFmts/{*}numFmt")
        }
        fonts = dict(enumerate(map(_font_style, listed("{*}fonts/{*}font"))))
        self._formats = {
            position: (
                codes.get(number(each.get("numFmtId", "")), "General"),
                fonts.get(number(each.get("fontId", "")), Style()),
            )
            for position, each in enumerate(listed("{*}cellXfs/{*}xf"))
        }
        self._strings, self._from_1904 = strings, from_1904
        self.uncomputed = 0
        self.missing = 0

    def read(self, cell: Element) -> str:
        if not len(cell):
            return ""
        code, style = self._formats.get(number(cell.get("s", "")), ("General", Style()))
        children = {tag(child): child for child in cell}
        kind, value = cell.get("t", "n"), cell.findtext("{*}v")
        if "is" in children:
            runs = rich_text(children["is"])
        elif not value:
            self.uncomputed += "f" in children and kind != "str"
            return ""
        elif kind == "s":
            if (position := number(value.strip(), len(self._strings))) >= len(self._strings):
                self.missing += 1
                return ""
            runs = self._strings[position]
        else:
            runs = [Run(self._value(value, kind, code), _CELL_STYLE)]
        text = join_runs(Run(run.text, style) if run.style is _CELL_STYLE else run for run in runs)
        link = _LINK_FORMULA.match(children["f"].text or "") if "f" in children else None
        return linked(text, link[1]) if link else text

    def _value(self, value: str, kind: str, code: str) -> str:
        if kind == "b":
            return "TRUE" if value in ("1", "true") else "FALSE"
        if kind == "d":
            return value.removesuffix("Z").removesuffix("T00:00:00").replace("T", " ")
        try:
            is_number = kind == "n" and math.isfinite(float(value))
        except ValueError:
            is_number = False
        # A long identifier has more digits than a float keeps.
        if not is_number or (code == "General" and value.isdecimal()):
            return _unescape(value)
        return format_number(float(value), code, self._from_1904)


def rich_text(string: Element) -> list[Run]:
    runs = []
    for child in string:
        if tag(child) == "t":
            runs.append(Run(_unescape(child.text or ""), _CELL_STYLE))
        elif tag(child) == "r":
            font = child.find("{*}rPr")
            style = _CELL_STYLE if font is None else _font_style(font)
            runs.append(Run(_unescape(child.findtext("{*}t") or ""), style))
    return runs


def _font_style(font: Element) -> Style:
    settings = {tag(setting): attribute(setting, "val") for setting in font}
    style = Style(
        struck=settings.get("strike", "0") not in ("0", "false"),
        font=settings.get("name") or settings.get("rFont", ""),
    )
    match settings.get("vertAlign"):
        case "superscript":
            return style._replace(position="superscript")
        case "subscript":
            return style._replace(position="subscript")
    return style


def _unescape(text: str) -> str:
    return _ESCAPED_CHARACTER.sub(lambda found: chr(int(found[1], 16)), text)
