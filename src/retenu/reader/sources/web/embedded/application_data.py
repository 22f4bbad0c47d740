"""Finds articles in the data of a page's application, which follows no standard."""

import html
import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from retenu.reader.sources.web.embedded.scripts import Json, as_list, string
from retenu.reader.sources.web.fragments import as_html

_BODY_KEY = re.compile(
    r"(?:article|post|story|full|raw|rich)?_?(?:body|content|html|text|markdown|blocks|paragraphs)"
    r"_?(?:html|text|raw|markdown|blocks|elements)?",
    re.I,
)
_NOT_THE_ARTICLE = re.compile(
    r"i18n|translation|messages|locale|cookie|consent|privacy|terms|legal|footer|banner|modal"
    r"|related|recommend|comment|promo|newsletter|paywall|error|^(?:next|prev|previous)_?(?:post)?$",
    re.I,
)
# The names that the editors of rich text (Portable Text, Contentful, ProseMirror, Lexical,
# Editor.js and their like) give to a node's type, its children and its text.
_TYPE_KEYS = ("listItem", "style", "tag", "nodeType", "type", "_type", "__typename")
_CHILD_KEYS = ("children", "content", "blocks", "items", "rows", "root", "json", "document", "data")
_TEXT_KEYS = ("rendered", "html", "text", "value", "code")
_TAGS = {
    "h2": r"h[12]|head(?:ing|er)(?:-?[12])?|subhead\w*",
    "h3": r"h[3-6]|heading-?[3-6]",
    "li": r"list[-_]?item|bullet|number",
    "ol": r"ol|ordered[-_]?list",
    "ul": r"ul|(?:unordered|bullet)?[-_]?list",
    "blockquote": r"(?:block)?quote",
    "pre": r"code(?:[-_]?block)?",
    "table": "table",
    "tr": r"table[-_]?row",
    "td": r"table[-_]?(?:header[-_]?)?(?:cell|header)",
    "br": r"(?:hard|line)[-_]?break",
    "span": r"span|(?:\w+-)?hyperlink|(?:auto)?link",
}
_MARKS = {"sup": "sup", "superscript": "sup", "sub": "sub", "subscript": "sub", "code": "code"}
_MARKS |= dict.fromkeys(("strike", "strikethrough", "strike-through"), "s")
_MAX_DEPTH = 40


class Candidate(NamedTuple):
    owner: Json  # the object that has the body, and perhaps a title, an author and a date
    body: Any
    is_listed: bool  # one of several, as in a list of stories


def candidates(values: Iterable[Any]) -> Iterator[Candidate]:
    waiting = [(value, False) for value in values]
    while waiting:
        value, is_listed = waiting.pop()
        if isinstance(value, list):
            waiting += [(each, is_listed or len(value) > 1) for each in value]
        elif isinstance(value, dict):
            has_title = bool(title_of(value))
            for key, inner in value.items():
                is_body = _BODY_KEY.fullmatch(key)
                if is_body and (has_title or isinstance(inner, str)):
                    yield Candidate(value, inner, is_listed)
                elif isinstance(inner, dict | list) and not _NOT_THE_ARTICLE.search(key):
                    waiting.append((inner, is_listed))


def title_of(owner: Json) -> str:
    titles = (owner.get(key) for key in ("headline", "title", "headlines", "frontmatter"))
    return next(filter(None, (string(each, "rendered", "basic", "title") for each in titles)), "")


def body_html(node: Any, depth: int = 0) -> str:
    """HTML from a string, or from a tree of rich text."""
    if isinstance(node, str):
        return as_html(node)
    if depth > _MAX_DEPTH:
        return ""
    if isinstance(node, list):
        return "".join(body_html(each, depth + 1) for each in node)
    return _node_html(node, depth) if isinstance(node, dict) else ""


def _node_html(node: Json, depth: int) -> str:
    kinds = [kind.lower() for key in _TYPE_KEYS if isinstance(kind := node.get(key), str)]
    tags = (tag for kind in kinds for tag, names in _TAGS.items() if re.fullmatch(names, kind))
    tag = next(tags, "div")
    text = next((node[key] for key in _TEXT_KEYS if isinstance(node.get(key), str)), None)
    if text is None:
        children = (node[key] for key in _CHILD_KEYS if node.get(key))
        inner = "".join(body_html(child, depth + 1) for child in children)
    elif tag == "pre":
        inner = html.escape(text)
    elif tag == "span" or (depth > 1 and kinds in ([], ["text"]) and "</" not in text):
        return _marked(html.escape(text), node)
    else:
        inner = as_html(text)
    return f"<{tag}>{inner}</{tag}>"


def _marked(text: str, node: Json) -> str:
    """Exponents and struck-out text change what a figure means."""
    names = [string(mark, "type") for mark in as_list(node.get("marks"))]
    names += [name for name in _MARKS if node.get(name) is True]
    for tag in dict.fromkeys(_MARKS[name] for name in names if name in _MARKS):
        text = f"<{tag}>{text}</{tag}>"
    return text
