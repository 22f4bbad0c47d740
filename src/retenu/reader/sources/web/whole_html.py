"""Markdown from HTML that is all content, such as a chapter or a message."""

import re
from typing import Any

from lxml.html import Element, HtmlElement, tostring

from retenu.reader.sources.charset import decode
from retenu.reader.sources.web.blocks import split_blocks
from retenu.reader.sources.web.render import to_markdown
from retenu.reader.sources.web.tree import parse, strip_unseen

# To an HTML parser, XHTML's <title/> or <script/> opens an element that never ends.
_SELF_CLOSED = re.compile(r"<(?!br\b)([a-zA-Z][\w:-]*+)([^<>]*)/>")
_ENCODING = re.compile(rb"""(?:encoding|charset)=["']?([\w-]+)""")
_MARKDOWNIFY_OPTIONS: dict[str, Any] = {
    "strip": ["a", "img", "em", "i", "strong", "b"],
    "heading_style": "ATX",
    "bullets": "-",
    "escape_asterisks": False,
    "escape_underscores": False,
    "table_infer_header": True,
    "wrap": True,
    "wrap_width": None,  # a paragraph on one line
}


def chapter_markdown(data: bytes) -> str:
    """A book's markup is semantic, so a general converter is enough."""
    from markdownify import markdownify

    markup = tostring(_cleaned(data, None), encoding="unicode")
    parts = markdownify(markup, **_MARKDOWNIFY_OPTIONS).split("```")
    parts[::2] = [re.sub(r"(?<=\S)  +(?=\S)", " ", prose) for prose in parts[::2]]
    return re.sub(r"\n\s*\n", "\n\n", "```".join(parts)).strip()


def message_markdown(data: bytes, charset: str | None) -> str:
    """E-mail uses tables for layout, so it is split into blocks like a web page."""
    return to_markdown(split_blocks(_cleaned(data, charset)))


def _cleaned(data: bytes, charset: str | None) -> HtmlElement:
    declared = _ENCODING.search(data, 0, 1_000)
    text = decode(data, charset or (declared[1].decode() if declared else None))
    if not text.strip():
        return Element("html")
    root = parse(f"<html>{_SELF_CLOSED.sub(_open_and_close, text)}".encode(), None)
    for drawing in root.iter("svg"):  # a page with a fixed layout may be one drawing
        drawing.tag = "div"
    for line in root.iter("text", "tspan"):
        line.tail = f" {line.tail or ''}"
    strip_unseen(root)
    return root


def _open_and_close(match: re.Match[str]) -> str:
    return f"<{match[1]}{match[2]}></{match[1]}>"
