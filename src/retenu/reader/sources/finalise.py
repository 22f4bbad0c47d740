"""The last step for every document: normalise its text, and check and fill in its metadata."""

import re
import unicodedata
from itertools import pairwise

from retenu.reader.language import choose_language
from retenu.reader.sources.authors import clean_author
from retenu.reader.sources.clean_text import field
from retenu.reader.sources.dates import is_plausible
from retenu.reader.sources.fallback_title import fallback_title
from retenu.reader.sources.input import Raw, check_length
from retenu.reader.sources.pictures import Scheme, picture, placed
from retenu.spool.card import Document, Mark
from retenu.system.errors import Code, Failure

_FORBIDDEN = re.compile("[\0\r\ud800-\udfff]")


def finish(document: Document, raw: Raw, *, is_picture: bool = False) -> Document:
    check_length(len(document.text))
    text, marks = _normalise(document.text, document.marks)
    if not text.strip():
        raise Failure(Code.EMPTY, "there is no text in it")
    if is_picture:
        raw.pictures.append(picture(0, Scheme.FILE.origin()))
    raw.pictures[:] = placed(raw.pictures, document.text, text) if raw.wants_pictures else []
    is_transcribed = is_picture or document.kind == "recording"
    published = document.published
    changes = {
        "text": text,
        "marks": marks,
        "title": field(document.title) or fallback_title(text, raw, is_transcribed=is_transcribed),
        "author": _author(document, raw),
        "published": published if published and is_plausible(published) else None,
        "lang": _language(document, text),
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


def _language(document: Document, text: str) -> str | None:
    # A site's theme declares one language for all its pages. A file's own field is believed.
    if document.lang and document.kind != "page":
        return document.lang
    return choose_language(document.lang, text)


def _author(document: Document, raw: Raw) -> str | None:
    # A channel's name and a sender's address are exact, whatever they look like.
    if raw.video or document.mail_key:
        return field(document.author or "") or None
    return clean_author(document.author or "")
