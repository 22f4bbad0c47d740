"""Get a page's text from PDFium, in pieces that each have a position, a size and a weight."""

import ctypes
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from itertools import pairwise

import pypdfium2  # type: ignore[import-untyped]
from pypdfium2 import raw as pdfium

from retenu.reader.sources.clean_text import collapse_spaces
from retenu.reader.sources.pdf.line import Line

# PDFium puts one of these two, and no line break, for a hyphen at the end of a line.
_HYPHENS = "\ufffe\x02"
_ROW = re.compile(f"[^\r\n{_HYPHENS}]+[{_HYPHENS}]?")
_WORD = re.compile(r"\S+")
_REPLACEMENTS = str.maketrans(
    {chr(code): unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)}
    | dict.fromkeys(_HYPHENS + "\u2010", "-")
    | dict.fromkeys("\uf0b7\uf0a7\uf0d8\uf0fc", "•")  # Word's bullets, from symbol fonts
)
# Old TeX fonts draw an accent, then its letter.
_ACCENTS = dict(zip("´`ˆ¨˜¸ˇ", "\u0301\u0300\u0302\u0308\u0303\u0327\u030c", strict=True))
_LOOSE_ACCENT = re.compile(r"([´ˆ¨]|(?<=[a-z])`)([aeiouıAEIOU])|(˜)([nao])|(¸)(c)|(ˇ)([cszr])")
_TEX_LIGATURES = dict(zip("\x0b\x0c\x0e\x0f\x1b\x1c\x1d\x1e\x1f↵", "ﬀﬁﬃﬄﬀﬁﬂﬃﬄﬀ", strict=True))
_UNMAPPED_GLYPH = re.compile(
    "[\x02\ufffe\x0b\x0c\x0e\x0f\x1b-\x1f↵](?:(?<=[a-zA-Zé].)(?=[a-zé -])|(?<=[\\s].)(?=[a-z]{2}))"
)
_BOLD = re.compile(rb"bold|black|heavy|demi|-medi\b|-medii|bx|\.B\b", re.I)
_WIDE_GAP = 1.2  # in font sizes
_MAX_STAMP_PIECES = 2


def read_pieces(page: pypdfium2.PdfPage) -> list[Line]:
    """The page's pieces, in drawing order. A piece ends with its line or at a wide gap."""
    with closing(page.get_textpage()) as textpage:
        glyphs = _Glyphs(textpage, page.get_cropbox())
        found = [piece for row in _ROW.finditer(glyphs.text) for piece in glyphs.pieces(row)]
    direction_counts = Counter(direction for direction, _ in found)
    main_count = max(direction_counts.values(), default=0)
    # A line or two at an angle to the rest is a watermark, or a stamp in the margin.
    stamps = {
        direction
        for direction, count in direction_counts.items()
        if count <= _MAX_STAMP_PIECES < main_count / 2
    }
    return [piece for direction, piece in found if piece.text and direction not in stamps]


