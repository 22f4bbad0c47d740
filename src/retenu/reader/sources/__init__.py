"""Turn the bytes of a source into a document.

A new kind of source takes a module, a function in `lazy_readers` and a line in `KINDS`.
"""

from collections.abc import Callable
from typing import NamedTuple

from retenu.reader.detour import Detour
from retenu.reader.sources import lazy_readers, sniff
from retenu.reader.sources.finalise import finish
from retenu.reader.sources.input import Raw
from retenu.reader.sources.unsupported import refusal
from retenu.spool.card import Document
from retenu.system.errors import Code, Failure


class Kind(NamedTuple):
    read: Callable[[Raw], Document | Detour]
    suffix: str  # under which the source's bytes are archived
    matches: sniff.Test


# Kinds are tried in order, and the first that matches is used.
KINDS = (
    Kind(lazy_readers.pdf, ".pdf", sniff.is_pdf),
    Kind(lazy_readers.epub, ".epub", sniff.has_part(r"META-INF/container\.xml")),
    Kind(lazy_readers.docx, ".docx", sniff.has_part(r"word/document\w*\.xml")),
    Kind(lazy_readers.pptx, ".pptx", sniff.has_part(r"ppt/presentation\.xml")),
    Kind(lazy_readers.xlsx, ".xlsx", sniff.has_part(r"xl/workbook\.xml")),
    Kind(lazy_readers.opendocument, ".odt", sniff.is_opendocument("text")),
    Kind(lazy_readers.opendocument, ".odp", sniff.is_opendocument("presentation")),
    Kind(lazy_readers.opendocument, ".ods", sniff.is_opendocument("spreadsheet")),
    Kind(lazy_readers.rtf, ".rtf", sniff.is_rtf),
    *(
        Kind(lazy_readers.image, suffix, sniff.starts_with(signature))
        for suffix, signature in sniff.IMAGES.items()
    ),
    *(
        Kind(lazy_readers.speech, suffix, sniff.starts_with(signature))
        for suffix, signature in sniff.RECORDINGS.items()
    ),
    Kind(lazy_readers.captions, ".vtt", sniff.is_vtt),
    Kind(lazy_readers.mhtml, ".mhtml", sniff.is_mhtml),
    Kind(lazy_readers.mail, ".eml", sniff.is_mail),
    Kind(lazy_readers.captions, ".srt", sniff.is_srt),
    Kind(lazy_readers.page, ".html", sniff.is_html),
    Kind(lazy_readers.text, ".txt", sniff.is_plain),
)


def read(raw: Raw) -> tuple[Document, str] | Detour:
    """The document, and the suffix under which to keep its bytes."""
    try:
        sample = sniff.Sample(raw)
        if not sample.head.strip():
            raise Failure(Code.EMPTY, "the file is empty")
        kind = next((kind for kind in KINDS if kind.matches(sample)), None)
        if kind is None:
            raise refusal(sample)
        if raw.video and kind.read not in (lazy_readers.captions, lazy_readers.speech):
            raise Failure(Code.CORRUPT, "the site sent neither captions nor sound for the video")
        raw.file.seek(0)
        found = kind.read(raw)
        if isinstance(found, Detour):
            return found
        return finish(found, raw, is_picture=kind.suffix in sniff.IMAGES), kind.suffix
    except (Failure, MemoryError, ImportError):
        raise
    # Each parser has its own exceptions, and raises built-in ones on bad input too.
    except Exception as error:
        raise Failure(Code.CORRUPT, f"{type(error).__name__}: {error}") from error


def warm_up() -> None:
    """Import the readers of the common kinds before the fork, so that no child has to."""
    import retenu.reader.sources.pdf.read
    import retenu.reader.sources.text
    import retenu.reader.sources.web.video_page  # noqa: F401
    from retenu.reader.sources.web.read import warm_up as warm_up_html

    warm_up_html()
