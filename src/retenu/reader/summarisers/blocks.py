"""Finds the paragraphs, headings, tables and code of a Markdown text, by their offsets."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple


class BlockKind(Enum):
    PROSE = auto()
    HEADING = auto()
    TABLE = auto()
    CODE = auto()
    FORMULA = auto()
    FOOTNOTE = auto()


_LINE = re.compile(r"^.*$", re.M)
_FENCE = re.compile(r"\s*+(`{3,}+(?!.*`)|~{3,}+)")
_HEADING = re.compile(r"(#{1,6})[ \t]+(?=\S)")
_FOOTNOTE = re.compile(r"\[\^[^\s\[\]]{1,40}\]:[ \t]+")
_MARGIN = re.compile(r"[\s>]*+")
_ITEM = re.compile(r"(?:[-+*•▪◦]|(\d{1,2})[.)-])[ \t]+(?:\[[ xX]\] )?")
_NOT_PROSE = re.compile(r"[-*_=\s]{3,}+$|\[(?!\^)[^\]]++\]: \S++$|</?[a-z!][^<>]*+>$")
_SPEAKER = re.compile(r"[A-ZÀ-Ý][\w.'’-]*+(?: [\w.'’()-]++){0,3} ?: ")
# In plain text, a heading is a short line on its own that is numbered, bold, or a standard name
# such as "Introduction".
_NUMBERED = re.compile(r"(?:\d{1,2}((?:\.\d{1,2})*)\.?|[IVX]{1,4}\.) +[A-ZÀ-Ý]")
_USUAL_HEADING = re.compile(
    r"(?:abstract|résumé|summary|introduction|conclusions?|r[eé]f[eé]rences|bibliograph(?:y|ie)"
    r"|acknowledge?ments?|remerciements) ?:?",
    re.I,
)
_ABSTRACT_LABEL = re.compile(r"(Abstract|ABSTRACT|Résumé|RÉSUMÉ)\s?[.:—–]\s*+(?=\S)")
_MAX_HEADING_LENGTH = 100
_MAX_WRAP_WIDTH = 160
_IMPLIED_LEVEL = 6


class Block(NamedTuple):
    """`start` is after any Markdown marker. `level` is set only for a heading."""

    kind: BlockKind
    start: int
    end: int
    level: int = 0


def split_blocks(text: str) -> Iterator[Block]:
    run: list[Block] = []
    for line in _lines(text):
        if line and line.kind == BlockKind.PROSE:
            run.append(line)
            continue
        yield from _paragraphs(text, run)
        run = []
        if line:
            yield line
    yield from _paragraphs(text, run)


def _lines(text: str) -> Iterator[Block | None]:
    """Yield each line as its own block, or None for a separator such as a blank line."""
    fence = ""
    for match in _LINE.finditer(text):
        line = match[0].rstrip()
        margin = _MARGIN.match(line)
        indent = margin.end() if margin else 0
        start, end = match.start() + indent, match.start() + len(line)
        if mark := _FENCE.match(line):
            if not fence:
                fence = mark[1]
            elif mark[1].startswith(fence):
                fence = ""
            yield None
        elif start == end or _NOT_PROSE.match(line, indent):
            yield None
        elif fence:
            yield Block(BlockKind.CODE, start, end)
        elif line.startswith("$$", indent) and line.endswith("$$"):
            yield Block(BlockKind.FORMULA, start, end)
        elif footnote := _FOOTNOTE.match(line):
            yield Block(BlockKind.FOOTNOTE, start + footnote.end(), end)
        elif heading := _HEADING.match(line):
            yield Block(BlockKind.HEADING, start + heading.end(), end, len(heading[1]))
        elif line[indent] == "|" or line.count(" | ") > 1:
            yield Block(BlockKind.TABLE, start, end)
        else:
            yield Block(BlockKind.PROSE, start, end)


def _paragraphs(text: str, run: list[Block]) -> Iterator[Block]:
    """Join lines that were only wrapped, and keep the breaks that the author made."""
    lines = [text[line.start : line.end] for line in run]
    width = max(map(len, lines), default=0)
    first = 0
    for index, line in enumerate(lines):
        last = index + 1 == len(lines)
        if not last and not _is_break(line, lines[index + 1], width):
            continue
        start, end = run[first].start, run[index].end
        item = _ITEM.match(lines[first])
        is_in_list = item is not None and len(lines) > 1
        if index == first and not is_in_list and (level := _implied_level(line)):
            yield Block(BlockKind.HEADING, start, end, level)
        elif label := _ABSTRACT_LABEL.match(text, start, end):
            yield Block(BlockKind.HEADING, start, label.end(1), _IMPLIED_LEVEL)
            yield Block(BlockKind.PROSE, label.end(), end)
        else:
            yield Block(BlockKind.PROSE, start + (item.end() if item else 0), end)
        first = index + 1


def _is_break(line: str, following: str, width: int) -> bool:
    if _ITEM.match(following) or (_SPEAKER.match(following) and _SPEAKER.match(line)):
        return True
    if following[0].islower() or line.endswith((",", "-")):
        return False
    if width > _MAX_WRAP_WIDTH or _SPEAKER.match(following):
        return True
    # The break is deliberate if the next word would easily have fitted on this line.
    return len(line) + len(following.partition(" ")[0]) < 0.7 * width


def _implied_level(line: str) -> int:
    if len(line) > _MAX_HEADING_LENGTH or line.rstrip("*").endswith((".", ",", ";", "!")):
        return 0
    if numbered := _NUMBERED.match(line):
        return _IMPLIED_LEVEL + (numbered[1] or "").count(".")
    bold = line.startswith("**") and line.endswith("**") and line.count("**") == 2
    return _IMPLIED_LEVEL if bold or _USUAL_HEADING.fullmatch(line) else 0