class _Glyphs:
    def __init__(self, textpage: pypdfium2.PdfTextPage, box: tuple[float, ...]) -> None:
        self._page = textpage.raw
        self._corners = [(x, y) for x in box[::2] for y in box[1::2]]
        self._box = pdfium.FS_RECTF()
        count = max(0, pdfium.FPDFText_CountChars(self._page))
        self.text: str = textpage.get_text_range() if count else ""
        # An index into the text must also be the index of its glyph.
        if len(self.text) != count:
            codes = (pdfium.FPDFText_GetUnicode(self._page, index) for index in range(count))
            self.text = "".join(chr(code if code <= 0x10FFFF else 0xFFFD) for code in codes)
        self.text = _UNMAPPED_GLYPH.sub(self._ligature, self.text)

    def pieces(self, row: re.Match[str]) -> Iterator[tuple[int, Line]]:
        """Yield the row's pieces, each with its direction in steps of 45°."""
        words = [word.span() for word in _WORD.finditer(self.text, *row.span())]
        if not words:
            return
        angle, size = self._angle_and_size(words[0][0])
        cos, sin = math.cos(angle), math.sin(angle)
        top = min(x * sin - y * cos for x, y in self._corners)
        lefts = [min(self._span(start, cos, sin)) for start, _ in words]
        rights = [max(self._span(end - 1, cos, sin)) for _, end in words]

        def vertical_step(n: int) -> float:
            (x0, y0), (x1, y1) = self._origin(words[n - 1][0]), self._origin(words[n][0])
            return (x1 - x0) * sin - (y1 - y0) * cos

        cuts = [
            n
            for n in range(1, len(words))
            if lefts[n] - rights[n - 1] > _WIDE_GAP * size
            # PDFium sometimes gives only a space between two lines.
            or (lefts[n] < lefts[n - 1] and vertical_step(n) > 0.8 * size)
        ]
        for first, after in pairwise([0, *cuts, len(words)]):
            sample = self._typical_glyph(words[first:after])
            start, end = words[first][0], words[after - 1][1]
            x, y = self._origin(sample)
            line = Line(
                text=_normalise(self.text[start:end]),
                left=min(lefts[first:after]),
                right=max(rights[first:after]),
                y=x * sin - y * cos - top,
                size=self._angle_and_size(sample)[1],
                bold=all(map(self._is_bold, (sample, start, end - 1))),
            )
            yield round(angle / (math.pi / 4)) % 8, line

    def _typical_glyph(self, words: list[tuple[int, int]]) -> int:
        """A glyph of the piece's usual size, rather than a footnote mark, code or a drop cap."""
        middles = [(start + end - 1) // 2 for start, end in words[:: len(words) // 5 + 1]]
        by_size = sorted(middles, key=lambda index: self._angle_and_size(index)[1])
        return by_size[-2 if len(by_size) > 2 else -1]

    def _ligature(self, glyph: re.Match[str]) -> str:
        """Guess which ligature a glyph with no Unicode value is, from its code or its width."""
        index = glyph.start()
        if pdfium.FPDFText_IsHyphen(self._page, index):
            return glyph[0]
        left, right = self._span(index, 1, 0)
        by_width = "ﬃ" if right - left > 0.7 * self._angle_and_size(index)[1] else "ﬁ"
        return _TEX_LIGATURES.get(glyph[0], by_width)

    def _angle_and_size(self, index: int) -> tuple[float, float]:
        """The angle and the size. Some programs set all text in size 1, and scale it."""
        matrix = pdfium.FS_MATRIX()
        pdfium.FPDFText_GetMatrix(self._page, index, matrix)
        size = abs(pdfium.FPDFText_GetFontSize(self._page, index)) * math.hypot(matrix.c, matrix.d)
        # A bitmap font reports no usable size, so measure the glyph.
        if size < 2:
            pdfium.FPDFText_GetLooseCharBox(self._page, index, self._box)
            size = abs(self._box.top - self._box.bottom)
        return math.atan2(matrix.b, matrix.a), max(round(size, 1), 1)

    def _span(self, index: int, cos: float, sin: float) -> tuple[float, float]:
        box = self._box
        pdfium.FPDFText_GetLooseCharBox(self._page, index, box)
        return box.left * cos + box.bottom * sin, box.right * cos + box.top * sin

    def _origin(self, index: int) -> tuple[float, float]:
        x, y = ctypes.c_double(), ctypes.c_double()
        pdfium.FPDFText_GetCharOrigin(self._page, index, x, y)
        return x.value, y.value

    def _is_bold(self, index: int) -> bool:
        name = ctypes.create_string_buffer(128)
        pdfium.FPDFText_GetFontInfo(self._page, index, name, len(name), None)
        return bool(_BOLD.search(name.value.rpartition(b"+")[2]))


def _normalise(text: str) -> str:
    if not text.isascii() or "`" in text or "\x02" in text:
        text = text.encode("utf-16", "surrogatepass").decode("utf-16", "ignore")
        text = re.sub("\xad$", "-", text.translate(_REPLACEMENTS))
        text = _LOOSE_ACCENT.sub(lambda m: m[0][1].replace("ı", "i") + _ACCENTS[m[0][0]], text)
    return collapse_spaces(text)
