"""Tells whether any program has a file open for writing, by asking Linux for a read lease."""

import fcntl
import signal
import sys
import time
from enum import Enum, auto
from pathlib import Path
from typing import BinaryIO

_KEEP_SECONDS = 30 * 24 * 3600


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


def is_abandoned(path: Path) -> bool:
    """For when we cannot see its writers: none outlasts both a restart and a month of silence."""
    uptime = time.clock_gettime(getattr(time, "CLOCK_BOOTTIME", time.CLOCK_MONOTONIC))
    return time.time() - path.lstat().st_ctime > max(uptime, _KEEP_SECONDS)
