"""Read an EPUB: its chapters, in reading order."""

import posixpath
import re
from collections.abc import Iterator
from functools import cache
from urllib.parse import quote

from retenu.reader.sources.input import Raw
from retenu.reader.sources.markdown_builder import MarkdownBuilder
from retenu.reader.sources.office.zip_package import Package, read_metadata, resolve
from retenu.reader.sources.pictures import Picture, Scheme
from retenu.reader.sources.web.note_labels import NoteLabels
from retenu.reader.sources.web.whole_html import convert
from retenu.spool.card import Document
from retenu.system.errors import Code, Failure

_PICTURE = re.compile(rb"<(?:\w+:)?(?:img|image)\b")
_STYLESHEET = re.compile(rb"""href=["']([^"'<>]{1,300}\.css)["']""")
_HEAD_LENGTH = 5_000


def read_epub(raw: Raw) -> Document:
    package, builder = Package(raw), MarkdownBuilder()
    rootfile = package.xml("META-INF/container.xml").find(".//{*}rootfile")
    if rootfile is None:
        raise Failure(Code.CORRUPT, "the book does not say where its contents are")
    contents_path = rootfile.get("full-path", "")
    book = package.xml(contents_path)
    items = {item.get("id"): item for item in book.iter("{*}item")}
    spine = [items[key] for ref in book.iter("{*}itemref") if (key := ref.get("idref")) in items]
    chapters = {resolve(contents_path, item.get("href", "")): item for item in spine}
    if _encrypted_parts(package) & chapters.keys():
        raise Failure(Code.ENCRYPTED, "the book is protected by DRM")
    if not any(part in package for part in chapters):
        raise Failure(Code.CORRUPT, "the book's chapters are missing from the file")

    @cache
    def stylesheet(part: str) -> str:
        return package.read(part).decode(errors="replace") if part in package else ""

    picture_pages, note_labels = 0, NoteLabels()
    for position, (part, item) in enumerate(chapters.items()):
        if part not in package:
            builder.unread.append(f"{posixpath.basename(part)}, which is missing from the file")
        elif "nav" not in item.get("properties", "").split():
            is_markup = re.search("html|xml", item.get("media-type", "html"))
            data = package.read(part) if is_markup else b""
            # A class may be all that makes a figure an exponent.
            hrefs = _STYLESHEET.findall(data, 0, _HEAD_LENGTH)
            css = "\n".join(stylesheet(resolve(part, h.decode(errors="replace"))) for h in hrefs)
            # The address lets a mark in one chapter find its note in another.
            chapter = convert(data, None, f"file:///{quote(part)}", css, note_labels)
            builder.add_with_pictures(chapter.markdown, _in_book(chapter.pictures))
            builder.unread += (f"in {posixpath.basename(part)}, {line}" for line in chapter.unread)
            is_cover = position == 0 or "cover" in part.lower()
            if not chapter.markdown and not is_cover and (not is_markup or _PICTURE.search(data)):
                picture_pages += 1
    builder.skip(picture_pages, "picture-only page")
    raw.pictures.extend(builder.pictures)
    return builder.document(*read_metadata(book))


def _in_book(pictures: list[Picture]) -> Iterator[Picture]:
    for each in pictures:
        if each.data_address:
            yield each
        elif each.origin.startswith("file:///"):
            yield each.found_at(Scheme.ZIP.origin(resolve("", each.origin.removeprefix("file://"))))


def _encrypted_parts(package: Package) -> set[str]:
    """The parts listed as encrypted. Books without DRM may list their fonts here too."""
    listing = "META-INF/encryption.xml"
    references = package.xml(listing).iter("{*}CipherReference") if listing in package else ()
    return {resolve("", reference.get("URI", "")) for reference in references}
