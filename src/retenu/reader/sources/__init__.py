"""Scheduler the bytes of a source into a document. One module and one line of KINDS per kind."""

from importlib import import_module
from typing import NamedTuple

from retenu.reader.detour import Detour
from retenu.reader.sources import sniff
from retenu.reader.sources.finalise import finish
from retenu.reader.sources.input import Raw
from retenu.reader.sources.unsupported import refusal
from retenu.spool.card import Document
from retenu.system.errors import Code, Failure


class Kind(NamedTuple):
    """`module` is imported when first needed."""

    module: str
    function: str
    suffix: str
    matches: sniff.Test


# The first that matches wins.
KINDS = (
    Kind("pdf.read", "read_pdf", ".pdf", sniff.is_pdf),
    Kind("epub", "read_epub", ".epub", sniff.has_part(r"META-INF/container\.xml")),
    Kind("office.docx", "read_docx", ".docx", sniff.has_part(r"word/document\w*\.xml")),
    Kind("office.pptx", "read_pptx", ".pptx", sniff.has_part(r"ppt/presentation\.xml")),
    Kind("office.xlsx", "read_xlsx", ".xlsx", sniff.has_part(r"xl/workbook\.xml")),
    Kind("office.opendocument", "read_opendocument", ".odt", sniff.is_opendocument("text")),
    Kind("office.opendocument", "read_opendocument", ".odp", sniff.is_opendocument("presentation")),
    Kind("office.opendocument", "read_opendocument", ".ods", sniff.is_opendocument("spreadsheet")),
    Kind("office.rtf", "read_rtf", ".rtf", sniff.is_rtf),
    *(
        Kind("image", "read_image", suffix, sniff.starts_with(it))
        for suffix, it in sniff.IMAGES.items()
    ),
    *(
        Kind("speech.transcribe", "read_speech", suffix, sniff.starts_with(it))
        for suffix, it in sniff.RECORDINGS.items()
    ),
    Kind("speech.captions", "read_captions", ".vtt", sniff.is_vtt),
    Kind("web.mhtml", "read_mhtml", ".mhtml", sniff.is_mhtml),
    Kind("mail", "read_mail", ".eml", sniff.is_mail),
    Kind("speech.captions", "read_captions", ".srt", sniff.is_srt),
    Kind("web.video_page", "read_page", ".html", sniff.is_html),
    Kind("text", "read_text", ".txt", sniff.is_plain),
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
        if raw.video and not kind.module.startswith("speech."):
            raise Failure(Code.CORRUPT, "the site sent neither captions nor sound for the video")
        reader = getattr(import_module(f"{__name__}.{kind.module}"), kind.function)
        raw.file.seek(0)
        found = reader(raw)
        return found if isinstance(found, Detour) else (finish(found, raw), kind.suffix)
    except (Failure, MemoryError, ImportError):
        raise
    except Exception as error:  # each parser has its own, and raises built-in ones too
        raise Failure(Code.CORRUPT, f"{type(error).__name__}: {error}") from error


def warm_up() -> None:
    """Load the common kinds once, before the fork."""
    for name in ("web.read", "web.video_page", "pdf.read", "text"):
        module = import_module(f"{__name__}.{name}")
        if hasattr(module, "warm_up"):
            module.warm_up()
