"""The files that a vault's `sources/` holds for one note: its copy, pictures and document."""

import contextlib
import hashlib
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from urllib.parse import quote

from retenu.filer.destinations.original import DOCUMENT_SUFFIXES, PDF, document_suffix
from retenu.filer.kept_copy.compose import CopyLinks, compose_copy
from retenu.filer.kept_copy.inline import write_text
from retenu.filer.note.compose import Note
from retenu.filer.note.front_matter import front_matter
from retenu.filer.note.locator_links import NoteLinks, find_targets, link
from retenu.home.signs_of_use import COPY_PROPERTY, COPY_SUFFIX, copy_id
from retenu.system import durable, untrusted_files

PICTURES_SUFFIX = " (figures)"
# What may follow a source's name in `sources/`.
SUFFIXES = (COPY_SUFFIX, PICTURES_SUFFIX, *DOCUMENT_SUFFIXES)


class SourceFiles:
    def __init__(self, note: Note, folder: Path, name: str, also_cited: Iterable[int] = ()) -> None:
        self._note, self._folder = note, folder
        self._copy_path = folder / f"{name}{COPY_SUFFIX}"
        self._pictures_folder = folder / f"{name}{PICTURES_SUFFIX}"
        suffix = document_suffix(note)
        self._document = folder / f"{name}{suffix}" if suffix in DOCUMENT_SUFFIXES else None
        pictures = {
            file: relative_target(self._pictures_folder / file, folder)
            for file in note.card.pictures
        }
        links = CopyLinks(_add_block_id, pictures, self._document_link(folder), self._pdf(folder))
        body, self._anchors = compose_copy(note, links, also_cited)
        properties = front_matter({COPY_PROPERTY: note.outcome.id})
        self._copy = f"{properties}# {write_text(note.outcome.title)}\n\n{body}".encode()

    def write(self) -> None:
        """Write those that are missing. The copy comes first: its id claims the name."""
        key = self._note.outcome.id
        with _unless_written(self._copy_path):
            durable.publish(self._copy_path, self._copy, key=key)
        if self._note.card.pictures:
            with _unless_written(self._pictures_folder):
                self._publish_pictures(key)
        if self._document and self._note.original:
            original = untrusted_files.open_regular(self._note.original)
            with original as file, _unless_written(self._document):
                durable.publish(self._document, file, key=key)

    def contents(self) -> dict[Path, bytes]:
        """Without the document, which never changes."""
        pictures = self._note.card.pictures.items()
        return {self._copy_path: self._copy} | {self._pictures_folder / f: x for f, x in pictures}

    def hashes(self) -> dict[Path, str]:
        note, contents = self._note, self.contents()
        hashes = {path: hashlib.sha256(data).hexdigest() for path, data in contents.items()}
        if self._document and note.original:
            hashes[self._document] = note.outcome.files[note.original.name]
        return hashes

    def links_from(self, folder: Path, earlier: str) -> NoteLinks:
        """The links of a note that is in `folder`."""
        copy = relative_target(self._copy_path, folder)
        places = {offset: f"{copy}#^{id}" for offset, id in self._anchors.items()}
        document, url = self._note.card.document, self._note.outcome.url
        return NoteLinks(
            kept=link(self._copy_path.stem, copy),
            earlier=earlier,
            original=self._document_link(folder),
            targets=find_targets(document, url, copy, places, self._pdf(folder)),
        )

    def _publish_pictures(self, key: str) -> None:
        scratch = durable.scratch(self._folder, key)
        with durable.discarded_on_error(scratch):
            scratch.mkdir()
            durable.write_all(scratch, self._note.card.pictures.items())
            durable.sync_folder(scratch)
            durable.rename_new(scratch, self._pictures_folder)
        durable.sync_folder(self._folder)

    def _document_link(self, folder: Path) -> str | None:
        if not self._document:
            return None
        return link(self._document.name, relative_target(self._document, folder))

    def _pdf(self, folder: Path) -> str | None:
        if not self._document or self._document.suffix != PDF:
            return None
        return relative_target(self._document, folder)


def name_claimed_by(id: str, folder: Path) -> str | None:
    """The name under which an interrupted filing wrote its copy."""
    copies = (path for path in folder.glob(f"*{COPY_SUFFIX}") if copy_id(path) == id)
    return next((path.name.removesuffix(COPY_SUFFIX) for path in copies), None)


def relative_target(path: Path, folder: Path) -> str:
    return quote(os.fsencode(os.path.relpath(path, folder)))


def _add_block_id(markdown: str, id: str, is_paragraph: bool) -> str:
    return f"{markdown} ^{id}" if is_paragraph else f"{markdown}\n\n^{id}"


@contextlib.contextmanager
def _unless_written(path: Path) -> Iterator[None]:
    try:
        yield
    except FileExistsError:  # by an interrupted attempt, which may not have flushed the folder
        durable.sync_folder(path.parent)
