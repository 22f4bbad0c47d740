"""Write chosen blocks as Markdown, inside the lists and quotations that hold them."""

from lxml.html import HtmlElement

from retenu.reader.sources.web.blocks import Block, BlockKind

_MAX_NESTING = 6


def to_markdown(blocks: list[Block]) -> str:
    # A list item or a quotation that holds the whole text is only the page's layout.
    nests = [_nest(block.element) for block in blocks]
    while len(nests) > 1 and all(nest and nest[0] is nests[0][0] for nest in nests):
        nests = [nest[1:] for nest in nests]
    markers: dict[HtmlElement, str] = {}
    counts: dict[HtmlElement | None, int] = {}
    parts: list[str] = []
    previous: list[HtmlElement] = []
    for block, nest in zip(blocks, nests, strict=True):
        first = rest = ""
        for holder in [] if block.kind == BlockKind.HEADING else nest[:_MAX_NESTING]:
            if holder.tag == "blockquote":
                first, rest = first + "> ", rest + "> "
                continue
            is_new = holder not in markers
            if is_new:
                markers[holder] = _marker(holder, counts)
            indent = " " * len(markers[holder])
            first, rest = first + (markers[holder] if is_new else indent), rest + indent
        if parts:
            same_list = nest and previous and nest[0].getparent() is previous[0].getparent()
            parts.append("\n" if first != rest and same_list else "\n\n")
        parts.append(first + block.markdown.replace("\n", "\n" + rest))
        previous = nest
    return "".join(parts)


def _nest(element: HtmlElement) -> list[HtmlElement]:
    own = [element] if element.tag in ("li", "blockquote") else []
    return [*own, *element.iterancestors("li", "blockquote")][::-1]


def _marker(item: HtmlElement, counts: dict[HtmlElement | None, int]) -> str:
    parent = item.getparent()
    if parent is None or parent.tag != "ol":
        return "- "
    start = parent.get("start", "")[:6]
    counts[parent] = counts.get(parent, int(start) - 1 if start.isdecimal() else 0) + 1
    return f"{counts[parent]}. "
