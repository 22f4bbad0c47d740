"""Pair the marks of footnotes with their notes, and give each pair a label of its own."""

import re
from collections import Counter
from itertools import islice
from urllib.parse import unquote

from lxml.html import HtmlElement

from retenu.reader.sources.inline_marks import footnote_mark
from retenu.reader.sources.web.addresses import resolve
from retenu.reader.sources.web.blocks import Block, BlockKind
from retenu.reader.sources.web.inline import Line, Piece

_BACK_ARROW = re.compile(r"[\s↩↑^⤴↵\ufe0e\ufe0f]+\d?")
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
        element, page = block.element, unquote(resolve(block.element, "#").partition("#")[0])
        holders = [element, *islice(element.iterancestors(), _NOTE_DEPTH - 1)]
        for candidate in (*holders, *islice(element.iterdescendants(), _NOTE_DEPTH)):
            address = f"{page}#{candidate.get('id') or candidate.get('name')}"
            if address in self._marks and address not in self._written:
                self._written.add(address)
                mark = self._marks[address]
                _drop_own_number(block.lines[0], mark[2:-1].partition("-")[0])
                block.lines[0].insert(0, Piece(f"{mark}: "))
                return candidate if candidate in holders else element
        return None


def _drop_own_number(line: Line, label: str) -> None:
    """A note often begins with its number, which may be a link back to the text."""
    number = re.escape(label)
    while line and (not line[0].text.strip() or _is_back_arrow(line[0])):
        del line[0]
    if len(line) > 1 and (line[0].is_note_mark or _is_number(line[0].text, number)):
        del line[0]
        line[0].text = re.sub(r"^[.:)\]] ", "", line[0].text)
    elif line:
        line[0].text = re.sub(rf"^\s*(?:{number}[.)]|\[{number}\])\s", "", line[0].text)


def _is_number(text: str, number: str) -> bool:
    raised = number.translate(str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹"))
    return bool(re.fullmatch(rf"\[?(?:{number}|{raised})[.\]]?", text.strip()))


def _is_back_arrow(piece: Piece) -> bool:
    is_local = piece.link is not None and "#" in piece.link.get("href", "")
    return is_local and not piece.text.isspace() and bool(_BACK_ARROW.fullmatch(piece.text))
