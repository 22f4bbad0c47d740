"""Decides whether a source's own file is kept beside its copy, and under which suffix."""

from retenu.filer.note.compose import Note
from retenu.system import untrusted_files

PDF = ".pdf"
# No note application runs these or reads them as notes.
DOCUMENT_SUFFIXES = (
    *(PDF, ".docx", ".pptx", ".xlsx", ".odt", ".odp", ".ods", ".rtf", ".epub", ".eml"),
    *(".png", ".jpg", ".jpeg", ".gif", ".tif", ".tiff", ".bmp", ".webp"),
)
_PDF_SIGNATURE = b"%PDF-"


def document_suffix(note: Note) -> str | None:
    """None unless the source is a document. A PDF is known by its content, whatever its name."""
    if not note.original or note.card.document.kind != "document":
        return None
    with untrusted_files.open_regular(note.original) as file:
        return PDF if file.read(len(_PDF_SIGNATURE)) == _PDF_SIGNATURE else note.original.suffix
