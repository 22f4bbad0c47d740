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

SOURCES = "sources"
_NOTE_ID = re.compile(rb"^retenu_id: *[\"']?([0-9a-f]{12})", re.M)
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
        return any((self.root / note).parent == self.path for note in _notes_filed(self._archive))

    def shows_use(self) -> bool:
        if SOURCES in os.listdir(self.path) and any((self.path / SOURCES).glob("*.txt")):
            return True
        return any(map(note_id, markdown_files(self.path)))


class ArchiveFolder(KnownFolder):
    def __init__(self, path: Path, root: Path, ledger: Path, vault: Path) -> None:
        super().__init__("archive", path, root, ledger.parent)
        self._ledger, self._vault = ledger, vault

    def was_used(self) -> bool:
        # The reader runs this too, so it must not open the ledger.
        return os.path.exists(self._ledger) and any((self._vault / SOURCES).glob("*.txt"))

    def shows_use(self) -> bool:
        return any(self.path.glob("[0-9]*/*"))

    def is_suspect_when_replaced(self) -> bool:
        return not self.shows_use()


def note_id(path: Path) -> str | None:
    """The id in a note's properties. None for the owner's own notes, and for unreadable files."""
    try:
        with untrusted_files.open_regular(path) as file:
            match = _NOTE_ID.search(file.read(_HEAD_BYTES))
    except OSError:
        return None
    return match[1].decode() if match else None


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
