"""Checks that the new accounts can read Python and retenu, and can alter neither."""

import os
import stat
import sys
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

import retenu
from retenu.install import acl
from retenu.system.errors import Code, Failure

# ProtectHome and PrivateTmp replace these with empty folders in every unit.
HIDDEN_FROM_UNITS = tuple(map(Path, ("/home", "/root", "/run/user", "/tmp", "/var/tmp")))


def code_paths() -> list[Path]:
    """Every file and folder from which this Python may load code."""
    # The units run `python -I`, which leaves out the first entry of `sys.path`.
    found = [sys.executable, *sys.path[1:], os.path.dirname(retenu.__file__)]
    if sys.prefix != sys.base_prefix:  # a virtual environment
        found.append(sys.prefix)
    return [Path(path) for path in dict.fromkeys(found) if os.path.exists(path)]


def check(paths: Iterable[Path], hidden: Collection[Path], uids: Collection[int]) -> None:
    """Raise the first fault that is found in these paths, or in what they link to."""
    seen: set[str] = set()
    for path in paths:
        for fault in _faults(path, hidden, uids, seen):
            raise Failure(Code.UNSAFE_PROGRAM, fault)


def _faults(
    path: Path, hidden: Collection[Path], uids: Collection[int], seen: set[str]
) -> Iterator[str]:
    real = path.resolve()
    for each in (path, real):
        for folder in filter(each.is_relative_to, hidden):
            yield f"{each} lies in {folder}, where the services can run nothing"
        for parent in map(str, each.parents):
            yield from _permission_faults(parent, stat.S_IXOTH, uids, is_parent=True)
    to_visit = [str(real)]
    while to_visit:
        if (name := to_visit.pop()) in seen:
            continue
        seen.add(name)
        if os.path.islink(name):
            if os.path.exists(name):
                yield from _faults(Path(name), hidden, uids, seen)
        elif os.path.isdir(name):
            yield from _permission_faults(name, stat.S_IROTH | stat.S_IXOTH, uids)
            # uv leaves an empty `.lock` that anyone may write.
            to_visit += [os.path.join(name, each) for each in os.listdir(name) if each != ".lock"]
        else:
            yield from _permission_faults(name, stat.S_IROTH, uids)


def _permission_faults(
    path: str, needed_bits: int, uids: Collection[int], is_parent: bool = False
) -> Iterator[str]:
    """The accounts are in no group but their own, so the mode bits for "others" apply to them."""
    status = os.stat(path)
    mode = status.st_mode
    if mode & needed_bits != needed_bits:
        yield f"the new accounts cannot read {path}"
    # In a sticky parent folder, such as /tmp, nobody can replace another account's entry.
    open_to_all = mode & stat.S_IWOTH and not (is_parent and mode & stat.S_ISVTX)
    writers = {status.st_uid} | (acl.writers(path) if mode & stat.S_IWGRP else set())
    if open_to_all or writers.intersection(uids):
        yield f"the new accounts could alter {path}"
