"""Writes that survive a crash: temporary file, fsync, rename, fsync of the folder."""

import contextlib
import errno
import hashlib
import itertools
import os
import shutil
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import BinaryIO

from retenu.system.untrusted_files import CHUNK_BYTES

_PREFIX, _SUFFIX = ".retenu-", ".tmp"
_STALE_SECONDS = 24 * 3600
_MAX_OPEN_FILES = 16
_AT_FDCWD, _RENAME_NOREPLACE, _RENAME_EXCHANGE = -100, 1, 2
_made_folders: set[Path] = set()


def scratch(folder: Path, key: str) -> Path:
    """A hidden temporary name. It depends only on `key`, so a retry can remove what was left."""
    return folder / f"{_PREFIX}{key}{_SUFFIX}"


def is_scratch(name: str) -> bool:
    return name.startswith(_PREFIX) and name.endswith(_SUFFIX)


def discard(path: Path) -> None:
    """Remove a scratch file or folder, if it is there."""
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


@contextlib.contextmanager
def discarded_on_error(path: Path) -> Iterator[Path]:
    try:
        yield path
    except BaseException:
        with contextlib.suppress(OSError):
            discard(path)
        raise


def sweep(folder: Path) -> None:
    """Remove the scratch files and folders that a crash left more than a day ago."""
    with contextlib.suppress(OSError):
        for path in (folder / name for name in os.listdir(folder) if is_scratch(name)):
            if time.time() - path.lstat().st_mtime > _STALE_SECONDS:
                discard(path)


def sync_folder(folder: Path) -> None:
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    try:
        os.fsync(descriptor)
    except OSError as error:
        if error.errno not in (errno.EINVAL, errno.ENOTSUP):  # some network folders have no fsync
            raise
    finally:
        os.close(descriptor)


def make_folder(folder: Path, mode: int = 0o777) -> None:
    folder.mkdir(mode, exist_ok=True)
    sync_folder(folder.parent)


def make_folder_once(folder: Path) -> None:
    """Like `make_folder`, unless this process has done so and the folder is still there."""
    if folder not in _made_folders or not folder.is_dir():
        make_folder(folder)
        _made_folders.add(folder)


def write(path: Path, content: bytes | BinaryIO, mode: int = 0o666) -> str:
    """Create a file, flush it to disk, and return the SHA-256 of what was written."""
    with open(path, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
        sha256 = _fill(file, content)
        os.fsync(file.fileno())
    return sha256


def write_all(folder: Path, contents: Iterable[tuple[str, bytes | BinaryIO]]) -> dict[str, str]:
    """Like `write` for each name. Several are written before any is flushed, to share the wait."""
    hashes, remaining = {}, iter(contents)
    while True:
        # They stay open, since a disk's error is sure to reach only a descriptor that was open.
        with contextlib.ExitStack() as stack:
            files = []
            for name, content in itertools.islice(remaining, _MAX_OPEN_FILES):
                file = stack.enter_context(open(folder / name, "xb"))
                hashes[name] = _fill(file, content)
                if hasattr(os, "posix_fadvise"):  # this advice makes Linux start writing
                    os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
                files.append(file)
            if not files:
                return hashes
            for file in files:
                os.fsync(file.fileno())


def _fill(file: BinaryIO, content: bytes | BinaryIO) -> str:
    chunks = (
        [content] if isinstance(content, bytes) else iter(lambda: content.read(CHUNK_BYTES), b"")
    )
    digest = hashlib.sha256()
    for chunk in chunks:
        digest.update(chunk)
        file.write(chunk)
    file.flush()
    return digest.hexdigest()


def publish(
    path: Path, content: bytes | BinaryIO, *, key: str, replace: bool = False, mode: int = 0o666
) -> None:
    """Make `path` appear whole. Unless `replace`, an existing one raises FileExistsError."""
    temporary = scratch(path.parent, key)
    discard(temporary)
    with discarded_on_error(temporary):
        write(temporary, content, mode)
        (os.replace if replace else rename_new)(temporary, path)
    sync_folder(path.parent)


def rename_new(source: Path, target: Path) -> None:
    """Rename without overwriting, by the safest means that the file system has."""
    if _renameat2(source, target, _RENAME_NOREPLACE):
        return
    try:
        os.link(source, target)
    except OSError:  # no hard links here (exFAT, a folder), or the name is taken
        if os.path.lexists(target):
            raise FileExistsError(errno.EEXIST, os.strerror(errno.EEXIST), str(target)) from None
        os.rename(source, target)
    else:
        source.unlink()


def exchange(one: Path, other: Path) -> bool:
    """Swap two files in one step. False where the file system cannot."""
    return _renameat2(one, other, _RENAME_EXCHANGE)


def _renameat2(source: Path, target: Path, flag: int) -> bool:
    import ctypes

    from retenu.system.process import libc

    renameat2 = getattr(libc, "renameat2", None)
    if not renameat2:
        return False
    if renameat2(_AT_FDCWD, os.fsencode(source), _AT_FDCWD, os.fsencode(target), flag) == 0:
        return True
    code = ctypes.get_errno()
    if code not in (errno.EINVAL, errno.ENOSYS, errno.ENOTSUP):
        raise OSError(code, os.strerror(code), str(target))
    return False


def try_write(folder: Path) -> None:
    """Raise the system's own error unless this process can create a file in `folder`."""
    trial = scratch(folder, f"trial{os.getpid()}")
    try:
        trial.touch()
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(folder)) from None
    trial.unlink(missing_ok=True)
