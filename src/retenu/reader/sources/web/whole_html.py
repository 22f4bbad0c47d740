"""Markdown from HTML that is all content, such as a chapter or a message."""

import html
import re
import unicodedata
from collections import Counter
from dataclasses import dataclass

from lxml.html import HtmlElement, tostring

from retenu.reader.sources.charset import decode
from retenu.reader.sources.completeness import missing_text
from retenu.reader.sources.pictures import Picture
from retenu.reader.sources.web.blocks import Block, split_blocks
from retenu.reader.sources.web.formulas import unread_formulas
from retenu.reader.sources.web.markup import normalise_markup
from retenu.reader.sources.web.note_labels import NoteLabels
from retenu.reader.sources.web.pictures import Places, all_pictures
from retenu.reader.sources.web.render import to_markdown
from retenu.reader.sources.web.tree import parse, strip_unseen

# To an HTML parser, XHTML's <title/> or <script/> opens an element that never ends.
_SELF_CLOSED = re.compile(r"<(?!br\b)([a-zA-Z][\w:-]*+)([^<>]*)/>")
_ENCODING = re.compile(rb"""(?:encoding|charset)=["']?([\w-]+)""")
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.S)
_INLINE_TAG = re.compile(r"</?(?:span|a|b|i|em|strong|font|small|u|sup|sub|wbr)\b[^<>]*>", re.I)
_TAG = re.compile(r"<[a-zA-Z/!?][^<>]*>")


@dataclass(frozen=True)
class Converted:
    markdown: str
    unread: list[str]
    pictures: list[Picture]


def convert(
    data: bytes,
    charset: str | None = None,
    url: str | None = None,
    stylesheet: str = "",
    note_labels: NoteLabels | None = None,
) -> Converted:
    declared = _ENCODING.search(data, 0, 1_000)
    source = decode(data, charset or (declared[1].decode() if declared else None))
    if not source.strip():
        return Converted("", [], [])
    root = parse(f"<html>{_SELF_CLOSED.sub(_open_and_close, source)}".encode(), None)
    lost_in_parsing = _words(source) - _words(tostring(root, encoding="unicode"))
    normalise_markup(root, url, stylesheet)
    _reveal(root)
    strip_unseen(root)
    visible = _words(tostring(root, encoding="unicode")) + lost_in_parsing
    places: Places = {}
    starts: dict[Block, int] = {}
    blocks = split_blocks(root, places)
    markdown = to_markdown(blocks, note_labels, starts)
    # This normal form puts exponents back on the line, as they are in `visible`.
    kept, wanted = (
        unicodedata.normalize("NFKC", text) for text in (markdown, " ".join(visible.elements()))
    )
    unread = missing_text(kept, wanted) + unread_formulas(markdown)
    return Converted(markdown, unread, all_pictures(places, blocks, starts))


def _reveal(root: HtmlElement) -> None:
    """Keep the text that would be stripped from a web page, but is content here."""
    for drawing in root.iter("svg"):  # a page with a fixed layout may be one drawing
        drawing.tag = "span" if drawing.find(".//text") is None else "div"
    for image in root.iter("image"):  # a drawing that only frames a picture
        image.tag = "img"
        image.set("src", image.get("xlink:href") or image.get("href") or image.get("src", ""))
    for line in root.iter("text", "tspan"):
        line.tail = f" {line.tail or ''}"
    for note in root.iter("aside"):  # a book hides the notes that it shows in a pop-up
        if "note" in note.get("epub:type", "") + note.get("role", ""):
            for name in ("hidden", "style", "class"):
                note.attrib.pop(name, "")


def _words(markup: str) -> Counter[str]:
    """The words of some markup, found without a parser."""
    text = _TAG.sub(" ", _INLINE_TAG.sub("", _COMMENT.sub("", markup)))
    return Counter(html.unescape(text).replace("\xad", "").split())


def _open_and_close(match: re.Match[str]) -> str:
    return f"<{match[1]}{match[2]}></{match[1]}>"
