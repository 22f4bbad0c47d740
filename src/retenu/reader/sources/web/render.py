"""Write chosen blocks as Markdown, inside the lists and quotations that hold them."""

import re
from collections.abc import Iterator

from lxml.html import HtmlElement

from retenu.reader.sources.web.blocks import Block, BlockKind
from retenu.reader.sources.web.note_labels import NoteLabels

_MAX_NESTING = 6
_MAX_LAYOUT_NESTING = 20
_INTEGER = re.compile(r"-?\d{1,9}")
_ROMAN_UNITS = ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")

# The list items and quotations around an element, outermost first.
_Nesting = tuple[HtmlElement, ...]


def to_markdown(
    blocks: list[Block],
    note_labels: NoteLabels | None = None,
    starts: dict[Block, int] | None = None,
) -> str:
    """`starts` is given the offset of each block that is written."""
    note_labels = note_labels or NoteLabels()
    notes: set[HtmlElement] = set()
    markers: dict[HtmlElement, str] = {}
    begun: set[HtmlElement] = set()
    parts: list[str] = []
    previous: _Nesting = ()
    size = 0
    for block, around in zip(blocks, _nestings(blocks), strict=True):
        if (note := note_labels.label(block)) is not None:
            notes.update((note, *around))
        # A footnote has its label in place of a list's number.
        nesting = () if around and around[-1] in notes else around
        if not (markdown := block.markdown):
            continue
        first_prefix = next_prefix = ""
        for ancestor in () if block.kind == BlockKind.HEADING else nesting[:_MAX_NESTING]:
            if ancestor.tag == "blockquote":
                first_prefix, next_prefix = first_prefix + "> ", next_prefix + "> "
                continue
            if ancestor not in markers:
                markers.update(_markers(ancestor))
            marker = markers[ancestor]
            indent = "  " if marker.startswith("- ") else " " * len(marker)
            first_prefix += indent if ancestor in begun else marker
            next_prefix += indent
            begun.add(ancestor)
        if parts:
            same_list = nesting and previous and nesting[0].getparent() is previous[0].getparent()
            parts.append("\n" if first_prefix != next_prefix and same_list else "\n\n")
            size += len(parts[-1])
        if starts is not None:
            starts[block] = size
        parts.append(first_prefix + markdown.replace("\n", "\n" + next_prefix))
        size += len(parts[-1])
        previous = nesting
    return "".join(parts)


def _nestings(blocks: list[Block]) -> list[_Nesting]:
    known: dict[HtmlElement, _Nesting] = {}
    nestings = [_nesting(block.element, known) for block in blocks]
    # A list item or a quotation that holds the whole text is only the page's layout.
    while len(nestings) > 1 and all(
        nesting and nesting[0] is nestings[0][0] for nesting in nestings
    ):
        nestings = [nesting[1:] for nesting in nestings]
    return nestings


def _nesting(element: HtmlElement, known: dict[HtmlElement, _Nesting]) -> _Nesting:
    """`known` remembers each ancestor's nesting, so that deep pages take linear time."""
    new = []
    ancestor: HtmlElement | None = element
    while ancestor is not None and ancestor not in known:
        new.append(ancestor)
        ancestor = ancestor.getparent()
    nesting = () if ancestor is None else known[ancestor]
    for inner in reversed(new):
        if inner.tag in ("li", "blockquote") and len(nesting) < _MAX_LAYOUT_NESTING:
            nesting = (*nesting, inner)
        known[inner] = nesting
    return nesting


def _markers(item: HtmlElement) -> Iterator[tuple[HtmlElement, str]]:
    """The markers of all the items of this item's list, as a browser counts them."""
    parent = item.getparent()
    if parent is None or parent.tag != "ol":
        yield item, "- "
        return
    items = parent.findall("li")
    step = 1 if parent.get("reversed") is None else -1
    number = _integer(parent.get("start"), 1 if step == 1 else len(items))
    for sibling in items:
        number = _integer(sibling.get("value"), number)
        yield sibling, _marker(number, parent.get("type", "1"))
        number += step


def _marker(number: int, style: str) -> str:
    """Markdown counts only in digits, so a letter is written after a bullet."""
    if style in ("a", "A") and 1 <= number <= 26:
        return f"- {chr(ord(style) + number - 1)}. "
    if style in ("i", "I") and 1 <= number < 40:
        roman = "x" * (number // 10) + _ROMAN_UNITS[number % 10]
        return f"- {roman if style == 'i' else roman.upper()}. "
    return f"{number}. "


def _integer(value: str | None, default: int) -> int:
    found = _INTEGER.match((value or "").strip())
    return int(found[0]) if found else default
