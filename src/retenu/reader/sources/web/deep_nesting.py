"""Flatten markup that nests too deeply, as when thousands of tags are never closed.

The parser stops building its tree at a depth of 2,048 and drops the rest of the page. It still
reports every tag and text to a target, so the page is written again from those reports.
"""

from html import escape
from typing import Any

from lxml import etree
from lxml.html import HtmlElement, defs

# This many outer levels hold the page's layout, and as many inner ones its lists and tables.
_KEPT_LEVELS = 40
_HAS_DEEP_ELEMENT = etree.XPath(f"boolean({'/*' * 200})")
_RAW_TEXT_TAGS = ("script", "style", "xmp", "iframe", "noembed", "noframes", "plaintext")


def is_too_deep(root: HtmlElement) -> bool:
    """Well below the parser's limit, depth already slows every later step."""
    return bool(_HAS_DEEP_ELEMENT(root))


def flatten(markup: bytes) -> bytes:
    target: Any = _Flattener()  # the stubs ask for methods that lxml treats as optional
    parser = etree.HTMLParser(encoding="utf-8", huge_tree=True, target=target)
    parser.feed(markup)
    return str(parser.close()).encode(errors="replace")


class _Flattener:
    """A parser target that writes the markup again, without the middle levels of a deep chain."""

    def __init__(self) -> None:
        self._parts: list[str] = []
        self._open: list[tuple[str, int]] = []  # each tag, and where it starts in `_parts`
        self._levels_below = [0]  # for the document, then for each open tag

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        self._open.append((tag, len(self._parts)))
        self._levels_below.append(0)
        written = "".join(f' {name}="{escape(value)}"' for name, value in attributes.items())
        self._parts.append(f"<{tag}{written}>")

    def data(self, text: str) -> None:
        is_raw = self._open and self._open[-1][0] in _RAW_TEXT_TAGS
        self._parts.append(text if is_raw else escape(text))

    def end(self, _tag: str) -> None:
        tag, start = self._open.pop()
        below = self._levels_below.pop()
        self._levels_below[-1] = max(self._levels_below[-1], below + 1)
        if min(len(self._open), below) > _KEPT_LEVELS:
            # An empty block still separates the paragraphs on its two sides.
            is_block = tag in defs.block_tags or tag in ("section", "article")
            self._parts[start] = "<div></div>" if is_block else ""
            self._parts.append(self._parts[start])
        elif tag not in defs.empty_tags:
            self._parts.append(f"</{tag}>")

    def close(self) -> str:
        return "".join(self._parts)
