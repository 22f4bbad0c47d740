"""Read an OpenDocument text, presentation or spreadsheet."""

from collections.abc import Iterator

from lxml import etree

from retenu.reader.sources.input import Raw, check_length
from retenu.reader.sources.markdown_builder import MarkdownBuilder
from retenu.reader.sources.office.opendocument_styles import Styles
from retenu.reader.sources.office.opendocument_text import NOT_CONTENT, ParagraphText
from retenu.reader.sources.office.runs import Style, formula, is_code_style, without_marks
from retenu.reader.sources.office.zip_package import (
    Element,
    Package,
    attribute,
    number,
    resolve,
    tag,
)
from retenu.reader.sources.pictures import Scheme
from retenu.spool.card import Document
from retenu.system.errors import Code, Failure

_ON_EVERY_SLIDE = ("page-number", "date-time", "footer", "header")
# Equal cells or rows are stored as one, which may be repeated to the very end of the sheet.
_MAX_REPEAT = {"rows": 10_000, "columns": 1_024}
_STORED_VALUES = ("string-value", "date-value", "boolean-value", "value")


def read_opendocument(raw: Raw) -> Document:
    package = Package(raw)
    manifest = "META-INF/manifest.xml"
    if manifest in package and b"encryption-data" in package.read(manifest):
        raise Failure(Code.ENCRYPTED, "the document is protected by a password")
    reader = _Reader(package)
    document = reader.read()
    raw.pictures.extend(reader.builder.pictures)
    return document


