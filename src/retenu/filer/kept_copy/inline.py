"""Writes the inside of a paragraph, a heading or a cell. All markup in the result is written here.

`text/escape.py` escapes a whole line. Here text stands between marks, so its ends matter too.
"""

import re
from collections.abc import Iterable

from markdown_it.token import Token

from retenu.filer.kept_copy.code_blocks import is_query
from retenu.filer.kept_copy.footnotes import Footnotes
from retenu.filer.kept_copy.formulas import formula
from retenu.filer.note.locator_links import encode_target
from retenu.system.text import one_line, strip_controls

_EMPHASIS = {"em": "*", "strong": "**", "s": "~~"}
_ALLOWED_ADDRESS = re.compile(r"https?://[^\s/]|mailto:\w", re.I | re.A)
_BARE_ADDRESS = re.compile(r"(https?://[a-zA-Z0-9](?:[\w.~:/?#@!&+,;=%-]*[\w/=])?)")
# Each choice starts with a fixed character, which makes the search several times faster.
_ACTIVE = re.compile(
    r"""\\ | ` | \* | \[ | \] | \| | ~ | \$ | \^(?!\() | \#(?![ ]) | !\Z | \{(?=[{%])
      | _(?<![^\W_]_) | _(?![^\W_]) | &(?=[\w\#]+;) | %(?<=%%) | =(?<===) | :(?<=::) | :(?=/)
      | /(?<=//) | \.(?<=[wW]{3}\.) | :(?<=mailto:) | :(?<=xmpp:)""",
    re.X,
)
_TAG_START = re.compile(r"<(?![ =]|\d+[ .,])")
_LINE_START = re.compile(r"^(\d*)((?<=\d)[.)](?= |$)|(?<!\d)[-+>=#:])")
_FOOTNOTE_MARK = re.compile(r"\[\^(\d{1,4})\]")
_SPACES = re.compile(r"[^\S\n]{2,}|[^\S\n ]")
_JOPLIN_DOWNLOAD = "embedded_pdf"  # Joplin downloads the target of a link with this text


def write_inline(
    tokens: Iterable[Token], *, in_table: bool = False, footnotes: Footnotes | None = None
) -> list[str]:
    """The lines of Markdown, none of them empty."""
    writer = _Writer(in_table, footnotes)
    for token in tokens:
        writer.add(token)
    lines = (line.strip() for line in writer.result().split("\n"))
    return [_LINE_START.sub(r"\1\\\2", line) for line in lines if line]


def write_text(text: str) -> str:
    """Plain text, such as a title or a caption, as one line of Markdown."""
    return "".join(write_inline([Token("text", "", 0, content=one_line(text))]))


class _Writer:
    def __init__(self, in_table: bool, footnotes: Footnotes | None) -> None:
        self._in_table, self._footnotes = in_table, footnotes
        self._pieces = [""]
        self._text: list[str] = []  # not yet escaped: text that is joined must be escaped as one
        self._last_shown = ""
        self._open_links: list[str | None] = []  # None for a link that is written as plain text

    def add(self, token: Token) -> None:
        match token.type:
            case "softbreak" | "hardbreak":
                self._text.append(" " if any(self._open_links) else "\n")
            case "code_inline":
                self._code(token.content)
            case "formula":
                self._formula(token)
            case "link_open":
                self._open_link(str(token.attrs["href"]))
            case "link_close":
                self._close_link()
            case "image":  # showing it would be a request to its site
                self._open_link(str(token.attrs["src"]))
                self._text.append(token.content or ("🖼" if any(self._open_links) else ""))
                self._close_link()
            case _ if token.tag in _EMPHASIS:
                self._emphasis(_EMPHASIS[token.tag])
            case _:
                self._text.append(token.content)

    def result(self) -> str:
        self._flush()
        return "".join(self._pieces)

    def _emphasis(self, mark: str) -> None:
        self._flush()
        if self._pieces[-1] == mark:  # together they mean nothing, and `~~~~` would open a fence
            self._pieces.pop()
        else:
            self._pieces.append(mark)

    def _open_link(self, address: str) -> None:
        if any(self._open_links) or not _ALLOWED_ADDRESS.match(address):
            self._open_links.append(None)
            return
        self._flush()
        self._pieces.append("[")
        self._open_links.append(encode_target(address))

    def _close_link(self) -> None:
        if self._open_links[-1]:
            self._flush()
            self._pieces.append(f"]({self._open_links[-1]})")
        self._open_links.pop()

    def _code(self, code: str) -> None:
        code = one_line(code)
        if not code or is_query(code) or "`" in code or (self._in_table and "|" in code):
            self._text.append(code)
        else:
            self._flush()
            self._show(code, f"`{code}`")

    def _formula(self, token: Token) -> None:
        if written := formula(token.content, token.markup, in_table=self._in_table):
            self._flush()
            self._show(written, written)
        else:
            self._code(token.content)

    def _flush(self) -> None:
        if not self._text:
            return
        text = "".join(self._text)
        self._text.clear()
        if not text.isprintable() or "  " in text:
            text = _SPACES.sub(" ", strip_controls(f"{text}.")[:-1])  # the dot keeps a last newline
        start = 0
        if self._footnotes and not any(self._open_links):
            for mark in _FOOTNOTE_MARK.finditer(text):
                # Before "(" a mark would be a link, and before ":" a definition.
                is_syntax = text.startswith(("(", ":"), mark.end())
                if not is_syntax and self._footnotes.mark(mark[1]):
                    self._write_words(text[start : mark.start()])
                    self._show(mark[0], mark[0])
                    start = mark.end()
        self._write_words(text[start:])

    def _write_words(self, text: str) -> None:
        text = _FOOTNOTE_MARK.sub(r"[\1]", text).replace("<%", "< %")
        parts = [text] if any(self._open_links) else _BARE_ADDRESS.split(text)
        for number, part in enumerate(parts):
            if number % 2:  # left bare, an address would take in the backslash of what follows
                self._show(part, f"<{encode_target(part)}>")
            elif part:
                self._show(part, _TAG_START.sub("&lt;", _ACTIVE.sub(r"\\\g<0>", part)))

    def _show(self, shown: str, markdown: str) -> None:
        """Add a visible piece, after a space if it would combine with the piece before it."""
        previous, first = self._pieces[-1][-1:], markdown[0]
        joins_code_or_formula = previous in ("`", "$") and first in "`$"
        reopens_formula = previous == "$" and first.isdigit() and self._pieces[-1][0] == "$"
        # Templater scans the rendered text, where the marks between the two are gone.
        makes_template = self._last_shown == "<" and shown[0] == "%"
        extends_footnote_mark = previous == "]" and first in "(:"
        if joins_code_or_formula or reopens_formula or makes_template or extends_footnote_mark:
            self._pieces.append(" ")
        if any(self._open_links):
            markdown = markdown.replace(_JOPLIN_DOWNLOAD, "embedded pdf")
        self._pieces.append(markdown.replace("<%", "< %"))
        self._last_shown = shown[-1]
