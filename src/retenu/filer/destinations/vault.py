"""A folder of Markdown notes, with each source's kept copy in `sources/`."""

import contextlib
import functools
import hashlib
import os
import sqlite3
import tempfile
from collections.abc import Iterator
from pathlib import Path

from retenu.filer.destinations import (
    Filed,
    NoteChange,
    NoteUpdate,
    Section,
    Updated,
    vault_forgetting,
)
from retenu.filer.destinations.appending import read_if_present
from retenu.filer.destinations.note_folder import folder_names
from retenu.filer.destinations.replacing import Replacer, is_open_for_writing
from retenu.filer.destinations.vault_kept_files import KeptFiles
from retenu.filer.destinations.vault_sources import (
    SUFFIXES,
    SourceFiles,
    name_claimed_by,
    relative_target,
)
from retenu.filer.note.compose import Note
from retenu.filer.note.file_names import folded, legal_name, numbered, possible_clashes
from retenu.filer.note.front_matter import front_matter
from retenu.filer.note.locator_links import NoteLinks, link
from retenu.home import Home
from retenu.home.signs_of_use import markdown_files, note_id
from retenu.records.note_index import NoteIndex
from retenu.records.outcome import Outcome
from retenu.settings import Settings
from retenu.system import durable, untrusted_files
from retenu.system.errors import Code, Failure
from retenu.text.escape import escape_markdown
from retenu.text.folder_pattern import SOURCES

_MAX_TRIES = 20  # at a note that is saved or moved again during each one


