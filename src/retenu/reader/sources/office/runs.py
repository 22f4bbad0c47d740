"""Join runs of formatted text into one line of Markdown, the same way in every office format."""

import re
from collections.abc import Iterable
from itertools import groupby
from typing import Literal, NamedTuple
from urllib.parse import quote

from retenu.reader.sources.inline_marks import struck_out, subscript, superscript
from retenu.reader.sources.office.symbol_fonts import decode_symbols

Position = Literal["baseline", "superscript", "subscript"]

_ABSOLUTE_ADDRESS = re.compile(r"(?:https?|ftp)://|mailto:", re.I)
_HYPERLINK_FIELD = re.compile(r'\s*HYPERLINK\s+"?([^"]+?)(?:"|\s+\\|\s*$)', re.I)
_FIELD_ANCHOR = re.compile(r'\\l\s+"([^"]*)"')
_SYMBOL_FIELD = re.compile(r'\s*SYMBOL\s+(\d{1,5})\s+\\f\s+"([^"]*)"', re.I)
_CODE_STYLE = re.compile(r"(?:html )?preformatted(?: text)?|(?:source ?)?code(?: ?block)?", re.I)
_MAX_FIELD_LENGTH = 4_000
# Text is also moved by a point or so to line it up, which does not make it an exponent.
_MIN_SHIFT_IN_HALF_POINTS = 4


class Style(NamedTuple):
    position: Position = "baseline"
    struck: bool = False
    hidden: bool = False
    font: str = ""
    link: str = ""


class Run(NamedTuple):
    text: str
    style: Style = Style()


def join_runs(runs: Iterable[Run]) -> str:
    """Programs cut text into runs anywhere, so neighbours of one style share one mark."""
    shown = (run for run in runs if run.text and not run.style.hidden)
    by_link = groupby(shown, lambda run: run.style.link)
    return "".join(linked(_join_struck(group), link) for link, group in by_link)


def linked(text: str, address: str) -> str:
    """A Markdown link, unless it leads to another part of the file or to its author's disk."""
    words = text.strip()
    if not words or words == address or not _ABSOLUTE_ADDRESS.match(address):
        return text
    address = re.sub(r"[\s()<>|]", lambda found: quote(found[0]), address.strip())
    label = words if words.count("[") == words.count("]") else re.sub(r"[][]", r"\\\g<0>", words)
    return text.replace(words, f"[{label}]({address})")


def formula(tex: str, display: bool = False) -> Run:
    # The builder would escape the "<b" of "a<b" as the start of a tag.
    tex = re.sub(r"<(?=\S)", "< ", tex.strip())
    fence = "$$" if display else "$"
    return Run(f"{fence}{tex}{fence}" if tex else "")


def is_code_style(name: str) -> bool:
    """Whether Word, LibreOffice or Pandoc gives this name to the paragraphs of a listing."""
    return bool(_CODE_STYLE.fullmatch(name.replace("_20_", " ")))


def shifted_by(half_points: int) -> Position:
    if abs(half_points) < _MIN_SHIFT_IN_HALF_POINTS:
        return "baseline"
    return "superscript" if half_points > 0 else "subscript"


def field_link(instruction: str) -> str:
    """The address in a Word field such as `HYPERLINK "https://example.org" \\l "top"`."""
    if not (address := _HYPERLINK_FIELD.match(" ".join(instruction[:_MAX_FIELD_LENGTH].split()))):
        return ""
    anchor = _FIELD_ANCHOR.search(instruction)
    return f"{address[1]}#{anchor[1]}" if anchor else address[1]


def field_symbol(instruction: str) -> str:
    """The character of a Word field such as `SYMBOL 177 \\f "Symbol"`."""
    found = _SYMBOL_FIELD.match(instruction)
    return decode_symbols(chr(int(found[1])), found[2]) if found else ""


def without_marks(text: str) -> str:
    """The text without its footnote marks and link targets, for use as a title."""
    return re.sub(r"\[([^][]*)\]\([^()\s]*\)", r"\1", re.sub(r"\[\^\d+\]", "", text)).strip()


def _join_struck(runs: Iterable[Run]) -> str:
    groups = groupby(runs, lambda run: run.style.struck)
    return "".join(
        struck_out(_join_shifted(group)) if struck else _join_shifted(group)
        for struck, group in groups
    )


def _join_shifted(runs: Iterable[Run]) -> str:
    pieces = []
    for position, group in groupby(runs, lambda run: run.style.position):
        text = "".join(decode_symbols(run.text, run.style.font) for run in group)
        text = text.replace("\N{NON-BREAKING HYPHEN}", "-")
        if position != "baseline":
            text = superscript(text) if position == "superscript" else subscript(text)
        pieces.append(text)
    return "".join(pieces)
