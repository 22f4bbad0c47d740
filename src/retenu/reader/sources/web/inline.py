"""Gather the text between two block boundaries, with its links, marks, code and formulas."""

import re
from dataclasses import dataclass

from lxml.html import HtmlElement

from retenu.reader.sources.clean_text import collapse_spaces
from retenu.reader.sources.inline_marks import footnote_mark, subscript, superscript
from retenu.reader.sources.web.formulas import TEX_TAG

_STRUCK_TAGS = ("del", "s", "strike")
_CODE_TAGS = ("code", "kbd", "samp", "tt")
_MEANINGFUL_TAGS = frozenset({"a", "br", "sup", "sub", TEX_TAG, *_STRUCK_TAGS, *_CODE_TAGS})
_MAX_SHIFTED_LENGTH = 40  # longer raised text is small print, not an exponent
_MAX_MARK_PIECES = 20
_NOTE_LABEL = re.compile(
    r"[\[(]?((?:[nN]ote )?\d{1,4}[a-z]?|[a-zA-Z]|[ivx]{1,5}|[*†‡§]{1,3})[\])]?"
)
_NOTE_NAME = re.compile(r"noteref|footnote|endnote|(?<![a-z])(?:fn|ftn|edn)|cite[-_]note", re.I)
_FIGURE_START = frozenset("0123456789$£")
_FIGURE_END = re.compile(r"\d(?:\s?[%€])?\Z")
# Markup that may cut a number in two: a word processor's runs, a drop cap, a search's highlight.
_SPLITS_WORDS = re.compile(r"mso-|font-family|letter-spacing|drop-?cap|first-?letter|highlight")
_SOFT_HYPHEN_IN_RANGE = re.compile(r"(?<=\d)\xad(?=\d)")


@dataclass(slots=True)
class Piece:
    text: str
    link: HtmlElement | None = None
    is_struck: bool = False
    is_verbatim: bool = False  # code or TeX, which must not be escaped
    is_note_mark: bool = False


Line = list[Piece]


def plain_text(line: Line) -> str:
    return collapse_spaces("".join([piece.text for piece in line]))


class InlineReader:
    """Is told of each element's start and end, and of the text between them."""

    def __init__(self) -> None:
        self.lines: list[Line] = [[]]
        self._links: list[HtmlElement] = []
        self._struck: list[HtmlElement] = []
        # The open elements whose text is rewritten at their end, and where that text begins.
        self._open: list[tuple[HtmlElement, str, Line, int]] = []
        self._code_depth = 0
        # The inline elements that ended or started since the last text.
        self._edges: list[HtmlElement] = []

    def take_lines(self) -> list[Line]:
        lines, self.lines = self.lines, [[]]
        return lines

    def start(self, element: HtmlElement, tag: str) -> None:
        self._edges.append(element)
        if tag not in _MEANINGFUL_TAGS:
            return
        if tag == "br":
            self.lines.append([])
        elif tag in _STRUCK_TAGS:
            self._struck.append(element)
        elif tag != "a":
            self._code_depth += tag in _CODE_TAGS
            if tag == TEX_TAG and element.get("display"):
                self.lines += [[], []]
            self._begin(element, "code" if tag in _CODE_TAGS else tag)
        elif (href := element.get("href")) is not None:
            self._links.append(element)
            if "#" in href:  # it may be a footnote's mark
                self._begin(element, tag)

    def _begin(self, element: HtmlElement, role: str) -> None:
        self._open.append((element, role, self.lines[-1], len(self.lines[-1])))

    def end(self, element: HtmlElement) -> None:
        if self._open and self._open[-1][0] is element:
            _, role, line, first = self._open.pop()
            self._code_depth -= role == "code"
            if line is self.lines[-1] and len(line) > first:
                self._rewrite(element, role, line, first)
        if self._links and self._links[-1] is element:
            self._links.pop()
        if self._struck and self._struck[-1] is element:
            self._struck.pop()
        self._edges.append(element)

    def add(self, text: str) -> None:
        line = self.lines[-1]
        if line or not text.isspace():
            if "\xad" in text:  # in HTML it is only a place where a word may break
                text = _SOFT_HYPHEN_IN_RANGE.sub("-", text).replace("\xad", "")
            follows_figure = (
                line and text[:1] in _FIGURE_START and _FIGURE_END.search(line[-1].text[-3:])
            )
            if follows_figure and self._are_apart():
                line.append(Piece(" ", line[-1].link))
            line.append(Piece(text, self._links[-1] if self._links else None, bool(self._struck)))
        self._edges.clear()

    def _are_apart(self) -> bool:
        """Whether a style sheet probably sets the next text apart from the last."""
        if self._code_depth or not self._edges:
            return False
        for edge in self._edges:
            names = f"{edge.get('class', '')} {edge.get('style', '')}".lower()
            if edge.tag in ("sup", "sub", "wbr", "mark") or _SPLITS_WORDS.search(names):
                return False
        # One plain element, as in <b>1</b>5, only stresses a part of a number.
        first = self._edges[0]
        is_styled = first.get("class") or "display" in first.get("style", "")
        return len(self._edges) > 1 or bool(is_styled)

    def _rewrite(self, element: HtmlElement, role: str, line: Line, first: int) -> None:
        """Replace the pieces that an element gave by one that has its mark."""
        if role == "code" and self._code_depth:
            return
        # A tag and a style often raise the same text twice.
        if self._open and self._open[-1][1] == role and self._open[-1][3] == first:
            return
        if role != "code" and len(line) - first > _MAX_MARK_PIECES:
            return
        pieces = line[first:]
        text = "".join(piece.text for piece in pieces)
        words = collapse_spaces(text)
        if not words or any(piece.is_note_mark for piece in pieces):
            # In <sup>[<a>1</a>]</sup>, the footnote's mark has brackets of its own.
            line[first:] = [piece for piece in pieces if piece.text not in ("[", "]", "(", ")")]
            return
        link = next((piece.link for piece in pieces if piece.link is not None), None)
        new = Piece(text, link, pieces[0].is_struck)
        if role == TEX_TAG:
            dollars = "$$" if element.get("display") else "$"
            new.text, new.is_verbatim = f"{dollars}{words}{dollars}", True
            if element.get("display"):
                self.lines += [[], []]
        elif role == "code":
            new.link = link if all(piece.link is link for piece in pieces) else None
            if "`" not in words:
                new.text, new.is_verbatim = text.replace(text.strip(), f"`{words}`"), True
        elif label := self._note_label(role, words, link):
            new.text, new.is_note_mark = footnote_mark(label), True
        elif role == "a":
            return
        elif len(words) > _MAX_SHIFTED_LENGTH or words.startswith("["):
            new.text = f" {text} " if words[0] != "[" else text
        else:
            new.text = superscript(text) if role == "sup" else subscript(text)
        line[first:] = [new]

    def _note_label(self, role: str, words: str, link: HtmlElement | None) -> str:
        """The label, if this text points to a footnote. An exponent links to no part of a page."""
        label = _NOTE_LABEL.fullmatch(words)
        if not label or role == "sub":
            return ""
        href = "" if link is None else link.get("href", "")
        if role == "sup":
            is_mark = "#" in href or words[0] == "["
        else:
            names = " ".join([href.partition("#")[2], *(link.values() if link is not None else ())])
            is_raised = any(outer == "sup" for _, outer, _, _ in self._open[-3:])
            is_mark = is_raised or bool(_NOTE_NAME.search(names)) or words[0] + href[0] == "[#"
        return label[1].replace(" ", "-") if is_mark else ""
