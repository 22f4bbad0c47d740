"""Finds a note that the owner has moved, without reading the whole vault each time.

The index is a cache in SQLite. A place that it gives is checked before it is believed. When it
has none, only the folders that have changed are listed, and only their new files are read.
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

# Paths are relative to the vault. Of the owner's own notes, not even the name is kept.
_SCHEMA = """
CREATE TABLE IF NOT EXISTS folders (path BLOB PRIMARY KEY, stamp TEXT, subfolders TEXT);
CREATE TABLE IF NOT EXISTS files (
    folder BLOB, key BLOB, id TEXT, name BLOB, PRIMARY KEY (folder, key)
) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS by_id ON files (id);
"""
_SECOND = 10**9
_FINE_CLOCK_TICK, _COARSE_CLOCK_TICK = _SECOND // 50, 2 * _SECOND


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
            found = self._checked_place(database, id)
            if found or self._is_refreshed:
                return found
            with database:
                self._refresh(database)
            self._is_refreshed = True
            return self._checked_place(database, id)

    def discard(self) -> None:
        with contextlib.suppress(OSError):
            self._file.unlink()

    def _checked_place(self, database: sqlite3.Connection, id: str) -> Path | None:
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
                stamp = _settled_stamp(self._vault / os.fsdecode(folder))
                if stamp is None or stamp != known_stamp:
                    subfolders = json.dumps(self._read_folder(database, folder))
                    row = (folder, stamp, subfolders)
                    database.execute("REPLACE INTO folders VALUES (?, ?, ?)", row)
            except OSError:  # it has just gone, or is closed to us
                continue
            unvisited.pop(folder, None)
            to_visit += [os.path.join(folder, os.fsencode(x)) for x in json.loads(subfolders)]
        for gone in unvisited:
            database.execute("DELETE FROM folders WHERE path = ?", (gone,))
            database.execute("DELETE FROM files WHERE folder = ?", (gone,))

    def _read_folder(self, database: sqlite3.Connection, folder: bytes) -> list[str]:
        """Bring one folder's rows up to date, and return the names of its subfolders."""
        with os.scandir(self._vault / os.fsdecode(folder)) as listing:
            entries = list(listing)
        notes = {_key(entry): entry for entry in entries if entry.name.endswith(".md")}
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


def _key(entry: os.DirEntry[str]) -> bytes:
    return hashlib.blake2b(os.fsencode(f"{entry.inode()}/{entry.name}"), digest_size=8).digest()


def _settled_stamp(folder: Path) -> str | None:
    """None if it changed so lately that a second change could get the same time."""
    status = folder.stat()
    tick = _FINE_CLOCK_TICK if status.st_ctime_ns % _SECOND else _COARSE_CLOCK_TICK
    return (
        untrusted_files.stamp(status) if abs(time.time_ns() - status.st_ctime_ns) > tick else None
    )
