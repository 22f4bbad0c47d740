"""Markdown from a part of a page that is all content, such as a post or a string in its data."""

import html
import re

from lxml.html import HtmlElement, builder

from retenu.reader.sources.web.blocks import split_blocks
from retenu.reader.sources.web.markup import normalise_markup
from retenu.reader.sources.web.render import to_markdown
from retenu.reader.sources.web.tree import parse, strip_unseen

_MARKUP = re.compile(
    r"</(?:p|div|h[1-6]|li|a|b|i|em|strong|span|su[bp]|td|pre|s|del)>|<(?:p|br ?/?)>"
)
_ESCAPED_MARKUP = re.compile(r"&lt;/(?:p|div|li)&gt;")


def element_markdown(element: HtmlElement, url: str | None) -> str:
    """This takes the element out of its page."""
    element.tail = None
    element.tag = "div"
    element.attrib.clear()  # a folded post is hidden, but it is content
    return _markdown(builder.HTML(builder.BODY(element)), url)


def html_markdown(markup: str, url: str | None) -> str:
    return _markdown(parse(f"<body>{markup}".encode(errors="replace"), None), url)


def as_html(text: str) -> str:
    """Sites fill the same field with HTML, with escaped HTML or with plain text."""
    if _MARKUP.search(text):
        return text
    # Python refuses to convert a number of thousands of digits.
    plain = re.sub(r"&#?\w{1,10};", lambda entity: html.unescape(entity[0]), text)
    if _ESCAPED_MARKUP.search(text):
        return plain
    return "".join(f"<p>{html.escape(line)}</p>" for line in plain.splitlines() if line.strip())


def _markdown(root: HtmlElement, url: str | None) -> str:
    normalise_markup(root, url)
    strip_unseen(root)
    return to_markdown(split_blocks(root))
