"""The little that both sides need to know of a source's Markdown: its headings and its words."""

import re
from typing import NamedTuple

_FENCE_OR_HEADING = re.compile(r"^(?: {0,3}(`{3,}|~{3,}).*|(#{1,6})[ \t]+(\S.*))$", re.M)
_LINE_MARKS = re.compile(r"^[ \t]*(?:>[ \t]?)*(?:(?:#{1,6}|[-+*])[ \t]+)?", re.M)
_LINK = re.compile(r"(?<!\\)!?\[([^\[\]\n]{0,500})\]\((?:[^()\s]|\([^()\s]{0,200}\)){0,2000}\)")
_EMPHASIS = re.compile(r"(?<![\\\w*])(\*{1,3}|_{1,3}|`)(?![\s*_])([^*`]{1,1000}?)(?<![\s\\])\1(?!\w)")
_ESCAPE = re.compile(r"\\([!-/:-@\[-`{-~])")


class Heading(NamedTuple):
    offset: int
    level: int
    title: str


def headings(text: str) -> list[Heading]:
    found = []
    fence = ""
    for match in _FENCE_OR_HEADING.finditer(text):
        if match[1] and not fence:
            fence = match[1]
        elif match[1] and match[1].startswith(fence):
            fence = ""
        elif match[2] and not fence:
            found.append(Heading(match.start(), len(match[2]), plain(match[3])))
    return found


def plain(markdown: str) -> str:
    """The words that a reader sees, on one line. This tidies; it makes nothing safe."""
    text = _LINK.sub(r"\1", _LINE_MARKS.sub("", markdown))
    text = _EMPHASIS.sub(r"\2", text).replace("**", "")
    return " ".join(_ESCAPE.sub(r"\1", text).split())
