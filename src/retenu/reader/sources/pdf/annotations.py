"""Read what lies over a page's text: the values of a form, typed text, and strike-outs."""

import ctypes
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

import pypdfium2  # type: ignore[import-untyped]
from pypdfium2 import raw as pdfium

from retenu.reader.sources.clean_text import collapse_spaces
from retenu.reader.sources.pdf.drawings import Axes, Box, upright_axes

CHECKED, UNCHECKED = "[x]", "[ ]"
_HIDDEN = pdfium.FPDF_ANNOT_FLAG_HIDDEN | pdfium.FPDF_ANNOT_FLAG_NOVIEW
_PASSWORD = 1 << 13  # a flag of text fields


@dataclass(frozen=True)
class Field:
    name: str
    value: str
    box: Box


@dataclass
class Annotations:
    fields: list[Field] = field(default_factory=list)
    struck: list[Box] = field(default_factory=list)


def read_annotations(page: pypdfium2.PdfPage) -> Annotations:
    found, axes, rect = Annotations(), upright_axes(page), pdfium.FS_RECTF()
    for index in range(pdfium.FPDFPage_GetAnnotCount(page.raw)):
        annotation = pdfium.FPDFPage_GetAnnot(page.raw, index)
        kind, name, value = pdfium.FPDFAnnot_GetSubtype(annotation), "", ""
        is_shown = not pdfium.FPDFAnnot_GetFlags(annotation) & _HIDDEN
        if is_shown and pdfium.FPDFAnnot_GetRect(annotation, rect):
            box = axes.box(rect.left, rect.bottom, rect.right, rect.top)
            if kind == pdfium.FPDF_ANNOT_STRIKEOUT:
                found.struck += list(_marked_boxes(annotation, axes)) or [box]
            elif kind == pdfium.FPDF_ANNOT_FREETEXT:
                value = _entry(annotation, b"Contents")
            elif kind == pdfium.FPDF_ANNOT_WIDGET:
                name, value = _name_and_value(page.formenv, annotation)
            if value:
                found.fields.append(Field(name, value, box))
        pdfium.FPDFPage_CloseAnnot(annotation)
    return found


def _marked_boxes(annotation: Any, axes: Axes) -> Iterator[Box]:
    quad = pdfium.FS_QUADPOINTSF()
    for index in range(pdfium.FPDFAnnot_CountAttachmentPoints(annotation)):
        pdfium.FPDFAnnot_GetAttachmentPoints(annotation, index, quad)
        xs, ys = (quad.x1, quad.x2, quad.x3, quad.x4), (quad.y1, quad.y2, quad.y3, quad.y4)
        yield axes.box(min(xs), min(ys), max(xs), max(ys))


def _name_and_value(form: Any, widget: Any) -> tuple[str, str]:
    # PDFium searches the whole form at each question, so a field that is complete is not asked for.
    if _entry(widget, b"FT") == "Tx" and not pdfium.FPDFAnnot_HasKey(widget, b"Parent"):
        flags = ctypes.c_float()
        pdfium.FPDFAnnot_GetNumberValue(widget, b"Ff", flags)
        value = "" if int(flags.value) & _PASSWORD else _entry(widget, b"V")
        return _entry(widget, b"TU") or _entry(widget, b"T"), value
    kind = pdfium.FPDFAnnot_GetFormFieldType(form, widget) if form else -1
    # Programs that merge PDFs often keep the widgets and lose the form that lists them.
    if kind < 0:
        state = _entry(widget, b"AS")
        tick = UNCHECKED if state == "Off" else CHECKED
        return _entry(widget, b"T"), tick if state else _entry(widget, b"V")
    name = _string(pdfium.FPDFAnnot_GetFormFieldAlternateName, form, widget)
    name = name or _string(pdfium.FPDFAnnot_GetFormFieldName, form, widget)
    if kind in (pdfium.FPDF_FORMFIELD_CHECKBOX, pdfium.FPDF_FORMFIELD_RADIOBUTTON):
        return name, CHECKED if pdfium.FPDFAnnot_IsChecked(form, widget) else UNCHECKED
    if pdfium.FPDFAnnot_GetFormFieldFlags(form, widget) & _PASSWORD:
        return name, ""
    chosen = ", ".join(
        _string(pdfium.FPDFAnnot_GetOptionLabel, form, widget, index)
        for index in range(pdfium.FPDFAnnot_GetOptionCount(form, widget))
        if pdfium.FPDFAnnot_IsOptionSelected(form, widget, index)
    )
    return name, chosen or _string(pdfium.FPDFAnnot_GetFormFieldValue, form, widget)


def _entry(annotation: Any, key: bytes) -> str:
    return _string(pdfium.FPDFAnnot_GetStringValue, annotation, key)


def _string(getter: Callable[..., int], *arguments: Any) -> str:
    """Call one of PDFium's functions that give a length first, then fill a UTF-16 buffer."""
    length = getter(*arguments, None, 0)
    buffer = (ctypes.c_ushort * (length // 2))()
    getter(*arguments, buffer, length)
    return collapse_spaces(bytes(buffer)[:-2].decode("utf-16-le", "ignore"))
