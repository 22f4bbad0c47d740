"""Finds the headings and the visible words in a source's Markdown."""

import re
from typing import NamedTuple

# Every pattern stops at the next mark of its own kind, which keeps hostile input linear.
LINK = re.compile(
    r"(?<!\\)(!?)\[((?:[^\[\]\\]|\\.){0,500}+)\]"
    r"\((?:[^()\s]|\([^()\s]{0,200}+\)){0,2000}+(?: \"[^\"\n]{0,300}+\")?\)"
)
_FENCE_OR_HEADING = re.compile(r"^(?: {0,3}(`{3,}+|~{3,}+)(.*)|(#{1,6})[ \t]+(\S.*))$", re.M)
_CLOSING_HASHES = re.compile(r" #++[ \t]*+$")
_LINE_MARKS = re.compile(r"^[ \t]*(?:>[ \t]?)*(?:(?:#{1,6}|[-+*])[ \t]+)?", re.M)
_LITERAL = re.compile(r"\\([!-/:-@\[-`{-~])|(?<!`)`{1,2}+([^`]++)`{1,2}|<(https?://[^<>\s]++)>")
_EMPHASIS = re.compile(
    r"(?<![\w*])\*(?!\s)([^*]++)(?<!\s)\*(?!\w)|(?<!\w)_{1,3}+(?!\s)([^_]++)(?<!\s)_{1,3}+(?!\w)"
)
_BOLD = re.compile(r"(?<=\S)\*\*(?!\d)|\*\*(?=[^\s\d])|(?<!\w)\*\*(?=\d)")
# An excerpt may begin or end inside a passage in italics.
_HALF_EMPHASIS = re.compile(r"^\*(?=\w)|(?<=[.!?…])\*$")
# While marks are removed, literal ones are swapped for Unicode noncharacters, then restored.
_HIDE = str.maketrans("*_[]", "\ufdd0\ufdd1\ufdd2\ufdd3")
_SHOW = {hidden: shown for shown, hidden in _HIDE.items()}
_ANY_MARK = re.compile(r"[\\`<\[*_]")


class Heading(NamedTuple):
    offset: int
    level: int
    title: str


def headings(text: str) -> list[Heading]:
    found = []
    fence = ""
    for match in _FENCE_OR_HEADING.finditer(text):
        if match[1] and not fence and "`" not in match[2]:
            fence = match[1]
        elif match[1] and match[1].startswith(fence) and not match[2].strip():
            fence = ""
        elif match[3] and not fence:
            title = plain(_CLOSING_HASHES.sub("", match[4]))
            found.append(Heading(match.start(), len(match[3]), title))
    return found


def plain(markdown: str) -> str:
    """The words that a reader sees, on one line. The result is not escaped."""
    text = _LINE_MARKS.sub("", markdown)
    if _ANY_MARK.search(text):
        text = _LITERAL.sub(lambda m: (m[1] or m[2] or m[3]).translate(_HIDE), text)
        for _ in range(2):  # an image may stand inside a link
            text = LINK.sub(lambda m: "" if m[1] else m[2], text)
        text = _EMPHASIS.sub(lambda m: m[1] or m[2], _BOLD.sub("", text))
        text = _HALF_EMPHASIS.sub("", text).translate(_SHOW)
    return " ".join(text.split())
