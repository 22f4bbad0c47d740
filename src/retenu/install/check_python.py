"""Checks that the new accounts can read Python and retenu, and can alter neither."""

import os
import stat
import sys
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

import retenu
from retenu.install import acl
from retenu.system.errors import Code, Failure

# Each unit sees an empty folder in the place of these.
HIDDEN = tuple(map(Path, ("/home", "/root", "/run/user", "/tmp", "/var/tmp")))


def parts() -> list[Path]:
    """All that this Python may run. The first entry of `sys.path` is not on the units' own."""
    found = [sys.executable, *sys.path[1:], os.path.dirname(retenu.__file__)]
    found += [sys.prefix] if sys.prefix != sys.base_prefix else []
    return [Path(path) for path in dict.fromkeys(found) if os.path.exists(path)]


def check(program: Iterable[Path], hidden: Collection[Path], uids: Collection[int]) -> None:
    seen: set[str] = set()
    for part in program:
        for fault in _faults(part, hidden, uids, seen):
            raise Failure(Code.UNSAFE_PROGRAM, fault)


def _faults(
    path: Path, hidden: Collection[Path], uids: Collection[int], seen: set[str]
) -> Iterator[str]:
    real = path.resolve()
    for each in (path, real):
        for folder in filter(each.is_relative_to, hidden):
            yield f"{each} lies in {folder}, where the services can run nothing"
        for parent in map(str, each.parents):
            yield from _judge(parent, stat.S_IXOTH, uids, is_parent=True)
    waiting = [str(real)]
    while waiting:
        if (name := waiting.pop()) in seen:
            continue
        seen.add(name)
        if os.path.islink(name):
            if os.path.exists(name):
                yield from _faults(Path(name), hidden, uids, seen)
        elif os.path.isdir(name):
            yield from _judge(name, stat.S_IROTH | stat.S_IXOTH, uids)
            # uv leaves an empty `.lock` that anyone may write.
            waiting += [os.path.join(name, each) for each in os.listdir(name) if each != ".lock"]
        else:
            yield from _judge(name, stat.S_IROTH, uids)


def _judge(path: str, needed: int, uids: Collection[int], is_parent: bool = False) -> Iterator[str]:
    """The accounts are in no group but their own, so they have the rights of others."""
    status = os.stat(path)
    mode = status.st_mode
    if mode & needed != needed:
        yield f"the new accounts cannot read {path}"
    open_to_all = mode & stat.S_IWOTH and not (is_parent and mode & stat.S_ISVTX)
    writers = {status.st_uid} | (acl.writers(path) if mode & stat.S_IWGRP else set())
    if open_to_all or writers.intersection(uids):
        yield f"the new accounts could alter {path}"
