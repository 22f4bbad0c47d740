"""Read a PDF: its text as Markdown, with a mark where each page begins."""

import os
import re
from contextlib import closing, suppress
from dataclasses import dataclass
from itertools import islice

import pypdfium2  # type: ignore[import-untyped]
from pypdfium2 import raw as pdfium

from retenu.reader.detour import Detour
from retenu.reader.sources import ocr
from retenu.reader.sources.clean_text import field
from retenu.reader.sources.completeness import missing_text
from retenu.reader.sources.input import Raw, check_length
from retenu.reader.sources.pdf import headings, metadata
from retenu.reader.sources.pdf.annotations import read_annotations
from retenu.reader.sources.pdf.byline import printed_authors
from retenu.reader.sources.pdf.columns import to_lines
from retenu.reader.sources.pdf.drawings import read_rules
from retenu.reader.sources.pdf.figures import Graphics, find_figures, read_graphics
from retenu.reader.sources.pdf.footnotes import link_footnotes
from retenu.reader.sources.pdf.forms import fill_in
from retenu.reader.sources.pdf.glyphs import Glyphs, normalise
from retenu.reader.sources.pdf.line import MAX_PAGES, Line, Page, body_size
from retenu.reader.sources.pdf.margins import strip_margins
from retenu.reader.sources.pdf.paragraphs import Paragraph, group_paragraphs
from retenu.reader.sources.pdf.pieces import read_pieces
from retenu.reader.sources.pdf.render import format_page_numbers, to_markdown
from retenu.reader.sources.pdf.scans import is_scan, read_scans
from retenu.reader.sources.pdf.tables import find_tables
from retenu.spool.card import Document
from retenu.system.errors import Code, Failure
from retenu.text.markdown import plain

_TAIL_BYTES = 1_000_000
_OBJECT = re.compile(rb"\d \d{1,5} obj\b")
_ENCRYPTION_ERRORS = (pdfium.FPDF_ERR_PASSWORD, pdfium.FPDF_ERR_SECURITY)
_NOTE_MARK = re.compile(r"\[\^[\d-]+\]|[*∗⋆†]$|\^\([*∗⋆?]\)")
# A hyphen at a line's end, and the lone letters into which PDFium breaks some words.
_WORD_PARTS = re.compile(r"[\ufffe\x02]|^[!-~](?=\r)", re.M)
_MAX_BOOKMARKS = 20_000


@dataclass
class _Contents:
    pages: list[Page]  # those with text
    scans: list[Page]
    broken: list[int]  # the numbers of the pages that do not load
    plain_texts: list[str]  # each page's text as PDFium gives it, to check ours against
    opening: list[Line]  # the pieces of the first page with text
    graphics: dict[int, Graphics]  # by page number, if pictures are wanted


