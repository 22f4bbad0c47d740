"""Find the areas of a PDF's pages that are figures: pictures, and drawings above a caption."""

import ctypes
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import pypdfium2  # type: ignore[import-untyped]
from pypdfium2 import raw as pdfium

from retenu.reader.sources.pdf.drawings import Box, object_matrix, upright_axes
from retenu.reader.sources.pdf.line import Line
from retenu.reader.sources.pdf.paragraphs import Paragraph
from retenu.reader.sources.pictures import MAX_FOUND, Picture, Scheme, picture

_CAPTION = re.compile(
    r"(?:fig(?:ure|ura|uur)?|abb(?:ildung)?|chart|graphique|exhibit|рис(?:унок)?|图|図)\.? ?"
    r"[A-Z]?\d+(?:[.-]\d+)*(?: ?[:.|–—-](?!\d)| (?-i:[A-ZÉ])|$)",
    re.I,
)
_SHAPES = (pdfium.FPDF_PAGEOBJ_PATH, pdfium.FPDF_PAGEOBJ_SHADING)
_MAX_NESTING = 8
_MAX_PAGE_SHARE = 0.85  # anything larger, on a page with text, is its background
_MIN_REPEATS, _MAX_LOGO_SHARE = 3, 0.1  # a small picture at one place on several pages is a logo
_MIN_PROSE_SIZE = 0.85  # of the body's; it takes in the caption of a table
_MIN_PROSE_LINE = 35  # characters
# Sizes, in points.
_MIN_SIDE, _LABEL_REACH, _PADDING = 60, 24, 3


class Graphics(NamedTuple):
    page: Box
    images: list[Box]
    shapes: list[Box]  # only on a page that has a caption


def read_graphics(source: pypdfium2.PdfPage, lines: list[Line]) -> Graphics:
    axes = upright_axes(source)
    graphics = Graphics(axes.box(*source.get_cropbox()), [], [])
    has_caption = any(_CAPTION.match(line.text) for line in lines)
    kinds = (pdfium.FPDF_PAGEOBJ_IMAGE, *(_SHAPES if has_caption else ()))
    count = pdfium.FPDFPage_CountObjects(source.raw)
    objects = (pdfium.FPDFPage_GetObject(source.raw, index) for index in range(count))
    for kind, corners in _bounds(objects, kinds, pypdfium2.PdfMatrix(), _MAX_NESTING):
        box = _within(axes.box(*corners), graphics.page)
        if not lines or _area(box) <= _MAX_PAGE_SHARE * _area(graphics.page):
            (graphics.shapes if kind in _SHAPES else graphics.images).append(box)
    return graphics


def find_figures(
    graphics: dict[int, Graphics], paragraphs: list[Paragraph], starts: list[int], body: float
) -> list[Picture]:
    """`graphics` is by page number. `starts` has each paragraph's offset, then the text's end."""
    lines: dict[int, list[tuple[Line, Paragraph]]] = defaultdict(list)
    beginning: dict[int, list[tuple[Paragraph, int]]] = defaultdict(list)
    for paragraph, start in zip(paragraphs, starts, strict=False):
        beginning[paragraph.pages[0]].append((paragraph, start))
        for line, number in zip(paragraph.lines, paragraph.pages, strict=True):
            lines[number].append((line, paragraph))
    repeats = Counter(_rounded(box) for page in graphics.values() for box in set(page.images))
    found: list[Picture] = []
    for number, page in graphics.items():
        if len(found) >= MAX_FOUND:
            break
        logos = {
            b
            for b in page.images
            if repeats[_rounded(b)] >= _MIN_REPEATS and _is_small(b, page.page)
        }
        images = [box for box in page.images if box not in logos]
        for paragraph, start in beginning[number]:
            if _CAPTION.match(paragraph.lines[0].text):
                area = _area_above(
                    paragraph, [*images, *page.shapes], lines[number], body, page.page
                )
                if area and _is_large(area):
                    found.append(picture(start, _origin(number, area, page.page), paragraph.text))
                    images = [box for box in images if not _area(_within(box, area))]
        for box in list(filter(_is_large, images))[:MAX_FOUND]:
            below = (start for p, start in beginning[number] if _is_below(p.lines[0], box))
            later = (s for p, s in zip(paragraphs, starts, strict=False) if p.pages[0] > number)
            offset = next(below, None)
            offset = next(later, starts[-1]) if offset is None else offset
            found.append(picture(offset, _origin(number, box, page.page)))
    return found


