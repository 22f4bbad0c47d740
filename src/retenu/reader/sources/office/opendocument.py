"""Read an OpenDocument text, presentation or spreadsheet."""

from collections.abc import Iterator

from retenu.reader.sources.input import Raw
from retenu.reader.sources.markdown_builder import MarkdownBuilder
from retenu.reader.sources.office.zip_package import Element, Package, attribute, number, tag
from retenu.spool.card import Document
from retenu.system.errors import Code, Failure

_CHARACTERS = {"s": " ", "tab": " ", "line-break": "\n"}
_NOT_CONTENT = {"tracked-changes", "annotation", "ruby-text", "binary-data", "desc", "forms"}
_ON_EVERY_SLIDE = ("page-number", "date-time", "footer", "header")
# Blank cells are stored as one, repeated to the end of the sheet.
_MAX_REPEAT = 100


def read_opendocument(raw: Raw) -> Document:
    package = Package(raw)
    manifest = "META-INF/manifest.xml"
    if manifest in package and b"encryption-data" in package.read(manifest):
        raise Failure(Code.ENCRYPTED, "the document is protected by a password")
    root = package.xml("content.xml")
    reader = _Reader(root)
    for body in root.iterfind("{*}body"):
        reader.add(body)
    for label, note in enumerate(reader.notes, 1):
        reader.builder.footnote(label, reader.all_text(note))
    reader.builder.skip(len(list(root.iter("{*}object", "{*}object-ole"))), "embedded object")
    reader.builder.skip_pictures(len(list(root.iter("{*}image"))))
    title, author, published = package.metadata("meta.xml")
    return reader.builder.document(reader.title or title, author, published)


class _Reader:
    def __init__(self, root: Element) -> None:
        self.builder = MarkdownBuilder()
        self.notes: list[Element] = []
        self.title = ""
        self.slides = 0
        self.title_styles = {"Title"} | {
            attribute(style, "name")
            for style in root.iterfind("{*}automatic-styles/{*}style")
            if attribute(style, "parent-style-name") == "Title"
        }

    def add(self, element: Element, depth: int = -1) -> None:
        name = tag(element)
        role = attribute(element, "class") if name == "frame" else ""
        if name in ("p", "h"):
            self._add_paragraph(element, depth)
        elif name == "table":
            if any(tag(parent) == "spreadsheet" for parent in element.iterancestors()):
                has_text = element.find(".//{*}p") is not None
                self.builder.heading(attribute(element, "name") if has_text else "", 2)
            self.builder.table(self._rows(element))
        elif role == "title":
            self.builder.heading(self.all_text(element), 2)
        elif role == "notes":
            if text := self.all_text(element).strip():
                self.builder.paragraph(f"Speaker notes: {text}")
        elif name not in _NOT_CONTENT and role not in _ON_EVERY_SLIDE:
            if name == "page":
                self.slides += 1
                self.builder.mark("slide", self.slides)
            for child in element:
                self.add(child, depth + (name == "list"))

    def all_text(self, parent: Element) -> str:
        if tag(parent) in ("p", "h"):
            frames: list[Element] = []
            return " ".join([self._text(parent, frames), *map(self.all_text, frames)])
        return "" if tag(parent) in _NOT_CONTENT else " ".join(map(self.all_text, parent))

    def _add_paragraph(self, paragraph: Element, depth: int) -> None:
        frames: list[Element] = []
        text = self._text(paragraph, frames)
        if attribute(paragraph, "style-name") in self.title_styles:
            self.title = self.title or text.strip()
            self.builder.heading(text, 1)
        elif tag(paragraph) == "h":
            self.builder.heading(text, number(attribute(paragraph, "outline-level"), 1))
        elif depth >= 0:
            self.builder.item(text, depth)
        else:
            self.builder.paragraph(text)
        for frame in frames:
            self.add(frame)

    def _rows(self, parent: Element) -> Iterator[list[str]]:
        for child in parent:
            if tag(child) != "table-row":
                yield from self._rows(child)
                continue
            row = []
            for cell in child:
                row += [self.all_text(cell)] * _repeats(cell, "columns")
            if any(row):
                yield from [row] * _repeats(child, "rows")

    def _text(self, element: Element, frames: list[Element]) -> str:
        """A paragraph's text. Frames and shapes anchored in it are appended to `frames`."""
        pieces = [(element.text or "").replace("\n", " ")]
        for child in element:
            name = tag(child)
            if name == "note":
                self.notes.append(child)
                pieces.append(f"[^{len(self.notes)}]")
            elif name in ("frame", "custom-shape", "g", "p"):
                frames.append(child)
            elif name not in _NOT_CONTENT:
                pieces.append(_CHARACTERS.get(name) or self._text(child, frames))
            pieces.append((child.tail or "").replace("\n", " "))
        return "".join(pieces)


def _repeats(element: Element, axis: str) -> int:
    return min(number(attribute(element, f"number-{axis}-repeated"), 1), _MAX_REPEAT)
