"""Where a note goes in the vault, and how it reads from there."""

import hashlib
import os
from pathlib import Path

from retenu.filer.destinations import (
    Filed,
)
from retenu.filer.destinations.note_folder import folder_names
from retenu.filer.destinations.vault_kept_files import (
    SourceFiles,
    relative_target,
)
from retenu.filer.note.compose import Note
from retenu.filer.note.file_names import folded
from retenu.filer.note.front_matter import front_matter
from retenu.filer.note.locator_links import NoteLinks, link
from retenu.home import Home
from retenu.system import durable
from retenu.system.errors import Code, Failure
from retenu.text.escape import escape_markdown


class VaultLayout:
    def __init__(self, home: Home, pattern: tuple[str, ...]) -> None:
        self._pattern, self.root, self.folder = pattern, home.root, home.vault

    def filed(self, path: Path, markdown: str, sources: dict[Path, str]) -> Filed:
        hashes = sources | {path: hashlib.sha256(markdown.encode()).hexdigest()}
        written = {self.location(each): sha256 for each, sha256 in hashes.items()}
        return Filed(self.location(path), markdown, written)

    def make_folders(self, note: Note) -> Path:
        """Make a note's folder. One that differs only in letter case is used instead."""
        folder = self.folder
        for name in folder_names(self._pattern, note):
            alike = (each for each in sorted(os.listdir(folder)) if folded(each) == folded(name))
            folder /= name if (folder / name).exists() else next(alike, name)
            if folder.is_symlink() or folder.is_file():
                message = f"NOTE_FOLDER leads to {folder}, which is a file or a symbolic link"
                raise Failure(Code.DESTINATION_REFUSED, message)
            durable.make_folder(folder)
        return folder

    def markdown(self, note: Note, files: SourceFiles, folder: Path) -> str:
        return front_matter(note.properties()) + note.body(self.links(note, files, folder))

    def links(self, note: Note, files: SourceFiles, folder: Path) -> NoteLinks:
        return files.links_from(folder, self._link_to_note(note.outcome.earlier_note or "", folder))

    def _link_to_note(self, location: str, folder: Path) -> str:
        """A Markdown link if that note is in this vault, or else its location as plain text."""
        path = self.root / location
        if location and "://" not in location and path.is_relative_to(self.folder):
            return link(path.stem, relative_target(path, folder))
        return escape_markdown(location)

    def location(self, path: Path) -> str:
        """Relative to the home if it is inside it, so that a home can be moved."""
        return str(path.relative_to(self.root) if path.is_relative_to(self.root) else path)
