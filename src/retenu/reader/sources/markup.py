"""Markdown from HTML that is all content, such as a chapter or a message."""

import re

from retenu.reader.sources.charset import decode
from retenu.reader.sources.web.blocks import split_blocks
from retenu.reader.sources.web.render import to_markdown
from retenu.reader.sources.web.tree import parse, strip_unseen

# To an HTML parser, XHTML's <title/> or <script/> opens an element that never ends.
_SELF_CLOSED = re.compile(r"<(?!br\b)([a-zA-Z][\w:-]*+)([^<>]*)/>")
_ENCODING = re.compile(rb"""(?:encoding|charset)=["']?([\w-]+)""")


def whole_markdown(data: bytes, charset: str | None = None) -> str:
    declared = _ENCODING.search(data, 0, 1_000)
    text = decode(data, charset or (declared[1].decode() if declared else None))
    if not text.strip():
        return ""
    root = parse(f"<html>{_SELF_CLOSED.sub(_both_tags, text)}".encode(), None)
    for drawing in root.iter("svg"):  # a page with a fixed layout may be one drawing
        drawing.tag = "div"
    for line in root.iter("text", "tspan"):
        line.tail = f" {line.tail or ''}"
    strip_unseen(root)
    return to_markdown(split_blocks(root))


def _both_tags(match: re.Match[str]) -> str:
    return f"<{match[1]}{match[2]}></{match[1]}>"
