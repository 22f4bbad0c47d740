"""The limit on the size of a deposited file, for files and for streams of unknown length."""

import contextlib
import io
import os
from typing import BinaryIO, cast

from retenu.system.errors import Code, Failure

MAX_FILE_BYTES = 2 << 30


def within_limit(file: BinaryIO) -> BinaryIO:
    """`file`, to be read in chunks. It fails with `too-large`, at once if its size is known."""
    with contextlib.suppress(io.UnsupportedOperation):
        _check(os.fstat(file.fileno()).st_size)
    return cast(BinaryIO, _Counted(file))


class _Counted:
    def __init__(self, file: BinaryIO) -> None:
        self._file, self._count = file, 0

    def read(self, size: int) -> bytes:
        chunk = self._file.read(size)
        self._count += len(chunk)
        _check(self._count)
        return chunk


def _check(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise Failure(Code.TOO_LARGE, f"the file is over {MAX_FILE_BYTES >> 30} GB")
