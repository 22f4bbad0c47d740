"""Reads and removes the files of a card, where a hostile reader may have put anything.

A card's folder is opened once, and its files through that descriptor, so that swapping the
folder for a symbolic link leads nowhere.
"""

import contextlib
import errno
import itertools
import os
import stat
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO, NamedTuple

from retenu.spool.card import DOWNLOAD_FILE, FIGURE_NAME, MANIFEST_FILE, MAX_FIGURES, TEXT_FILE
from retenu.spool.exchange import FOLDER_SUFFIX
from retenu.system import untrusted_files
from retenu.system.errors import Code, Failure

MAX_CARD_BYTES = 400 << 20  # for all of its files together
_KNOWN_FILES = (MANIFEST_FILE, TEXT_FILE, DOWNLOAD_FILE)
_MAX_FILES = len(_KNOWN_FILES) + MAX_FIGURES
_OPEN_FILE = os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK | os.O_NOCTTY
_OPEN_FOLDER = _OPEN_FILE | os.O_DIRECTORY


class CardFiles(NamedTuple):
    """A card as it was read, unchecked. The one file of format 1 counts as the manifest."""

    contents: dict[str, bytes]
    has_extra_files: bool = False


class OpenedFiles(NamedTuple):
    """All that lies under a card's name, for the archive."""

    files: dict[str, BinaryIO]  # by a name that we chose
    not_copied: list[str]  # a sentence for each link, pipe or folder


def invalid(why: str) -> Failure:
    return Failure(Code.INVALID_CARD, f"the card was refused: {why}")


def read(card: Path) -> CardFiles:
    """Read once: these bytes are checked, filed and archived, whatever the files become."""
    if card.suffix != FOLDER_SUFFIX:
        return CardFiles({MANIFEST_FILE: _read_file(str(card), None, "it", MAX_CARD_BYTES)})
    with _open_folder(card) as folder:
        with os.scandir(folder) as listing:  # one name too many is enough to refuse it
            names = [entry.name for entry in itertools.islice(listing, _MAX_FILES + 1)]
        contents: dict[str, bytes] = {}
        pictures = sorted(filter(FIGURE_NAME.fullmatch, names))[:MAX_FIGURES]
        for name in (*_KNOWN_FILES, *pictures):
            bytes_left = MAX_CARD_BYTES - sum(map(len, contents.values()))
            with contextlib.suppress(FileNotFoundError):
                contents[name] = _read_file(name, folder, f"its {name}", bytes_left)
    return CardFiles(contents, has_extra_files=any(name not in contents for name in names))


@contextlib.contextmanager
def open_all(card: Path) -> Iterator[OpenedFiles]:
    """Open every plain file of a card, however invalid the card is."""
    opened = OpenedFiles({}, [])
    with contextlib.ExitStack() as stack:
        folder = stack.enter_context(_open_folder(card)) if _is_folder(card) else None
        names = [str(card)] if folder is None else sorted(os.listdir(folder))
        for number, name in enumerate(names, 1):
            status = os.lstat(name, dir_fd=folder)
            # A hard link may be a second name of someone else's file, which is not ours to copy.
            if not stat.S_ISREG(status.st_mode) or status.st_nlink != 1:
                opened.not_copied.append(untrusted_files.describe_irregular_file(card / name))
                continue
            file = stack.enter_context(_open_file(name, folder, "one of its files"))
            if folder is None:
                opened.files[MANIFEST_FILE] = file
            else:
                is_known = name in _KNOWN_FILES or FIGURE_NAME.fullmatch(name)
                opened.files[name if is_known else f"extra {number}"] = file
        yield opened


def remove(card: Path) -> None:
    """For a folder this takes several calls, and a crash may leave any of its files behind."""
    if not _is_folder(card):
        card.unlink()
        return
    with _open_folder(card) as folder:
        with os.scandir(folder) as listing:
            entries = list(listing)
        subfolders = {entry.name for entry in entries if entry.is_dir(follow_symlinks=False)}
        for name in subfolders:  # first, and only if empty: what they hold was not archived
            os.rmdir(name, dir_fd=folder)
        for name in sorted({entry.name for entry in entries} - subfolders):
            os.unlink(name, dir_fd=folder)
    card.rmdir()


def _is_folder(path: Path) -> bool:
    return stat.S_ISDIR(path.lstat().st_mode)


@contextlib.contextmanager
def _open_folder(card: Path) -> Iterator[int]:
    try:
        folder = os.open(card, _OPEN_FOLDER)
    except OSError as error:
        if error.errno not in (errno.ELOOP, errno.ENOTDIR):
            raise
        what = "a symbolic link, not a folder" if card.is_symlink() else "not a folder"
        raise invalid(f"it is {what}") from None
    try:
        yield folder
    finally:
        os.close(folder)


def _open_file(name: str, folder: int | None, subject: str) -> BinaryIO:
    """`subject` is what to call the file in a refusal."""
    try:
        descriptor = os.open(name, _OPEN_FILE, dir_fd=folder)
    except OSError as error:
        if error.errno == errno.ELOOP:
            raise invalid(f"{subject} is a symbolic link, not a file") from None
        if error.errno == errno.ENXIO:
            raise invalid(f"{subject} is not a regular file") from None
        raise
    status = os.fstat(descriptor)
    is_regular = stat.S_ISREG(status.st_mode)
    if is_regular and status.st_nlink == 1:
        return open(descriptor, "rb")
    os.close(descriptor)
    raise invalid(f"{subject} is {'a hard link' if is_regular else 'not a regular file'}")


def _read_file(name: str, folder: int | None, subject: str, max_bytes: int) -> bytes:
    with _open_file(name, folder, subject) as file:
        before = os.fstat(file.fileno())
        if before.st_size > max_bytes:
            raise invalid(f"it is over {MAX_CARD_BYTES >> 20} MB")
        data = file.read(before.st_size + 1)
        after = os.fstat(file.fileno())
    if untrusted_files.stamp(after) != untrusted_files.stamp(before) or len(data) != before.st_size:
        raise invalid(f"{subject} changed while it was read")
    return data
