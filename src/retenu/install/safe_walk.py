"""Goes through folders in which another account can plant links, and follows none."""

import errno
import os
import stat
from collections.abc import Callable, Iterator
from pathlib import Path

_GONE_OR_NOT_OURS = (errno.ENOENT, errno.ELOOP, errno.ENXIO, errno.EACCES, errno.EWOULDBLOCK)


def walk(
    path: Path | str, wanted: Callable[[str], bool], depth: int = 100, parent: int | None = None
) -> Iterator[int]:
    """A descriptor for `path` and for each folder and plain file in it. Act on that, not a name."""
    try:
        if not _is_plain(os.stat(path, dir_fd=parent, follow_symlinks=False)):
            return
        file = os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=parent)
    except OSError as error:
        if error.errno in _GONE_OR_NOT_OURS:
            return
        raise
    try:
        status = os.fstat(file)  # again: the name may have been given to something else
        if _is_plain(status):
            yield file
        if stat.S_ISDIR(status.st_mode) and depth:
            for name in filter(wanted, os.listdir(file)):
                yield from walk(name, wanted, depth - 1, file)
    finally:
        os.close(file)


def _is_plain(status: os.stat_result) -> bool:
    return stat.S_ISDIR(status.st_mode) or stat.S_ISREG(status.st_mode)