def _area_above(
    caption: Paragraph,
    boxes: list[Box],
    lines: list[tuple[Line, Paragraph]],
    body: float,
    page: Box,
) -> Box | None:
    """What is drawn between a caption and the prose above it, with its labels."""
    first = caption.lines[0]
    floor, left, right = first.y - first.size, first.left, max(x.right for x in caption.lines)
    middle = (page.left + page.right) / 2
    if left < middle < right:  # it is not in one of two columns
        left, right = page.left, page.right
    else:
        left, right = (page.left, middle) if right <= middle else (middle, page.right)
    above = [(x, p) for x, p in lines if x.y < floor and x.left < right and x.right > left]
    ceiling = max((x.y + x.size / 3 for x, p in above if _is_prose(p, body)), default=page.top)
    drawn = [
        box
        for box in boxes
        if box.left < right
        and box.right > left
        and ceiling < (box.top + box.bottom) / 2 < floor
        # A lone rule at the head of the page is not part of the figure.
        and (box.bottom - box.top > 1 or box.right - box.left < (page.right - page.left) / 2)
    ]
    if not drawn:
        return None
    area = _union(drawn)
    reach = _grown(area, _LABEL_REACH)
    labels = (Box(x.left, x.y - x.size, x.right, x.y) for x, _ in above if x.y > ceiling)
    area = _union([area, *(label for label in labels if _area(_within(label, reach)))])
    return _within(_grown(area, _PADDING), Box(page.left, ceiling, page.right, floor))


def _is_prose(paragraph: Paragraph, body: float) -> bool:
    first = paragraph.lines[0]
    is_long = len(paragraph.lines) > 1 and len(first.text) >= _MIN_PROSE_LINE
    is_text = is_long and first.size >= _MIN_PROSE_SIZE * body and not first.has_wide_gap
    return is_text or bool(_CAPTION.match(first.text))


def _bounds(
    objects: Iterator[Any], kinds: tuple[int, ...], outer: pypdfium2.PdfMatrix, depth: int
) -> Iterator[tuple[int, tuple[float, ...]]]:
    bounds = [ctypes.c_float() for _ in range(4)]
    for item in objects:
        kind = pdfium.FPDFPageObj_GetType(item)
        if kind == pdfium.FPDF_PAGEOBJ_FORM and depth:
            count = pdfium.FPDFFormObj_CountObjects(item)
            inner = (pdfium.FPDFFormObj_GetObject(item, index) for index in range(count))
            yield from _bounds(inner, kinds, object_matrix(item).multiply(outer), depth - 1)
        elif kind in kinds and pdfium.FPDFPageObj_GetBounds(item, *bounds):
            yield kind, outer.on_rect(*(bound.value for bound in bounds))


def _origin(number: int, box: Box, page: Box) -> str:
    sides = (box.left - page.left, box.top - page.top, box.right - page.left, box.bottom - page.top)
    return Scheme.PDF.origin(",".join([str(number), *(f"{side:.0f}" for side in sides)]))


def _is_below(line: Line, box: Box) -> bool:
    return line.y > box.top and line.left < box.right and line.right > box.left


def _is_large(box: Box) -> bool:
    return min(box.right - box.left, box.bottom - box.top) >= _MIN_SIDE


def _is_small(box: Box, page: Box) -> bool:
    return _area(box) < _MAX_LOGO_SHARE * _area(page)


def _rounded(box: Box) -> str:
    return " ".join(f"{side:.0f}" for side in box)


def _area(box: Box) -> float:
    return max(0, box.right - box.left) * max(0, box.bottom - box.top)


def _grown(box: Box, by: float) -> Box:
    return Box(box.left - by, box.top - by, box.right + by, box.bottom + by)


def _within(box: Box, frame: Box) -> Box:
    left, top = max(box.left, frame.left), max(box.top, frame.top)
    return Box(left, top, min(box.right, frame.right), min(box.bottom, frame.bottom))


def _union(boxes: Iterable[Box]) -> Box:
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return Box(min(lefts), min(tops), max(rights), max(bottoms))
