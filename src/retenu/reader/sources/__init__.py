"""Turns the bytes of a source into a document. One module and one line of KINDS per kind."""

from importlib import import_module
from typing import NamedTuple

from retenu.reader.sources import sniff
from retenu.reader.sources.finish import finish
from retenu.reader.sources.raw import Raw
from retenu.reader.sources.refusal import refusal
from retenu.spool.card import Document
from retenu.system.errors import Failure


class Kind(NamedTuple):
    """`module` has a function `read_<module>`, and is imported when first needed."""

    module: str
    suffix: str
    matches: sniff.Test


# The first that matches wins.
KINDS = (
    Kind("pdf", ".pdf", sniff.is_pdf),
    Kind("epub", ".epub", sniff.has_part(r"META-INF/container\.xml")),
    Kind("docx", ".docx", sniff.has_part(r"word/document\w*\.xml")),
    Kind("pptx", ".pptx", sniff.has_part(r"ppt/presentation\.xml")),
    Kind("xlsx", ".xlsx", sniff.has_part(r"xl/workbook\.xml")),
    Kind("opendocument", ".odt", sniff.is_opendocument("text")),
    Kind("opendocument", ".odp", sniff.is_opendocument("presentation")),
    Kind("opendocument", ".ods", sniff.is_opendocument("spreadsheet")),
    Kind("rtf", ".rtf", sniff.is_rtf),
    *(Kind("image", suffix, sniff.starts_with(it)) for suffix, it in sniff.IMAGES.items()),
    *(Kind("speech", suffix, sniff.starts_with(it)) for suffix, it in sniff.RECORDINGS.items()),
    Kind("captions", ".vtt", sniff.is_vtt),
    Kind("mhtml", ".mhtml", sniff.is_mhtml),
    Kind("mail", ".eml", sniff.is_mail),
    Kind("captions", ".srt", sniff.is_srt),
    Kind("page", ".html", sniff.is_html),
    Kind("text", ".txt", sniff.is_plain),
)


def read(raw: Raw) -> tuple[Document, str]:
    """The document, and the suffix under which to keep its bytes."""
    try:
        sample = sniff.Sample(raw)
        if not sample.head.strip():
            raise Failure("empty", "the file is empty")
        kind = next((kind for kind in KINDS if kind.matches(sample)), None)
        if kind is None:
            raise refusal(sample)
        if raw.video and kind.module not in ("captions", "speech"):
            raise Failure("corrupt", "the site sent neither captions nor sound for the video")
        reader = getattr(import_module(f"{__name__}.{kind.module}"), f"read_{kind.module}")
        raw.file.seek(0)
        return finish(reader(raw), raw), kind.suffix
    except (Failure, MemoryError, ImportError):
        raise
    except Exception as error:  # each parser has its own, and raises built-in ones too
        raise Failure("corrupt", f"{type(error).__name__}: {error}") from error


def warm_up() -> None:
    """Load the common kinds once, before the fork."""
    for name in ("html", "page", "pdf", "text"):
        module = import_module(f"{__name__}.{name}")
        if hasattr(module, "warm_up"):
            module.warm_up()
