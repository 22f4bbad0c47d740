"""Write chosen blocks as Markdown, inside the lists and quotations that hold them."""

from lxml.html import HtmlElement

from retenu.reader.sources.web.blocks import Block, BlockKind

_MAX_NESTING = 6


def to_markdown(blocks: list[Block]) -> str:
    # A list item or a quotation that holds the whole text is only the page's layout.
    nestings = [_nesting(block.element) for block in blocks]
    while len(nestings) > 1 and all(
        nesting and nesting[0] is nestings[0][0] for nesting in nestings
    ):
        nestings = [nesting[1:] for nesting in nestings]
    markers: dict[HtmlElement, str] = {}
    counts: dict[HtmlElement | None, int] = {}
    parts: list[str] = []
    previous: list[HtmlElement] = []
    for block, nesting in zip(blocks, nestings, strict=True):
        first_prefix = next_prefix = ""
        for ancestor in [] if block.kind == BlockKind.HEADING else nesting[:_MAX_NESTING]:
            if ancestor.tag == "blockquote":
                first_prefix, next_prefix = first_prefix + "> ", next_prefix + "> "
                continue
            is_new = ancestor not in markers
            if is_new:
                markers[ancestor] = _marker(ancestor, counts)
            indent = " " * len(markers[ancestor])
            first_prefix, next_prefix = (
                first_prefix + (markers[ancestor] if is_new else indent),
                next_prefix + indent,
            )
        if parts:
            same_list = nesting and previous and nesting[0].getparent() is previous[0].getparent()
            parts.append("\n" if first_prefix != next_prefix and same_list else "\n\n")
        parts.append(first_prefix + block.markdown.replace("\n", "\n" + next_prefix))
        previous = nesting
    return "".join(parts)


def _nesting(element: HtmlElement) -> list[HtmlElement]:
    """The list items and quotations around an element, outermost first."""
    own = [element] if element.tag in ("li", "blockquote") else []
    return [*own, *element.iterancestors("li", "blockquote")][::-1]


def _marker(item: HtmlElement, counts: dict[HtmlElement | None, int]) -> str:
    parent = item.getparent()
    if parent is None or parent.tag != "ol":
        return "- "
    start = parent.get("start", "")[:6]
    counts[parent] = counts.get(parent, int(start) - 1 if start.isdecimal() else 0) + 1
    return f"{counts[parent]}. "
