"""Landlock: the kernel lets this process touch only the files that it names here."""

import ctypes
import os
import stat
import struct
import sys
from collections.abc import Iterable

from retenu.system.process import libc

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_ASK_VERSION = _PATH_BENEATH = 1

_EXECUTE, _WRITE_FILE, _READ_FILE, _READ_DIR, _REMOVE_DIR, _REMOVE_FILE = (1 << n for n in range(6))
_MAKE_DIR, _MAKE_FILE, _TRUNCATE = 1 << 7, 1 << 8, 1 << 14
_FOR_FILES = _EXECUTE | _WRITE_FILE | _READ_FILE | _TRUNCATE
_TCP = _SIGNALS_AND_ABSTRACT_SOCKETS = 0b11

READ = _READ_FILE | _READ_DIR
RUN = READ | _EXECUTE
REMOVE = READ | _REMOVE_DIR | _REMOVE_FILE
_MOVE = 1 << 13  # between folders that both have this right
WRITE = REMOVE | _WRITE_FILE | _TRUNCATE | _MAKE_DIR | _MAKE_FILE | _MOVE
LINK = 1 << 12  # symbolic links


def version() -> int:
    """The version of Landlock's ABI, or 0 where there is no Landlock."""
    if sys.platform != "linux":
        return 0
    try:
        return _call(_CREATE_RULESET, None, 0, _ASK_VERSION)
    except OSError:
        return 0


def restrict(rules: Iterable[tuple[str, int]], abi: int) -> None:
    """Permanently refuse every access but these, to this thread and all that it starts."""
    supported_rights = (1 << {1: 13, 2: 14, 3: 15, 4: 15}.get(abi, 16)) - 1
    scopes = _SIGNALS_AND_ABSTRACT_SOCKETS if abi >= 6 else 0
    handled = struct.pack("QQQ", supported_rights, _TCP if abi >= 4 else 0, scopes)
    ruleset = _call(_CREATE_RULESET, handled, len(handled), 0)
    for path, rights in rules:
        try:
            target = os.open(path, os.O_PATH)
        except OSError:
            continue  # a step that needs this path will get the system's own error
        if not stat.S_ISDIR(os.fstat(target).st_mode):
            rights &= _FOR_FILES
        _call(
            _ADD_RULE,
            ruleset,
            _PATH_BENEATH,
            struct.pack("=Qi", rights & supported_rights, target),
            0,
        )
        os.close(target)
    _call(_RESTRICT_SELF, ruleset, 0)
    os.close(ruleset)


def _call(*arguments: int | bytes | None) -> int:
    result: int = libc.syscall(*(ctypes.c_long(a) if isinstance(a, int) else a for a in arguments))
    if result < 0:
        code = ctypes.get_errno()
        raise OSError(code, f"Landlock: {os.strerror(code)}")
    return result