class Vault:
    def __init__(self, home: Home, pattern: tuple[str, ...] = ()) -> None:
        self._pattern = pattern
        self.home, self.root, self.folder = home, home.root, home.vault
        self._index: NoteIndex | None = NoteIndex(home.vault, home.ledger.with_name("notes.cache"))
        self._replacer = Replacer(home, self._search)

    def check(self) -> None:
        self.home.check_vault()
        _try_write(self.folder)
        if os.path.lexists(self.folder / SOURCES):
            _try_write(self.folder / SOURCES)

    def file(self, note: Note, resumed: bool) -> Filed:
        id, sources = note.outcome.id, self.folder / SOURCES
        name = name_claimed_by(id, sources) if resumed else None
        if resumed and (found := self._notes_by_id.get(id)):
            return self._already_filed(note, found, name)
        folder = self._make_folders(folder_names(self._pattern, note))
        durable.make_folder(sources)
        title = legal_name(note.outcome.title)
        notes = possible_clashes(folder, title)
        name = name or self._free_name(title, notes)
        files = SourceFiles(note, sources, name)
        markdown = self._markdown(note, files, folder)
        files.write()
        # Since an interrupted attempt, another note may have taken the name.
        stem = next(each for each in numbered(name) if folded(f"{each}.md") not in notes)
        durable.publish(folder / f"{stem}.md", markdown.encode(), key=id)
        return self._filed(folder / f"{stem}.md", markdown, files.hashes())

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

    def changed_sources(self, outcome: Outcome) -> Iterator[tuple[str, NoteChange]]:
        for location, sha256 in outcome.written.items():
            path = self.root / location
            if location == outcome.note or not path.is_relative_to(self.folder):
                continue
            if not path.is_file():
                yield str(path), NoteChange.DELETED
            elif path.is_symlink() or untrusted_files.sha256_at(path) != sha256:
                yield str(path), NoteChange.EDITED

    def update(
        self, note: Note, previous: Outcome, section: Section, *, bring_back: bool = False
    ) -> Updated:
        self._replacer.settle(previous.id)
        kept = KeptFiles(self.home, self._replacer, note, previous)
        for _ in range(_MAX_TRIES):
            with contextlib.suppress(FileNotFoundError, FileExistsError):
                if path := self._locate(previous):
                    updated = self._update_at(path, note, previous, section, kept)
                elif bring_back:
                    updated = self._write_anew(note, previous, kept)
                else:
                    updated = self._gone(note, previous, kept)
                if updated:
                    return updated
        message = f"{previous.note_in(self.root)} keeps changing while it is being updated"
        raise Failure(Code.IO_ERROR, message, temporary=True)

    def take_out(self, outcome: Outcome, folder: Path) -> None:
        self._replacer.settle(outcome.id)
        vault_forgetting.take_out(self.home, outcome, folder)
        self._replacer.drop_records(outcome.id)

    def put_back(self, outcome: Outcome, folder: Path) -> Outcome:
        return vault_forgetting.put_back(self.home, outcome, folder)

    def _update_at(
        self, path: Path, note: Note, previous: Outcome, section: Section, kept: KeptFiles
    ) -> Updated | None:
        """None if the owner saved or moved the note meanwhile."""
        content, old_sha256 = read_if_present(path), previous.note_sha256 or ""
        if content is None:
            return None
        is_as_written = hashlib.sha256(content).hexdigest() == old_sha256
        may_replace = is_as_written and not is_open_for_writing(path)
        files = kept.choose(is_note_edited=False)
        is_replaced = content == self._markdown(note, files, path.parent).encode()
        is_edited = not (may_replace or is_replaced)
        files = kept.write(is_note_edited=is_edited)
        markdown = self._markdown(note, files, path.parent)
        if is_edited:
            text = section.markdown(self._links(note, files, path.parent))
            if text and not self._replacer.append(previous.id, path, text, section.key):
                return None
        else:
            new = markdown.encode()
            if content != new and not self._replacer.replace(previous.id, path, old_sha256, new):
                return None
            durable.sync_folder(path.parent)
            kept.remove_unused(files)
        how = NoteUpdate.APPENDED if is_edited else NoteUpdate.REPLACED
        return Updated(how, self._filed(path, markdown, kept.hashes(files)))

    def _write_anew(self, note: Note, previous: Outcome, kept: KeptFiles) -> Updated:
        folder = self._make_folders(folder_names(self._pattern, note))
        files, title = kept.write(is_note_edited=False), legal_name(note.outcome.title)
        markdown, taken = self._markdown(note, files, folder), possible_clashes(folder, title)
        stem = next(each for each in numbered(title) if folded(f"{each}.md") not in taken)
        durable.publish(folder / f"{stem}.md", markdown.encode(), key=previous.id)
        kept.remove_unused(files)
        filed = self._filed(folder / f"{stem}.md", markdown, kept.hashes(files))
        return Updated(NoteUpdate.REPLACED, filed)

    def _gone(self, note: Note, previous: Outcome, kept: KeptFiles) -> Updated:
        folder = (self.root / (previous.note or "")).parent
        markdown = self._markdown(note, kept.choose(is_note_edited=False), folder)
        return Updated(NoteUpdate.GONE, Filed(previous.note or "", markdown, previous.written))

    def _locate(self, outcome: Outcome) -> Path | None:
        """A file with the note's id, or else one that has none and lies in the note's place."""
        path = self.root / (outcome.note or "")
        is_there = path.is_relative_to(self.folder) and os.path.lexists(path)
        if is_there and note_id(path) == outcome.id:
            return path
        # Twice, because a note that is moved during a search may be missed.
        found = self._find(outcome.id) or self._search(outcome.id) or self._search(outcome.id)
        return found or (path if is_there and not note_id(path) else None)

    def _search(self, id: str) -> Path | None:
        return next((path for path in markdown_files(self.folder) if note_id(path) == id), None)

    def _find(self, id: str) -> Path | None:
        if self._index:
            try:
                return self._index.find(id)
            except (sqlite3.Error, OSError):  # only a cache: the next deposit rebuilds it
                self._index.discard()
                self._index = None
        return self._notes_by_id.get(id)

    def _already_filed(self, note: Note, path: Path, name: str | None) -> Filed:
        durable.discard(durable.scratch(path.parent, note.outcome.id))
        durable.sync_folder(path.parent)
        if not name:  # an earlier release wrote it, with a .txt, or the owner removed its copy
            with untrusted_files.open_regular(path) as file:
                return self._filed(path, file.read().decode(errors="replace"), {})
        files = SourceFiles(note, self.folder / SOURCES, name)
        return self._filed(path, self._markdown(note, files, path.parent), files.hashes())

    def _filed(self, path: Path, markdown: str, sources: dict[Path, str]) -> Filed:
        hashes = sources | {path: hashlib.sha256(markdown.encode()).hexdigest()}
        written = {self._location(each): sha256 for each, sha256 in hashes.items()}
        return Filed(self._location(path), markdown, written)

    def _make_folders(self, names: list[str]) -> Path:
        """Make a note's folder. One that differs only in letter case is used instead."""
        folder = self.folder
        for name in names:
            alike = (each for each in sorted(os.listdir(folder)) if folded(each) == folded(name))
            folder /= name if (folder / name).exists() else next(alike, name)
            if folder.is_symlink() or folder.is_file():
                message = f"NOTE_FOLDER leads to {folder}, which is a file or a symbolic link"
                raise Failure(Code.DESTINATION_REFUSED, message)
            durable.make_folder(folder)
        return folder

    def _free_name(self, title: str, notes: set[str]) -> str:
        """`title`, numbered if a note or a kept file has it, whatever the letter case."""
        kept = possible_clashes(self.folder / SOURCES, title)

        def is_free(name: str) -> bool:
            names = (folded(name + suffix) for suffix in SUFFIXES)
            return folded(f"{name}.md") not in notes and kept.isdisjoint(names)

        return next(filter(is_free, numbered(title)))

    def _markdown(self, note: Note, files: SourceFiles, folder: Path) -> str:
        return front_matter(note.properties()) + note.body(self._links(note, files, folder))

    def _links(self, note: Note, files: SourceFiles, folder: Path) -> NoteLinks:
        return files.links_from(folder, self._link_to_note(note.outcome.earlier_note or "", folder))

    def _link_to_note(self, location: str, folder: Path) -> str:
        """A Markdown link if that note is in this vault, or else its location as plain text."""
        path = self.root / location
        if location and "://" not in location and path.is_relative_to(self.folder):
            return link(path.stem, relative_target(path, folder))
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
    return Vault(Home.of(settings), settings.note_folder)
