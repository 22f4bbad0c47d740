"""Cut Markdown into headings, list items, paragraphs and listings, each of them whole."""

import re
from dataclasses import dataclass, replace
from typing import Literal

from retenu.spool.card import Point
from retenu.text.markdown import plain

EntryKind = Literal["heading", "bullet", "numbered", "paragraph", "quotation", "code"]

_LINE = re.compile(r"^.*\S", re.M)
_MARKER = re.compile(
    r"(?P<heading>#{1,6}) +|(?P<bullet>[-+*•▢]) +(?:\[[ xX]\] |▢ ?)?"
    r"|(?P<numbered>\d{1,2}[.)]) +|(?P<quotation>>) *"
)
_MARKED_KINDS: tuple[EntryKind, ...] = ("heading", "bullet", "numbered", "quotation")
_FENCES = ("```", "~~~")
_FENCE_LINE = re.compile(r"^[ \t]*(?:```|~~~).*$", re.M)
_BULLET = re.compile(r"\n[ \t]*[-+*] ")
MAX_PASSAGE_LENGTH = 5_000  # the card's limit
_MAX_LABEL_LENGTH = 200
_MAX_LISTING_LINES = 10  # more cannot be read on one line, and the kept copy has them


@dataclass(frozen=True, slots=True)
class Entry:
    """`start` is after the marker. `level` is set only for a heading."""

    kind: EntryKind
    start: int
    end: int
    level: int = 0

    def words(self, text: str) -> str:
        return words_with_code(text[self.start : self.end])


def split_entries(text: str, start: int = 0, end: int | None = None) -> list[Entry]:
    entries: list[Entry] = []
    in_code = False
    for line in _LINE.finditer(text, start, len(text) if end is None else end):
        is_fence = line[0].lstrip().startswith(_FENCES)
        marker = _MARKER.match(line[0])
        last = entries[-1] if entries else None
        if last and (in_code or (not marker and _continues(last, line, is_fence))):
            entries[-1] = replace(last, end=line.end())
        elif marker:
            kind = next(kind for kind in _MARKED_KINDS if marker[kind])
            level = len(marker["heading"] or "")
            entries.append(Entry(kind, line.start() + marker.end(), line.end(), level))
        else:
            entries.append(Entry("code" if is_fence else "paragraph", *line.span()))
        in_code ^= is_fence
    return entries


def _continues(last: Entry, line: re.Match[str], is_fence: bool) -> bool:
    """An indented line belongs to the item above it, and a wrapped line to its sentence."""
    if last.kind in ("bullet", "numbered") and line[0][0].isspace():
        return True
    is_next_line = "\n\n" not in line.string[last.end : line.start()]
    return is_next_line and last.kind != "heading" and not is_fence and line[0][0].islower()


def words_with_code(markdown: str) -> str:
    """Plain text, in which a short listing keeps every character but its line breaks."""
    pieces = _FENCE_LINE.split(markdown)
    shown = (_listing(piece) if n % 2 else _prose(piece) for n, piece in enumerate(pieces))
    return " ".join(filter(None, shown))


def _listing(code: str) -> str:
    lines = code.strip().splitlines()
    if len(lines) > _MAX_LISTING_LINES:
        lines = [lines[0], "[…]"]
    return " ⏎ ".join(line.strip() for line in lines)


def _prose(markdown: str) -> str:
    return plain(_BULLET.sub("\n• ", markdown))  # so that items do not run into one another


def passage(text: str, start: int, end: int, label: str = "") -> Point | None:
    """This stretch of the text as a point, or None if it has no words."""
    quote = text[start : min(end, start + MAX_PASSAGE_LENGTH)]
    if not (words := words_with_code(quote)[:MAX_PASSAGE_LENGTH]):
        return None
    return Point(text=words, quote=quote, offset=start, label=label[:_MAX_LABEL_LENGTH] or None)
