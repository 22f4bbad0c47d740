"""Write the text of a Word paragraph, as it reads with its tracked changes accepted."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from retenu.reader.sources.inline_marks import footnote_mark
from retenu.reader.sources.office.docx_styles import Styles, is_on, value
from retenu.reader.sources.office.omml import equation_runs
from retenu.reader.sources.office.runs import Run, Style, field_link, field_symbol, join_runs
from retenu.reader.sources.office.zip_package import Element, attribute, number, tag

_CHARACTERS = {"tab": "\t", "ptab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
# Left out of a paragraph's text: tracked deletions, properties, pronunciation guides, and text
# boxes, which are read as separate blocks.
_SKIPPED = {"del", "moveFrom", "pPr", "rPr", "sdtPr", "rt", "txbxContent"}


@dataclass
class _Field:
    """A field is spread over runs: a beginning, an instruction, a separator, a result, an end."""

    instruction: str = ""
    link: str = ""


class ParagraphText:
    def __init__(self, styles: Styles) -> None:
        # The addresses of the links of the part that is being read, by id.
        self.addresses: dict[str, str] = {}
        # The kind and id of each note that was referred to, and its label.
        self.notes: dict[tuple[str, str], int] = {}
        self.hidden_passages = 0
        self._styles = styles
        self._paragraph_style = ""
        self._fields: list[_Field] = []

    def read(self, paragraph: Element) -> str:
        self._paragraph_style = value(paragraph, "pPr/{*}pStyle")
        self._fields.clear()  # a link that is never closed must not run to the end of the file
        runs = list(self._runs(paragraph, Style()))
        self.hidden_passages += any(run.style.hidden and run.text.strip() for run in runs)
        return join_runs(runs)

    def _runs(self, parent: Element, style: Style) -> Iterator[Run]:
        for element in parent:
            match name := tag(element):
                case _ if "/math}" in str(element.tag):
                    yield from equation_runs(element)
                case "t":
                    yield Run(element.text or "", style)
                case "r":
                    link = style.link or (self._fields[-1].link if self._fields else "")
                    own = self._styles.run_style(element, self._paragraph_style)
                    yield from self._runs(element, own._replace(link=link) if link else own)
                case "hyperlink":
                    address = self.addresses.get(attribute(element, "id"), "")
                    anchor = attribute(element, "anchor")
                    link = f"{address}#{anchor}" if anchor else address
                    yield from self._runs(element, style._replace(link=link))
                case "fldSimple":
                    link = field_link(attribute(element, "instr")) or style.link
                    yield from self._runs(element, style._replace(link=link))
                case "fldChar":
                    yield Run(self._field_boundary(element), style._replace(font=""))
                case "instrText" if self._fields:
                    self._fields[-1].instruction += element.text or ""
                case "sym" if re.fullmatch("[0-9a-fA-F]{1,4}", code := attribute(element, "char")):
                    yield Run(chr(int(code, 16)), style._replace(font=attribute(element, "font")))
                case "footnoteReference" | "endnoteReference":
                    key = name.removesuffix("Reference"), attribute(element, "id")
                    yield Run(footnote_mark(str(self.notes.setdefault(key, len(self.notes) + 1))))
                case "textpath":  # WordArt
                    yield Run(f" {attribute(element, 'string')} ")
                case _ if name in _CHARACTERS:
                    yield Run(_CHARACTERS[name], style._replace(font=""))
                case _ if name not in _SKIPPED:
                    yield from self._runs(element, style)

    def _field_boundary(self, boundary: Element) -> str:
        """Open or close a field. Gives what the field shows without storing it as text."""
        match attribute(boundary, "fldCharType"):
            case "begin":
                self._fields.append(_Field(link=self._fields[-1].link if self._fields else ""))
                return _form_value(boundary)
            case "separate" if self._fields:
                field = self._fields[-1]
                field.link = field_link(field.instruction) or field.link
            case "end" if self._fields:
                return field_symbol(self._fields.pop().instruction)
        return ""


def _form_value(field: Element) -> str:
    if (box := field.find("{*}ffData/{*}checkBox")) is not None:
        checked = box.find("{*}checked")
        return "☒" if is_on(box.find("{*}default") if checked is None else checked) else "☐"
    if (menu := field.find("{*}ffData/{*}ddList")) is not None:
        chosen = number(value(menu, "result") or value(menu, "default"))
        return "".join(attribute(e, "val") for e in menu.findall("{*}listEntry")[chosen:][:1])
    return ""
