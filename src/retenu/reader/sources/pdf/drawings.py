"""Find the straight lines of a page: they rule its tables, and strike out its text."""

import ctypes
import math
from collections.abc import Iterator
from itertools import pairwise
from typing import Any, NamedTuple

import pypdfium2  # type: ignore[import-untyped]
from pypdfium2 import raw as pdfium

_MAX_THICKNESS = 3  # points
_MAX_SEGMENTS = 1_000  # a longer path is a picture
_MAX_NESTING = 8


class Box(NamedTuple):
    """In the coordinates of `Line`."""

    left: float
    top: float
    right: float
    bottom: float


class Rule(NamedTuple):
    """A horizontal line is `at` a y and runs from one x to another, and a vertical one likewise."""

    at: float
    start: float
    end: float


class Axes:
    """Turns a page's coordinates into those of text that runs at `angle`."""

    def __init__(self, page_box: tuple[float, ...], angle: float) -> None:
        self.cos, self.sin = math.cos(angle), math.sin(angle)
        self.direction = round(angle / (math.pi / 4)) % 8  # in steps of 45°
        self._top = min(x * self.sin - y * self.cos for x in page_box[::2] for y in page_box[1::2])

    def point(self, x: float, y: float) -> tuple[float, float]:
        return x * self.cos + y * self.sin, x * self.sin - y * self.cos - self._top

    def box(self, x0: float, y0: float, x1: float, y1: float) -> Box:
        (x0, y0), (x1, y1) = self.point(x0, y0), self.point(x1, y1)
        return Box(min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1))


def upright_axes(page: pypdfium2.PdfPage) -> Axes:
    return Axes(page.get_cropbox(), math.radians(page.get_rotation()))


def read_rules(page: pypdfium2.PdfPage) -> tuple[list[Rule], list[Rule]]:
    """The horizontal rules and the vertical ones, each sorted."""
    axes, horizontal, vertical = upright_axes(page), [], []
    count = pdfium.FPDFPage_CountObjects(page.raw)
    objects = (pdfium.FPDFPage_GetObject(page.raw, index) for index in range(count))
    for corners in _strokes(objects, pypdfium2.PdfMatrix(), _MAX_NESTING):
        left, top, right, bottom = axes.box(*corners)
        if bottom - top <= _MAX_THICKNESS < right - left:
            horizontal.append(Rule((top + bottom) / 2, left, right))
        elif right - left <= _MAX_THICKNESS < bottom - top:
            vertical.append(Rule((left + right) / 2, top, bottom))
    return sorted(horizontal), sorted(vertical)


def _strokes(
    objects: Iterator[Any], outer: pypdfium2.PdfMatrix, depth: int
) -> Iterator[tuple[float, ...]]:
    """Two opposite corners of each filled shape, and the ends of each stroked segment."""
    bounds = [ctypes.c_float() for _ in range(4)]
    fill, stroke = ctypes.c_int(), ctypes.c_int()
    for item in objects:
        kind = pdfium.FPDFPageObj_GetType(item)
        if kind == pdfium.FPDF_PAGEOBJ_FORM and depth:
            count = pdfium.FPDFFormObj_CountObjects(item)
            inner = (pdfium.FPDFFormObj_GetObject(item, index) for index in range(count))
            yield from _strokes(inner, object_matrix(item).multiply(outer), depth - 1)
        elif kind == pdfium.FPDF_PAGEOBJ_PATH:
            pdfium.FPDFPath_GetDrawMode(item, fill, stroke)
            if stroke.value:
                yield from _segments(item, object_matrix(item).multiply(outer))
            elif fill.value and pdfium.FPDFPageObj_GetBounds(item, *bounds):
                yield outer.on_rect(*(bound.value for bound in bounds))


def _segments(path: Any, matrix: pypdfium2.PdfMatrix) -> Iterator[tuple[float, ...]]:
    if (count := pdfium.FPDFPath_CountSegments(path)) > _MAX_SEGMENTS:
        return
    x, y, points = ctypes.c_float(), ctypes.c_float(), []
    for index in range(count):
        segment = pdfium.FPDFPath_GetPathSegment(path, index)
        pdfium.FPDFPathSegment_GetPoint(segment, x, y)
        points.append((matrix.on_point(x.value, y.value), pdfium.FPDFPathSegment_GetType(segment)))
    for (start, _), (end, kind) in pairwise(points):
        if kind == pdfium.FPDF_SEGMENT_LINETO:
            yield *start, *end


def object_matrix(item: Any) -> pypdfium2.PdfMatrix:
    matrix = pdfium.FS_MATRIX()
    pdfium.FPDFPageObj_GetMatrix(item, matrix)
    return pypdfium2.PdfMatrix.from_raw(matrix)
