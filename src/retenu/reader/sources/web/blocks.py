"""Cut a page into blocks: the paragraphs, headings, list items, tables and code a reader sees."""

from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property
from itertools import groupby

from lxml import etree
from lxml.html import HtmlElement

from retenu.reader.sources.clean_text import escape
from retenu.reader.sources.web.code_listings import fenced
from retenu.reader.sources.web.inline import InlineReader, Line, plain_text
from retenu.reader.sources.web.inline_markdown import line_markdown
from retenu.reader.sources.web.tables import cell_line, grid, table_markdown

HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_BLOCK_TAGS = frozenset(
    """address article aside blockquote body caption center dd details dialog div dl dt fieldset
    figcaption figure footer form header hgroup hr html legend li main menu nav ol p pre section
    summary table tbody td tfoot th thead tr ul""".split()  # noqa: SIM905
).union(HEADINGS)
_MAX_PICTURES = 2_000
_PERMALINK_SIGNS = ("¶", "§", "#")


class BlockKind(Enum):
    TEXT = auto()
    HEADING = auto()
    ITEM = auto()
    CODE = auto()
    TABLE = auto()


@dataclass(eq=False)
class Block:
    """`element` is the nearest block-level one; `linked` is the share of the text in links.

    `text` is for judging the block. Only the blocks that are kept pay for their `markdown`.
    """

    element: HtmlElement
    kind: BlockKind
    text: str
    linked: float = 0
    own_markdown: str = ""  # its Markdown, if it is not made from `lines` and `rows`
    lines: list[Line] = field(default_factory=list)  # of a table, its caption
    rows: list[list[Line]] = field(default_factory=list)

    @property
    def markdown(self) -> str:
        if self.own_markdown or not (self.lines or self.rows):
            return self.own_markdown or escape(self.text)
        if self.kind == BlockKind.HEADING:
            title = " ".join(line_markdown(line, with_links=False) for line in self.lines)
            return f"{'#' * int(self.element.tag[1])} {title}"
        prose = "\n".join(map(line_markdown, self.lines))
        return f"{prose}\n\n{table_markdown(self.rows)}".lstrip() if self.rows else prose

    @cached_property
    def path(self) -> list[HtmlElement]:
        """The element, then its ancestors."""
        return [self.element, *self.element.iterancestors()]


def split_blocks(root: HtmlElement, places: dict[HtmlElement, int] | None = None) -> list[Block]:
    """`places` is given the number of blocks that come before each picture."""
    blocks: list[Block] = []
    owners, reader = [root], InlineReader()
    walk = etree.iterwalk(root, events=("start", "end"))
    for event, element in walk:
        tag = element.tag
        is_block = tag in _BLOCK_TAGS
        if is_block and (reader.lines[0] or len(reader.lines) > 1):
            blocks += _paragraphs(owners[-1], reader.take_lines())
        if event == "start":
            reader.start(element, tag)
            text = element.text
            if tag == "img" and places is not None and len(places) < _MAX_PICTURES:
                follows_text = any(piece.text.strip() for line in reader.lines for piece in line)
                places[element] = len(blocks) + follows_text
            if is_block:
                owners.append(element)
                if tag in ("pre", "table") and (whole := _code_or_table(element)):
                    blocks.append(whole)
                    walk.skip_subtree()
                    continue
        else:
            reader.end(element)
            text = None if element is root else element.tail
            if is_block:
                owners.pop()
        if text:
            reader.add(text)
    blocks += _paragraphs(root, reader.take_lines())
    return blocks


def _code_or_table(element: HtmlElement) -> Block | None:
    if element.tag == "table":
        return _table(element)
    code, markdown = fenced(element)
    return Block(element, BlockKind.CODE, code, own_markdown=markdown) if code else None


def _paragraphs(owner: HtmlElement, lines: list[Line]) -> list[Block]:
    """Two line breaks in a row separate paragraphs, as on pages that have no <p>."""
    tag = owner.tag
    if tag in HEADINGS:
        lines = [[p for p in line if p.text.strip() not in _PERMALINK_SIGNS] for line in lines]
    texts = list(map(plain_text, lines))
    length = sum(map(len, texts))
    if not length:
        return []
    linked = min(1, _linked_length(lines) / length)
    if tag in HEADINGS:
        title = " ".join(filter(None, texts))
        lines = [line for line, text in zip(lines, texts, strict=True) if text]
        return [Block(owner, BlockKind.HEADING, title, linked, lines=lines)]
    kind = BlockKind.ITEM if tag == "li" else BlockKind.TEXT
    if len(lines) == 1:
        return [Block(owner, kind, texts[0], linked, lines=lines)]
    groups = groupby(range(len(lines)), lambda number: bool(texts[number]))
    paragraphs = (list(numbers) for has_text, numbers in groups if has_text)
    return [
        Block(
            owner, kind, "\n".join(texts[n] for n in group), linked, lines=[lines[n] for n in group]
        )
        for group in paragraphs
    ]


def _table(table: HtmlElement) -> Block | None:
    """A table of data as one block. A layout table gives None, and is read cell by cell."""
    has_layout_content = next(table.iterdescendants("table", "pre", "h1", "h2"), None) is not None
    if table.get("role") == "presentation" or has_layout_content:
        return None
    rows = grid(table)
    lines = [line for row in rows for line in row if line]
    cells = list(filter(None, map(plain_text, lines)))
    has_header = table.find(".//th") is not None
    is_one_column = len(cells) <= len(rows)
    if len(rows) < 2 or is_one_column or max(map(len, cells)) > (2_000 if has_header else 500):
        return None
    text = " ".join(cells)
    caption = [line for line in map(cell_line, table.findall("caption")) if line]
    # In broken markup, text stands outside the cells.
    in_cells = sum(len(e.text_content().split()) for e in table.xpath("caption|.//tr/td|.//tr/th"))
    if in_cells < len(table.text_content().split()):
        return None
    linked = min(1, _linked_length(lines) / len(text))
    return Block(table, BlockKind.TABLE, text, linked, lines=caption, rows=rows)


def _linked_length(lines: list[Line]) -> int:
    linked = [piece.text for line in lines for piece in line if piece.link is not None]
    return len(" ".join("".join(linked).split())) if linked else 0
