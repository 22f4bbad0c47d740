"""Read a PDF: its text as Markdown, with a mark where each page begins."""

import os
import re
from contextlib import closing, suppress
from itertools import islice

import pypdfium2  # type: ignore[import-untyped]
from pypdfium2 import raw as pdfium

from retenu.reader.detour import Detour
from retenu.reader.sources import ocr
from retenu.reader.sources.clean_text import field
from retenu.reader.sources.input import Raw, check_length
from retenu.reader.sources.pdf import headings, metadata
from retenu.reader.sources.pdf.columns import to_lines
from retenu.reader.sources.pdf.glyphs import read_pieces
from retenu.reader.sources.pdf.line import MAX_PAGES, Page, body_size
from retenu.reader.sources.pdf.margins import strip_margins
from retenu.reader.sources.pdf.paragraphs import group_paragraphs
from retenu.reader.sources.pdf.render import format_page_numbers, to_markdown
from retenu.reader.sources.pdf.scans import is_scan, read_scans
from retenu.spool.card import Document
from retenu.system.errors import Code, Failure
from retenu.text.markdown import plain

_TAIL_BYTES = 1_000_000
_OBJECT = re.compile(rb"\d \d{1,5} obj\b")
_ENCRYPTION_ERRORS = (pdfium.FPDF_ERR_PASSWORD, pdfium.FPDF_ERR_SECURITY)
_MAX_BOOKMARKS = 20_000


def read_pdf(raw: Raw) -> Document | Detour:
    with closing(_open(raw)) as pdf:
        if len(pdf) > MAX_PAGES:
            raise Failure(Code.TOO_LARGE, f"it has {len(pdf):,} pages; the limit is {MAX_PAGES:,}")
        pages, scans, broken = _read_pages(pdf)
        if (detour := ocr.detour_if_slow(len(scans), raw)) and ocr.languages():
            return detour
        unread = read_scans(pdf, scans, is_all_scanned=not any(page.lines for page in pages))
        outline, fields = _outline(pdf), _metadata(pdf)
    if broken:
        unread.append(f"{format_page_numbers(broken)}, damaged")
    body = body_size(line for page in pages + scans for line in page.lines)
    pages = sorted(pages + scans, key=lambda page: page.number)
    strip_margins(pages, body)
    if not (paragraphs := group_paragraphs(pages)):
        if broken:
            raise Failure(Code.CORRUPT, f"PDFium cannot load {format_page_numbers(broken)}")
        raise Failure(Code.EMPTY, "the PDF has no text")
    headings.mark_headings(paragraphs, outline, body)
    text, marks = to_markdown(paragraphs)
    printed_title = re.search(r"^# (.+)", text, re.M)
    return Document(
        kind="document",
        text=text,
        title=metadata.title(fields) or (field(plain(printed_title[1])) if printed_title else ""),
        author=metadata.author(fields),
        # A scan's creation date is that of the scanning, not of the text.
        published=metadata.created(fields) if len(scans) < len(pages) else None,
        marks=marks,
        unread=tuple(unread),
    )


def _open(raw: Raw) -> pypdfium2.PdfDocument:
    try:
        pdf = pypdfium2.PdfDocument(raw.file)
    except pypdfium2.PdfiumError as error:
        raise Failure(
            Code.ENCRYPTED if error.err_code in _ENCRYPTION_ERRORS else Code.CORRUPT, str(error)
        ) from error
    # PDFium would silently read what is left of a truncated file.
    if _is_truncated(raw):
        pdf.close()
        raise Failure(Code.CORRUPT, "the PDF stops before its end: it was not copied in full")
    return pdf


def _is_truncated(raw: Raw) -> bool:
    """Whether the final end marker is missing.

    One with objects after it only closes an earlier revision or a first-page index.
    """
    raw.file.seek(max(0, raw.file.seek(0, os.SEEK_END) - _TAIL_BYTES))
    tail = raw.file.read()
    end = max(tail.rfind(b"%%EOF"), tail.rfind(b"startxref"))
    return end < 0 or bool(_OBJECT.search(tail, end))


def _read_pages(pdf: pypdfium2.PdfDocument) -> tuple[list[Page], list[Page], list[int]]:
    """The pages of text, those that are pictures, and the numbers of those that do not load."""
    pages: list[Page] = []
    scans: list[Page] = []
    broken, length = [], 0
    for number in range(1, len(pdf) + 1):
        try:
            with closing(pdf[number - 1]) as source:
                page = Page(number, source.get_height(), to_lines(read_pieces(source)))
                (scans if is_scan(source, page) else pages).append(page)
        except pypdfium2.PdfiumError:
            broken.append(number)
            continue
        length += sum(len(line.text) for line in page.lines)
        check_length(length)
    return pages, scans, broken


def _outline(pdf: pypdfium2.PdfDocument) -> headings.Outline:
    outline: headings.Outline = {}
    for bookmark in islice(pdf.get_toc(), _MAX_BOOKMARKS):
        with suppress(UnicodeError):
            if (target := bookmark.get_dest()) and (index := target.get_index()) is not None:
                outline[index + 1, headings.key(field(bookmark.get_title()))] = bookmark.level
    return outline


def _metadata(pdf: pypdfium2.PdfDocument) -> dict[str, str]:
    fields = {}
    for name in ("Title", "Author", "Creator", "Producer", "CreationDate"):
        with suppress(UnicodeError):
            fields[name] = pdf.get_metadata_value(name)
    return fields
