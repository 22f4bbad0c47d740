"""A note's kind and site, by which notes can be filtered. A change here outdates the index."""

import re
from enum import StrEnum, auto
from pathlib import PurePath

from retenu.records.outcome import Outcome

_SITE = re.compile(r"https?://(?:[^/?#]*@)?(?:www\.)?(\[[0-9a-f:.]+\]|[^/?#:<>\s]{1,253})")


class Kind(StrEnum):
    PAGE = auto()
    PDF = auto()
    DOCUMENT = auto()
    BOOK = auto()
    MAIL = auto()
    PICTURE = auto()
    RECORDING = auto()
    TEXT = auto()


_SUFFIXES = {
    Kind.PAGE: "html htm xhtml mhtml mht",
    Kind.PDF: "pdf",
    Kind.BOOK: "epub",
    Kind.MAIL: "eml",
    Kind.PICTURE: "png jpg jpeg gif webp bmp tif tiff heic",
    Kind.RECORDING: "mp3 m4a wav ogg opus flac aac mp4 m4v mkv mov avi webm srt vtt",
    Kind.TEXT: "txt md markdown",
}
_KIND_BY_SUFFIX = {f".{each}": kind for kind, names in _SUFFIXES.items() for each in names.split()}


def kind_of(note: Outcome) -> Kind:
    """Told from the ledger's row, since reading every note's card would be slow."""
    if note.is_web_page:
        return Kind.PAGE
    original = next((name for name in note.files if name.startswith("original")), None)
    if not original:  # only a linked recording is filed without its original
        return Kind.RECORDING if note.url else Kind.DOCUMENT
    return _KIND_BY_SUFFIX.get(PurePath(original).suffix.lower(), Kind.DOCUMENT)


def site_of(note: Outcome) -> str:
    """Empty for a file: the address that a saved page claims does not identify its source."""
    found = _SITE.match((note.url or "").lower())
    return found[1] if found else ""
