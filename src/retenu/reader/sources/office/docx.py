"""Read a Word document, with its footnotes, endnotes, text boxes and comments."""

import re
from collections.abc import Iterator

from retenu.reader.sources.input import Raw
from retenu.reader.sources.markdown_builder import MarkdownBuilder
from retenu.reader.sources.office.charts import add_drawings
from retenu.reader.sources.office.docx_styles import Numbering, Styles, value
from retenu.reader.sources.office.docx_text import ParagraphText
from retenu.reader.sources.office.drawing_text import drop_fallbacks, stored_text
from retenu.reader.sources.office.pictures import add_pictures
from retenu.reader.sources.office.runs import is_code_style, without_marks
from retenu.reader.sources.office.zip_package import Element, Package, attribute, number, tag
from retenu.spool.card import Document

_MAX_COLUMNS = 64  # Word allows 63


def read_docx(raw: Raw) -> Document:
    reader = _Reader(Package(raw))
    document = reader.read()
    raw.pictures.extend(reader.builder.pictures)
    return document


class _Reader:
    def __init__(self, package: Package) -> None:
        self.package = package
        self.part = package.main_part("word/document.xml")
        self.links = package.links(self.part)
        self.builder = MarkdownBuilder()
        self.title = ""
        self.has_prose = True
        self.styles = Styles(self._linked_elements("styles", "style"))
        self.numbering = Numbering(
            self._linked_elements("numbering", "abstractNum"),
            self._linked_elements("numbering", "num"),
            self.styles,
        )
        self.text = ParagraphText(self.styles)

    def read(self) -> Document:
        root, builder = drop_fallbacks(self.package.xml(self.part)), self.builder
        self.text.addresses = self.package.addresses(self.part)
        # A text file that was opened in a word processor has the style of code throughout.
        self.has_prose = not all(is_code_style(self._style_name(p)) for p in root.iter("{*}p"))
        self._add_blocks(root)
        self._add_notes()
        self.text.addresses = self._addresses("comments")
        for comment in self._linked_elements("comments", "comment"):
            builder.comment(attribute(comment, "author"), self._all_text(comment))
        deletions = (each for each in root.iter("{*}del") if each.find("{*}r") is not None)
        builder.skip(len(list(deletions)), "tracked deletion")
        builder.skip(self.text.hidden_passages, "hidden passage")
        builder.skip(len(list(root.iter("{*}OLEObject", "{*}altChunk"))), "embedded document")
        builder.skip_pictures(len(list(root.iter("{*}blip", "{*}imagedata"))))
        builder.report_missing(stored_text(root))
        metadata = self.package.metadata()
        return builder.document(self.title or metadata.title, metadata.author)

    def _linked_elements(self, kind: str, name: str) -> list[Element]:
        """The `name` elements of the linked parts of this kind, such as the styles or footnotes."""
        parts = map(self.package.xml, self.package.linked(self.part, kind))
        return [e for root in parts for e in drop_fallbacks(root).iterchildren(f"{{*}}{name}")]

    def _addresses(self, kind: str) -> dict[str, str]:
        return next(map(self.package.addresses, self.package.linked(self.part, kind)), {})

    def _add_notes(self) -> None:
        addresses = {kind: self._addresses(f"{kind}s") for kind in ("footnote", "endnote")}
        notes = {
            (kind, attribute(note, "id")): note
            for kind in addresses
            for note in self._linked_elements(f"{kind}s", kind)
        }
        for key, label in list(self.text.notes.items()):
            if key in notes:
                self.text.addresses = addresses[key[0]]
                self.builder.footnote(label, self._all_text(notes[key]))
            else:
                self.builder.unread.append(f"note {label}, which is missing from the file")

    def _add_blocks(self, parent: Element) -> None:
        for block in _outermost(parent, "p", "tbl"):
            if tag(block) == "tbl":
                self.builder.table(map(self._cells, _outermost(block, "tr")))
            else:
                self._add_paragraph(block)
                for box in _outermost(block, "txbxContent"):
                    self._add_blocks(box)
            if tag(parent) != "txbxContent":  # a box's drawings are those of its paragraph
                add_drawings(self.builder, self.package, self.links, block)
                add_pictures(self.builder, self.links, block)

    def _add_paragraph(self, paragraph: Element) -> None:
        text, item = self.text.read(paragraph), self._next_item(paragraph)
        depth, label = item or (0, "")
        name = self._style_name(paragraph)
        if self.has_prose and is_code_style(name) and not item:
            self.builder.code(text)
            return
        if not text.strip():
            return
        heading = re.fullmatch(r"heading ?(\d)", name)
        outline_level = self.styles.setting(paragraph, "pPr/{*}outlineLvl")
        level = int(heading[1]) if heading else number(outline_level, 9) + 1
        if name == "title":
            self.title = self.title or without_marks(text)
            self.builder.heading(f"{label} {text}", 1)
        elif level <= 9:
            self.builder.heading(f"{label} {text}", level)
        elif item:
            self.builder.item(text, depth, label)
        else:
            self.builder.paragraph(text)

    def _style_name(self, paragraph: Element) -> str:
        # A style's id is translated, but its name is always the English one.
        return (self.styles.setting(paragraph, "name") or value(paragraph, "pPr/{*}pStyle")).lower()

    def _next_item(self, paragraph: Element) -> tuple[int, str] | None:
        # A deleted paragraph and a bare section break take no number, but an empty paragraph does.
        endings = ("rPr/{*}del", "rPr/{*}moveFrom", "rPr/{*}vanish", "sectPr")
        item_ends = (paragraph.find(f"{{*}}pPr/{{*}}{path}") is not None for path in endings)
        runs = _outermost(paragraph, "r")
        if any(item_ends) and all(self.styles.run_style(run, "").hidden for run in runs):
            return None
        return self.numbering.next_item(paragraph)

    def _cells(self, row: Element) -> Iterator[str]:
        if row.find("{*}trPr/{*}del") is not None:
            return
        yield from [""] * min(number(value(row, "trPr/{*}gridBefore")), _MAX_COLUMNS)
        for cell in _outermost(row, "tc"):
            yield self._all_text(cell)
            yield from [""] * (min(number(value(cell, "tcPr/{*}gridSpan")), _MAX_COLUMNS) - 1)

    def _all_text(self, parent: Element) -> str:
        pieces = []
        for paragraph in _outermost(parent, "p"):
            _, label = self._next_item(paragraph) or (0, "")
            pieces += [label, self.text.read(paragraph)]
            pieces += map(self._all_text, _outermost(paragraph, "txbxContent"))
        return " ".join(pieces)


def _outermost(parent: Element, *names: str) -> Iterator[Element]:
    """The outermost descendants with one of these names, except in tracked deletions."""
    for child in parent:
        if (name := tag(child)) in names:
            yield child
        elif name not in ("del", "moveFrom", "pPr", "rPr") and len(child):
            yield from _outermost(child, *names)
