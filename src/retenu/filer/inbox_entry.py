"""One entry of the inbox, as the filer archives it and then removes it."""

import contextlib
import errno
import functools
import os
from collections.abc import Container
from pathlib import Path

from retenu.spool.deposit import DEPOSIT_FILE, DEPOSIT_FOLDER, Deposit, read_entry
from retenu.system import durable, untrusted_files

# Long lists of links that this process has parsed, by path and stamps: each link needs its list.
_lists: dict[tuple[Path, tuple[str, ...]], dict[str, Deposit]] = {}
_LONG_LIST, _MAX_LISTS = 20, 8


class Entry:
    def __init__(self, inbox: Path, name: str) -> None:
        self.inbox, self.name, self.path = inbox, name, inbox / name

    @functools.cached_property
    def deposits(self) -> dict[str, Deposit]:
        """By id, in the file's order."""
        try:
            stamps = tuple(untrusted_files.stamp(path.lstat()) for path in self._parts())
        except OSError:  # `read_entry` reports it
            stamps = ()
        if (key := (self.path, stamps)) in _lists:
            return _lists[key]
        deposits = {deposit.id: deposit for deposit in read_entry(self.inbox, self.name)}
        if stamps and len(deposits) >= _LONG_LIST:
            if len(_lists) >= _MAX_LISTS:
                _lists.clear()
            _lists[key] = deposits
        return deposits

    def deposit(self, id: str) -> Deposit | None:
        return self.deposits.get(id)

    def is_dropped_file(self) -> bool:
        """As opposed to a folder that `add` made: other programs may have it open."""
        return self.path.is_file() and not self.path.is_symlink()

    def files(self) -> list[Path]:
        return [path for path in self._parts() if path.is_file() and not path.is_symlink()]

    def oddities(self) -> str:
        """All that can be kept of a symbolic link or a pipe."""
        return "; ".join(map(untrusted_files.describe_oddity, self._odd_parts()))

    def is_within(self, archived: Container[str]) -> bool:
        stamps = [untrusted_files.stamp(path.lstat()) for path in self.files()]
        return all(
            untrusted_files.sha256_at(path) in archived for path in self.files()
        ) and stamps == [untrusted_files.stamp(path.lstat()) for path in self.files()]

    def remove_if_within(self, archived: Container[str], *, oddities: bool) -> None:
        """For all but a dropped file. An entry that has changed stays, as a new deposit."""
        if not self.is_within(archived):
            return
        # The record first: without it, what is left of its folder is no deposit.
        own_files = self.files() if self._is_deposit_folder() else []
        doomed = own_files + (self._odd_parts() if oddities else [])
        for path in sorted(doomed, key=lambda path: path.name != DEPOSIT_FILE):
            path.unlink(missing_ok=True)
        if self._is_deposit_folder():
            try:
                self.path.rmdir()
            except OSError as error:
                if error.errno != errno.ENOTEMPTY or os.path.lexists(self.path / DEPOSIT_FILE):
                    raise
        durable.sync_folder(self.inbox)

    def _is_deposit_folder(self) -> bool:
        named = DEPOSIT_FOLDER.fullmatch(self.name)
        return bool(named) and self.path.is_dir() and not self.path.is_symlink()

    def _parts(self) -> list[Path]:
        if self._is_deposit_folder():
            with contextlib.suppress(FileNotFoundError):
                return sorted(self.path.iterdir())
        return [self.path] if os.path.lexists(self.path) else []

    def _odd_parts(self) -> list[Path]:
        return [p for p in self._parts() if p.is_symlink() or not (p.is_file() or p.is_dir())]
