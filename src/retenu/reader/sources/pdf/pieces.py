"""Cut a page's text into pieces that each have a position, a size and a weight."""

from bisect import bisect
from collections import Counter
from collections.abc import Iterator
from itertools import groupby, pairwise

from retenu.reader.sources.pdf.drawings import Axes, Box, Rule
from retenu.reader.sources.pdf.glyphs import Glyphs, Span, normalise
from retenu.reader.sources.pdf.line import Line, Word, join_words
from retenu.reader.sources.pdf.shifts import Run, main_run, marked_words

# In font sizes.
_WIDE_GAP, _SPACE = 1.2, 0.15
_STRIKE_HEIGHTS = 0.14, 0.5  # over the baseline; an underline is lower and an overline higher
_SAME_BASELINE = 0.4  # points
_MAX_STAMP_PIECES = 2


def read_pieces(glyphs: Glyphs, rules: list[Rule], struck: list[Box]) -> list[Line]:
    """The page's pieces, in drawing order. A piece ends with its line or at a wide gap."""
    strikes = sorted(Rule((box.top + box.bottom) / 2, box.left, box.right) for box in struck)
    found = [piece for row in glyphs.rows() for piece in _pieces(glyphs, row, rules, strikes)]
    direction_counts = Counter(direction for direction, _ in found)
    main_count = max(direction_counts.values(), default=0)
    # A line or two at an angle to the rest is a watermark, or a stamp in the margin.
    stamps = {
        direction
        for direction, count in direction_counts.items()
        if count <= _MAX_STAMP_PIECES < main_count / 2
    }
    return [piece for direction, piece in found if piece.text and direction not in stamps]


def _pieces(
    glyphs: Glyphs, words: list[Span], rules: list[Rule], strikes: list[Rule]
) -> Iterator[tuple[int, Line]]:
    axes, size = glyphs.axes(words[0][0]), glyphs.size(words[0][0])
    lefts = [min(glyphs.extent(start, axes)) for start, _ in words]
    rights = [max(glyphs.extent(end - 1, axes)) for _, end in words]
    baselines = [glyphs.baseline(start, axes) for start, _ in words]

    def starts_piece(n: int) -> bool:
        gap, step = lefts[n] - rights[n - 1], baselines[n] - baselines[n - 1]
        if gap > _WIDE_GAP * size or abs(step) < 0.4 * size:
            return gap > _WIDE_GAP * size
        # PDFium sometimes gives only a space between two lines, and the second may begin raised.
        if lefts[n] < lefts[n - 1] or gap < -4 * size:
            return step > 0.8 * size or (step > 0 and gap < -4 * size)
        # Beside a cell that spans rows, a cell is on a baseline of its own.
        pair = words[n - 1 : n + 1]
        return all(end - start > 2 and glyphs.size(start) == size for start, end in pair)

    cuts = [n for n in range(1, len(words)) if starts_piece(n)]
    text_start, text_end = min(lefts) - size, max(rights) + size
    for first, after in pairwise([0, *cuts, len(words)]):
        spans = words[first:after]
        sample = glyphs.typical(spans)
        y, size = glyphs.baseline(sample, axes), glyphs.size(sample)
        crossing: list[Rule] = []
        if (rules or strikes) and axes.direction == glyphs.upright:
            # A rule that runs on past the text belongs to a chart or a frame.
            near = _above(rules, y, size)
            crossing = [rule for rule in near if text_start < rule.start and rule.end < text_end]
            crossing += _above(strikes, y, size)
        is_rejoined = "\n" in glyphs.text[spans[0][0] : spans[-1][1]]
        if crossing or is_rejoined or not all(_is_level(glyphs, span, y, axes) for span in spans):
            runs = list(_runs(glyphs, spans, axes, crossing))
            main = main_run(runs)
            found = marked_words(runs, main)
            if abs(main.y - y) > _SAME_BASELINE:
                sample, y, size = main.glyph, main.y, main.size
        else:
            found = [
                Word(glyphs.text[slice(*words[n])], lefts[n], rights[n])
                for n in range(first, after)
            ]
        text = join_words(found)
        line = Line(
            text=normalise(text),
            left=min(lefts[first:after]),
            right=max(rights[first:after]),
            y=y,
            size=size,
            bold=all(map(glyphs.is_bold, (sample, spans[0][0], spans[-1][1] - 1))),
            words=found if axes.direction == glyphs.upright else [],
        )
        if line.words and line.text != text:
            line.words = [word._replace(text=normalise(word.text)) for word in found]
        yield axes.direction, line


def _above(rules: list[Rule], y: float, size: float) -> list[Rule]:
    return rules[bisect(rules, (y - 0.7 * size,)) : bisect(rules, (y,))]


def _is_level(glyphs: Glyphs, word: Span, y: float, axes: Axes) -> bool:
    start, end = word
    # Asking for every glyph is slow, and a plain word can only have a mark at one of its ends.
    is_plain = end - start > 3 and (text := glyphs.text[start:end]).isalpha() and text.islower()
    for index in (start, end - 1) if is_plain else range(start, end):
        if abs(glyphs.baseline(index, axes) - y) > _SAME_BASELINE:
            return False
    return True


def _runs(glyphs: Glyphs, words: list[Span], axes: Axes, crossing: list[Rule]) -> Iterator[Run]:
    def style(index: int) -> tuple[float, bool]:
        y = round(glyphs.baseline(index, axes), 1)
        if not crossing:
            return y, False
        middle = sum(glyphs.extent(index, axes)) / 2
        heights = [y - rule.at for rule in crossing if rule.start < middle < rule.end]
        low, high = _STRIKE_HEIGHTS
        return y, any(low < height / glyphs.size(index) < high for height in heights)

    previous_right = float("-inf")
    for start, end in words:
        for (y, is_struck), group in groupby(range(start, end), style):
            indices = list(group)
            first, last = indices[0], indices[-1]
            left, right = min(glyphs.extent(first, axes)), max(glyphs.extent(last, axes))
            size = glyphs.size(first)
            # The line break that PDFium puts around an exponent is not a space.
            follows_space = first == start and (
                glyphs.is_drawn_space(first - 1) or left - previous_right > _SPACE * size
            )
            text = glyphs.text[first : last + 1]
            yield Run(text, first, left, right, y, size, follows_space, is_struck)
            previous_right = right
