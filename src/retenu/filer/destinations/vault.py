"""A folder of Markdown notes, with each source's text in `sources/`."""

import contextlib
import functools
import hashlib
import os
import sqlite3
import tempfile
from pathlib import Path
from urllib.parse import quote

from retenu.filer.destinations import Filed, NoteChange
from retenu.filer.note.compose import Note
from retenu.filer.note.file_names import folded, legal_name, numbered, possible_clashes
from retenu.filer.note.front_matter import front_matter
from retenu.filer.note.locator_links import NoteLinks, find_targets, link
from retenu.home import Home
from retenu.home.signs_of_use import SOURCES, markdown_files, note_id
from retenu.records.note_index import NoteIndex
from retenu.records.outcome import Outcome
from retenu.settings import Settings
from retenu.system import durable, untrusted_files
from retenu.text.escape import escape_markdown


class Vault:
    def __init__(self, home: Home) -> None:
        self.home, self.root, self.folder = home, home.root, home.vault
        self._index: NoteIndex | None = NoteIndex(home.vault, home.ledger.with_name("notes.cache"))

    def check(self) -> None:
        self.home.check_vault()
        _try_write(self.folder)
        if os.path.lexists(self.folder / SOURCES):
            _try_write(self.folder / SOURCES)

    def file(self, note: Note, resumed: bool) -> Filed:
        id, sources = note.outcome.id, self.folder / SOURCES
        if resumed and (found := self._notes_by_id.get(id)):
            durable.discard(durable.scratch(self.folder, id))
            durable.sync_folder(found.parent)
            return Filed(self._location(found), self._markdown(note, found.stem))
        durable.make_folder(sources)
        text = note.card.document.text.encode()
        name = self._free_name(legal_name(note.outcome.title), text)
        try:
            # Saved as .txt, because a vault's plugins would run what they find in Markdown.
            durable.publish(sources / f"{name}.txt", text, key=id)
        except FileExistsError:  # an interrupted attempt already wrote this text
            durable.sync_folder(sources)
        path, markdown = self.folder / f"{name}.md", self._markdown(note, name)
        durable.publish(path, markdown.encode(), key=id)
        return Filed(self._location(path), markdown)

    def look_up(self, outcome: Outcome) -> tuple[str | None, NoteChange]:
        path = self.root / (outcome.note or "")
        if not path.is_relative_to(self.folder) and not self._find(outcome.id):
            return outcome.note, NoteChange.UNCHANGED  # it is in a former vault, out of reach
        with contextlib.suppress(OSError):
            if untrusted_files.sha256_at(path) == outcome.note_sha256:
                return outcome.note, NoteChange.UNCHANGED
            if note_id(path) in (outcome.id, None):
                return outcome.note, NoteChange.EDITED
        found = self._find(outcome.id)
        return (self._location(found), NoteChange.MOVED) if found else (None, NoteChange.DELETED)

    def _find(self, id: str) -> Path | None:
        if self._index:
            try:
                return self._index.find(id)
            except (sqlite3.Error, OSError):  # only a cache: the next deposit rebuilds it
                self._index.discard()
                self._index = None
        return self._notes_by_id.get(id)

    def _free_name(self, name: str, text: bytes) -> str:
        """`name`, numbered if a note or another kept text has it, whatever the letter case."""
        notes = possible_clashes(self.folder, name)
        kept = possible_clashes(self.folder / SOURCES, name)
        digest = hashlib.sha256(text).hexdigest()

        def is_free(name: str) -> bool:
            if folded(f"{name}.md") in notes:
                return False
            with contextlib.suppress(OSError):  # reuse the text that an interrupted attempt left
                return untrusted_files.sha256_at(self.folder / SOURCES / f"{name}.txt") == digest
            return folded(f"{name}.txt") not in kept

        return next(filter(is_free, numbered(name)))

    def _markdown(self, note: Note, name: str) -> str:
        kept = f"{SOURCES}/{name}.txt"
        earlier = self._link_to_note(note.outcome.earlier_note or "")
        targets = find_targets(note.card.document, note.outcome.url)
        links = NoteLinks(link(kept, quote(kept)), earlier, targets=targets)
        return front_matter(note.properties()) + note.body(links)

    def _link_to_note(self, location: str) -> str:
        """A Markdown link if that note is in this vault, or else its location as plain text."""
        path = self.root / location
        if location and "://" not in location and path.is_relative_to(self.folder):
            return link(path.stem, quote(os.fsencode(path.relative_to(self.folder))))
        return escape_markdown(location)

    def _location(self, path: Path) -> str:
        """Relative to the home if it is inside it, so that a home can be moved."""
        return str(path.relative_to(self.root) if path.is_relative_to(self.root) else path)

    @functools.cached_property
    def _notes_by_id(self) -> dict[str | None, Path]:
        """Reads every note in the vault.

        A resumed filing uses this and not the index, where a miss would lead to a second note.
        """
        found: dict[str | None, Path] = {}
        for path in markdown_files(self.folder):
            found.setdefault(note_id(path), path)
        return found


def _try_write(folder: Path) -> None:
    """Raise unless a file can be created in `folder`.

    An unnamed file does not change the folder's times, so the note index stays valid.
    """
    try:
        tempfile.TemporaryFile(dir=folder, prefix=".retenu-", suffix=".tmp").close()
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(folder)) from None


def connect(settings: Settings) -> Vault:
    return Vault(Home.of(settings))
