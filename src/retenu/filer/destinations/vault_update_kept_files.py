"""Brings the copy, pictures and document of a filed note up to date."""

import hashlib
import os
import re
from pathlib import Path

from retenu.filer.destinations.appending import read_if_present
from retenu.filer.destinations.replacing import Replacer, is_open_for_writing
from retenu.filer.destinations.vault_forgetting import make_folders, remove_empty
from retenu.filer.destinations.vault_kept_files import PICTURES_SUFFIX, SUFFIXES, SourceFiles
from retenu.filer.note.compose import Note
from retenu.filer.note.file_names import folded, legal_name, numbered, possible_clashes
from retenu.home import Home
from retenu.home.signs_of_use import COPY_SUFFIX, copy_id
from retenu.records.outcome import TEXT_FILE, Outcome
from retenu.system import durable, untrusted_files
from retenu.text.folder_pattern import SOURCES

_ANCHOR = re.compile(rb"\^at-(\d+)")
_TEXT_SUFFIX = ".txt"


def kept_files(home: Home, outcome: Outcome) -> dict[Path, str]:
    """The hash of each file that was written beside the note, by its path in today's vault."""
    if not outcome.written:  # format 1 kept only the text, under the note's name
        text = home.vault / SOURCES / f"{Path(outcome.note or '').stem}{_TEXT_SUFFIX}"
        return {text: outcome.files[TEXT_FILE]} if TEXT_FILE in outcome.files else {}
    return {
        _in_vault(home, location): sha256
        for location, sha256 in outcome.written.items()
        if location != outcome.note
    }


def _in_vault(home: Home, location: str) -> Path:
    path = home.root / location
    if path.is_relative_to(home.vault):
        return path
    # The vault has moved. A kept file lies in `sources/`, or in a folder of pictures there.
    return home.vault.joinpath(SOURCES, *path.parts[-1 if path.parent.name == SOURCES else -2 :])


class KeptFiles:
    def __init__(self, home: Home, replacer: Replacer, note: Note, previous: Outcome) -> None:
        self._replacer, self._note, self._id = replacer, note, note.outcome.id
        self.before = kept_files(home, previous)
        text_sha256 = hashlib.sha256(note.card.document.text.encode()).hexdigest()
        self._is_same_text = previous.files.get(previous.current_file(TEXT_FILE)) == text_sha256
        # The copy in use is listed last.
        copies = [path for path in self.before if path.name.endswith(COPY_SUFFIX)]
        if copies:
            self._folder, self._name = copies[-1].parent, copies[-1].name.removesuffix(COPY_SUFFIX)
        else:
            self._folder = home.vault / SOURCES
            self._name = legal_name(Path(previous.note or previous.title).stem)

    def choose(self, *, is_note_edited: bool) -> SourceFiles:
        """Under their present name, or a new one if that would undo an edit or break a link."""
        composed = ((name, self._compose(name)) for name in numbered(self._name))
        return next(files for name, files in composed if self._may_use(name, files, is_note_edited))

    def write(self, *, is_note_edited: bool) -> SourceFiles:
        make_folders(self._folder)
        while not self._write(files := self.choose(is_note_edited=is_note_edited)):
            pass  # the owner's save rules that name out
        return files

    def remove_unused(self, files: SourceFiles) -> None:
        """Call it once the note is replaced, and no longer links to them."""
        unused = self.before.keys() - files.hashes().keys()
        # The owner's notes and scripts may rely on the text file of format 1.
        unused = {path for path in unused if path.suffix != _TEXT_SUFFIX}
        for path in sorted(unused):
            self._replacer.remove(self._id, path, self.before[path])
        remove_empty({x.parent for x in unused if x.parent.name.endswith(PICTURES_SUFFIX)})

    def hashes(self, files: SourceFiles) -> dict[Path, str]:
        """Earlier files that are still there stay listed, since they go when the note goes."""
        current = files.hashes()
        earlier = (x for x in self.before if x not in current and os.path.lexists(x))
        return {path: self.before[path] for path in earlier} | current

    def _compose(self, name: str) -> SourceFiles:
        """Earlier anchors stay, since an edited note or one of the owner's may link to them."""
        path, cited = self._folder / f"{name}{COPY_SUFFIX}", []
        if self._is_same_text and copy_id(path) == self._id:
            cited = [int(offset) for offset in _ANCHOR.findall(read_if_present(path) or b"")]
        return SourceFiles(self._note, self._folder, name, cited)

    def _may_use(self, name: str, files: SourceFiles, is_note_edited: bool) -> bool:
        copy = self._folder / f"{name}{COPY_SUFFIX}"
        if copy_id(copy) != self._id and self._folder.is_dir():
            ours = {folded(x.relative_to(self._folder).parts[0]) for x in self._in_folder(copy)}
            others = possible_clashes(self._folder, name) - ours
            if not others.isdisjoint(folded(name + suffix) for suffix in SUFFIXES):
                return False
        may_replace = self._is_same_text or not is_note_edited
        for path, sha256 in files.hashes().items():
            if not os.path.lexists(path) or self.before.get(path) == sha256:
                continue
            found = None if path.is_symlink() else untrusted_files.sha256_at(path)
            if found == sha256:
                continue
            is_as_written = found and found == self.before.get(path)
            if not (may_replace and is_as_written) or is_open_for_writing(path):
                return False
        return True

    def _in_folder(self, copy: Path) -> list[Path]:
        """The earlier files, unless another note has since taken their name."""
        if copy_id(copy):
            return []
        return [path for path in self.before if path.is_relative_to(self._folder)]

    def _write(self, files: SourceFiles) -> bool:
        """False if the owner saved one of them meanwhile."""
        hashes = files.hashes()
        files.write()
        for path, content in files.contents().items():
            if not os.path.lexists(path):  # a picture that its existing folder lacks
                durable.publish(path, content, key=self._id)
            if self.before.get(path) == hashes[path] or read_if_present(path) == content:
                continue
            if not self._replacer.replace(self._id, path, self.before.get(path, ""), content):
                return False
        return True
