"""Write the text of an OpenDocument paragraph, as it reads with its tracked changes accepted."""

import posixpath
from collections.abc import Iterator

from lxml import etree

from retenu.reader.sources.inline_marks import footnote_mark
from retenu.reader.sources.mathml import to_tex
from retenu.reader.sources.office.opendocument_numbers import list_labels
from retenu.reader.sources.office.opendocument_styles import Styles
from retenu.reader.sources.office.runs import Run, Style, formula, join_runs
from retenu.reader.sources.office.zip_package import (
    Element,
    Package,
    attribute,
    number,
    resolve,
    tag,
)

NOT_CONTENT = {"tracked-changes", "annotation", "ruby-text", "binary-data", "desc", "forms"}
_CHARACTERS = {"tab": "\t", "line-break": "\n"}
_MAX_SPACES = 100


class ParagraphText:
    def __init__(self, package: Package, root: Element, styles: Styles) -> None:
        self.notes: list[Element] = []
        self.labels = list_labels(root, styles)
        self.hidden_passages = 0
        # The content of each frame that holds an embedded object. It is None if it is unreadable.
        self.objects = {
            frame: _load_object(package, embedded)
            for embedded in root.iter("{*}object", "{*}object-ole")
            if (frame := embedded.getparent()) is not None
        }
        self._styles = styles

    def read(self, paragraph: Element, frames: list[Element], around: Style) -> str:
        """Frames and shapes anchored in the paragraph are appended to `frames`."""
        style = self._styles.apply(paragraph, "paragraph", around)
        runs = list(self._runs(paragraph, frames, style))
        self.hidden_passages += any(run.style.hidden and run.text.strip() for run in runs)
        return join_runs(runs)

    def all_text(self, parent: Element, around: Style) -> str:
        """All the paragraphs of a cell, a note or a frame, on one line."""
        if tag(parent) in ("p", "h"):
            frames: list[Element] = []
            own = f"{self.labels.get(parent, '')} {self.read(parent, frames, around)}"
            return " ".join([own, *(self.all_text(frame, Style()) for frame in frames)]).strip()
        children = (child for child in parent if tag(child) not in NOT_CONTENT)
        return " ".join(self.all_text(child, around) for child in children).strip()

    def tex(self, frame: Element) -> str:
        content = self.objects.get(frame)
        return to_tex(content) if content is not None and tag(content) == "math" else ""

    def _runs(self, element: Element, frames: list[Element], style: Style) -> Iterator[Run]:
        yield Run((element.text or "").replace("\n", " "), style)
        for child in element:
            match name := tag(child):
                case "note":
                    self.notes.append(child)
                    yield Run(footnote_mark(str(len(self.notes))))
                case "frame" if tex := self.tex(child):
                    yield formula(tex)
                case "frame" | "custom-shape" | "g" | "p":
                    frames.append(child)
                case "a":
                    link = attribute(child, "href")
                    yield from self._runs(child, frames, style._replace(link=link))
                case "span":
                    yield from self._runs(child, frames, self._styles.apply(child, "text", style))
                case "number":  # a copy of the automatic number, as it was last shown
                    self.labels[element] = child.text or ""
                case "s":
                    count = min(number(attribute(child, "c"), 1), _MAX_SPACES)
                    yield Run(" " * max(count, 1), style._replace(font=""))
                case _ if name in _CHARACTERS:
                    yield Run(_CHARACTERS[name], style._replace(font=""))
                case _ if name not in NOT_CONTENT:
                    yield from self._runs(child, frames, style)
            yield Run((child.tail or "").replace("\n", " "), style)


def _load_object(package: Package, embedded: Element) -> Element | None:
    if (inline := embedded.find("{*}math")) is not None:
        return inline
    folder = resolve("", attribute(embedded, "href"))
    part = posixpath.join(folder, "content.xml")
    try:
        content = package.xml(part) if folder and part in package else None
    except etree.XMLSyntaxError:
        return None
    if content is None or tag(content) == "math":
        return content
    return content.find("{*}body/{*}chart")
