"""Tells whether any program has a file open for writing, by asking Linux for a read lease."""

import fcntl
import signal
import sys
from enum import Enum, auto
from typing import BinaryIO


class Writers(Enum):
    NONE = auto()
    SOME = auto()  # some network folders give this answer for every file
    UNKNOWN = auto()  # not Linux, or the file belongs to another account


def writers_of(file: BinaryIO) -> Writers:
    """After NONE, a program that opens the file for writing waits until `file` is closed."""
    if sys.platform != "linux":
        return Writers.UNKNOWN
    try:
        fcntl.fcntl(file, fcntl.F_SETSIG, signal.SIGURG)  # the default, SIGIO, would kill us
        fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_RDLCK)
    except BlockingIOError:
        return Writers.SOME
    except OSError:
        return Writers.UNKNOWN
    return Writers.NONE
