"""Writes the words of a source as HTML. Each run of text says where it lies in the kept text."""

import re
from collections.abc import Sequence
from html import escape
from itertools import pairwise
from typing import NamedTuple

from markdown_it.token import Token

_STYLES = ("em", "strong", "s")
_FOLLOWED_LINK = re.compile(r"https?://|mailto:", re.I)
_LINK_END = re.compile(r'\]\((?:[^()\s]|\([^()\s]*+\))*+(?: "[^"\n]*+")?\)|\]\[[^\[\]]*+\]')
_FOOTNOTE_MARK = re.compile(r"(\[\^[^\s\[\]]{1,40}\])")
_LINE_BREAK = re.compile(r"(\n|<br ?/?>)")  # a table's cell can only have the tag


class Marked(NamedTuple):
    start: int
    end: int
    style: str  # the class of its <mark>


class InlineWriter:
    """The parser gives no offsets within a block, so each run is looked for after the last one."""

    def __init__(self, text: str, marked: Sequence[Marked]) -> None:
        self._text, self._all_marked = text, marked
        self._marked: list[Marked] = []
        self._position = self._end = 0

    def enter(self, start: int, end: int) -> None:
        """Go to a block. The cells of a row share its offsets, so this never goes back."""
        self._position, self._end = max(self._position, start), end
        self._marked = [each for each in self._all_marked if each.start < end and each.end > start]

    def tokens(self, tokens: Sequence[Token]) -> str:
        return "".join(map(self._token, tokens))

    def lines(self, content: str) -> str:
        """Line by line, since the parser takes indents and quote marks off."""
        return "\n".join(map(self._run, content.removesuffix("\n").split("\n")))

    def _token(self, token: Token) -> str:
        if token.tag in _STYLES:
            return f"<{token.tag}>" if token.nesting > 0 else f"</{token.tag}>"
        match token.type:
            case "softbreak" | "hardbreak":
                return "<br>"
            case "code_inline" | "formula":
                return f"<code>{self.lines(token.content)}</code>"
            case "link_open":
                return _link_tag(str(token.attrs["href"]))
            case "link_close":
                self._skip_address()
                return "</a>"
            case "image":  # it is never loaded: the kept pictures are the document's figures
                description = self._run(token.content)
                self._skip_address()
                return description
            case "text_special":  # an escape or an entity
                return self._run(token.content, written=token.markup)
        return "".join(map(self._words, _LINE_BREAK.split(token.content)))

    def _words(self, words: str) -> str:
        if _LINE_BREAK.fullmatch(words):
            self._find(words)
            return "<br>"
        return "".join(
            f"<sup>{self._run(part[2:-1])}</sup>" if index % 2 else self._run(part)
            for index, part in enumerate(_FOOTNOTE_MARK.split(words))
        )

    def _skip_address(self) -> None:
        bracket = self._text.find("]", self._position, self._end)
        is_next = bracket >= 0 and not self._text[self._position : bracket].strip("*_`~$ ")
        if is_next and (address := _LINK_END.match(self._text, bracket, self._end)):
            self._position = address.end()

    def _find(self, written: str) -> int | None:
        start = self._text.find(written, self._position, self._end)
        if start < 0:
            return None
        self._position = start + len(written)
        return start

    def _run(self, shown: str, written: str = "") -> str:
        if not shown:
            return ""
        start = self._find(written or shown)
        if start is None:  # the parser changed it, as it does a tab in an indent
            return self._span(shown, self._position)
        if written:
            return self._span(shown, start)
        end = start + len(shown)
        edges = {edge for each in self._marked for edge in each[:2] if start < edge < end}
        cuts = pairwise([start, *sorted(edges), end])
        return "".join(self._span(self._text[first:last], first) for first, last in cuts)

    def _span(self, shown: str, start: int) -> str:
        styles = sorted({each.style for each in self._marked if each.start <= start < each.end})
        if styles:
            return f'<mark class="{" ".join(styles)}" data-at="{start}">{escape(shown)}</mark>'
        return f'<span data-at="{start}">{escape(shown)}</span>'


def _link_tag(address: str) -> str:
    if not _FOLLOWED_LINK.match(address):
        return "<a>"
    return f'<a href="{escape(address)}" target="_blank" rel="noreferrer">'
