"""Put the values of a filled form beside their labels."""

import re
from collections import defaultdict
from dataclasses import replace

from retenu.reader.sources.pdf.annotations import CHECKED, UNCHECKED, Field
from retenu.reader.sources.pdf.line import Line, RowIndex, Word

_BLANK = re.compile(r"_{2,}|\.{4,}|…{2,}|[☐□❑]")  # printed for filling in by hand
_LABEL_REACH = 20  # points between a box and a label that is above it, or after a tick
_VALUE_SIZE = 10  # for a value that has no label to take its size from


def fill_in(pieces: list[Line], fields: list[Field]) -> list[Line]:
    if not fields:
        return pieces
    index = RowIndex(pieces)
    following: dict[int, list[Line]] = defaultdict(list)  # by the id of the piece before
    for field in sorted(fields, key=lambda field: (field.box.left, field.box.top)):
        box, is_tick = field.box, field.value in (CHECKED, UNCHECKED)
        word = Word(field.value, box.left, box.right)
        row = index.between(box.top + 1, box.bottom + 3)
        before = [piece for piece in row if piece.left < box.left]
        after = [piece for piece in row if box.left <= piece.left < box.right + _LABEL_REACH]
        above = [
            piece
            for piece in index.between(box.top - _LABEL_REACH, box.top + 1)
            if piece.left < box.right and piece.right > box.left and not piece.is_filled_in
        ]
        label = max(before, key=lambda piece: (piece.right, -piece.y), default=None)
        if label and label.right > box.left:
            _insert(label, word)
        elif after and (is_tick or _BLANK.match(after[0].text) or not (label or above)):
            _insert(min(after, key=lambda piece: piece.left), word)
        elif label:
            # It stays a piece of its own, since it may be a cell of a table.
            value = replace(label, bold=False, is_filled_in=True).with_words([word])
            following[id(label)].append(value)
        elif above:
            label = above[-1]
            _insert(label, Word(field.value, label.right, label.right))
        else:
            text = f"{field.name}: {field.value}" if field.name else field.value
            value = Line(text, box.left, box.right, box.bottom, _VALUE_SIZE, is_filled_in=True)
            higher = index.last_above(box.bottom)
            following[id(higher)].append(value.with_words([word._replace(text=text)]))
    return following[id(None)] + [one for p in pieces for one in (p, *following[id(p)])]


def _insert(label: Line, value: Word) -> None:
    printed = [word._replace(text=_BLANK.sub("", word.text)) for word in label.words]
    words = sorted([value, *(word for word in printed if word.text)], key=lambda word: word.left)
    filled = label.with_words(words)
    label.text, label.words, label.left, label.right = filled.text, words, filled.left, filled.right
    label.is_filled_in = True
