"""Reduce each highlighter's markup to a plain <pre>: the code's lines, without their numbers."""

import re

from lxml import etree
from lxml.html import HtmlElement

from retenu.reader.sources.clean_text import clean

_GUTTER = re.compile(
    r"(?<![a-z])(?:lnt?|gutter|line-?(?:nos?|num(?:ber)?s?)|line_numbers?|nums?|lnum)(?![a-z])",
    re.I,
)
_UNSELECTABLE = re.compile(r"user-select\s*:\s*none|select-none")
_HIDDEN = re.compile(r"display\s*:\s*none")
_KEEPS_LINES = re.compile(r"white-space\s*:\s*pre")
_MAX_HEADER_WORDS = 3
_NUMBERS = re.compile(r"[\d\s.:|]*")
_LINE_CLASS = re.compile(r"(?:^|\s)(?:(?:code|token|ec|cm|ace|view)[-_]?)?line(?:\s|$)", re.I)
_LINE_TAGS = ("div", "li", "p", "tr", "pre")
_NOT_CODE = ("button", "script", "style", "svg", "textarea", "template")
# Listings that are not a <pre>, or are one for each line: editors, GitHub's and blogs' plug-ins.
_CONTAINERS = frozenset({"CodeMirror-code", "cm-content", "ace_text-layer", "view-lines"})
_CODE_CELL = re.compile(r"(?<![a-z])code(?![a-z])")
_LANGUAGE = re.compile(
    r"(?:\b(?:language|lang|highlight-source|highlight|hljs-language)-|\bbrush:\s*"
    r"|\b(?:sourceCode|syntaxhighlighter|highlight) +(?=[a-z]+ *$))"
    r"(?!block|highlight|source|notranslate|table|line|wrap|container|code)([a-z][\w+#]{0,15})"
)
_NO_LANGUAGE = ("none", "default", "plain", "plaintext", "nohighlight", "undefined")


def flatten_listings(root: HtmlElement, classes: set[str]) -> None:
    for table in list(root.iter("table")):
        if cells := _code_cells(table):
            lines = [code_text(_sole_pre(cell)).removesuffix("\n") for cell in cells]
            _flatten(table, "\n".join(lines), language(_sole_pre(cells[0])) or language(table))
    if not classes.isdisjoint(_CONTAINERS):
        for element in root.xpath("//div[@class]"):
            if not _CONTAINERS.isdisjoint(element.get("class", "").split()):
                _flatten(element, code_text(element), language(element))
    for pre in root.xpath("//pre[not(ancestor::pre)]") if root.find(".//pre") is not None else ():
        if len(pre):
            listing = _without_header(pre)
            _flatten(pre, code_text(listing), language(listing) or language(pre))
        _empty_gutter_beside(pre)
    for code in list(root.iter("code")):
        is_block = "block" in code.get("class", "").split()
        if is_block or (_KEEPS_LINES.search(code.get("style", "")) and "\n" in code_text(code)):
            _flatten(code, code_text(code), language(code))


def _without_header(pre: HtmlElement) -> HtmlElement:
    """Chat sites put a bar with the language's name inside the <pre>, above the real listing."""
    inner = pre.xpath("div//pre | div//code")
    if len(inner) != 1:
        return pre
    around = len(pre.text_content().split()) - len(inner[0].text_content().split())
    return inner[0] if around <= _MAX_HEADER_WORDS and not (pre.text or "").strip() else pre


def fenced(pre: HtmlElement) -> tuple[str, str]:
    """The code of a <pre>, and its Markdown."""
    code = clean(code_text(pre).replace("\xa0", " ").replace("\xad", "")).strip("\n").rstrip()
    fence = "`" * max([3, *(len(ticks) + 1 for ticks in re.findall("`+", code))])
    return code, f"{fence}{language(pre)}\n{code}\n{fence}"


def code_text(listing: HtmlElement) -> str:
    parts: list[str] = []
    # After an element that is a line, the next text starts a new one, unless it brings a newline.
    needs_newline = False
    walk = etree.iterwalk(listing, events=("start", "end"))
    for event, element in walk:
        starts, is_inner = event == "start", element is not listing
        at_line_start = not parts or parts[-1].endswith("\n")
        if starts and is_inner and _is_not_code(element, at_line_start or needs_newline):
            walk.skip_subtree()
            continue
        if element.tag == "br" and starts:
            parts.append("\n")
            needs_newline = False
        elif is_inner and _is_line(element):
            if starts and not at_line_start:
                parts.append("\n")
            is_blank = starts and not len(element) and not element.text
            if is_blank and not (element.tail or "").startswith("\n"):
                parts.append("\n")
            needs_newline = not starts and not at_line_start
        text = element.text if starts else element.tail if is_inner else None
        if text:
            parts.append(f"\n{text}" if needs_newline and not text.startswith("\n") else text)
            needs_newline = False
    return "".join(parts)


