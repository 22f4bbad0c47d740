"""Walks a tree without following links, since another account may have planted some in it."""

import errno
import os
import stat
from collections.abc import Callable, Iterator
from pathlib import Path

MAX_DEPTH = 100
# The entry was removed, became a link or a socket, is closed to us, or is under a lease.
_ERRORS_TO_SKIP = (errno.ENOENT, errno.ELOOP, errno.ENXIO, errno.EACCES, errno.EWOULDBLOCK)


def walk(
    path: Path | str,
    wanted: Callable[[str], bool],
    depth: int = MAX_DEPTH,
    parent: int | None = None,
) -> Iterator[int]:
    """Yield an open descriptor for `path`, and for each folder and regular file under it.

    Callers act on the descriptor, because a name could be replaced by a link at any time.
    """
    try:
        if not _is_file_or_folder(os.stat(path, dir_fd=parent, follow_symlinks=False)):
            return
        file = os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=parent)
    except OSError as error:
        if error.errno in _ERRORS_TO_SKIP:
            return
        raise
    try:
        status = os.fstat(file)  # the entry may have been replaced since the first check
        if _is_file_or_folder(status):
            yield file
        if stat.S_ISDIR(status.st_mode) and depth:
            for name in filter(wanted, os.listdir(file)):
                yield from walk(name, wanted, depth - 1, file)
    finally:
        os.close(file)


def _is_file_or_folder(status: os.stat_result) -> bool:
    return stat.S_ISDIR(status.st_mode) or stat.S_ISREG(status.st_mode)
