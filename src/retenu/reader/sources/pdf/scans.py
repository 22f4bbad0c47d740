"""Find the pages whose text is only a picture, and read them by OCR."""

import re
from contextlib import closing

import pypdfium2  # type: ignore[import-untyped]
from pypdfium2 import raw as pdfium

from retenu.reader.sources import ocr
from retenu.reader.sources.pdf.line import Page
from retenu.reader.sources.pdf.render import format_page_numbers
from retenu.system.errors import Code, Failure

_UNMAPPED = re.compile("[\ue000-\uf8ff\ufffd]")
_MAX_STAMP_LENGTH = 120  # characters that a scanner or an archive may print over a scan
_MAX_STAMP_FONT_SIZE = 14
# A page with more shapes than this and no text may have its letters drawn as curves.
_OUTLINED_LETTERS = 100
_PIXELS_PER_POINT = 300 / 72


def is_scan(source: pypdfium2.PdfPage, page: Page) -> bool:
    text = "".join(line.text for line in page.lines)
    # The font does not map its glyphs to Unicode, so only OCR can read the page.
    if len(_UNMAPPED.findall(text)) > len(text) / 2:
        page.lines = []
        return True
    if len(text) > _MAX_STAMP_LENGTH or any(
        line.size > _MAX_STAMP_FONT_SIZE for line in page.lines
    ):
        return False
    objects = list(source.get_objects())
    pictures = [o.get_bounds() for o in objects if o.type == pdfium.FPDF_PAGEOBJ_IMAGE]
    if not text:
        return bool(pictures) or len(objects) > _OUTLINED_LETTERS
    covered = sum((right - left) * (top - bottom) for left, bottom, right, top in pictures)
    return bool(covered > 0.6 * source.get_width() * source.get_height())


def read_scans(pdf: pypdfium2.PdfDocument, scans: list[Page], is_all_scanned: bool) -> list[str]:
    """Fill in these pages by OCR, and list those left unread.

    `is_all_scanned` means that no other page has text.
    """
    if not scans:
        return []
    if not (installed := ocr.languages()):
        if is_all_scanned:
            raise Failure(
                Code.MISSING_TOOL, f"the PDF is a scan, and needs Tesseract; {ocr.INSTALL_ADVICE}"
            )
        numbers = format_page_numbers([page.number for page in scans])
        return [f"{numbers}, scanned: reading scans needs Tesseract; {ocr.INSTALL_ADVICE}"]
    unread: dict[str, list[int]] = {}
    for page in scans:
        try:
            _recognise(pdf, page, installed)
            reason = ocr.UNCLEAR if page.has_unclear_text else ""
            reason = reason if page.lines else "where no text was recognised"
        except Failure as failure:
            if is_all_scanned and page is scans[-1] and not any(scan.lines for scan in scans):
                raise
            reason = failure.message
        if reason:
            unread.setdefault(reason, []).append(page.number)
    return [f"{format_page_numbers(numbers)}, {reason}" for reason, numbers in unread.items()][:10]


def _recognise(pdf: pypdfium2.PdfDocument, page: Page, installed: list[str]) -> None:
    with closing(pdf[page.number - 1]) as source:
        scale = min(_PIXELS_PER_POINT, ocr.LONGEST_SIDE / max(*source.get_size(), 1))
        picture = source.render(scale=scale, grayscale=True).to_pil()
    lines, page.has_unclear_text = ocr.recognise(picture, installed)
    if sum(len(line.text) for line in lines) > sum(len(line.text) for line in page.lines) * 1.2:
        page.lines, page.height = lines, picture.height
