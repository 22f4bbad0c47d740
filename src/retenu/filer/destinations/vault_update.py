"""Gives a note in the vault its new version, or a new section if the owner has edited it."""

import contextlib
import hashlib
import os
from pathlib import Path

from retenu.filer.destinations import (
    Filed,
    NoteUpdate,
    Section,
    Updated,
)
from retenu.filer.destinations.appending import read_if_present
from retenu.filer.destinations.replacing import FindNote, Replacer, is_open_for_writing
from retenu.filer.destinations.vault_kept_files import (
    SourceFiles,
)
from retenu.filer.destinations.vault_layout import VaultLayout
from retenu.filer.destinations.vault_update_kept_files import KeptFiles
from retenu.filer.note.compose import Note
from retenu.filer.note.file_names import folded, legal_name, numbered, possible_clashes
from retenu.home import Home
from retenu.home.signs_of_use import find_note, note_id
from retenu.records.outcome import Outcome
from retenu.system import durable
from retenu.system.errors import Code, Failure

_MAX_TRIES = 20  # at a note that is saved or moved again during each one


class VaultUpdate:
    def __init__(
        self, home: Home, layout: VaultLayout, replacer: Replacer, note: Note, previous: Outcome
    ) -> None:
        self._home, self._layout, self._replacer = home, layout, replacer
        self._note, self._previous = note, previous
        self._kept = KeptFiles(home, replacer, note, previous)

    def run(self, find_quickly: FindNote, section: Section, *, bring_back: bool) -> Updated:
        for _ in range(_MAX_TRIES):
            with contextlib.suppress(FileNotFoundError, FileExistsError):
                if path := self._locate(find_quickly):
                    updated = self._update_at(path, section)
                else:
                    updated = self._write_anew() if bring_back else self._gone()
                if updated:
                    return updated
        message = f"{self._previous.note_in(self._home.root)} keeps changing while it is updated"
        raise Failure(Code.IO_ERROR, message, temporary=True)

    def _locate(self, find_quickly: FindNote) -> Path | None:
        """A file with the note's id, or else one that has none and lies in the note's place."""
        id, vault = self._previous.id, self._home.vault
        path = self._home.root / (self._previous.note or "")
        is_there = path.is_relative_to(vault) and os.path.lexists(path)
        if is_there and note_id(path) == id:
            return path
        # Twice, because a note that is moved during a search may be missed.
        found = find_quickly(id) or find_note(vault, id) or find_note(vault, id)
        return found or (path if is_there and not note_id(path) else None)

    def _update_at(self, path: Path, section: Section) -> Updated | None:
        """None if the owner saved or moved the note meanwhile."""
        content = read_if_present(path)
        if content is None:
            return None
        is_as_written = hashlib.sha256(content).hexdigest() == self._previous.note_sha256
        # A program that has it open would go on writing to the old file.
        if is_as_written and not is_open_for_writing(path):
            return self._replace(path, content)
        if content == self._markdown(self._kept.choose(is_note_edited=False), path).encode():
            return self._replace(path, content)  # finishes an interrupted attempt
        return self._append(path, section)

    def _replace(self, path: Path, content: bytes) -> Updated | None:
        files = self._kept.write(is_note_edited=False)
        new, old_sha256 = self._markdown(files, path).encode(), hashlib.sha256(content).hexdigest()
        if new != content and not self._replacer.replace(self._previous.id, path, old_sha256, new):
            return None
        durable.sync_folder(path.parent)
        self._kept.remove_unused(files)
        return self._updated(NoteUpdate.REPLACED, files, path)

    def _append(self, path: Path, section: Section) -> Updated | None:
        files = self._kept.write(is_note_edited=True)
        text = section.markdown(self._layout.links(self._note, files, path.parent))
        if text and not self._replacer.append(self._previous.id, path, text, section.key):
            return None
        return self._updated(NoteUpdate.APPENDED, files, path)

    def _write_anew(self) -> Updated | None:
        folder, title = self._layout.make_folders(self._note), legal_name(self._note.outcome.title)
        files, taken = self._kept.write(is_note_edited=False), possible_clashes(folder, title)
        names = (f"{stem}.md" for stem in numbered(title))
        path = folder / next(name for name in names if folded(name) not in taken)
        if find_note(self._home.vault, self._previous.id):  # a sync tool has just brought it back
            return None
        durable.publish(path, self._markdown(files, path).encode(), key=self._previous.id)
        self._kept.remove_unused(files)
        return self._updated(NoteUpdate.REPLACED, files, path)

    def _gone(self) -> Updated:
        location = self._previous.note or ""
        files = self._kept.choose(is_note_edited=False)
        markdown = self._markdown(files, self._home.root / location)
        return Updated(NoteUpdate.GONE, Filed(location, markdown, self._previous.written))

    def _markdown(self, files: SourceFiles, path: Path) -> str:
        return self._layout.markdown(self._note, files, path.parent)

    def _updated(self, how: NoteUpdate, files: SourceFiles, path: Path) -> Updated:
        markdown = self._markdown(files, path)
        return Updated(how, self._layout.filed(path, markdown, self._kept.hashes(files)))
