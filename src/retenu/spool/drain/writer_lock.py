"""The lock that gives each side one writer, whether or not Prefect is running."""

import contextlib
import fcntl
import os
from collections.abc import Iterator
from pathlib import Path


class Busy(Exception):
    """Another writer holds the lock. It looks again after it lets go, so nothing is missed."""


@contextlib.contextmanager
def hold(path: Path, *, shared: bool = False, wait: bool = False) -> Iterator[int]:
    """Yields the descriptor: a child that inherits it keeps the lock if this process is killed.

    The reader's flow runs share their lock, since Prefect runs one at a time in each lane.
    """
    descriptor = os.open(path, os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW, 0o666)
    try:
        how = fcntl.LOCK_SH if shared else fcntl.LOCK_EX
        try:
            fcntl.flock(descriptor, how if wait else how | fcntl.LOCK_NB)
        except BlockingIOError:
            raise Busy from None
        try:
            yield descriptor
        finally:
            fcntl.flock(descriptor, fcntl.LOCK_UN)  # also for a child that has yet to exit
    finally:
        os.close(descriptor)
