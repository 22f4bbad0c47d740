"""Parses a source's Markdown, with its tables and formulas. HTML is read as plain text."""

import re
from dataclasses import dataclass, field

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, reference
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from markdown_it.utils import EnvType

from retenu.text.markdown import FORMULA

_MAX_NESTING = 20
_MAX_MARKDOWN = 5_000_000  # characters; parsing more would hold up other deposits
_MAX_FORMULA_LINES = 100
_LINE_END = re.compile(r"\r\n?|\n")
_INLINE_MARKUP = re.compile(r"[\\`*_\[<&$~]")
# What lies between two prices or two shell variables is words or Markdown, and not TeX.
_NOT_TEX = re.compile(r"^[^\\^_{=]*(?:\w{3} | \w{3})[^\\^_{=]*$|\]\(http|\*\*\w|`")


@dataclass
class Block:
    token: Token
    start: int  # the offsets of its lines in the text
    end: int
    children: list["Block"] = field(default_factory=list)


class ParsedText:
    def __init__(self, text: str) -> None:
        self._references: EnvType = {}
        tokens = _MARKDOWN.parse(text, self._references) if len(text) <= _MAX_MARKDOWN else []
        # The parser drops what is nested too deeply. Bare paragraphs lose no word.
        self._is_bare = not tokens or any(token.level >= _MAX_NESTING - 1 for token in tokens)
        self.blocks = _tree(_PARAGRAPHS.parse(text) if self._is_bare else tokens, text)

    def inline(self, markdown: str) -> list[Token]:
        """The tokens of a paragraph, a heading or a cell."""
        if self._is_bare or not _INLINE_MARKUP.search(markdown):  # most text is plain
            return [Token("text", "", 0, content=markdown)]
        return _MARKDOWN.inline.parse(markdown, _MARKDOWN, self._references, [])


def _tree(tokens: list[Token], text: str) -> list[Block]:
    line_starts = [0, *(match.end() for match in _LINE_END.finditer(text)), len(text)]
    top: list[Block] = []
    open_lists = [top]
    for token in tokens:
        if token.nesting < 0:
            open_lists.pop()
            continue
        first, last = token.map or (0, 0)
        block = Block(token, line_starts[first], line_starts[last])
        open_lists[-1].append(block)
        if token.nesting > 0:
            open_lists.append(block.children)
    return top


def _inline_formula(state: StateInline, silent: bool) -> bool:
    match = FORMULA.match(state.src, state.pos, state.posMax)
    if not match or _NOT_TEX.search(match[0]):
        return False
    if not silent:
        token = state.push("formula", "", 0)
        token.markup = "$$" if match[0].startswith("$$") else "$"
        token.content = match[0][len(token.markup) : -len(token.markup)]
    state.pos = match.end()
    return True


def _formula_block(state: StateBlock, first: int, end: int, silent: bool) -> bool:
    """TeX between two lines of `$$`, where a line that starts with `+` or `=` is not Markdown."""

    def is_delimiter(line: int) -> bool:
        return state.src[state.bMarks[line] + state.tShift[line] : state.eMarks[line]] == "$$"

    if not is_delimiter(first):
        return False
    lines = range(first + 1, min(end, first + _MAX_FORMULA_LINES))
    last = next((line for line in lines if is_delimiter(line) or state.isEmpty(line)), None)
    if last is None or state.isEmpty(last):
        return False
    token = state.push("formula", "", 0)
    token.content, token.map = state.getLines(first + 1, last, 0, False), [first, last + 1]
    state.line = last + 1
    return True


def _link_definition(state: StateBlock, first: int, end: int, silent: bool) -> bool:
    """A footnote of one word looks like a link's definition, which would not be shown."""
    is_footnote = state.src.startswith("[^", state.bMarks[first] + state.tShift[first])
    return not is_footnote and reference(state, first, end, silent)


class _Parser(MarkdownIt):
    """Leaves addresses as they are: they are checked and encoded when they are written."""

    def validateLink(self, url: str) -> bool:
        return True

    def normalizeLink(self, url: str) -> str:
        return url

    def normalizeLinkText(self, link: str) -> str:
        return link


_MARKDOWN = _Parser("commonmark", {"html": False, "maxNesting": _MAX_NESTING})
_MARKDOWN.enable(["table", "strikethrough"])
_MARKDOWN.inline.ruler.before("escape", "formula", _inline_formula)
_MARKDOWN.block.ruler.before("fence", "formula", _formula_block)
_MARKDOWN.block.ruler.at("reference", _link_definition)
_PARAGRAPHS = MarkdownIt("zero")
for _parser in (_MARKDOWN, _PARAGRAPHS):
    _parser.core.ruler.enableOnly(["normalize", "block"])
