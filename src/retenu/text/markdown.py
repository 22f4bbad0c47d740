"""Finds the headings and the visible words in a source's Markdown."""

import re
from typing import NamedTuple

# Every pattern stops at the next mark of its own kind, which keeps hostile input linear.
LINK = re.compile(
    r"(?=[!\[])"  # only for speed: it rules out most positions at once
    r"(?<!\\)(!?)\[((?:[^\[\]\\]|\\.){0,500}+)\]"
    r"\((?:[^()\s]|\([^()\s]{0,200}+\)){0,2000}+(?: \"[^\"\n]{0,300}+\")?\)"
)
# Pandoc's rule, which tells a formula from two prices: no space inside a sign, no digit after.
FORMULA = re.compile(
    r"\$\$(?:[^$\\]|\\.){1,5000}+\$\$|(?<![\\$])\$(?!\s)(?:[^$\\\n]|\\.){1,1000}+(?<!\s)\$(?!\d)",
    re.S,
)
STRUCK_OUT = re.compile(r"(?<![\\~])~~(?![\s~])((?:[^~\n]|~(?!~)){1,2000}+)~~")
FOOTNOTE_MARK = re.compile(r"^\[\^[^\s\[\]]{1,40}\]:|(?<!\\)\[\^[^\s\[\]]{1,40}\]", re.M)
_FENCE_OR_HEADING = re.compile(r"^(?: {0,3}(`{3,}+|~{3,}+)(.*)|(#{1,6})[ \t]+(\S.*))$", re.M)
_CLOSING_HASHES = re.compile(r" #++[ \t]*+$")
_LINE_MARKS = re.compile(r"^[ \t]*(?:>[ \t]?)*(?:(?:#{1,6}|[-+*])[ \t]+)?", re.M)
_LITERAL = re.compile(
    r"\\([!-/:-@\[-`{-~])|(?<!`)`{1,2}+([^`]++)`{1,2}|<(https?://[^<>\s]++)>"
    r"|((?<=[)\]])_(?=\())"  # an index, as in `(a+b)_(n)`
    rf"|(?=\$[^$]*?[\\^_{{=])(?!\$[^$]*?(?:\]\(|\*\*))({FORMULA.pattern})"
)
_EMPHASIS = re.compile(
    r"(?<![\w*])\*(?!\s)([^*]++)(?<!\s)\*(?!\w)|(?<!\w)_{1,3}+(?!\s)([^_]++)(?<!\s)_{1,3}+(?!\w)"
)
_BOLD = re.compile(r"(?<=\S)\*\*(?!\d)|\*\*(?=[^\s\d])|(?<!\w)\*\*(?=\d)")
# An excerpt may begin or end inside a passage in italics.
_HALF_EMPHASIS = re.compile(r"^\*(?=\w)|(?<=[.!?…])\*$")
# While marks are removed, literal ones are swapped for Unicode noncharacters, then restored.
_HIDE = str.maketrans("*_[]", "\ufdd0\ufdd1\ufdd2\ufdd3")
_SHOW = [(chr(hidden), chr(shown)) for shown, hidden in _HIDE.items()]
_LITERAL_START = ("\\", "`", "<", "_(", "$")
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
    """The words that a reader sees, on one line. The result is not escaped.

    Formulas and struck-out text keep their marks, which carry meaning.
    """
    text = _LINE_MARKS.sub("", markdown)
    if _ANY_MARK.search(text):
        text = _without_inline_marks(text)
    return " ".join(text.split())


def without_link_targets(text: str) -> str:
    """Each link becomes its words, and each image nothing."""
    return LINK.sub(lambda link: "" if link[1] else link[2], text) if "](" in text else text


def _without_inline_marks(text: str) -> str:
    """Each pattern runs only if its sign is there, which is far quicker to find out."""
    if any(start in text for start in _LITERAL_START):
        text = _LITERAL.sub(lambda m: m[m.lastindex or 0].translate(_HIDE), text)
    if "[^" in text:
        text = FOOTNOTE_MARK.sub("", text)
    text = without_link_targets(without_link_targets(text))  # an image may stand inside a link
    if "*" in text or "_" in text:
        text = _EMPHASIS.sub(lambda m: m[1] or m[2], _BOLD.sub("", text))
        text = _HALF_EMPHASIS.sub("", text)
    for hidden, shown in _SHOW:
        text = text.replace(hidden, shown)
    return text
