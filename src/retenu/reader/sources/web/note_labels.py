"""Pair the marks of footnotes with their notes, and give each pair a label of its own."""

import re
import unicodedata
from collections import Counter
from itertools import islice
from urllib.parse import unquote

from lxml.html import HtmlElement

from retenu.reader.sources.inline_marks import footnote_mark
from retenu.reader.sources.web.addresses import resolve
from retenu.reader.sources.web.blocks import Block, BlockKind
from retenu.reader.sources.web.inline import Line, Piece

_BACK_ARROW = re.compile(r"[\s↩↑^⤴↵\ufe0e\ufe0f]+\d?")
_NUMBER = re.compile(r"\s*(?:\[?(\w{1,4}))?[.:)\]]\s")
_NOTE_DEPTH = 3  # how far above or below a paragraph the id of its note may be


class NoteLabels:
    """Is shown the blocks in reading order. A book's chapters share one."""

    def __init__(self) -> None:
        self._marks: dict[str, str] = {}  # by the address of the note
        self._uses: Counter[str] = Counter()
        self._written: set[str] = set()

    def label(self, block: Block) -> HtmlElement | None:
        """Rewrite the block's marks. If it begins a note, return the element that is the note."""
        note = self._begin_note(block) if self._marks and block.lines else None
        for line in (*block.lines, *(cell for row in block.rows for cell in row)):
            if self._written:
                line[:] = [piece for piece in line if not _is_back_arrow(piece)]
            for piece in line:
                if piece.is_note_mark and piece.link is not None:
                    self._register(piece, piece.link)
        return note

    def _register(self, piece: Piece, link: HtmlElement) -> None:
        address = unquote(resolve(link, link.get("href", "")))
        if address not in self._marks:
            # Each chapter of a book may count its notes from 1.
            label = piece.text[2:-1]
            self._uses[label] += 1
            count = self._uses[label]
            self._marks[address] = footnote_mark(label if count == 1 else f"{label}-{count}")
        piece.text = self._marks[address]

    def _begin_note(self, block: Block) -> HtmlElement | None:
        if block.kind == BlockKind.HEADING:
            return None
        element, line = block.element, block.lines[0]
        holders = [element, *islice(element.iterancestors(), _NOTE_DEPTH - 1)]
        for candidate in (*holders, *islice(element.iterdescendants(), _NOTE_DEPTH)):
            name = candidate.get("id") or candidate.get("name")
            mark = self._marks.get(unquote(resolve(element, f"#{name}"))) if name else None
            if mark and self._write(mark, line):
                return candidate if candidate in holders else element
        # Where the ids do not match, a paragraph that starts with a mark in use is its note.
        first = next((piece for piece in line if piece.text.strip()), line[0])
        is_known = first.is_note_mark and self._uses[first.text[2:-1]] == 1
        return element if is_known and self._write(first.text, line) else None

    def _write(self, mark: str, line: Line) -> bool:
        """Begin the line with the note's label, unless an earlier paragraph has it."""
        if mark in self._written:
            return False
        self._written.add(mark)
        _drop_own_number(line, mark[2:-1].partition("-")[0])
        line.insert(0, Piece(f"{mark}: "))
        return True


def _drop_own_number(line: Line, label: str) -> None:
    """A note often begins with its number, or with links back to the text."""
    first = next((n for n, piece in enumerate(line) if not _is_lead_in(piece, label)), 0)
    del line[:first]
    if line and (number := _NUMBER.match(line[0].text)) and number[1] in (label, None):
        line[0].text = line[0].text[number.end() :]


def _is_lead_in(piece: Piece, label: str) -> bool:
    text = unicodedata.normalize("NFKC", piece.text).strip()
    is_number = text.strip("[].") == label and (
        piece.link is not None or piece.text.strip() != label
    )
    return text in ("", "^") or is_number or piece.is_note_mark or _is_back_arrow(piece)


def _is_back_arrow(piece: Piece) -> bool:
    is_local = piece.link is not None and "#" in piece.link.get("href", "")
    return is_local and not piece.text.isspace() and bool(_BACK_ARROW.fullmatch(piece.text))
