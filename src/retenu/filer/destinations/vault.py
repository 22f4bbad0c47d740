"""A folder of Markdown notes, with each source's kept copy in `sources/`."""

import contextlib
import functools
import os
import sqlite3
import tempfile
from collections.abc import Iterator
from pathlib import Path

from retenu.filer.destinations import (
    Filed,
    NoteChange,
    Section,
    Updated,
    vault_put_back,
    vault_take_out,
)
from retenu.filer.destinations.replacing import Replacer
from retenu.filer.destinations.vault_kept_files import (
    SUFFIXES,
    SourceFiles,
    name_claimed_by,
)
from retenu.filer.destinations.vault_layout import VaultLayout
from retenu.filer.destinations.vault_update import VaultUpdate
from retenu.filer.note.compose import Note
from retenu.filer.note.file_names import folded, legal_name, numbered, possible_clashes
from retenu.home import Home
from retenu.home.signs_of_use import find_note, markdown_files, note_id
from retenu.records.note_index import NoteIndex
from retenu.records.outcome import Outcome
from retenu.settings import Settings
from retenu.system import durable, untrusted_files
from retenu.text.folder_pattern import SOURCES

# A batch tries a write in each folder only once. This lasts as long as the filer's confined
# child, which ends with its run or at its first failure.
_tried_folders: set[Path] = set()


class Vault:
    def __init__(self, home: Home, pattern: tuple[str, ...] = ()) -> None:
        self._layout = VaultLayout(home, pattern)
        self.home, self.root, self.folder = home, home.root, home.vault
        self._index: NoteIndex | None = NoteIndex(home.vault, home.ledger.with_name("notes.cache"))
        self._replacer = Replacer(home, functools.partial(find_note, home.vault))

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
        folder = self._layout.make_folders(note)
        durable.make_folder_once(sources)
        title = legal_name(note.outcome.title)
        notes = possible_clashes(folder, title)
        name = name or self._free_name(title, notes)
        files = SourceFiles(note, sources, name)
        markdown = self._layout.markdown(note, files, folder)
        files.write()
        # Since an interrupted attempt, another note may have taken the name.
        stem = next(each for each in numbered(name) if folded(f"{each}.md") not in notes)
        durable.publish(folder / f"{stem}.md", markdown.encode(), key=id)
        return self._layout.filed(folder / f"{stem}.md", markdown, files.hashes())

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
        return (
            (self._layout.location(found), NoteChange.MOVED)
            if found
            else (None, NoteChange.DELETED)
        )

    def changed_sources(self, outcome: Outcome) -> Iterator[tuple[str, NoteChange]]:
        for location, sha256 in outcome.written.items():
            path = self.root / location
            if location == outcome.note or not path.is_relative_to(self.folder):
                continue
            if not path.is_file():
                yield str(path), NoteChange.DELETED
            elif path.is_symlink() or untrusted_files.sha256_at(path) != sha256:
                yield str(path), NoteChange.EDITED
        for path in self._replacer.saved_late(outcome.id):
            yield str(path), NoteChange.EDITED

    def update(
        self, note: Note, previous: Outcome, section: Section, *, bring_back: bool = False
    ) -> Updated:
        self._replacer.settle(previous.id)
        update = VaultUpdate(self.home, self._layout, self._replacer, note, previous)
        return update.run(self._find, section, bring_back=bring_back)

    def take_out(self, outcome: Outcome, folder: Path) -> None:
        self._replacer.settle(outcome.id)
        vault_take_out.take_out(self.home, outcome, folder)

    def put_back(self, outcome: Outcome, folder: Path) -> Outcome:
        return vault_put_back.put_back(self.home, self._replacer, outcome, folder)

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
                return self._layout.filed(path, file.read().decode(errors="replace"), {})
        files = SourceFiles(note, self.folder / SOURCES, name)
        return self._layout.filed(
            path, self._layout.markdown(note, files, path.parent), files.hashes()
        )

    def _free_name(self, title: str, notes: set[str]) -> str:
        """`title`, numbered if a note or a kept file has it, whatever the letter case."""
        kept = possible_clashes(self.folder / SOURCES, title)

        def is_free(name: str) -> bool:
            names = (folded(name + suffix) for suffix in SUFFIXES)
            return folded(f"{name}.md") not in notes and kept.isdisjoint(names)

        return next(filter(is_free, numbered(title)))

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
    if folder in _tried_folders and os.access(folder, os.W_OK | os.X_OK) and folder.is_dir():
        return
    try:
        tempfile.TemporaryFile(dir=folder, prefix=".retenu-", suffix=".tmp").close()
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(folder)) from None
    _tried_folders.add(folder)


def connect(settings: Settings) -> Vault:
    return Vault(Home.of(settings), settings.note_folder)
