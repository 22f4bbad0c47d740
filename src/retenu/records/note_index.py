"""Finds a note that the owner has moved, without reading the whole vault each time.

The index is a cache in SQLite, separate from the ledger. A path from it is used only if that file
still holds the note's id. Otherwise the changed folders are listed, and their new files are read.
"""

import contextlib
import hashlib
import json
import os
import sqlite3
import time
from pathlib import Path

from retenu.home.signs_of_use import note_id
from retenu.system import untrusted_files

# Paths are relative to the vault. For the owner's own notes only a hash is stored, not the name.
_SCHEMA = """
CREATE TABLE IF NOT EXISTS folders (path BLOB PRIMARY KEY, stamp TEXT, subfolders TEXT);
CREATE TABLE IF NOT EXISTS files (
    folder BLOB, key BLOB, id TEXT, name BLOB, PRIMARY KEY (folder, key)
) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS by_id ON files (id);
"""
_SECOND = 10**9
# The resolution of file times, in nanoseconds. FAT, for example, counts in steps of two seconds.
_FINE_CLOCK_TICK = _SECOND // 50
_COARSE_CLOCK_TICK = 2 * _SECOND


class NoteIndex:
    def __init__(self, vault: Path, file: Path) -> None:
        self._vault, self._file = vault, file
        self._is_refreshed = False

    def find(self, id: str) -> Path | None:
        """Raises sqlite3.Error or OSError if the index cannot be used."""
        # SQLite's own mode, 644, would mask the access list that lets a second account write.
        os.close(os.open(self._file, os.O_WRONLY | os.O_CREAT | os.O_NOFOLLOW, 0o666))
        with contextlib.closing(sqlite3.connect(self._file)) as database:
            database.execute("PRAGMA temp_store = MEMORY")
            database.executescript(_SCHEMA)
            found = self._verified_path(database, id)
            if found or self._is_refreshed:
                return found
            with database:
                self._refresh(database)
            self._is_refreshed = True
            return self._verified_path(database, id)

    def discard(self) -> None:
        with contextlib.suppress(OSError):
            self._file.unlink()

    def _verified_path(self, database: sqlite3.Connection, id: str) -> Path | None:
        rows = database.execute("SELECT folder, name FROM files WHERE id = ? ORDER BY 1, 2", (id,))
        paths = [self._vault / os.fsdecode(folder) / os.fsdecode(name) for folder, name in rows]
        return next((path for path in paths if note_id(path) == id), None)

    def _refresh(self, database: sqlite3.Connection) -> None:
        unvisited = {path: rest for path, *rest in database.execute("SELECT * FROM folders")}
        to_visit = [b""]
        while to_visit:
            folder = to_visit.pop()
            known_stamp, subfolders = unvisited.get(folder, (None, "[]"))
            try:
                stamp = _reliable_stamp(self._vault / os.fsdecode(folder))
                if stamp is None or stamp != known_stamp:
                    subfolders = json.dumps(self._read_folder(database, folder))
                    row = (folder, stamp, subfolders)
                    database.execute("REPLACE INTO folders VALUES (?, ?, ?)", row)
            except OSError:  # the folder was just removed, or we may not read it
                continue
            unvisited.pop(folder, None)
            to_visit += [os.path.join(folder, os.fsencode(name)) for name in json.loads(subfolders)]
        for gone in unvisited:
            database.execute("DELETE FROM folders WHERE path = ?", (gone,))
            database.execute("DELETE FROM files WHERE folder = ?", (gone,))

    def _read_folder(self, database: sqlite3.Connection, folder: bytes) -> list[str]:
        """Bring one folder's rows up to date, and return the names of its subfolders."""
        with os.scandir(self._vault / os.fsdecode(folder)) as listing:
            entries = list(listing)
        notes = {_file_key(entry): entry for entry in entries if entry.name.endswith(".md")}
        rows = database.execute("SELECT key FROM files WHERE folder = ?", (folder,))
        known = {key for (key,) in rows}
        for key in known - notes.keys():
            database.execute("DELETE FROM files WHERE folder = ? AND key = ?", (folder, key))
        for key in notes.keys() - known:
            id = note_id(Path(notes[key].path))
            name = os.fsencode(notes[key].name) if id else None
            database.execute("INSERT INTO files VALUES (?, ?, ?, ?)", (folder, key, id, name))
        subfolders = (entry.name for entry in entries if entry.is_dir(follow_symlinks=False))
        return [name for name in subfolders if not name.startswith(".")]


def _file_key(entry: os.DirEntry[str]) -> bytes:
    """Changes when the file is renamed or replaced."""
    return hashlib.blake2b(os.fsencode(f"{entry.inode()}/{entry.name}"), digest_size=8).digest()


def _reliable_stamp(folder: Path) -> str | None:
    """A value that differs after any change to the folder.

    None if the last change is so recent that another one could get the same timestamp.
    """
    status = folder.stat()
    tick = _FINE_CLOCK_TICK if status.st_ctime_ns % _SECOND else _COARSE_CLOCK_TICK
    if abs(time.time_ns() - status.st_ctime_ns) <= tick:
        return None
    return untrusted_files.stamp(status)
