"""Opens files that someone else controls."""

import errno
import hashlib
import os
import stat
from pathlib import Path
from typing import BinaryIO

CHUNK_BYTES = 1 << 16  # a much larger buffer is mapped and unmapped at each read


class NotRegular(OSError):
    """A symbolic link, a pipe, a device or a folder lay where a file was expected."""


def open_regular(path: Path) -> BinaryIO:
    """Open for reading, neither following a link nor waiting on a pipe."""
    try:
        descriptor = os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK | os.O_NOCTTY)
    except OSError as error:
        if error.errno == errno.ELOOP:
            raise NotRegular("it is a symbolic link, not a file") from None
        if error.errno == errno.ENXIO:
            raise NotRegular("it is not a regular file") from None
        raise
    if not stat.S_ISREG(os.fstat(descriptor).st_mode):
        os.close(descriptor)
        raise NotRegular("it is not a regular file")
    return open(descriptor, "rb")


def sha256(file: BinaryIO) -> str:
    file.seek(0)
    digest = hashlib.sha256()
    while chunk := file.read(CHUNK_BYTES):
        digest.update(chunk)
    return digest.hexdigest()


def sha256_at(path: Path) -> str:
    with open_regular(path) as file:
        return sha256(file)


def stamp(status: os.stat_result) -> str:
    """A string that differs after any change to the file."""
    return f"{status.st_ino}-{status.st_size}-{status.st_mtime_ns}-{status.st_ctime_ns}"


def describe_irregular_file(path: Path) -> str:
    """Say what was found where a regular file was expected."""
    if path.is_symlink():
        return f"{path.name} was a symbolic link to {os.readlink(path)}"
    return f"{path.name} was not a plain file"
