"""Cut a page into blocks: the paragraphs, headings, list items, tables and code a reader sees."""

import re
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property

from lxml import etree
from lxml.html import HtmlElement

from retenu.reader.sources.clean_text import clean, collapse_spaces, escape

HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_BLOCK_TAGS = frozenset(
    """address article aside blockquote body caption center dd details dialog div dl dt fieldset
    figcaption figure footer form header hgroup hr html li main menu nav ol p pre section summary
    table tbody td tfoot th thead tr ul""".split()  # noqa: SIM905
).union(HEADINGS)
_LANGUAGE = re.compile(r"\b(?:language|lang|highlight-source|highlight)-([a-z][\w+#]{0,15})\b")
# A placeholder for <br>. It is safe because parsing removes every NUL.
_BREAK = "\x00"
_MAX_SPAN = 20


class BlockKind(Enum):
    TEXT = auto()
    HEADING = auto()
    ITEM = auto()
    CODE = auto()
    TABLE = auto()


@dataclass(eq=False)
class Block:
    """`element` is the nearest block-level one; `linked` is the share of the text in links."""

    element: HtmlElement
    kind: BlockKind
    text: str
    linked: float = 0
    own_markdown: str = ""  # its Markdown, if it is not prose

    @property
    def markdown(self) -> str:
        return self.own_markdown or _prose(self.text)

    @cached_property
    def path(self) -> list[HtmlElement]:
        """The element, then its ancestors."""
        return [self.element, *self.element.iterancestors()]


@dataclass
class _Run:
    """The inline content met since the last block boundary."""

    parts: list[str] = field(default_factory=list)
    linked: int = 0


def split_blocks(root: HtmlElement) -> list[Block]:
    blocks: list[Block] = []
    owners, run, open_links = [root], _Run(), 0
    walk = etree.iterwalk(root, events=("start", "end"))
    for event, element in walk:
        tag, starts = element.tag, event == "start"
        if tag in _BLOCK_TAGS:
            if run.parts:
                blocks += _paragraphs(owners[-1], run)
                run = _Run()
            if not starts:
                owners.pop()
            else:
                owners.append(element)
                if whole := _code_or_table(element):
                    blocks.append(whole)
                    walk.skip_subtree()
                    continue
        elif tag == "a" and "href" in element.attrib:
            open_links += 1 if starts else -1
        elif tag == "br" and starts:
            run.parts.append(_BREAK)
        elif tag == "code" and starts and not len(element) and element.text:
            run.parts.append(_inline_code(element.text))
            continue
        text = element.text if starts else element.tail
        if text and (run.parts or not text.isspace()):
            run.parts.append(text)
            run.linked += len(" ".join(text.split())) if open_links else 0
    return blocks + _paragraphs(root, run)


def _code_or_table(element: HtmlElement) -> Block | None:
    if element.tag == "pre":
        return _code(element)
    return _table(element) if element.tag == "table" else None


def _paragraphs(owner: HtmlElement, run: _Run) -> list[Block]:
    """Two line breaks in a row separate paragraphs, as on pages that have no <p>."""
    lines = "\n".join(map(collapse_spaces, "".join(run.parts).split(_BREAK))).strip()
    if not lines:
        return []
    linked = min(1, run.linked / len(lines))
    if owner.tag in HEADINGS:
        title = collapse_spaces(lines).rstrip(" ¶§#")
        markdown = f"{'#' * int(owner.tag[1])} {title}"
        return [Block(owner, BlockKind.HEADING, title, linked, markdown)] if title else []
    kind = BlockKind.ITEM if owner.tag == "li" else BlockKind.TEXT
    return [Block(owner, kind, text.strip("\n"), linked) for text in lines.split("\n\n") if text]


def _prose(text: str) -> str:
    pieces = re.split(r"(`[^`\n]+`)", text)  # code spans show their characters as they are
    return "".join(piece if index % 2 else escape(piece) for index, piece in enumerate(pieces))


def _inline_code(code: str) -> str:
    return code if "`" in code or code.isspace() else f"`{code}`"


def _code(pre: HtmlElement) -> Block | None:
    for line in pre.iter("br", "div", "li"):  # highlighters that give each line an element
        if line.tag == "br" or not (_text(line).endswith("\n") or (line.tail or "")[:1] == "\n"):
            line.tail = "\n" + (line.tail or "")
    code = clean(_text(pre).replace("\xa0", " ")).strip("\n").rstrip()
    if not code:
        return None
    around = [pre, *pre[:1], *list(pre.iterancestors())[:2]]
    language = _LANGUAGE.search(" ".join(element.get("class", "") for element in around))
    fence = "`" * max([3, *(len(ticks) + 1 for ticks in re.findall("`+", code))])
    markdown = f"{fence}{language[1] if language else ''}\n{code}\n{fence}"
    return Block(pre, BlockKind.CODE, code, own_markdown=markdown)


def _table(table: HtmlElement) -> Block | None:
    """A table of data as one block. A layout table gives None, and is read cell by cell."""
    has_layout_content = next(table.iterdescendants("table", "pre", "h1", "h2"), None) is not None
    if table.get("role") == "presentation" or has_layout_content:
        return None
    for boundary in table.iterdescendants("br", "p", "div", "li"):
        boundary.text, boundary.tail = f" {boundary.text or ''}", f" {boundary.tail or ''}"
    rows = _grid(table)
    cells = [cell for row in rows for cell in row if cell]
    longest = 2_000 if table.find(".//th") is not None else 500
    if len(rows) < 2 or len(cells) <= len(rows) or max(map(len, cells)) > longest:
        return None
    text = " ".join(cells)
    if (
        len(text) < 0.8 * len(collapse_spaces(_text(table))) - 200
    ):  # broken markup: text outside cells
        return None
    rows[0] += [""] * (max(map(len, rows)) - len(rows[0]))
    rows.insert(1, ["---"] * len(rows[0]))
    lines = [escape("| " + " | ".join(c.replace("|", r"\|") for c in row) + " |") for row in rows]
    if caption := "".join(collapse_spaces(_text(element)) for element in table.findall("caption")):
        lines.insert(0, escape(caption) + "\n")
    linked = sum(len(collapse_spaces(_text(link))) for link in table.iter("a"))
    return Block(table, BlockKind.TABLE, text, min(1, linked / len(text)), "\n".join(lines))


def _grid(table: HtmlElement) -> list[list[str]]:
    """The rows, with an empty cell wherever a spanning one reaches, so that columns line up."""
    rows = []
    covered: set[tuple[int, int]] = set()
    for number, tr in enumerate(table.iter("tr")):
        row: list[str] = []
        for cell in tr.iterchildren("td", "th"):
            while (number, len(row)) in covered:
                row.append("")
            down, across = range(_span(cell, "rowspan")), range(_span(cell, "colspan"))
            covered.update((number + y, len(row) + x) for y in down for x in across if x or y)
            row.append(collapse_spaces(_text(cell)))
        if any(row):
            rows.append(row)
    return rows


def _span(cell: HtmlElement, name: str) -> int:
    value = cell.get(name, "")[:4]
    return min(int(value), _MAX_SPAN) if value.isdecimal() else 1


def _text(element: HtmlElement) -> str:
    return str(element.text_content())
