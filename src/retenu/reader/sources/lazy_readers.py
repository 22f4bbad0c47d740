"""One function for each reader, which imports it on first use.

The parsers' libraries are slow to import, and a deposit needs only one of them.
"""

from retenu.reader.detour import Detour
from retenu.reader.sources.input import Raw
from retenu.spool.card import Document


def pdf(raw: Raw) -> Document | Detour:
    from retenu.reader.sources.pdf.read import read_pdf

    return read_pdf(raw)


def epub(raw: Raw) -> Document:
    from retenu.reader.sources.epub import read_epub

    return read_epub(raw)


def docx(raw: Raw) -> Document:
    from retenu.reader.sources.office.docx import read_docx

    return read_docx(raw)


def pptx(raw: Raw) -> Document:
    from retenu.reader.sources.office.pptx import read_pptx

    return read_pptx(raw)


def xlsx(raw: Raw) -> Document:
    from retenu.reader.sources.office.xlsx import read_xlsx

    return read_xlsx(raw)


def opendocument(raw: Raw) -> Document:
    from retenu.reader.sources.office.opendocument import read_opendocument

    return read_opendocument(raw)


def rtf(raw: Raw) -> Document:
    from retenu.reader.sources.office.rtf import read_rtf

    return read_rtf(raw)


def image(raw: Raw) -> Document | Detour:
    from retenu.reader.sources.image import read_image

    return read_image(raw)


def speech(raw: Raw) -> Document | Detour:
    from retenu.reader.sources.speech.transcribe import read_speech

    return read_speech(raw)


def captions(raw: Raw) -> Document:
    from retenu.reader.sources.speech.captions import read_captions

    return read_captions(raw)


def mhtml(raw: Raw) -> Document:
    from retenu.reader.sources.web.mhtml import read_mhtml

    return read_mhtml(raw)


def mail(raw: Raw) -> Document:
    from retenu.reader.sources.mail import read_mail

    return read_mail(raw)


def page(raw: Raw) -> Document | Detour:
    from retenu.reader.sources.web.video_page import read_page

    return read_page(raw)


def text(raw: Raw) -> Document:
    from retenu.reader.sources.text import read_text

    return read_text(raw)
