"""Take a page's text from PDFium, in pieces that each have a place, a size and a weight."""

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
_SPELLINGS = str.maketrans(
    {chr(code): unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)}
    | dict.fromkeys(_HYPHENS + "\u2010", "-")
    | dict.fromkeys("\uf0b7\uf0a7\uf0d8\uf0fc", "•")  # Word's bullets, from symbol fonts
)
# Old TeX fonts draw an accent, then its letter.
_ACCENTS = dict(zip("´`ˆ¨˜¸ˇ", "\u0301\u0300\u0302\u0308\u0303\u0327\u030c", strict=True))
_LOOSE_ACCENT = re.compile(r"([´ˆ¨]|(?<=[a-z])`)([aeiouıAEIOU])|(˜)([nao])|(¸)(c)|(ˇ)([cszr])")
_TEX_LIGATURES = dict(zip("\x0b\x0c\x0e\x0f\x1b\x1c\x1d\x1e\x1f↵", "ﬀﬁﬃﬄﬀﬁﬂﬃﬄﬀ", strict=True))
_UNNAMED = re.compile(
    "[\x02\ufffe\x0b\x0c\x0e\x0f\x1b-\x1f↵](?:(?<=[a-zA-Zé].)(?=[a-zé -])|(?<=[\\s].)(?=[a-z]{2}))"
)
_BOLD = re.compile(rb"bold|black|heavy|demi|-medi\b|-medii|bx|\.B\b", re.I)
_WIDE_GAP = 1.2  # in font sizes
_STAMP_PIECES = 2


def read_pieces(page: pypdfium2.PdfPage) -> list[Line]:
    """In the order of drawing. A piece ends with its line, or at a wide gap."""
    with closing(page.get_textpage()) as textpage:
        glyphs = _Glyphs(textpage, page.get_cropbox())
        found = [piece for row in _ROW.finditer(glyphs.text) for piece in glyphs.pieces(row)]
    turns = Counter(turn for turn, _ in found)
    most = max(turns.values(), default=0)
    # A line or two across the others is a watermark, or a stamp in the margin.
    return [
        piece for turn, piece in found if piece.text and not turns[turn] <= _STAMP_PIECES < most / 2
    ]


class _Glyphs:
    def __init__(self, textpage: pypdfium2.PdfTextPage, box: tuple[float, ...]) -> None:
        self._page = textpage.raw
        self._corners = [(x, y) for x in box[::2] for y in box[1::2]]
        self._box = pdfium.FS_RECTF()
        count = max(0, pdfium.FPDFText_CountChars(self._page))
        self.text: str = textpage.get_text_range() if count else ""
        if len(self.text) != count:  # a place in the text must be the number of its glyph
            codes = (pdfium.FPDFText_GetUnicode(self._page, index) for index in range(count))
            self.text = "".join(chr(code if code <= 0x10FFFF else 0xFFFD) for code in codes)
        self.text = _UNNAMED.sub(self._ligature, self.text)

    def pieces(self, row: re.Match[str]) -> Iterator[tuple[int, Line]]:
        """Each with its direction, in eighths of a turn."""
        words = [word.span() for word in _WORD.finditer(self.text, *row.span())]
        if not words:
            return
        angle, size = self._setting(words[0][0])
        cos, sin = math.cos(angle), math.sin(angle)
        top = min(x * sin - y * cos for x, y in self._corners)
        lefts = [min(self._span(start, cos, sin)) for start, _ in words]
        rights = [max(self._span(end - 1, cos, sin)) for _, end in words]

        def drop(n: int) -> float:
            (x0, y0), (x1, y1) = self._origin(words[n - 1][0]), self._origin(words[n][0])
            return (x1 - x0) * sin - (y1 - y0) * cos

        cuts = [
            n
            for n in range(1, len(words))
            if lefts[n] - rights[n - 1] > _WIDE_GAP * size
            # PDFium sometimes gives only a space between two lines.
            or (lefts[n] < lefts[n - 1] and drop(n) > 0.8 * size)
        ]
        for first, after in pairwise([0, *cuts, len(words)]):
            sample = self._typical(words[first:after])
            start, end = words[first][0], words[after - 1][1]
            x, y = self._origin(sample)
            line = Line(
                text=_spell(self.text[start:end]),
                left=min(lefts[first:after]),
                right=max(rights[first:after]),
                y=x * sin - y * cos - top,
                size=self._setting(sample)[1],
                bold=all(map(self._is_bold, (sample, start, end - 1))),
            )
            yield round(angle / (math.pi / 4)) % 8, line

    def _typical(self, words: list[tuple[int, int]]) -> int:
        """A glyph in the piece's own size: not a footnote's mark, a word of code or an initial."""
        middles = [(start + end - 1) // 2 for start, end in words[:: len(words) // 5 + 1]]
        by_size = sorted(middles, key=lambda index: self._setting(index)[1])
        return by_size[-2 if len(by_size) > 2 else -1]

    def _ligature(self, unnamed: re.Match[str]) -> str:
        """A sign inside a word that the font does not name. It is told by its code or its width."""
        index = unnamed.start()
        if pdfium.FPDFText_IsHyphen(self._page, index):
            return unnamed[0]
        left, right = self._span(index, 1, 0)
        by_width = "ﬃ" if right - left > 0.7 * self._setting(index)[1] else "ﬁ"
        return _TEX_LIGATURES.get(unnamed[0], by_width)

    def _setting(self, index: int) -> tuple[float, float]:
        """The angle and the size. Some programs set all text in size 1, and scale it."""
        matrix = pdfium.FS_MATRIX()
        pdfium.FPDFText_GetMatrix(self._page, index, matrix)
        size = abs(pdfium.FPDFText_GetFontSize(self._page, index)) * math.hypot(matrix.c, matrix.d)
        if size < 2:  # a bitmap font has no size to speak of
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


def _spell(text: str) -> str:
    if not text.isascii() or "`" in text or "\x02" in text:
        text = text.encode("utf-16", "surrogatepass").decode("utf-16", "ignore")
        text = re.sub("\xad$", "-", text.translate(_SPELLINGS))
        text = _LOOSE_ACCENT.sub(lambda m: m[0][1].replace("ı", "i") + _ACCENTS[m[0][0]], text)
    return collapse_spaces(text)
