"""The bookmarks in the HTML that browsers export, and in Pocket's.

The scan runs this unconfined. So it uses patterns that never backtrack, and no HTML parser.
"""

import html
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from retenu.spool.links.link import Link
from retenu.system.errors import Code, Failure
from retenu.text.tags import split_tags

_START = re.compile(
    r"\s*+(?:<!--[^>]*+>\s*+)?<!doctype\s+netscape-bookmark-file"
    r"|\s*+<(?:[^>]*+>\s*+<){0,8}title>\s*+Pocket Export\s*+</title>",
    re.I,
)
# A tag's name, its attributes, and the text up to the next tag.
_TAG = re.compile(r'<(/?[a-z][a-z0-9]*+)?((?:[^<>"]++|"[^"]*+")*+)>?([^<]*+)', re.I)
_ATTRIBUTE = re.compile(r"""([\w-]++)(?:\s*+=\s*+(?:"([^"]*+)"|'([^']*+)'|(\S++)))?""")
# Only with its semicolon: Chrome writes `?a=1&copy=2` unescaped.
_ENTITY = re.compile(r"&(?:#\d{1,7}|#x[\da-f]{1,6}|[a-z]{2,10});", re.I)
_ENDS_A_NOTE = ("a", "h1", "h3", "dt", "dl", "/dl", "li", "hr")
_MAX_TAGS = 400_000
_MAX_FOLDER_TAGS = 10
_LONGEST_FOLDER_NAME = 100

_READING_LIST_ID = "com.apple.ReadingList"
_ROOT_ATTRIBUTES = {"personal_toolbar_folder", "unfiled_bookmarks_folder"}
# The root folders that no attribute marks, in English and French.
_ROOT_NAME = re.compile(
    r"(?:other |mobile )?(?:bookmarks|favou?rites)(?: bar| menu| toolbar)?|reading list|unsorted"
    r"|tab group favou?rites|(?:autres |barre de |barre des |menu |menu des )?"
    r"(?:favoris|signets|marque-pages)(?: mobiles| sur mobile)?|barre personnelle",
    re.I,
)


class _Folder(NamedTuple):
    tags: tuple[str, ...] = ()
    has_notes: bool = True  # Safari's reading list has the page's first words in place of a note


def is_export(start: str) -> bool:
    return bool(_START.match(start))


def bookmarks(text: str) -> Iterator[Link]:
    folders = [_Folder()]
    named: _Folder | None = None  # a heading names the folder that the next list opens
    bookmark: Link | None = None  # held back, since its note may follow
    note: list[str] = []
    for count, match in enumerate(_TAG.finditer(text)):
        if count > _MAX_TAGS:
            raise Failure(Code.TOO_LARGE, "it is an export of bookmarks with too much markup")
        tag, words = (match[1] or "").lower(), match[3]
        if bookmark and tag in _ENDS_A_NOTE:
            yield replace(bookmark, why=_unescape(" ".join(note)))
            bookmark, note = None, []
        if tag == "a":
            bookmark = _bookmark(_attributes(match[2]), _unescape(words), folders[-1])
        elif tag == "h3":
            named = _folder(_attributes(match[2]), _unescape(words), folders[-1])
        elif tag == "dl":
            folders.append(named or folders[-1])
            named = None
        elif tag == "/dl" and len(folders) > 1:
            folders.pop()
        elif bookmark and (tag == "dd" or note) and folders[-1].has_notes:
            note.append(words if tag else match[0])
    if bookmark:
        yield replace(bookmark, why=_unescape(" ".join(note)))


def _bookmark(attributes: dict[str, str], title: str, folder: _Folder) -> Link:
    address = attributes.get("href", "").strip() or f"{title.strip()} (no address)"
    return Link(address, tags=folder.tags + split_tags([attributes.get("tags", "")]))


def _folder(attributes: dict[str, str], name: str, parent: _Folder) -> _Folder:
    if attributes.get("id") == _READING_LIST_ID:
        return _Folder(has_notes=False)
    name = " ".join(name.split())[:_LONGEST_FOLDER_NAME]
    is_root = _ROOT_ATTRIBUTES & attributes.keys() or (
        not parent.tags and _ROOT_NAME.fullmatch(name)
    )
    return parent if is_root or not name else _Folder((*parent.tags, name)[-_MAX_FOLDER_TAGS:])


def _attributes(text: str) -> dict[str, str]:
    return {
        match[1].lower(): _unescape(match[2] or match[3] or match[4] or "")
        for match in _ATTRIBUTE.finditer(text)
    }


def _unescape(text: str) -> str:
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
