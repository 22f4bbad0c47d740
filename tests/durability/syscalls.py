"""Stops a process tree before each system call that changes a disk, with seccomp's notifier.

Unlike strace's injection, this counts across threads and processes, and needs no tool.
"""

import contextlib
import ctypes
import fcntl
import os
import platform
import struct
from typing import NamedTuple

# Each call: what we name it, how it names its file, and its number on x86-64 and on ARM64.
_CALLS = [
    ("create", "at", 257, 56),
    ("write", "fd", 1, 64),
    ("write", "fd", 18, 68),
    ("write", "fd", 20, 66),
    ("write", "fd", 40, 71),
    ("write", "fd", 296, 70),
    ("truncate", "fd", 77, 46),
    ("truncate", "path", 76, 45),
    ("fsync", "fd", 74, 82),
    ("fsync", "fd", 75, 83),
    ("rename", "path", 82, None),
    ("rename", "at", 264, 38),
    ("rename", "at", 316, 276),
    ("link", "path", 86, None),
    ("link", "at", 265, 37),
    ("mkdir", "path", 83, None),
    ("mkdir", "at", 258, 34),
    ("remove", "path", 84, None),
    ("remove", "path", 87, None),
    ("remove", "at", 263, 35),
]
_ARM = platform.machine() == "aarch64"
_WATCHED = {row[2 + _ARM]: row[:2] for row in _CALLS if row[2 + _ARM]}
_SECCOMP, _OPENAT, _RENAMEAT2 = (277, 56, 276) if _ARM else (317, 257, 316)
_LOAD, _IF_EQUAL, _IF_BITS, _RETURN = 0x20, 0x15, 0x45, 0x06
_ALLOW, _NOTIFY = 0x7FFF0000, 0x7FC00000
_RECEIVE, _SEND = 0xC0502100, 0xC0182101
_PR_SET_NO_NEW_PRIVS, _SET_FILTER, _NEW_LISTENER, _AT_FDCWD = 38, 1, 8, -100


class Call(NamedTuple):
    id: int
    pid: int
    name: str
    path: str
    target: str = ""  # of a rename or a link
    has_flags: bool = False  # a rename that exchanges, or that may not overwrite


def install():
    """From now on, this process and all that it starts wait for whoever holds the result."""
    others = [number for number in _WATCHED if number != _OPENAT]
    program = [(_LOAD, 0, 0, 0)]
    program += [(_IF_EQUAL, len(others) - n + 3, 0, number) for n, number in enumerate(others)]
    program += [(_IF_EQUAL, 0, 2, _OPENAT), (_LOAD, 0, 0, 32), (_IF_BITS, 1, 0, os.O_CREAT)]
    program += [(_RETURN, 0, 0, _ALLOW), (_RETURN, 0, 0, _NOTIFY)]
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *line) for line in program))
    libc = ctypes.CDLL(None, use_errno=True)
    libc.prctl(_PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
    header = struct.pack("HP", len(program), ctypes.addressof(code))
    listener = libc.syscall(_SECCOMP, _SET_FILTER, _NEW_LISTENER, header)
    assert listener >= 0, f"no seccomp notifier (Linux 5.5): {os.strerror(ctypes.get_errno())}"
    return listener


def receive(listener):
    """The next call, or None if its process has died meanwhile."""
    data = bytearray(80)
    try:
        fcntl.ioctl(listener, _RECEIVE, data)
    except (FileNotFoundError, InterruptedError):
        return None
    id, pid, _, number, _, _, *arguments = struct.unpack_from("QIIiIQ5Q", data)
    name, shape = _WATCHED[number]
    try:
        call = Call(id, pid, name, _path(pid, shape, *arguments[:2]))
        if name not in ("rename", "link"):
            return call
        target = _path(pid, shape, *(arguments[1:3] if shape == "path" else arguments[2:4]))
        return call._replace(target=target, has_flags=number == _RENAMEAT2 and arguments[4] != 0)
    except OSError:
        return Call(id, pid, name, "")


def answer(listener, call, error=None):
    """None lets the call run; any number is its errno, and 0 feigns success."""
    reply = struct.pack("QqiI", call.id, 0, -(error or 0), error is None)
    with contextlib.suppress(FileNotFoundError):
        fcntl.ioctl(listener, _SEND, reply)


def _path(pid, shape, first, second):
    descriptor = _AT_FDCWD if shape == "path" else ctypes.c_int(first).value
    base = os.readlink(f"/proc/{pid}/" + ("cwd" if descriptor == _AT_FDCWD else f"fd/{descriptor}"))
    if shape == "fd":
        return base
    with open(f"/proc/{pid}/mem", "rb", buffering=0) as memory:
        text = os.pread(memory.fileno(), 4096, first if shape == "path" else second)
    return os.path.join(base, os.fsdecode(text.partition(b"\0")[0]))
