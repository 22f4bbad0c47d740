"""Dropped files that are archived, but that a program may still be writing.

Such a file is moved to `.retenu-filed/SHA256-SIZE-MTIME/NAME` in the inbox. If it then changes,
it goes back to the inbox as a new deposit. It is removed only once nothing can write to it.
"""

import contextlib
import itertools
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from retenu.system import durable, untrusted_files
from retenu.system.leases import Writers, is_abandoned, writers_of

FOLDER = ".retenu-filed"
_SUBFOLDER = re.compile(r"([0-9a-f]{64})-(\d+-\d+)")
_MAX_STEM_BYTES = 200


class FiledFile(NamedTuple):
    path: Path
    sha256: str  # of the archived bytes
    size_and_date: str  # when it was moved


def move_aside(inbox: Path, name: str, sha256: str) -> None:
    """Take a file out of the inbox in one step. `sha256` is that of its archived copy."""
    try:
        folder = inbox / FOLDER / f"{sha256}-{_size_and_date(inbox / name)}"
    except FileNotFoundError:
        return
    folder.mkdir(parents=True, exist_ok=True)
    with contextlib.suppress(FileNotFoundError):
        os.rename(inbox / name, folder / name)
        _review(inbox, FiledFile(folder / name, sha256, ""))
    _remove_if_empty(folder)
    _remove_if_empty(folder.parent)
    for each in (folder, folder.parent, inbox):
        with contextlib.suppress(FileNotFoundError):
            durable.sync_folder(each)


def changed(inbox: Path) -> Iterator[FiledFile]:
    """Those that were written to after they were moved."""
    for file in _filed_files(inbox):
        with contextlib.suppress(FileNotFoundError, untrusted_files.NotRegular):
            was_touched = _size_and_date(file.path) != file.size_and_date
            if was_touched and untrusted_files.sha256_at(file.path) != file.sha256:
                yield file


def with_hashes(inbox: Path, hashes: set[str]) -> list[Path]:
    return [file.path for file in _filed_files(inbox) if file.sha256 in hashes]


def bring_back_changed(inbox: Path) -> None:
    for file in changed(inbox):
        with contextlib.suppress(FileNotFoundError):  # another process was quicker
            _bring_back(inbox, file.path)


def sweep(inbox: Path) -> None:
    """Remove the files that nothing can write to any more. The caller holds the filer's lock."""
    for file in _filed_files(inbox):
        with contextlib.suppress(OSError):  # it stays, and the next sweep tries again
            _review(inbox, file)
    for folder in (*_subfolders(inbox), inbox / FOLDER):
        _remove_if_empty(folder)


def _review(inbox: Path, filed: FiledFile) -> None:
    """Bring the file back if it differs from the archive, or remove it if that is safe."""
    try:
        with untrusted_files.open_regular(filed.path) as file:
            is_closed = writers_of(file) is Writers.NONE or is_abandoned(filed.path)
            if not is_closed and _size_and_date(filed.path) == filed.size_and_date:
                return
            if untrusted_files.sha256(file) == filed.sha256:
                if is_closed:
                    filed.path.unlink()
                return
    except untrusted_files.NotRegular:  # it took the file's place just before the move
        pass
    _bring_back(inbox, filed.path)


def _bring_back(inbox: Path, path: Path) -> None:
    stem = os.fsdecode(os.fsencode(path.stem)[:_MAX_STEM_BYTES])
    numbered = (f"{stem} ({number}){path.suffix[:20]}" for number in itertools.count(2))
    for name in itertools.chain([path.name], numbered):
        with contextlib.suppress(FileExistsError):
            durable.rename_new(path, inbox / name)
            break
    durable.sync_folder(inbox)


def _filed_files(inbox: Path) -> Iterator[FiledFile]:
    for folder in _subfolders(inbox):
        if match := _SUBFOLDER.fullmatch(folder.name):
            with contextlib.suppress(FileNotFoundError):
                for name in os.listdir(folder):
                    yield FiledFile(folder / name, match[1], match[2])


def _subfolders(inbox: Path) -> list[Path]:
    if (inbox / FOLDER).is_symlink():
        return []
    try:
        with os.scandir(inbox / FOLDER) as entries:
            return [Path(each.path) for each in entries if each.is_dir(follow_symlinks=False)]
    except (FileNotFoundError, NotADirectoryError):
        return []


def _size_and_date(path: Path) -> str:
    status = path.lstat()
    return f"{status.st_size}-{abs(status.st_mtime_ns)}"


def _remove_if_empty(folder: Path) -> None:
    with contextlib.suppress(OSError):
        folder.rmdir()
