"""Reads an export of bookmarks, from a browser, Pocket or Raindrop, as a list of links."""

import re
from collections import defaultdict
from collections.abc import Iterable

from retenu.spool.links import export_csv, export_html
from retenu.spool.links.decoding import decode
from retenu.spool.links.link import Link
from retenu.spool.links.remarks import join_reasons
from retenu.system.errors import Code, Failure
from retenu.system.text import one_line

MAX_EXPORT_BYTES = 32 << 20
_MAX_BYTES_WITHOUT_ICONS = 8 << 20
_MAX_BOOKMARKS = 20_000
_START_BYTES = 2_000
_LONGEST_OTHER_ADDRESS = 200  # a bookmarklet's address is its whole program
# Icons are most of a browser's export.
_ICON = re.compile(rb' ICON(?:_URI)?="data:[^"]*+"')
_WEB_SCHEME = re.compile(r"https?://", re.I)


def is_export(data: bytes) -> bool:
    start = decode(data[:_START_BYTES].removeprefix(b"\xef\xbb\xbf"))
    return export_html.is_export(start) or export_csv.is_export(start)


def read_export(data: bytes) -> list[Link]:
    if len(data) > MAX_EXPORT_BYTES:
        raise _too_large(f"{MAX_EXPORT_BYTES >> 20} MB")
    data = _ICON.sub(b"", data)
    if len(data) > _MAX_BYTES_WITHOUT_ICONS:
        raise _too_large(f"{_MAX_BYTES_WITHOUT_ICONS >> 20} MB without its icons")
    text = decode(data.removeprefix(b"\xef\xbb\xbf"))
    is_html = export_html.is_export(text[:_START_BYTES])
    links = _merged(export_html.bookmarks(text) if is_html else export_csv.bookmarks(text))
    if not links:
        raise Failure(Code.EMPTY, "it is an export of bookmarks, but it holds none")
    return links


def _merged(bookmarks: Iterable[Link]) -> list[Link]:
    """One link for each address, with the tags and notes of all its bookmarks."""
    by_address: dict[str, list[Link]] = defaultdict(list)
    for count, bookmark in enumerate(bookmarks, 1):
        if count > _MAX_BOOKMARKS:
            raise _too_large(f"{_MAX_BOOKMARKS:,} entries")
        by_address[_address(bookmark.typed.strip())].append(bookmark)
    return [
        Link(
            address,
            join_reasons(one_line(each.why) for each in same),
            tuple(dict.fromkeys(tag for each in same for tag in each.tags)),
        )
        for address, same in by_address.items()
    ]


def _address(typed: str) -> str:
    if _WEB_SCHEME.match(typed):
        return typed.replace(" ", "%20")
    return typed[:_LONGEST_OTHER_ADDRESS]


def _too_large(limit: str) -> Failure:
    return Failure(Code.TOO_LARGE, f"it is an export of bookmarks of over {limit}: split it")