def language(listing: HtmlElement) -> str:
    ancestors = (ancestor for _, ancestor in zip(range(3), listing.iterancestors(), strict=False))
    for element in (listing, *listing.findall("code")[:1], *ancestors):
        if element.tag in ("body", "html"):  # their language is a human one
            break
        declared = (
            element.get("data-language") or element.get("data-lang") or element.get("language")
        )
        found = _LANGUAGE.search(element.get("class", ""))
        name = (declared or (found[1] if found else "")).lower()
        if re.fullmatch(r"[a-z][\w+#-]{0,15}", name) and name not in _NO_LANGUAGE:
            return name
    return ""


def _flatten(listing: HtmlElement, code: str, language_name: str) -> None:
    names = ("id", "style", "hidden", "class") if listing.tag == "pre" else ("id",)
    kept = {name: value for name in names if (value := listing.get(name)) is not None}
    # What is left of a class such as "linenos" or "prettyprint linenums" is not a gutter.
    if "class" in kept and not _NUMBERS.fullmatch(code):
        kept["class"] = " ".join(name for name in kept["class"].split() if not _GUTTER.search(name))
    listing.clear(keep_tail=True)
    listing.tag, listing.text = "pre", clean(code.replace("\xad", ""))
    listing.attrib.update({name: clean(value) for name, value in kept.items()})
    listing.set("data-language", language_name)


def _code_cells(table: HtmlElement) -> list[HtmlElement]:
    """The cells of code, if every row of the table is line numbers and then code."""
    cells = []
    rows = table.xpath("tr | tbody/tr")
    for row in rows:
        pair = row.findall("td")
        if len(pair) != 2 or not _NUMBERS.fullmatch(_first_text(pair[0])):
            return []
        gutter, code = pair
        is_named = _GUTTER.search(gutter.get("class", "")) and _CODE_CELL.search(
            code.get("class", "")
        )
        is_bare = len(rows) == 1 and _sole_pre(code) is not code
        if not (is_named or is_bare) or not _NUMBERS.fullmatch(gutter.text_content()):
            return []
        cells.append(code)
    return cells


def _first_text(element: HtmlElement) -> str:
    return str(next(element.itertext(), ""))


def _sole_pre(cell: HtmlElement) -> HtmlElement:
    """The <pre> that is all of the cell, or else the cell."""
    inner = cell
    for _ in range(3):
        if len(inner) != 1 or (inner.text or "").strip() or (inner[0].tail or "").strip():
            break
        inner = inner[0]
        if inner.tag == "pre":
            return inner
    return cell


def _empty_gutter_beside(pre: HtmlElement) -> None:
    for neighbour in (pre, pre.getprevious(), pre.getnext()):
        is_named = neighbour is not None and _GUTTER.search(neighbour.get("class", ""))
        if neighbour is not None and is_named and _NUMBERS.fullmatch(neighbour.text_content()):
            neighbour.clear(keep_tail=True)


def _is_not_code(element: HtmlElement, at_line_start: bool) -> bool:
    if element.tag in _NOT_CODE:
        return True
    if not element.attrib:
        return False
    names, style = element.get("class", ""), element.get("style", "")
    if element.get("hidden") is not None or _HIDDEN.search(style):
        return True
    # A bare "num" is also what some highlighters call a number in the code.
    is_gutter = (_GUTTER.search(names) and names not in ("num", "hl num")) or (
        at_line_start and _UNSELECTABLE.search(f"{names} {style}")
    )
    if not is_gutter or not _NUMBERS.fullmatch(_first_text(element)):
        return False
    text = element.text_content()
    return bool(_NUMBERS.fullmatch(text)) and (at_line_start or not text.strip() or "\n" in text)


def _is_line(element: HtmlElement) -> bool:
    if element.tag == "code":  # some editors write one <code> for each line
        neighbours = (element.getprevious(), element.getnext())
        is_in_a_row = any(other is not None and other.tag == "code" for other in neighbours)
        return is_in_a_row and not (element.tail or "").strip(" \n") and element.tail != " "
    return (
        element.tag in _LINE_TAGS
        or "data-line" in element.attrib
        or bool(_LINE_CLASS.search(element.get("class", "")))
    )
