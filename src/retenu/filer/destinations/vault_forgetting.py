"""Moves a note and its files out of the vault into a folder, and back.

That folder mirrors the vault, so the links between the files keep working.
"""

import contextlib
import errno
import os
from collections.abc import Callable, Iterable
from pathlib import Path

from retenu.filer.destinations.replacing import is_open_for_writing
from retenu.filer.note.file_names import numbered
from retenu.system import durable, untrusted_files
from retenu.system.errors import Code, Failure

Rename = Callable[[Path, Path], None]
MOVING_SUFFIX = ".moving"


def files_under(folder: Path) -> list[Path]:
    paths = (Path(parent, name) for parent, _, names in os.walk(folder) for name in names)
    return sorted(path for path in paths if not durable.is_scratch(path.name))


def make_folders(folder: Path) -> None:
    if not folder.is_dir():
        make_folders(folder.parent)
        folder.mkdir(exist_ok=True)
    # This may be the vault itself, whose parent a confined step may not open.
    with contextlib.suppress(PermissionError):
        durable.sync_folder(folder.parent)


def remove_empty(folders: Iterable[Path]) -> None:
    for folder in sorted(folders, reverse=True):
        try:
            folder.rmdir()
            durable.sync_folder(folder.parent)
        except OSError as error:  # any other must be reported, since the name holds a title
            if error.errno not in (errno.ENOTEMPTY, errno.EEXIST, errno.ENOENT, errno.ENOTDIR):
                raise


def move(source: Path, target: Path, id: str, rename: Rename = durable.rename_new) -> None:
    """Move a file, numbered if its name is taken. A program that has it open follows it.

    Out of the vault, use `os.rename`: `rename_new` may link, then unlink a later save.
    """
    make_folders(target.parent)
    place = _place_for(source, target)
    if os.path.lexists(place):  # left by an interrupted copy
        _copy_and_remove(source, target, id)
        return
    try:
        rename(source, place)
    except OSError as error:
        if error.errno != errno.EXDEV:
            raise
        _copy_and_remove(source, target, id)
    durable.sync_folder(target.parent)
    durable.sync_folder(source.parent)


def is_same(one: Path, other: Path) -> bool:
    try:
        return untrusted_files.sha256_at(one) == untrusted_files.sha256_at(other)
    except (FileNotFoundError, untrusted_files.NotRegular):
        return False


def _copy_and_remove(source: Path, target: Path, id: str) -> None:
    """Between file systems. The file is removed under a hidden name, which no editor saves to."""
    _refuse_if_open(source, source)
    copied = untrusted_files.sha256_at(source)
    _copy(source, target, id)
    hidden = source.with_name(f".retenu-{id}-{os.urandom(4).hex()}{MOVING_SUFFIX}")
    os.rename(source, hidden)
    _refuse_if_open(hidden, source)
    if untrusted_files.sha256_at(hidden) != copied:  # it was saved during the first copy
        _copy(hidden, target, id)
    hidden.unlink()
    durable.sync_folder(source.parent)


def _copy(source: Path, target: Path, id: str) -> None:
    place = _place_for(source, target)
    if os.path.lexists(place):
        durable.sync_folder(place.parent)
        return
    with untrusted_files.open_regular(source) as file:
        durable.publish(place, file, key=id)


def _place_for(source: Path, target: Path) -> Path:
    """`target`, numbered until it is free or has the same bytes as `source`."""
    places = (target.with_stem(stem) for stem in numbered(target.stem))
    return next(x for x in places if not os.path.lexists(x) or is_same(source, x))


def _refuse_if_open(path: Path, shown: Path) -> None:
    if is_open_for_writing(path):
        message = f"another program has {shown} open for writing: close it there"
        raise Failure(Code.IO_ERROR, message, temporary=True)
