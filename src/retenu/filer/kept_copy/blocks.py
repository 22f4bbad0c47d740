"""Writes parsed blocks as Markdown, with an anchor on each block that a note cites."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable

from retenu.filer.kept_copy.code_blocks import code_block
from retenu.filer.kept_copy.footnotes import Footnotes
from retenu.filer.kept_copy.formulas import formula
from retenu.filer.kept_copy.inline import write_inline
from retenu.text.parse_markdown import Block, ParsedText

# Takes a block's Markdown, an id and whether the block is a paragraph. Returns it with its anchor.
AddAnchor = Callable[[str, str, bool], str]

_LISTS = ("bullet_list_open", "ordered_list_open")
_MAX_ITEM_NUMBER = 999_999_999  # a longer number does not start an item
_MAY_FOLLOW_A_LINE = re.compile(r"(?:-|1\.) ")  # any other list needs an empty line before it
_ALIGNMENTS = {"text-align:right": "--:", "text-align:center": ":-:"}


class BlockWriter:
    def __init__(self, parsed: ParsedText, cited: Iterable[int], add_anchor: AddAnchor) -> None:
        self._parsed, self._add_anchor = parsed, add_anchor
        self._footnotes = Footnotes(parsed)
        self._cited = sorted(set(cited))
        self.anchors: dict[int, str] = {}  # the id for each cited offset that was written so far

    def write(self, block: Block) -> str:
        """A block of the top level."""
        if footnote := self._footnotes.definition(block):
            number, content = footnote
            lines = write_inline(self._parsed.inline(content), footnotes=self._footnotes)
            return f"[^{number}]: {' '.join(lines)}"
        markdown = self._block(block, may_anchor=True)
        if block.token.type == "heading_open":  # its anchor goes to the block below it
            return markdown
        return self._anchored(markdown, block, is_paragraph=False)

    def _anchored(self, markdown: str, block: Block, *, is_paragraph: bool) -> str:
        offsets = self._cited[len(self.anchors) : bisect_left(self._cited, block.end)]
        if not offsets or not markdown:
            return markdown
        id = f"at-{block.start}"
        if id in self.anchors.values():  # a list, whose first item has an anchor too
            id += "-list"
        self.anchors |= dict.fromkeys(offsets, id)
        return self._add_anchor(markdown, id, is_paragraph)

    def _block(self, block: Block, may_anchor: bool) -> str:
        token = block.token
        match token.type:
            case "paragraph_open":
                text = "\n".join(self._lines(block))
                is_anchored_here = may_anchor and not text.endswith("$$")
                return self._anchored(text, block, is_paragraph=True) if is_anchored_here else text
            case "heading_open":
                title = " ".join(self._lines(block))
                return title and f"{'#' * int(token.tag[1])} {title}"
            case "blockquote_open":  # Obsidian cannot link to a part of a quotation
                inside = self._children(block, may_anchor=False)
                return inside and "\n".join(f"> {x}" if x else ">" for x in inside.split("\n"))
            case "bullet_list_open" | "ordered_list_open":
                return self._list(block, may_anchor)
            case "table_open":
                return self._table(block)
            case "formula":
                return formula(token.content, "$$") or code_block(token.content, "tex")
            case "hr":
                return "***"
            case _:
                return code_block(token.content, token.info)

    def _lines(self, block: Block, in_table: bool = False) -> list[str]:
        tokens = self._parsed.inline(block.children[0].token.content)
        return write_inline(tokens, in_table=in_table, footnotes=self._footnotes)

    def _children(self, block: Block, may_anchor: bool) -> str:
        parts: list[str] = []
        follows_tight_line = False
        for child in block.children:
            if markdown := self._block(child, may_anchor):
                is_sublist = child.token.type in _LISTS and _MAY_FOLLOW_A_LINE.match(markdown)
                parts += ["\n" if follows_tight_line and is_sublist else "\n\n", markdown]
                follows_tight_line = child.token.hidden
        return "".join(parts[1:])

    def _list(self, block: Block, may_anchor: bool) -> str:
        items = []
        for number, item in enumerate(block.children, int(block.token.attrs.get("start", 1))):
            is_numbered = block.token.type == "ordered_list_open"
            marker = f"{min(number, _MAX_ITEM_NUMBER)}. " if is_numbered else "- "
            if inside := self._children(item, may_anchor):
                first, *rest = inside.split("\n")
                indented = (line and " " * len(marker) + line for line in rest)
                items.append("\n".join([marker + first, *indented]))
        return "\n".join(items)

    def _table(self, block: Block) -> str:
        rows = [row.children for part in block.children for row in part.children]
        cells = [[" ".join(self._lines(cell, in_table=True)) for cell in row] for row in rows]
        styles = (str(cell.token.attrs.get("style")) for cell in rows[0])
        cells.insert(1, [_ALIGNMENTS.get(style, "---") for style in styles])
        return "\n".join(f"| {' | '.join(row)} |" for row in cells)
