"""Turns the bytes of a source into a document. One module and one line of KINDS per kind."""

from collections.abc import Callable
from importlib import import_module
from typing import NamedTuple

from retenu.reader.sources import sniff
from retenu.reader.sources.finish import finish
from retenu.reader.sources.raw import Raw
from retenu.spool.card import Document
from retenu.system.errors import Failure


class Kind(NamedTuple):
    """`module` has a function `read_<module>`, and is imported when first needed."""

    module: str
    suffix: str
    matches: Callable[[sniff.Sample], bool]


# The first that matches wins.
KINDS = (
    Kind("pdf", ".pdf", sniff.is_pdf),
    Kind("html", ".html", sniff.is_html),
    Kind("text", ".txt", lambda sample: bool(sample.text)),
)


def read(raw: Raw) -> tuple[Document, str]:
    """The document, and the suffix under which to keep its bytes."""
    try:
        sample = sniff.Sample(raw)
        if not sample.head.strip():
            raise Failure("empty", "the file is empty")
        kind = next((kind for kind in KINDS if kind.matches(sample)), None)
        if kind is None:
            raise Failure("unsupported", "it is not a kind of file that can be read")
        reader = getattr(import_module(f"{__name__}.{kind.module}"), f"read_{kind.module}")
        raw.file.seek(0)
        return finish(reader(raw), raw), kind.suffix
    except (Failure, MemoryError, ImportError):
        raise
    except Exception as error:  # each parser has its own, and raises built-in ones too
        raise Failure("corrupt", f"{type(error).__name__}: {error}") from error


def warm_up() -> None:
    """Load the common kinds once, before the fork."""
    for name in ("html", "pdf", "text"):
        module = import_module(f"{__name__}.{name}")
        if hasattr(module, "warm_up"):
            module.warm_up()
