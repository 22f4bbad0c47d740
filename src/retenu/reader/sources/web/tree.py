"""Parse a page's bytes into a tree, and strip from it what a reader never sees."""

import re
from collections import defaultdict
from functools import lru_cache
from typing import cast

from lxml import etree
from lxml.html import HtmlElement, HTMLParser, document_fromstring

from retenu.reader.sources.charset import characters
from retenu.reader.sources.web import deep_nesting, folded
from retenu.system.errors import Code, Failure

_CHARSET = re.compile(r"""(?:charset|encoding)\s*=\s*["']?([\w.:-]+)""", re.I)
_DECLARATION = re.compile(rb"<(?:meta|\?xml)\s[^<>]{0,200}?(?:charset|encoding)[^<>]{0,50}", re.I)
# Browsers read on after these end tags; the parser would drop or misplace the rest.
_EARLY_END_TAG = re.compile(rb"</(?:body|html)\s*>", re.I)
# Browsers ignore this slash; the parser would show the script as text.
_OPEN_SCRIPT = re.compile(rb"<script(?![^<>]{0,500}src)[^<>]{0,500}/>", re.I)
_SPACES = bytes.maketrans(b"\r\v\f", b"\n\n\n")
# lxml parses control characters, but raises when text that has them is moved.
_CONTROLS = bytes([*range(9), *range(14, 32)])
_HEAD_TAGS = ("title", "meta", "link", "base", "script", "style", "noscript", "template")
_NEVER_TEXT = (
    *("script", "style", "template", "title", "svg", "canvas", "iframe", "object", "video"),
    *("audio", "select", "textarea", "map", "rt", "rp", "annotation", "annotation-xml"),
)
_HIDDEN_STYLE = re.compile(r"(?<![\w-])(?:display\s*:\s*none|visibility\s*:\s*hidden)", re.I)
_HIDDEN_CLASSES = frozenset(
    """hidden hide sr-only visually-hidden visuallyhidden screen-reader-text element-invisible
    headerlink lineno linenos line-numbers-rows mw-editsection katex-html""".split()  # noqa: SIM905
)
_SHOWN_WHEN_WIDE = re.compile(r"\b(?:sm|md|lg|xl):(?:block|flex|grid|inline)")
_INLINE_BOILERPLATE = re.compile(r"(?<![a-z])(?:credits?|advertisement)(?![a-z])", re.I)
_TEXT_LENGTH = etree.XPath("string-length(normalize-space())")
_MAX_HIDDEN_SHARE = 0.4  # a hidden element with more than this share of the text is kept
_MAX_NOTICE_LENGTH = 500  # characters; more than this in <noscript> is the page itself


def parse(data: bytes, content_type: str | None) -> HtmlElement:
    text = characters(data, _declared_charset(data, content_type)).removeprefix("\ufeff")
    markup = text.encode(errors="replace")
    del text  # the parser then reuses its memory
    if b"\r" in markup:
        markup = markup.replace(b"\r\n", b"\n")
    markup = _EARLY_END_TAG.sub(b"", markup.translate(_SPACES, _CONTROLS))
    markup = _OPEN_SCRIPT.sub(b"<script>", markup)
    root = _tree(markup)
    if deep_nesting.is_too_deep(root):
        root = _tree(deep_nesting.flatten(markup))
    _close_head(root)
    return root


def _tree(markup: bytes) -> HtmlElement:
    parser = HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    # The default look-up calls Python for every element, only to pick classes for forms.
    parser.set_element_class_lookup(etree.ElementDefaultClassLookup(element=HtmlElement))
    try:
        return document_fromstring(markup, parser, ensure_head_body=True)
    except etree.ParserError as error:
        raise Failure(Code.EMPTY, "the page has no text") from error


def strip_unseen(root: HtmlElement) -> None:
    etree.strip_elements(root, *_NEVER_TEXT, with_tail=False)
    max_size = max(_size(root) * _MAX_HIDDEN_SHARE, _MAX_NOTICE_LENGTH)
    controlled_ids = set(root.xpath("//@aria-controls", smart_strings=False))
    elements = (element for part in root for element in part.iterdescendants())
    # If most of a page is hidden, a script shows it after loading, so keep it.
    _drop([e for e in elements if _is_unseen(e, controlled_ids) and _size(e) <= max_size])
    for element in root.iter("noscript", "button"):
        element.tag = "div" if element.tag == "noscript" else "span"


def _drop(elements: list[HtmlElement]) -> None:
    """Like `drop_tree` on each, which would copy the text around them again every time."""
    tails: dict[tuple[HtmlElement, str], list[str]] = defaultdict(list)
    for element in elements:
        previous, parent = element.getprevious(), element.getparent()
        if element.tail:
            tails[(parent, "text") if previous is None else (previous, "tail")].append(element.tail)
        parent.remove(element)
    for (holder, place), texts in tails.items():
        setattr(holder, place, "".join([getattr(holder, place) or "", *texts]))


def _declared_charset(data: bytes, content_type: str | None) -> str | None:
    """The header's charset, or else the page's. Latin-1 is ignored: it is servers' default."""
    tag = _DECLARATION.search(data, 0, 65_536)
    claims = (content_type or "", tag[0].decode("latin-1") if tag else "")
    names = [match[1].lower() for claim in claims if (match := _CHARSET.search(claim))]
    # UTF-8 is ignored too, since it is detected from the bytes.
    return next((name for name in names if name not in ("iso-8859-1", "utf-8")), None)


def _close_head(root: HtmlElement) -> None:
    """With no <body> tag, the parser leaves elements that it does not know in the head."""
    misplaced = [element for element in root.xpath("head/*") if element.tag not in _HEAD_TAGS]
    for body in root.findall("body")[:1]:
        body[:0] = misplaced


def _is_unseen(element: HtmlElement, controlled_ids: set[str]) -> bool:
    tag = element.tag
    if tag == "button":
        return not (folded.is_fold_title(element) or _is_in_a_sentence(element))
    if tag == "noscript":
        return True
    names = element.keys()  # one call is much quicker than asking for each attribute
    classes = element.get("class") if "class" in names else ""
    if tag == "span" and _is_credit_or_advert(classes) and not _is_in_a_sentence(element):
        return True
    hidden = (
        ("hidden" in names and element.get("hidden") != "until-found")
        or ("style" in names and _HIDDEN_STYLE.search(element.get("style")))
        or _hides(classes)
    )
    if hidden and folded.opens_on_click(element, controlled_ids):
        folded.mark_opened(element)
        return False
    # A hidden formula is the text of the picture shown in its place.
    return bool(hidden) and element.find("math") is None


def _is_in_a_sentence(element: HtmlElement) -> bool:
    """Whether words lead up to it and go on after it, as in "press <button>Save</button> twice"."""
    previous = element.getprevious()
    before = element.getparent().text if previous is None else previous.tail
    return bool((before or "").rstrip()[-1:].isalnum() and (element.tail or "").strip())


@lru_cache(maxsize=4096)
def _is_credit_or_advert(classes: str) -> bool:
    return bool(_INLINE_BOILERPLATE.search(classes))


@lru_cache(maxsize=4096)
def _hides(classes: str) -> bool:
    return not (_HIDDEN_CLASSES.isdisjoint(classes.split()) or _SHOWN_WHEN_WIDE.search(classes))


def _size(element: HtmlElement) -> int:
    return int(cast(float, _TEXT_LENGTH(element)))
