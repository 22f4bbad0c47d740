"""What shows that the inbox, the vault or the archive was in use, even with no record of it."""

import contextlib
import json
import os
import re
from collections.abc import Iterator
from pathlib import Path

from retenu.home.known_folder import KnownFolder
from retenu.system import untrusted_files
from retenu.system.errors import Code
from retenu.text.folder_pattern import SOURCES

COPY_SUFFIX, COPY_PROPERTY = " (source).md", "retenu_copy_of"
_NOTE_PROPERTY = "retenu_id"
_ID = re.compile(rf"^({_NOTE_PROPERTY}|{COPY_PROPERTY}): *[\"']?([0-9a-f]{{12}})".encode(), re.M)
_HEAD_BYTES = 1 << 16


class InboxFolder(KnownFolder):
    def __init__(self, path: Path, root: Path) -> None:
        super().__init__("inbox", path, root, root / "state")

    def may_be_made(self) -> bool:
        # A home of format 1 has no records, and its INBOX may be on a disk that is not mounted.
        if not self.has_records() and self.path.parent != self.root:
            return False
        return super().may_be_made()

    def is_suspect_when_replaced(self) -> bool:
        # Files in it prove nothing: anything may drop one in a stand-in.
        return self._is_outside_home()


class VaultFolder(KnownFolder):
    """Its record lies beside the ledger, where the filer's confined step can reach it."""

    code = Code.DESTINATION_ABSENT

    def __init__(self, path: Path, root: Path, ledger: Path, archive: Path) -> None:
        super().__init__("vault", path, root, ledger.parent)
        self._archive = archive

    def was_used(self) -> bool:
        notes = (self.root / note for note in _notes_filed(self._archive) if "://" not in note)
        return any(note.is_relative_to(self.path) for note in notes)

    def shows_use(self) -> bool:
        if SOURCES in os.listdir(self.path) and _has_kept_copies(self.path):
            return True
        return any(map(note_id, markdown_files(self.path)))


class ArchiveFolder(KnownFolder):
    def __init__(self, path: Path, root: Path, ledger: Path, vault: Path) -> None:
        super().__init__("archive", path, root, ledger.parent)
        self._ledger, self._vault = ledger, vault

    def was_used(self) -> bool:
        # The reader runs this too, so it must not open the ledger.
        return os.path.exists(self._ledger) and _has_kept_copies(self._vault)

    def shows_use(self) -> bool:
        return any(self.path.glob("[0-9]*/*"))

    def is_suspect_when_replaced(self) -> bool:
        return not self.shows_use()


def note_id(path: Path) -> str | None:
    """The id in a note's properties. None for the owner's own notes, and for unreadable files."""
    return _id_under(_NOTE_PROPERTY, path)


def find_note(vault: Path, id: str) -> Path | None:
    """Reads the vault's notes until one has that id."""
    return next((path for path in markdown_files(vault) if note_id(path) == id), None)


def copy_id(path: Path) -> str | None:
    """The id of the note whose kept copy this is."""
    return _id_under(COPY_PROPERTY, path)


def _id_under(name: str, path: Path) -> str | None:
    """Only a file's first id counts, since the text of a kept copy may show any other."""
    try:
        with untrusted_files.open_regular(path) as file:
            match = _ID.search(file.read(_HEAD_BYTES))
    except OSError:
        return None
    return match[2].decode() if match and match[1].decode() == name else None


def _has_kept_copies(vault: Path) -> bool:
    """Those of format 1 are .txt files."""
    return any(path.name.endswith((COPY_SUFFIX, ".txt")) for path in (vault / SOURCES).glob("*"))


def markdown_files(vault: Path) -> Iterator[Path]:
    for folder, folders, names in os.walk(vault):
        folders[:] = [name for name in folders if not name.startswith(".")]
        yield from (Path(folder, name) for name in sorted(names) if name.endswith(".md"))


def _notes_filed(archive: Path) -> Iterator[str]:
    """Where each note was written, the latest day first."""
    for day in sorted(archive.glob("[0-9]*"), reverse=True):
        for path in day.glob("*/outcome.json"):
            with contextlib.suppress(OSError, ValueError, TypeError, KeyError):  # `verify` reports
                outcome = json.loads(path.read_bytes())
                if outcome["outcome"] in ("filed", "revision") and outcome["note"]:
                    yield str(outcome["note"])
