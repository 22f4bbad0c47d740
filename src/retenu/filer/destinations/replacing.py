"""Replaces a file of the vault that an editor or a sync tool may save at any moment.

The old file is never overwritten. It gets a hidden name in the same folder, where a program that
has it open still reaches it, and is removed only if it is unchanged and nothing can write to it.
A record beside the ledger names each such file. docs/durability.md describes each case.
"""

import contextlib
import functools
import hashlib
import os
import stat
from collections.abc import Callable, Iterator
from pathlib import Path

from retenu.filer.destinations.appending import append_bytes, missing_part, read_if_present
from retenu.filer.destinations.replaced_files import Replaced, ReplacedFiles
from retenu.filer.note.file_names import numbered
from retenu.home import Home
from retenu.home.signs_of_use import find_note
from retenu.system import durable, untrusted_files
from retenu.system.errors import Failure
from retenu.system.leases import Writers, is_abandoned, writers_of

FindNote = Callable[[str], Path | None]
_RESCUE_HEADING = "Saved while retenu was replacing this note"


class Replacer:
    def __init__(self, home: Home, find_note: FindNote) -> None:
        self._records, self._find_note = ReplacedFiles(home), find_note

    def replace(self, id: str, path: Path, old_sha256: str, content: bytes) -> bool:
        """False, with the owner's file left in place, if it does not have that hash."""
        new_sha256 = hashlib.sha256(content).hexdigest()
        record = self._records.begin(id, path, [old_sha256, new_sha256])
        hidden, scratch = record.hidden, durable.scratch(path.parent, record.key)
        try:
            _write_with_mode_of(path, scratch, content)
            durable.rename_new(scratch, hidden)
            if durable.exchange(hidden, path):
                is_replaced = _is_untouched(hidden, old_sha256)
                if not is_replaced and _sha256(path) == new_sha256:
                    durable.exchange(hidden, path)
            else:
                is_replaced = self._replace_in_two_moves(record, old_sha256)
            durable.sync_folder(path.parent)
        except FileNotFoundError:  # it was just moved or deleted
            is_replaced = False
        self._settle(record)
        return is_replaced

    def append(self, id: str, path: Path, section: str, key: str) -> bool:
        """False if the file was replaced or moved meanwhile, and so lacks the section."""
        content = read_if_present(path) or b""
        self._add(id, path, content, missing_part(content, section, key))
        return not missing_part(read_if_present(path) or b"", section, key)

    def merge(self, id: str, path: Path, version: bytes, heading: str) -> bool:
        """Add another version of the note to it. False if the note does not hold it afterwards."""
        content = read_if_present(path) or b""
        if version in content:
            addition = b""
        elif version.startswith(content):
            addition = version[len(content) :]
        else:
            addition = f"\n\n## {heading}\n\n".encode() + version
        self._add(id, path, content, addition)
        return version in (read_if_present(path) or b"")

    def _add(self, id: str, path: Path, content: bytes, addition: bytes) -> None:
        try:
            append_bytes(path, addition)
        except PermissionError:
            # An editor's mode, such as 644, can mask the access list that lets the filer write.
            status = path.lstat()
            if addition and (status.st_uid == os.geteuid() or not status.st_mode & stat.S_IWUSR):
                raise
            if addition:
                self.replace(id, path, hashlib.sha256(content).hexdigest(), content + addition)
        durable.sync_folder(path.parent)  # the owner's program may not have

    def remove(self, id: str, path: Path, sha256: str) -> None:
        """Remove a file that the archive also has, unless the owner has changed it."""
        if _sha256(path) == sha256:
            record = self._records.begin(id, path, [sha256])
            with contextlib.suppress(FileNotFoundError):
                os.rename(path, record.hidden)
            self._settle(record)

    def settle(self, id: str = "") -> None:
        """Deal with the files that were replaced earlier: those of one note, or all."""
        for record in self._records.read(id):
            self._settle(record)

    def saved_late(self, id: str) -> Iterator[Path]:
        """The hidden files that were written to, and that no run has dealt with yet."""
        for record in self._records.read(id):
            for file in (record.aside, record.hidden):
                if _sha256(file) not in (None, *record.safe):
                    yield file

    def _replace_in_two_moves(self, record: Replaced, old_sha256: str) -> bool:
        """Where two names cannot be exchanged. `_settle` undoes the first move if it is alone."""
        path, aside = record.path, record.aside
        os.rename(path, aside)
        if not _is_untouched(aside, old_sha256):
            return False
        try:
            durable.rename_new(record.hidden, path)
        except FileExistsError:
            return False
        return True

    def _settle(self, record: Replaced) -> None:
        path, hidden = record.path, record.hidden
        aside = record.aside
        if os.path.lexists(aside) and os.path.lexists(hidden):  # the new file is not in place
            with contextlib.suppress(FileExistsError):
                durable.rename_new(aside, path)
        durable.discard(durable.scratch(hidden.parent, record.key))
        is_gone = [self._review(record, file) for file in (aside, hidden)]
        with contextlib.suppress(FileNotFoundError):
            durable.sync_folder(hidden.parent)
        if all(is_gone):
            self._records.end(record)

    def _review(self, record: Replaced, hidden: Path) -> bool:
        """Keep what was written to a replaced file, then remove it if that is safe."""
        try:
            file = untrusted_files.open_regular(hidden)
        except FileNotFoundError:
            return True
        with file:
            is_closed = writers_of(file) is Writers.NONE or is_abandoned(hidden)
            content = file.read()
            sha256 = hashlib.sha256(content).hexdigest()
            if content and sha256 not in record.safe:
                note = self._find_note(record.id) if record.is_note else None
                if not note:
                    _make_visible(hidden, record.path)
                    return True
                if not self.merge(record.id, note, content, _RESCUE_HEADING):
                    return False
                record.safe.append(sha256)
                self._records.save(record)
            if is_closed:
                durable.sync_folder(hidden.parent)
                hidden.unlink()
            return is_closed


