"""Put <sup>, <sub> or <del> around the text that CSS raises, lowers or strikes out."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache

from lxml.html import Element, HtmlElement

from retenu.reader.sources.clean_text import clean

_DECLARATIONS = {
    "del": re.compile(r"text-decoration(?:-line)?\s*:[^;}]{0,40}line-through", re.I),
    "sup": re.compile(r"(?:vertical-align|font-variant-position)\s*:\s*super", re.I),
    "sub": re.compile(r"(?:vertical-align|font-variant-position)\s*:\s*sub\b", re.I),
}
_KEYWORD = re.compile(
    r"line-through|vertical-align\s*:\s*(?:su|baseline|-?[\d.])|font-variant-position"
)
# Small text moved off the line by a length, as word processors and typesetters export it.
_OFFSET = re.compile(r"(?<![\w-])(vertical-align|top|bottom)\s*:\s*(-?)0*\.?0*[1-9]", re.I)
_SMALL = re.compile(r"font-size\s*:\s*(?:0?\.\d+r?em|[4-8]\d(?:\.\d+)?%|(?:x+-)?small)", re.I)
# LibreOffice's export of text that is raised or lowered at its full size.
_LARGE_OFFSET = re.compile(r"relative;\s*top:\s*-?0?\.[3-6]\d*em;\s*vertical-align:\s*baseline")
# Names that say what they do, for pages whose style sheet is in another file.
_KNOWN_CLASSES = {
    **dict.fromkeys(("sup", "super", "superscript", "supscript", "align-super", "exponent"), "sup"),
    **dict.fromkeys(("sub", "subscript", "align-sub"), "sub"),
    **dict.fromkeys(("strike", "strikethrough", "strike-through", "strikeout", "struck"), "del"),
    **dict.fromkeys(("line-through", "text-decoration-line-through", "text-strike"), "del"),
    **dict.fromkeys(("old-price", "price-old", "was-price", "price-was", "a-text-strike"), "del"),
}
_COMPOUND = re.compile(r"([a-z][a-z0-9]*)?((?:\.[\w-]+)*)")
_MAX_RULE_LENGTH = 2_000
_MAX_RULES_PER_CLASS = 20
_MAX_ANCESTORS = 30
_MAX_SHIFTED_LENGTH = 20
_ROWS_AND_LISTS = ("table", "thead", "tbody", "tfoot", "tr", "ul", "ol")
_INLINE_TAGS = ("span", "small", "a", "i", "em", "b", "strong", "font")

# A selector, as the tag and the classes of each of its steps, the last step first.
_Selector = list[tuple[str, set[str]]]


def tag_styled_marks(root: HtmlElement, classes: set[str], stylesheet: str) -> None:
    rules: dict[str, list[tuple[_Selector, str]]] = defaultdict(list)
    for name in classes.intersection(_KNOWN_CLASSES):
        rules[name].append(([("", {name})], _KNOWN_CLASSES[name]))
    for css in (stylesheet, *(style.text or "" for style in root.iter("style"))):
        for selector, mark in _rules(css):
            if selector[0][1] and all(names <= classes for _, names in selector):
                rules[min(selector[0][1])].append((selector, mark))
    marks: dict[HtmlElement, str] = {}
    for names in root.xpath("body//@class") if rules else ():
        for name in rules.keys() & names.split():
            for selector, mark in rules[name][:_MAX_RULES_PER_CLASS]:
                if _matches(names.getparent(), selector):
                    marks[names.getparent()] = mark
    for style in root.xpath("body//@style"):
        if mark := _mark(str(style)):
            marks[style.getparent()] = mark
    for element, mark in marks.items():
        _apply(element, mark)


@lru_cache(maxsize=1024)
def _mark(declarations: str) -> str:
    lowered = declarations.lower()
    if "line-through" not in lowered and "vertical-a" not in lowered and "position" not in lowered:
        return ""
    for mark, pattern in _DECLARATIONS.items():
        if pattern.search(lowered):
            return mark
    is_off_line = _SMALL.search(lowered) or _LARGE_OFFSET.search(lowered)
    if "absolute" not in lowered and is_off_line and (offset := _OFFSET.search(lowered)):
        goes_up = (offset[1] == "top") == (offset[2] == "-")
        return "sup" if goes_up else "sub"
    return ""


def _rules(css: str) -> Iterator[tuple[_Selector, str]]:
    """The rules that set a mark, with selectors made only of tags and classes."""
    if "line-through" not in css and "vertical-align" not in css:
        return
    for keyword in _KEYWORD.finditer(css):
        before = css[max(0, keyword.start() - _MAX_RULE_LENGTH) : keyword.end()]
        head, _, declarations = before.rpartition("{")
        after = css[keyword.end() : keyword.end() + _MAX_RULE_LENGTH]
        if mark := _mark(declarations + after.partition("}")[0]):
            selectors = head.rpartition("}")[2].rpartition("{")[2].rpartition("*/")[2]
            for selector in selectors.rpartition(";")[2].split(","):
                words = selector.replace(">", " ").split()[::-1]
                steps = [step for word in words if (step := _COMPOUND.fullmatch(word))]
                if steps and len(steps) == len(words):
                    yield [(step[1] or "", set(step[2].split(".")[1:])) for step in steps], mark


def _matches(element: HtmlElement, selector: _Selector) -> bool:
    def fits(candidate: HtmlElement, tag: str, names: set[str]) -> bool:
        return tag in ("", candidate.tag) and names.issubset(candidate.get("class", "").split())

    ancestors = (a for _, a in zip(range(_MAX_ANCESTORS), element.iterancestors(), strict=False))
    return fits(element, *selector[0]) and all(
        any(fits(ancestor, *step) for ancestor in ancestors) for step in selector[1:]
    )


def _apply(element: HtmlElement, mark: str) -> None:
    if mark != "del":
        # These styles also line up icons and labels, which are not short pieces of text.
        is_plain = element.tag in _INLINE_TAGS and next(element.iter("sup", "sub"), None) is None
        if is_plain and 0 < len(element.text_content().strip()) <= _MAX_SHIFTED_LENGTH:
            _wrap_content(element, mark)
    elif element.tag in _ROWS_AND_LISTS:
        for part in element.xpath("li | td | th | tr/* | */tr/*"):
            _wrap_content(part, mark)
    else:
        _wrap_content(element, mark)


def _wrap_content(element: HtmlElement, tag: str) -> None:
    if element.tag == "span":
        element.tag = tag
    elif element.tag != tag:
        wrapper = Element(tag)
        wrapper.text, element.text = clean((element.text or "").replace("\xad", "")), None
        wrapper.extend(list(element))
        element.append(wrapper)
