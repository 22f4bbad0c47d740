"""Replaces a file of the vault that an editor or a sync tool may save at any moment.

The old file is never overwritten. It gets a hidden name in the same folder, where a program that
has it open still reaches it, and is removed only if it is unchanged and nothing can write to it.
A record beside the ledger names each such file. docs/durability.md describes each case.
"""

import contextlib
import hashlib
import json
import os
import stat
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass
from pathlib import Path

from retenu.filer.destinations.appending import append_bytes, missing_part, read_if_present
from retenu.filer.note.file_names import numbered
from retenu.home import Home
from retenu.home.signs_of_use import note_id
from retenu.system import durable, untrusted_files
from retenu.system.leases import Writers, is_abandoned, writers_of

FindNote = Callable[[str], Path | None]
HIDDEN_SUFFIX = ".replaced"
_RESCUE_HEADING = b"\n\n## Saved while retenu was replacing this note\n\n"


@dataclass
class _Record:
    key: str  # the note's id, a dash, and a random part
    path: str  # relative to the vault
    is_note: bool
    safe: list[str]  # the hashes of the contents that are kept elsewhere

    @property
    def id(self) -> str:
        return self.key.partition("-")[0]


class Replacer:
    def __init__(self, home: Home, find_note: FindNote) -> None:
        self._vault, self._find_note = home.vault, find_note
        self._records = home.ledger.with_name("replaced")

    def replace(self, id: str, path: Path, old_sha256: str, content: bytes) -> bool:
        """False, with the owner's file left in place, if it does not have that hash."""
        new_sha256 = hashlib.sha256(content).hexdigest()
        record = self._begin(id, path, [old_sha256, new_sha256])
        hidden, scratch = self._hidden(record), durable.scratch(path.parent, record.key)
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
        addition = missing_part(content, section, key)
        try:
            append_bytes(path, addition)
        except PermissionError:
            # An editor's mode, such as 644, can mask the access list that lets the filer write.
            status = path.lstat()
            if status.st_uid == os.geteuid() or not status.st_mode & stat.S_IWUSR:
                raise
            sha256 = hashlib.sha256(content).hexdigest()
            return not addition or self.replace(id, path, sha256, content + addition)
        return not missing_part(read_if_present(path) or b"", section, key)

    def remove(self, id: str, path: Path, sha256: str) -> None:
        """Remove a file that the archive also has, unless the owner has changed it."""
        if _sha256(path) == sha256:
            record = self._begin(id, path, [sha256])
            with contextlib.suppress(FileNotFoundError):
                durable.rename_new(path, self._hidden(record))
            self._settle(record)

    def settle(self, id: str = "") -> None:
        """Deal with the files that were replaced earlier: those of one note, or all."""
        for record in self._read_records(id):
            self._settle(record)

    def drop_records(self, id: str) -> None:
        """For a note whose hidden files have left the vault."""
        for path in self._records.glob(f"*{id}-*"):
            path.unlink()
            durable.sync_folder(self._records)

    def _replace_in_two_moves(self, record: _Record, old_sha256: str) -> bool:
        """Where two names cannot be exchanged. `_settle` undoes the first move if it is alone."""
        path, aside = self._vault / record.path, self._aside(record)
        durable.rename_new(path, aside)
        if not _is_untouched(aside, old_sha256):
            return False
        try:
            durable.rename_new(self._hidden(record), path)
        except FileExistsError:
            return False
        return True

    def _settle(self, record: _Record) -> None:
        path, hidden = self._vault / record.path, self._hidden(record)
        aside = self._aside(record)
        if os.path.lexists(aside) and os.path.lexists(hidden):  # the new file is not in place
            with contextlib.suppress(FileExistsError):
                durable.rename_new(aside, path)
        durable.discard(durable.scratch(hidden.parent, record.key))
        is_gone = [self._review(record, file) for file in (aside, hidden)]
        with contextlib.suppress(FileNotFoundError):
            durable.sync_folder(hidden.parent)
        if all(is_gone):
            (self._records / f"{record.key}.json").unlink()
            durable.sync_folder(self._records)

    def _review(self, record: _Record, hidden: Path) -> bool:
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
                    _make_visible(hidden, self._vault / record.path)
                    return True
                is_there = content in (read_if_present(note) or b"")
                append_bytes(note, b"" if is_there else _RESCUE_HEADING + content)
                record.safe.append(sha256)
                self._save(record)
            if is_closed:
                durable.sync_folder(hidden.parent)
                hidden.unlink()
            return is_closed

    def _begin(self, id: str, path: Path, safe: list[str]) -> _Record:
        key, relative = f"{id}-{os.urandom(4).hex()}", str(path.relative_to(self._vault))
        record = _Record(key, relative, note_id(path) == id, safe)
        durable.make_folder(self._records)
        self._save(record)
        return record

    def _save(self, record: _Record) -> None:
        path, content = self._records / f"{record.key}.json", json.dumps(asdict(record)).encode()
        durable.publish(path, content, key=f"{record.id}-record", replace=True)

    def _read_records(self, id: str) -> Iterator[_Record]:
        for path in sorted(self._records.glob(f"{id}*.json")):
            record = _Record(**json.loads(path.read_bytes()))
            if not (self._vault / record.path).parent.is_dir():  # the owner moved that folder
                moved = next(self._vault.rglob(f".retenu-{record.key}*"), None)
                if moved:
                    folder = moved.parent.relative_to(self._vault)
                    record.path = str(folder / Path(record.path).name)
            yield record

    def _hidden(self, record: _Record) -> Path:
        return (self._vault / record.path).with_name(f".retenu-{record.key}{HIDDEN_SUFFIX}")

    def _aside(self, record: _Record) -> Path:
        return (self._vault / record.path).with_name(f".retenu-{record.key}-old{HIDDEN_SUFFIX}")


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
