"""Read a PDF: its text as Markdown, with a mark where each page begins."""

import pypdfium2  # type: ignore[import-untyped]

from retenu.reader.sources.raw import Raw
from retenu.spool.card import Document, Mark
from retenu.system.errors import Failure


def read_pdf(raw: Raw) -> Document:
    try:
        pdf = pypdfium2.PdfDocument(raw.file)
    except pypdfium2.PdfiumError as error:
        raise Failure("encrypted" if "password" in str(error) else "corrupt", str(error)) from error
    text, marks = "", []
    for number, page in enumerate(pdf, 1):
        if words := page.get_textpage().get_text_range().replace("\ufffe", "").split():
            marks.append(Mark(offset=len(text), unit="page", value=number))
            text += " ".join(words) + "\n\n"
    if not text:
        raise Failure("empty", "the PDF has no text")
    title = pdf.get_metadata_value("Title")[:300]
    return Document(kind="document", text=text.strip(), title=title, marks=tuple(marks))