class _Reader:
    def __init__(self, package: Package) -> None:
        self.package = package
        self.root = package.xml("content.xml")
        self.builder = MarkdownBuilder()
        self.styles = Styles([*self._shared_styles(), self.root])
        self.text = ParagraphText(package, self.root, self.styles)
        self.title = ""
        # A text file that was opened in a word processor has the style of code throughout.
        self.has_prose = not all(map(self._is_code, self.root.iter("{*}p", "{*}h")))
        self.slides = 0
        self.omitted_repeats = dict.fromkeys(_MAX_REPEAT, 0)

    def read(self) -> Document:
        root, builder = self.root, self.builder
        for body in root.iterfind("{*}body"):
            self._add(body)
        for label, note in enumerate(self.text.notes, 1):
            builder.footnote(label, self.text.all_text(note, Style()))
        for comment in root.iter("{*}annotation"):
            author = comment.findtext("{*}creator") or ""
            builder.comment(author, self.text.all_text(comment, Style()))
        builder.skip(self.omitted_repeats["rows"], "more repeated row")
        builder.skip(self.omitted_repeats["columns"], "more repeated cell")
        builder.skip(len(root.findall(".//{*}changed-region/{*}deletion")), "tracked deletion")
        builder.skip(self.text.hidden_passages, "hidden passage")
        objects = self.text.objects
        builder.skip(sum(content is None for content in objects.values()), "embedded object")
        builder.skip_pictures(sum(i.getparent() not in objects for i in root.iter("{*}image")))
        builder.report_missing(_stored_text(root))
        metadata = self.package.metadata("meta.xml")
        return builder.document(self.title or metadata.title, metadata.author)

    def _shared_styles(self) -> list[Element]:
        try:
            return [self.package.xml("styles.xml")] if "styles.xml" in self.package else []
        except etree.XMLSyntaxError:
            self.builder.unread.append("the styles, which are damaged")
            return []

    def _add(self, element: Element, depth: int = -1) -> None:
        name = tag(element)
        role = attribute(element, "class") if name == "frame" else ""
        if name in ("p", "h"):
            self._add_paragraph(element, depth)
        elif name == "table":
            self._add_table(element)
            self._add_pictures(element)
        elif (content := self.text.objects.get(element)) is not None:
            if tex := self.text.tex(element):
                self.builder.paragraph(formula(tex, display=True).text)
            else:
                self._add(content)
        elif role == "title":
            self.builder.heading(self.text.all_text(element, Style()), 2)
        elif role == "notes":
            if text := self.text.all_text(element, Style()):
                self.builder.paragraph(f"Speaker notes: {text}")
        elif role in _ON_EVERY_SLIDE:
            element.clear()  # so that its text is not counted as missing
        elif name not in NOT_CONTENT:
            if name == "frame":
                self._add_pictures(element)
            if name == "page":
                self.slides += 1
                self.builder.mark("slide", self.slides)
            for child in element:
                self._add(child, depth + (name in ("list", "numbered-paragraph")))

    def _add_paragraph(self, paragraph: Element, depth: int) -> None:
        frames: list[Element] = []
        text = self.text.read(paragraph, frames, Style())
        label, style = self.text.labels.get(paragraph, ""), attribute(paragraph, "style-name")
        if (
            "Title" in (style, *self.styles.ancestry("paragraph", style)[:2])
            and style != "Subtitle"
        ):
            self.title = self.title or without_marks(text)
            self.builder.heading(text, 1)
        elif tag(paragraph) == "h":
            level = number(attribute(paragraph, "outline-level"), 1)
            self.builder.heading(f"{label} {text}" if text.strip() else "", level)
        elif depth >= 0:
            self.builder.item(text, depth, label)
        elif self.has_prose and self._is_code(paragraph):
            self.builder.code(text)
        elif len(paragraph) == 1 and (alone := formula(self.text.tex(paragraph[0])).text):
            self.builder.paragraph(f"${alone}$" if text.strip() == alone else text)
        else:
            self.builder.paragraph(text)
        for frame in frames:
            self._add(frame)
        self._add_pictures(paragraph)

    def _add_pictures(self, parent: Element) -> None:
        for frame in parent.iter("{*}frame"):
            # A frame may hold one picture in several formats, the most widely read last.
            images = frame.findall("{*}image")
            part = resolve("", attribute(images[-1], "href")) if images else ""
            if part in self.package and frame not in self.text.objects:
                description = frame.findtext("{*}desc") or frame.findtext("{*}title") or ""
                self.builder.picture(Scheme.ZIP.origin(part), description)

    def _is_code(self, paragraph: Element) -> bool:
        style = attribute(paragraph, "style-name")
        return any(map(is_code_style, (style, *self.styles.ancestry("paragraph", style))))

    def _add_table(self, table: Element) -> None:
        if next(table.iterancestors("{*}spreadsheet"), None) is None:
            self.builder.sparse_table(list(self._rows(table)))
            return
        name = attribute(table, "name")
        if self.styles.settings("table", attribute(table, "style-name")).get("display") == "false":
            self.builder.unread.append(f"the hidden sheet {name}")
            table.clear()
            return
        rows = list(self._rows(table))
        self.builder.heading(name if rows or table.find("{*}shapes") is not None else "", 2)
        self.builder.sparse_table(rows)
        for shape in (*table.iterfind("{*}shapes"), *table.iterfind(".//{*}table-cell/{*}frame")):
            if tag(shape) == "shapes" or shape in self.text.objects:
                self._add(shape)

    def _rows(self, table: Element) -> Iterator[dict[int, str]]:
        size = 0
        for element in _row_elements(table):
            row, column = {}, 0
            for cell in element:
                if text := self._cell_text(cell):
                    copies = self._copies(cell, "columns")
                    row.update(dict.fromkeys(range(column, column + copies), text))
                    check_length(size + len(row))
                column += number(attribute(cell, "number-columns-repeated"), 1)
            if row:
                copies = self._copies(element, "rows")
                size += copies * sum(len(text) + 1 for text in row.values())
                check_length(size)
                yield from [row] * copies

    def _cell_text(self, cell: Element) -> str:
        # Some libraries store a value without its text, and a number format may hide it.
        if not any(len(child) or child.text for child in cell):
            return next(filter(None, (attribute(cell, name) for name in _STORED_VALUES)), "")
        return self.text.all_text(cell, self.styles.apply(cell, "table-cell", Style()))

    def _copies(self, element: Element, axis: str) -> int:
        wanted = number(attribute(element, f"number-{axis}-repeated"), 1)
        self.omitted_repeats[axis] += max(0, wanted - _MAX_REPEAT[axis])
        return min(wanted, _MAX_REPEAT[axis])


def _row_elements(parent: Element) -> Iterator[Element]:
    for child in parent:
        if tag(child) == "table-row":
            yield child
        elif tag(child) != "shapes":
            yield from _row_elements(child)


def _stored_text(root: Element) -> str:
    """All the text of the paragraphs, whatever their structure. This changes the tree."""
    apart = ("tracked-changes", "annotation", "binary-data", "desc", "title", "math", "ruby-text")
    etree.strip_elements(root, *(f"{{*}}{name}" for name in apart), with_tail=False)
    for space in root.iter("{*}p", "{*}h", "{*}s", "{*}tab", "{*}line-break", "{*}note"):
        space.tail = f" {space.tail or ''}"
    etree.strip_elements(root, "{*}note-citation", with_tail=False)
    for note in root.iter("{*}note"):
        note.text = " "
    return etree.tostring(root, method="text", encoding="unicode")
