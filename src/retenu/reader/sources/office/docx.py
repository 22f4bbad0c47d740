"""Read a Word document, with its footnotes, endnotes, text boxes and comments."""

import re
from collections import Counter
from collections.abc import Iterator

from retenu.reader.sources.input import Raw
from retenu.reader.sources.markdown_builder import MarkdownBuilder
from retenu.reader.sources.office.charts import add_drawings, drop_fallbacks
from retenu.reader.sources.office.zip_package import Element, Package, attribute, number, tag
from retenu.spool.card import Document

_CHARACTERS = {"tab": " ", "ptab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
# Left out of a paragraph's text: tracked deletions, properties, pronunciation guides, and text
# boxes, which are read as separate blocks.
_SKIPPED_IN_TEXT = {"del", "moveFrom", "pPr", "rPr", "rt", "txbxContent"}
# How a formula's parts are written on one line.
_FORMULA = {"num": "({})/", "den": "({})", "sup": "^({})", "sub": "_({})", "rad": "√({})"}
_MAX_STYLE_DEPTH = 10


def read_docx(raw: Raw) -> Document:
    return _Reader(Package(raw)).read()


class _Reader:
    def __init__(self, package: Package) -> None:
        self.package = package
        self.part = package.main_part("word/document.xml")
        self.links = package.links(self.part)
        self.builder = MarkdownBuilder()
        self.title = ""
        self.styles = {attribute(s, "styleId"): s for s in self._linked_elements("styles", "style")}
        self.numbered = self._numbered_levels()
        self.counts: Counter[tuple[str, int]] = Counter()
        self.notes: dict[tuple[str, str], int] = {}

    def read(self) -> Document:
        root = drop_fallbacks(self.package.xml(self.part))
        self._add_blocks(root)
        notes = {
            (kind, attribute(note, "id")): note
            for kind in ("footnote", "endnote")
            for note in self._linked_elements(f"{kind}s", kind)
        }
        for key, label in list(self.notes.items()):
            if key in notes:
                self.builder.footnote(label, self._all_text(notes[key]))
            else:
                self.builder.unread.append(f"note {label}, which is missing from the file")
        for comment in self._linked_elements("comments", "comment"):
            if text := self._all_text(comment).strip():
                self.builder.paragraph(f"Comment ({attribute(comment, 'author') or '?'}): {text}")
        self.builder.skip(len(list(root.iter("{*}OLEObject", "{*}altChunk"))), "embedded document")
        self.builder.skip_pictures(len(list(root.iter("{*}blip", "{*}imagedata"))))
        title, author, published = self.package.metadata()
        return self.builder.document(self.title or title, author, published)

    def _linked_elements(self, kind: str, name: str) -> list[Element]:
        """The `name` elements of the linked parts of this kind, such as the styles or footnotes."""
        parts = map(self.package.xml, self.package.linked(self.part, kind))
        return [e for root in parts for e in drop_fallbacks(root).iterchildren(f"{{*}}{name}")]

    def _numbered_levels(self) -> dict[tuple[str, int], int]:
        """The first number of each level of each list, unless it has bullets."""
        definitions = {
            attribute(definition, "abstractNumId"): definition
            for definition in self._linked_elements("numbering", "abstractNum")
        }
        starts = {}
        for numbering in self._linked_elements("numbering", "num"):
            for level in definitions.get(_value(numbering, "abstractNumId"), ()):
                if _value(level, "numFmt") not in ("", "bullet", "none"):
                    key = attribute(numbering, "numId"), number(attribute(level, "ilvl"))
                    starts[key] = number(_value(level, "start"), 1)
        return starts

    def _add_blocks(self, parent: Element) -> None:
        for block in _outermost(parent, "p", "tbl"):
            if tag(block) == "tbl":
                self.builder.table(map(self._cells, _outermost(block, "tr")))
            else:
                self._add_paragraph(block)
                for box in _outermost(block, "txbxContent"):
                    self._add_blocks(box)
            add_drawings(self.builder, self.package, self.links, block)

    def _add_paragraph(self, paragraph: Element) -> None:
        text = self._text(paragraph)
        if not text.strip():
            return
        style_chain = [paragraph]
        style = self.styles.get(_value(paragraph, "pPr/{*}pStyle"))
        while style is not None and len(style_chain) < _MAX_STYLE_DEPTH:
            style_chain.append(style)
            style = self.styles.get(_value(style, "basedOn"))

        def setting(path: str) -> str:
            return next(filter(None, (_value(parent, path) for parent in style_chain)), "")

        # A style's id is translated, but its name is always the English one.
        name = (setting("name") or setting("pPr/{*}pStyle")).lower()
        heading = re.fullmatch(r"heading ?(\d)", name)
        level = int(heading[1]) if heading else number(setting("pPr/{*}outlineLvl"), 9) + 1
        list_id = setting("pPr/{*}numPr/{*}numId")
        if name == "title":
            self.title = self.title or re.sub(r"\[\^\d+\]", "", text)
            self.builder.heading(text, 1)
        elif level <= 9:
            self.builder.heading(text, level)
        elif list_id not in ("", "0"):
            depth = number(setting("pPr/{*}numPr/{*}ilvl"))
            self.builder.item(text, depth, self._marker(list_id, depth))
        else:
            self.builder.paragraph(text)

    def _marker(self, list_id: str, depth: int) -> str:
        del self.counts[list_id, depth + 1]
        if (list_id, depth) not in self.numbered:
            return "-"
        self.counts[list_id, depth] += 1
        return f"{self.numbered[list_id, depth] + self.counts[list_id, depth] - 1}."

    def _cells(self, row: Element) -> Iterator[str]:
        for cell in _outermost(row, "tc"):
            yield self._all_text(cell)
            yield from [""] * (min(number(_value(cell, "tcPr/{*}gridSpan")), 64) - 1)

    def _all_text(self, parent: Element) -> str:
        return " ".join(map(self._text, parent.iter("{*}p")))

    def _text(self, element: Element) -> str:
        name = tag(element)
        if name == "t":
            return element.text or ""
        if name in _CHARACTERS:
            return _CHARACTERS[name]
        if name in ("footnoteReference", "endnoteReference"):
            key = name.removesuffix("Reference"), attribute(element, "id")
            return f"[^{self.notes.setdefault(key, len(self.notes) + 1)}]"
        if name in _SKIPPED_IN_TEXT or (name == "r" and _is_hidden(element)):
            return ""
        text = "".join(map(self._text, element))
        return _FORMULA[name].format(text) if text and name in _FORMULA else text


def _outermost(parent: Element, *names: str) -> Iterator[Element]:
    """The outermost descendants with one of these names, except in tracked deletions."""
    for child in parent:
        if tag(child) in names:
            yield child
        elif tag(child) not in ("del", "moveFrom"):
            yield from _outermost(child, *names)


def _value(element: Element, path: str) -> str:
    return attribute(element.find(f"{{*}}{path}"), "val")


def _is_hidden(run: Element) -> bool:
    vanish = next(run.iter("{*}vanish"), None)
    return (
        vanish is not None
        and vanish.getparent() is run[0]
        and attribute(vanish, "val") not in ("0", "false", "off")
    )
