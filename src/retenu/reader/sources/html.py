"""Read a web page: its main text as Markdown, and what it says of itself."""

import io

import trafilatura

from retenu.reader.sources.raw import Raw
from retenu.spool.card import Document
from retenu.system.errors import Failure


def read_html(raw: Raw) -> Document:
    data = raw.read()
    text = trafilatura.extract(data, output_format="markdown", include_comments=False)
    if not text:
        raise Failure("empty", "the page has no text")
    return Document(kind="page", text=text, title=trafilatura.extract_metadata(data).title or "")


def warm_up() -> None:
    """Pay for lazy imports once, before the fork."""
    read_html(Raw(io.BytesIO(b"<html><body><article><p>Bees dance.</p></article></body></html>")))
