"""Tell exponents, indices and struck-out glyphs from the rest of a line, and mark them."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import groupby, pairwise

from retenu.reader.sources.inline_marks import struck_out, subscript, superscript
from retenu.reader.sources.pdf.line import Word

# In sizes of the text beside it. Outside these limits, the larger glyph is a drop cap.
_MIN_SIZE, _MAX_SIZE = 0.45, 0.92
_MIN_RISE, _MIN_DROP, _MAX_SHIFT = 0.15, 0.08, 0.75
_MAX_LENGTH = 24


@dataclass(slots=True)
class Run:
    """Glyphs of one word that share a baseline, and are all struck out or all not."""

    text: str
    glyph: int  # the index of one of them
    left: float
    right: float
    y: float
    size: float
    follows_space: bool
    is_struck: bool


def main_run(runs: list[Run]) -> Run:
    """A run on the line's own baseline."""
    levels = [list(level) for _, level in groupby(runs, lambda run: round(run.y))]
    longest = [max(level, key=lambda run: len(run.text)) for level in levels]
    lengths = [sum(len(run.text) for run in level) for level in levels]
    shifted = {id(b) for a, b in pairwise(longest) if _shift(b, a)}
    shifted |= {id(a) for a, b in pairwise(longest) if _shift(a, b)}
    return max(
        zip(longest, lengths, strict=True),
        key=lambda pair: (id(pair[0]) not in shifted or pair[1] > _MAX_LENGTH, pair[1]),
    )[0]


def marked_words(runs: list[Run], main: Run) -> list[Word]:
    words: list[Word] = []
    is_struck = False
    for (shift, _), group in groupby(runs, lambda run: (_shift(run, main), round(run.y))):
        level = list(group)
        if shift:
            text = "".join(" " * run.follows_space + run.text for run in level)
            text = shift(text.strip().replace("∗", "*"))
            # A line through the text passes under its exponents.
            parts = [(text, level[0], level[-1], is_struck and not level[0].follows_space)]
        else:
            parts = [(run.text, run, run, run.is_struck) for run in level]
        for text, first, last, is_struck in parts:
            word = Word(struck_out(text) if is_struck else text, first.left, last.right)
            if words and not first.follows_space:
                start = words.pop()
                word = Word((start.text + word.text).replace("~~~~", ""), start.left, word.right)
            words.append(word)
    return words


def _shift(run: Run, beside: Run) -> Callable[[str], str] | None:
    rise, size = (beside.y - run.y) / beside.size, run.size / beside.size
    # Some programs raise a figure without making it smaller.
    is_small = size < _MAX_SIZE or (size <= 1 and rise > 0.25 and _is_attached_figure(run))
    if not is_small or size < _MIN_SIZE or abs(rise) > _MAX_SHIFT or len(run.text) > _MAX_LENGTH:
        return None
    return superscript if rise > _MIN_RISE else subscript if rise < -_MIN_DROP else None


def _is_attached_figure(run: Run) -> bool:
    return run.text.lstrip("-−").isdecimal() and not run.follows_space
