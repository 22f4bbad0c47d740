"""One entry of the inbox, as the filer archives it and then removes it."""

import contextlib
import errno
import functools
import os
from collections.abc import Container
from pathlib import Path

from retenu.spool.deposit import RECORD, RECORD_FOLDER, Deposit, read_entry
from retenu.system import durable, files


class Entry:
    def __init__(self, inbox: Path, name: str) -> None:
        self.inbox, self.name, self.path = inbox, name, inbox / name

    @functools.cached_property
    def deposits(self) -> list[Deposit]:
        return read_entry(self.inbox, self.name)

    def deposit(self, id: str) -> Deposit | None:
        return next((deposit for deposit in self.deposits if deposit.id == id), None)

    def files(self) -> list[Path]:
        return [path for path in self._parts() if path.is_file() and not path.is_symlink()]

    def oddities(self) -> str:
        """All that can be kept of a symbolic link or a pipe."""
        return "; ".join(map(files.describe_oddity, self._odd_parts()))

    def is_within(self, archived: Container[str]) -> bool:
        stamps = [files.stamp(path.lstat()) for path in self.files()]
        return all(files.sha256_at(path) in archived for path in self.files()) and stamps == [
            files.stamp(path.lstat()) for path in self.files()
        ]

    def remove_if_within(self, archived: Container[str], *, oddities: bool) -> None:
        """An entry whose bytes have changed stays, and is a new deposit."""
        if not self.is_within(archived):
            return
        # The record first: without it, what is left of its folder is no deposit.
        doomed = self.files() + (self._odd_parts() if oddities else [])
        for path in sorted(doomed, key=lambda path: path.name != RECORD):
            path.unlink(missing_ok=True)
        if self._is_record_folder():
            try:
                self.path.rmdir()
            except OSError as error:
                if error.errno != errno.ENOTEMPTY or os.path.lexists(self.path / RECORD):
                    raise
        durable.sync_folder(self.inbox)

    def _is_record_folder(self) -> bool:
        named = RECORD_FOLDER.fullmatch(self.name)
        return bool(named) and self.path.is_dir() and not self.path.is_symlink()

    def _parts(self) -> list[Path]:
        if self._is_record_folder():
            with contextlib.suppress(FileNotFoundError):
                return sorted(self.path.iterdir())
        return [self.path] if os.path.lexists(self.path) else []

    def _odd_parts(self) -> list[Path]:
        return [p for p in self._parts() if p.is_symlink() or not (p.is_file() or p.is_dir())]
