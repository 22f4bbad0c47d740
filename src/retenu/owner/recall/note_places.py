"""Where a note is today, after the owner has renamed it, or moved it or the whole vault."""

import contextlib
import sqlite3
from pathlib import Path

from retenu.home import Home
from retenu.home.signs_of_use import note_id
from retenu.owner.private_folder import private_folder
from retenu.records.note_index import NoteIndex
from retenu.records.outcome import Outcome

CACHE_NAME = "search-notes.cache"


class NotePlaces:
    """Make one for each request: it looks for changes in the vault at most once."""

    def __init__(self, home: Home) -> None:
        self._home = home
        self._index = NoteIndex(home.vault, private_folder(home) / CACHE_NAME)

    def current(self, outcome: Outcome) -> str | None:
        """The note's path, or its link in a service such as Joplin. None if it is not found."""
        filed = outcome.note_in(self._home.root)
        if not filed or "://" in filed or note_id(Path(filed)) == outcome.id:
            return filed
        if moved := self._find(outcome.id):
            return str(moved)
        with contextlib.suppress(OSError):
            if Path(filed).is_file() and not note_id(Path(filed)):  # its properties were removed
                return filed
        return None

    def last_known(self, outcome: Outcome) -> str | None:
        return self.current(outcome) or outcome.note_in(self._home.root)

    def described(self, outcome: Outcome) -> str:
        return self.current(outcome) or f"{outcome.note_in(self._home.root)} (not found there)"

    def _find(self, id: str) -> Path | None:
        for _ in range(2):  # a damaged cache is remade once
            try:
                return self._index.find(id)
            except (sqlite3.Error, OSError):
                self._index.discard()
        return None