def sweep(home: Home) -> None:
    """Deal with every replaced file. The caller holds the filer's lock."""
    with contextlib.suppress(OSError, Failure):  # they stay, and the next sweep tries again
        if any(ReplacedFiles(home).folder.glob("*.json")):
            home.check_vault()
            Replacer(home, functools.partial(find_note, home.vault)).settle()


def is_open_for_writing(path: Path) -> bool:
    with untrusted_files.open_regular(path) as file:
        if writers_of(file) is not Writers.SOME:
            return False
    # Some network folders say so of every file, even of one that was just closed.
    trial = durable.scratch(path.parent, "lease")
    trial.touch()
    try:
        with untrusted_files.open_regular(trial) as file:
            return writers_of(file) is not Writers.SOME
    finally:
        trial.unlink()


def _is_untouched(path: Path, sha256: str) -> bool:
    return not is_open_for_writing(path) and _sha256(path) == sha256


def _sha256(path: Path) -> str | None:
    try:
        return untrusted_files.sha256_at(path)
    except (FileNotFoundError, untrusted_files.NotRegular):
        return None


def _write_with_mode_of(model: Path, path: Path, content: bytes) -> None:
    """A step may not call chmod, so the mode is given when the file is created."""
    status = model.lstat()
    if status.st_uid != os.geteuid():  # its mode would lock its present owner out
        durable.write(path, content)
        return
    umask = os.umask(0)
    try:
        durable.write(path, content, stat.S_IMODE(status.st_mode))
    finally:
        os.umask(umask)


def _make_visible(hidden: Path, path: Path) -> None:
    for stem in numbered(path.stem):
        with contextlib.suppress(FileExistsError):
            durable.rename_new(hidden, path.with_stem(stem))
            return
