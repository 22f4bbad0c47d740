"""One entry of the inbox, as the filer archives it and then removes it."""

import contextlib
import errno
import functools
import os
from collections.abc import Container
from pathlib import Path

from retenu.spool.deposit import DEPOSIT_FILE, DEPOSIT_FOLDER, Deposit, read_entry
from retenu.system import durable, untrusted_files

# Each link of a list needs the whole list, so long ones are parsed once. The key is the list's
# path and the stamps of its files.
_parsed_lists: dict[tuple[Path, tuple[str, ...]], dict[str, Deposit]] = {}
_MIN_LINKS_TO_CACHE = 20
_MAX_CACHED_LISTS = 8


class InboxEntry:
    def __init__(self, inbox: Path, name: str) -> None:
        self.inbox, self.name, self.path = inbox, name, inbox / name

    @functools.cached_property
    def deposits(self) -> dict[str, Deposit]:
        """By id, in the file's order."""
        try:
            stamps = tuple(untrusted_files.stamp(path.lstat()) for path in self._paths())
        except OSError:  # `read_entry` reports it
            stamps = ()
        if (key := (self.path, stamps)) in _parsed_lists:
            return _parsed_lists[key]
        deposits = {deposit.id: deposit for deposit in read_entry(self.inbox, self.name)}
        if stamps and len(deposits) >= _MIN_LINKS_TO_CACHE:
            if len(_parsed_lists) >= _MAX_CACHED_LISTS:
                _parsed_lists.clear()
            _parsed_lists[key] = deposits
        return deposits

    def deposit(self, id: str) -> Deposit | None:
        return self.deposits.get(id)

    def is_dropped_file(self) -> bool:
        """Unlike a folder that `add` made, a dropped file may be open in another program."""
        return self.path.is_file() and not self.path.is_symlink()

    def files(self) -> list[Path]:
        return [path for path in self._paths() if path.is_file() and not path.is_symlink()]

    def describe_special_files(self) -> str:
        """A symbolic link or a pipe cannot be archived, so a description is kept instead."""
        return "; ".join(map(untrusted_files.describe_irregular_file, self._special_files()))

    def is_archived(self, archived: Container[str]) -> bool:
        """Whether each of its files has one of these hashes, and none changed meanwhile."""
        stamps = self._file_stamps()
        has_hashes = all(untrusted_files.sha256_at(path) in archived for path in self.files())
        return has_hashes and stamps == self._file_stamps()

    def remove_if_archived(self, archived: Container[str], *, with_special_files: bool) -> None:
        """Not for a dropped file. An entry that has changed stays, and becomes a new deposit."""
        if not self.is_archived(archived):
            return
        # deposit.json goes first, because a folder without it is no longer a deposit.
        own_files = self.files() if self._is_deposit_folder() else []
        to_remove = own_files + (self._special_files() if with_special_files else [])
        for path in sorted(to_remove, key=lambda path: path.name != DEPOSIT_FILE):
            path.unlink(missing_ok=True)
        if self._is_deposit_folder():
            try:
                self.path.rmdir()
            except OSError as error:
                if error.errno != errno.ENOTEMPTY or os.path.lexists(self.path / DEPOSIT_FILE):
                    raise
        durable.sync_folder(self.inbox)

    def _file_stamps(self) -> list[str]:
        return [untrusted_files.stamp(path.lstat()) for path in self.files()]

    def _is_deposit_folder(self) -> bool:
        named = DEPOSIT_FOLDER.fullmatch(self.name)
        return bool(named) and self.path.is_dir() and not self.path.is_symlink()

    def _paths(self) -> list[Path]:
        if self._is_deposit_folder():
            with contextlib.suppress(FileNotFoundError):
                return sorted(self.path.iterdir())
        return [self.path] if os.path.lexists(self.path) else []

    def _special_files(self) -> list[Path]:
        return [p for p in self._paths() if p.is_symlink() or not (p.is_file() or p.is_dir())]
