"""The last step for every document: normalise its text, and fill in its title and language."""

import re
import textwrap
import unicodedata
from itertools import pairwise
from urllib.parse import urlsplit

from retenu.reader.language import detect
from retenu.reader.sources.clean_text import field
from retenu.reader.sources.input import Raw, check_length
from retenu.reader.sources.sniff import file_name
from retenu.spool.card import Document, Mark
from retenu.system.errors import Code, Failure
from retenu.text.markdown import headings

_FORBIDDEN = re.compile("[\0\r\ud800-\udfff]")
_EXTENSION = re.compile(r"(?<=.)\.[a-zA-Z][a-zA-Z0-9]{1,7}$")


def finish(document: Document, raw: Raw) -> Document:
    check_length(len(document.text))
    text, marks = _normalise(document.text, document.marks)
    if not text.strip():
        raise Failure(Code.EMPTY, "there is no text in it")
    changes = {
        "text": text,
        "marks": marks,
        "title": field(document.title)
        or _first_heading(text)
        or _file_or_host_name(raw)
        or _first_words(text),
        "author": field(document.author or "") or None,
        "lang": document.lang or detect(text),
    }
    return document.model_copy(update=changes)


def _normalise(text: str, marks: tuple[Mark, ...]) -> tuple[str, tuple[Mark, ...]]:
    """Normalise the text between marks piece by piece, so that the marks can be moved with it."""
    if not _FORBIDDEN.search(text) and unicodedata.is_normalized("NFC", text):
        return text, marks
    pieces, starts = [], [0]
    for start, end in pairwise([0, *(mark.offset for mark in marks), len(text)]):
        piece = _FORBIDDEN.sub("", re.sub("\r\n?", "\n", text[start:end]))
        pieces.append(unicodedata.normalize("NFC", piece))
        starts.append(starts[-1] + len(pieces[-1]))
    moved = zip(marks, starts[1:-1], strict=True)
    return "".join(pieces), tuple(
        mark.model_copy(update={"offset": offset}) for mark, offset in moved
    )


def _first_heading(text: str) -> str:
    found = headings(text[:5_000])
    return field(found[0].title) if found else ""


def _file_or_host_name(raw: Raw) -> str:
    stem = field(_EXTENSION.sub("", file_name(raw)))
    return stem or field(urlsplit(raw.url or "").hostname or "")


def _first_words(text: str) -> str:
    return field(textwrap.shorten(text.strip()[:500].partition("\n")[0], 60, placeholder="…"))
