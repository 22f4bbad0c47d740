"""A page's glyphs as PDFium gives them: their text, positions, sizes and weights."""

import ctypes
import math
import re
import unicodedata
from collections.abc import Iterator

import pypdfium2  # type: ignore[import-untyped]
from pypdfium2 import raw as pdfium

from retenu.reader.sources.clean_text import collapse_spaces
from retenu.reader.sources.pdf.drawings import Axes, upright_axes

Span = tuple[int, int]  # the indices of a word's first glyph, and of the one after its last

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
# TeX's font of symbols has no digits or small letters. With no Unicode map, it gives their codes.
_TEX_SYMBOL_FONT = re.compile(rb"CMB?SY\d+|LMMathSymbols.*|[tp]xb?sy")
_TEX_SYMBOLS = dict(zip("0123456789fghijkp", "′∞∈∋△▽\u0338↦∀∃{}⟨⟩|‖√", strict=True))
_NEGATED = re.compile("\u0338 ?([=<>∈∋≡∼≈≤≥⊂⊃⊆⊇∃])")  # the stroke is drawn before its sign
_BOLD = re.compile(rb"bold|black|heavy|demi|-medi\b|-medii|bx|\.B\b", re.I)


class Glyphs:
    def __init__(self, page: pypdfium2.PdfPage, textpage: pypdfium2.PdfTextPage) -> None:
        self._page = textpage.raw
        self._page_box = page.get_cropbox()
        self._axes = {0.0: Axes(self._page_box, 0)}
        self.upright = upright_axes(page).direction
        self._x, self._y = ctypes.c_double(), ctypes.c_double()
        self._matrix = pdfium.FS_MATRIX()
        self._box = pdfium.FS_RECTF()
        count = max(0, pdfium.FPDFText_CountChars(self._page))
        self.text: str = textpage.get_text_range() if count else ""
        # An index into the text must also be the index of its glyph.
        if len(self.text) != count:
            codes = (pdfium.FPDFText_GetUnicode(self._page, index) for index in range(count))
            self.text = "".join(chr(code if code <= 0x10FFFF else 0xFFFD) for code in codes)
        self.text = _UNMAPPED_GLYPH.sub(self._ligature, self.text)
        self.text = re.sub("\xad", self._soft_hyphen, self.text)
        # Asking for a glyph's font is slow, so letters are checked only where a digit was wrong.
        if (mended := re.sub("[0-9]", self._tex_symbol, self.text)) != self.text:
            self.text = re.sub("[f-kp]", self._tex_symbol, mended)

    def rows(self) -> Iterator[list[Span]]:
        """The words of each line."""
        row: list[Span] = []
        for match in _ROW.finditer(self.text):
            if words := [word.span() for word in _WORD.finditer(self.text, *match.span())]:
                if row and not self._continues(row[-1][1] - 1, words[0][0]):
                    yield row
                    row = []
                row += words
        if row:
            yield row

    def _continues(self, last: int, first: int) -> bool:
        """Whether two glyphs are neighbours on a line.

        PDFium breaks a line around an exponent, and between the letters of some narrow pages.
        """
        axes, size = self.axes(last), max(self.size(last), self.size(first))
        gap = min(self.extent(first, axes)) - max(self.extent(last, axes))
        step = self.baseline(first, axes) - self.baseline(last, axes)
        return abs(gap) < size and abs(step) < 0.7 * size

    def typical(self, words: list[Span]) -> int:
        """A glyph of the words' usual size, rather than a footnote mark, code or a drop cap."""
        middles = [(start + end - 1) // 2 for start, end in words[:: len(words) // 5 + 1]]
        return sorted(middles, key=self.size)[-2 if len(middles) > 2 else -1]

    def _soft_hyphen(self, glyph: re.Match[str]) -> str:
        """Many fonts map their hyphen to the soft one. A true soft hyphen takes no room."""
        index = glyph.start()
        left, right = self.extent(index, self.axes(index))
        return "-" if abs(right - left) > 0.1 * self.size(index) else glyph[0]

    def _tex_symbol(self, glyph: re.Match[str]) -> str:
        is_symbol = _TEX_SYMBOL_FONT.fullmatch(self._font_name(glyph.start()))
        return _TEX_SYMBOLS[glyph[0]] if is_symbol else glyph[0]

    def _ligature(self, glyph: re.Match[str]) -> str:
        """Guess which ligature a glyph with no Unicode value is, from its code or its width."""
        index = glyph.start()
        if pdfium.FPDFText_IsHyphen(self._page, index):
            return glyph[0]
        left, right = self.extent(index, self._axes[0])
        by_width = "ﬃ" if right - left > 0.7 * self.size(index) else "ﬁ"
        return _TEX_LIGATURES.get(glyph[0], by_width)

    def axes(self, index: int) -> Axes:
        pdfium.FPDFText_GetMatrix(self._page, index, self._matrix)
        angle = math.atan2(self._matrix.b, self._matrix.a)
        if angle not in self._axes:
            self._axes[angle] = Axes(self._page_box, angle)
        return self._axes[angle]

    def size(self, index: int) -> float:
        """Some programs set all text in size 1, and scale it."""
        matrix = self._matrix
        pdfium.FPDFText_GetMatrix(self._page, index, matrix)
        size: float = abs(pdfium.FPDFText_GetFontSize(self._page, index))
        size *= math.hypot(matrix.c, matrix.d)
        # A bitmap font reports no usable size, so measure the glyph.
        if size < 2:
            pdfium.FPDFText_GetLooseCharBox(self._page, index, self._box)
            size = abs(self._box.top - self._box.bottom)
        return max(round(size, 1), 1)

    def extent(self, index: int, axes: Axes) -> tuple[float, float]:
        box, cos, sin = self._box, axes.cos, axes.sin
        pdfium.FPDFText_GetLooseCharBox(self._page, index, box)
        return box.left * cos + box.bottom * sin, box.right * cos + box.top * sin

    def baseline(self, index: int, axes: Axes) -> float:
        pdfium.FPDFText_GetCharOrigin(self._page, index, self._x, self._y)
        return axes.point(self._x.value, self._y.value)[1]

    def is_drawn_space(self, index: int) -> bool:
        """Whether this is a space of the document's own, and not one that PDFium guessed."""
        return self.text[index] in " \xa0" and not pdfium.FPDFText_IsGenerated(self._page, index)

    def is_bold(self, index: int) -> bool:
        return bool(_BOLD.search(self._font_name(index)))

    def _font_name(self, index: int) -> bytes:
        name = ctypes.create_string_buffer(128)
        pdfium.FPDFText_GetFontInfo(self._page, index, name, len(name), None)
        return name.value.rpartition(b"+")[2]


def normalise(text: str) -> str:
    if not text.isascii() or "`" in text or "\x02" in text:
        text = text.encode("utf-16", "surrogatepass").decode("utf-16", "ignore")
        text = re.sub("\xad$", "-", text.translate(_REPLACEMENTS))
        text = _NEGATED.sub("\\1\u0338", text)
        text = _LOOSE_ACCENT.sub(lambda m: m[0][1].replace("ı", "i") + _ACCENTS[m[0][0]], text)
    return collapse_spaces(text)