def read_pdf(raw: Raw) -> Document | Detour:
    with closing(_open(raw)) as pdf:
        if len(pdf) > MAX_PAGES:
            raise Failure(Code.TOO_LARGE, f"it has {len(pdf):,} pages; the limit is {MAX_PAGES:,}")
        contents = _read_pages(pdf, raw.wants_pictures)
        pages, scans, broken = contents.pages, contents.scans, contents.broken
        if (detour := ocr.detour_if_slow(len(scans), raw)) and ocr.languages():
            return detour
        unread = read_scans(pdf, scans, is_all_scanned=not any(page.lines for page in pages))
        outline, fields = _outline(pdf), _metadata(pdf)
        if pdf.get_formtype() == pdfium.FORMTYPE_XFA_FULL:
            unread.append("the fields of an XFA form: print it to PDF from Adobe Reader")
    if broken:
        unread.append(f"{format_page_numbers(broken)}, damaged")
    body = body_size(line for page in pages + scans for line in page.lines)
    pages = sorted(pages + scans, key=lambda page: page.number)
    running = strip_margins(pages, body)
    link_footnotes(pages, body)
    if not (paragraphs := group_paragraphs(pages)):
        if broken:
            raise Failure(Code.CORRUPT, f"PDFium cannot load {format_page_numbers(broken)}")
        raise Failure(Code.EMPTY, "the PDF has no text")
    headings.mark_headings(paragraphs, outline, body)
    starts: list[int] = []
    text, marks = to_markdown(paragraphs, starts)
    # A scan with text is a page, not a figure.
    scanned = {page.number for page in scans if page.lines}
    graphics = {number: each for number, each in contents.graphics.items() if number not in scanned}
    if graphics:
        raw.pictures.extend(find_figures(graphics, paragraphs, [*starts, len(text)], body))
    unread += missing_text(" ".join([text, *running]), "\n".join(contents.plain_texts))
    heading = re.search(r"^# (.+)", text, re.M)
    printed_title = plain(_NOTE_MARK.sub("", heading[1])) if heading else ""
    # There is no `published`: a PDF's dates are those of its export, not of its text.
    return Document(
        kind="document",
        text=text,
        title=metadata.title(fields) or field(printed_title or headings.scanned_title(paragraphs)),
        author=_author(metadata.author(fields, text), paragraphs, contents.opening),
        marks=marks,
        unread=tuple(unread),
    )


def _author(claimed: str | None, paragraphs: list[Paragraph], opening: list[Line]) -> str | None:
    title = next((paragraph for paragraph in paragraphs if paragraph.level == 1), None)
    names = printed_authors(opening, title.lines[-1].y) if title else []
    # A paper's properties often name only the one of its authors who exported it.
    return field(", ".join(names)) if len(names) > (1 if claimed else 0) else claimed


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


def _read_pages(pdf: pypdfium2.PdfDocument, wants_pictures: bool) -> _Contents:
    contents, length = _Contents([], [], [], [], [], {}), 0
    if pdf.get_formtype() != pdfium.FORMTYPE_NONE:
        pdf.init_forms()
    for number in range(1, len(pdf) + 1):
        try:
            with closing(pdf[number - 1]) as source:
                page, pieces, plain_text = _read_page(source, number)
                if wants_pictures:
                    contents.graphics[number] = read_graphics(source, page.lines)
                if is_scan(source, page):
                    contents.scans.append(page)
                else:
                    contents.pages.append(page)
                    contents.plain_texts.append(plain_text)
                    contents.opening = contents.opening or pieces
        except pypdfium2.PdfiumError:
            contents.broken.append(number)
            continue
        length += sum(len(line.text) for line in page.lines)
        check_length(length)
    return contents


def _read_page(source: pypdfium2.PdfPage, number: int) -> tuple[Page, list[Line], str]:
    """The page, its pieces, and its plain text."""
    horizontal, vertical = read_rules(source)
    annotations, height = read_annotations(source), source.get_height()
    with closing(source.get_textpage()) as textpage:
        glyphs = Glyphs(source, textpage)
        pieces = fill_in(read_pieces(glyphs, horizontal, annotations.struck), annotations.fields)
    lines = to_lines(find_tables(pieces, horizontal, vertical, max(height, 1)))
    return Page(number, height, lines), pieces, normalise(_WORD_PARTS.sub("", glyphs.text))


def _outline(pdf: pypdfium2.PdfDocument) -> headings.Outline:
    outline: headings.Outline = {}
    for bookmark in islice(pdf.get_toc(), _MAX_BOOKMARKS):
        with suppress(UnicodeError):
            if (target := bookmark.get_dest()) and (index := target.get_index()) is not None:
                outline[index + 1, headings.key(field(bookmark.get_title()))] = bookmark.level
    return outline


def _metadata(pdf: pypdfium2.PdfDocument) -> dict[str, str]:
    fields = {}
    for name in ("Title", "Author", "Creator", "Producer"):
        with suppress(UnicodeError):
            fields[name] = pdf.get_metadata_value(name)
    return fields
