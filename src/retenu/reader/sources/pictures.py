"""Where a source's pictures are. Readers only point to them: `reader/figures/` gets the pixels."""

import hashlib
import re
from enum import StrEnum

from retenu.reader.sources.clean_text import field
from retenu.spool.card import Count, Line, Strict

MAX_FOUND = 500
MAX_ORIGIN_LENGTH = 2_000
_MAX_INLINE_LENGTH = 60 << 20  # of all the data: addresses of one source
_NEXT_LINE = re.compile(r"\n+|\Z")


class Scheme(StrEnum):
    """How an origin begins, if it is not a web address."""

    FILE = "file"  # the source itself
    ZIP = "zip"  # zip:NAME, a part of an office document or a book
    MIME = "mime"  # mime:NUMBER, a part of a message or a saved page
    PDF = "pdf"  # pdf:PAGE,LEFT,TOP,RIGHT,BOTTOM, in points from the page's top left corner
    DATA = "data"  # data:HASH, of an address that holds the picture

    def origin(self, place: object = "") -> str:
        return f"{self}:{place}"


class Picture(Strict):
    """A figure whose pixels have not been seen yet."""

    offset: Count
    origin: Line
    caption: Line = ""
    data_address: str | None = None

    @property
    def is_on_the_web(self) -> bool:
        return self.origin.lower().startswith(("http://", "https://"))

    def moved(self, offset: int) -> "Picture":
        return self.model_copy(update={"offset": offset})

    def found_at(self, origin: str) -> "Picture":
        return self.model_copy(update={"origin": origin[:MAX_ORIGIN_LENGTH]})


def picture(offset: int, origin: str, caption: str = "") -> Picture:
    """`origin` may be a whole data: address."""
    data_address = origin if origin[:5].lower() == "data:" else None
    if data_address:
        origin = Scheme.DATA.origin(hashlib.sha256(origin.encode(errors="replace")).hexdigest())
    origin = origin[:MAX_ORIGIN_LENGTH]
    return Picture(offset=offset, origin=origin, caption=field(caption), data_address=data_address)


def placed(pictures: list[Picture], read_text: str, final_text: str) -> list[Picture]:
    """Each picture once, in order, at the start of a line of the text as it was normalised."""
    first: dict[str, Picture] = {}
    inline_length = 0
    for each in sorted(pictures, key=lambda each: each.offset):
        if each.origin not in first and len(first) < MAX_FOUND:
            inline_length += len(each.data_address or "")
            is_too_long = inline_length > _MAX_INLINE_LENGTH  # it will be reported as unreadable
            first[each.origin] = each.model_copy(
                update={"data_address": None} if is_too_long else {}
            )
    # Normalising changes the length of lines, but not their number.
    result, read_at, final_at = [], 0, 0
    for each in first.values():
        start = _line_start(read_text, min(each.offset, len(read_text)))
        for _ in range(read_text.count("\n", read_at, start)):
            final_at = final_text.find("\n", final_at) + 1 or len(final_text)
        read_at = start
        result.append(each.moved(len(final_text) if start == len(read_text) else final_at))
    return result


def _line_start(text: str, offset: int) -> int:
    if offset == 0 or (text[offset - 1] == "\n" and not text.startswith("\n", offset)):
        return offset
    line_end = _NEXT_LINE.search(text, offset)
    assert line_end
    return line_end.end()
