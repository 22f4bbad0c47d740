"""What the owner reads from the ledger."""

import contextlib
import sqlite3
from collections.abc import Iterator

from retenu.home import Home
from retenu.records.open_ledger import HAS_NOTE, open_ledger
from retenu.records.outcome import Outcome

_ENDED = "state != 'pending' AND kind != 'aside'"


class History:
    def __init__(self, database: sqlite3.Connection | None) -> None:
        self._database = database

    @classmethod
    @contextlib.contextmanager
    def open(cls, home: Home) -> Iterator["History"]:
        with open_ledger(home) as database:
            yield cls(database)

    def count_filed(self) -> int:
        rows = self._rows(f"SELECT count(*) FROM outcomes WHERE {HAS_NOTE} AND state != 'pending'")
        return int(rows[0][0]) if rows else 0

    def since(self, seconds: float) -> list[Outcome]:
        return self._outcomes("at >= ? ORDER BY at, number", seconds)

    def latest(self, count: int) -> list[Outcome]:
        return self._outcomes("1 ORDER BY number DESC LIMIT ?", count)

    def get(self, id: str) -> Outcome | None:
        return next(iter(self._outcomes("id = ?", id)), None)

    def of_deposit(self, id: str) -> Outcome | None:
        return next(iter(self._outcomes("deposit = ? ORDER BY number DESC", id)), None)

    def notes_from(self, number: int, count: int) -> list[tuple[int, str, Outcome]]:
        """In the ledger's order, each with its number and its state."""
        query = f"SELECT number, state, json FROM outcomes WHERE number >= ? AND +{HAS_NOTE}"
        rows = self._rows(f"{query} ORDER BY number LIMIT ?", number, count)
        return [(number, state, Outcome.from_json(data)) for number, state, data in rows]

    def known_text(self, sha256: str | None, link: str | None) -> str | None:
        """The fingerprint of the text that these bytes, or this link, gave when last filed."""
        by_link = "id IN (SELECT id FROM links WHERE link = ?)"
        condition = "sha256 = ?" if sha256 else by_link
        found = self._outcomes(f"{condition} ORDER BY number DESC", sha256 or link)
        return next((each.fingerprint for each in found if each.has_own_note), None)

    def _outcomes(self, condition: str, *values: object) -> list[Outcome]:
        rows = self._rows(f"SELECT json FROM outcomes WHERE {_ENDED} AND {condition}", *values)
        return [Outcome.from_json(data) for (data,) in rows]

    def _rows(self, query: str, *values: object) -> list[sqlite3.Row]:
        return self._database.execute(query, values).fetchall() if self._database else []
