"""The read-only queries that the owner's commands make on the ledger."""

import contextlib
import os
import sqlite3
import zlib
from collections.abc import Iterator

from retenu.home import Home
from retenu.records import note_versions
from retenu.records.open_ledger import open_ledger
from retenu.records.outcome import Outcome
from retenu.records.schema import HAS_NOTE, RowState

_MAX_USER_VERSION = 2**31 - 1  # the search index keeps `forgetting_version` in that pragma
_NOT_PENDING = f"state != '{RowState.PENDING}'"
# The owner is shown neither a filing in progress nor a file that was only set aside.
_IS_SHOWN = f"{_NOT_PENDING} AND kind != 'aside'"
_NOTE_PLACE = "json_extract(CAST(json AS TEXT), '$.note')"


class History:
    """Every query comes back empty if there is no ledger yet."""

    def __init__(self, database: sqlite3.Connection | None) -> None:
        self._database = database

    @classmethod
    @contextlib.contextmanager
    def open(cls, home: Home) -> Iterator["History"]:
        with open_ledger(home) as database:
            yield cls(database)

    def count_filed(self) -> int:
        rows = self._rows(f"SELECT count(*) FROM outcomes WHERE {HAS_NOTE} AND {_NOT_PENDING}")
        return int(rows[0][0]) if rows else 0

    def since(self, seconds: float) -> list[Outcome]:
        return self._outcomes("at >= ? ORDER BY at, number", seconds)

    def changed(self) -> list[Outcome]:
        """The notes that have more than one version."""
        return self._outcomes("json_extract(CAST(json AS TEXT), '$.version') > 1 ORDER BY number")

    def latest(self, count: int) -> list[Outcome]:
        return self._outcomes("+kind != 'forgotten' ORDER BY number DESC LIMIT ?", count)

    def get(self, id: str) -> Outcome | None:
        return next(iter(self._outcomes("id = ?", id)), None)

    def with_id_prefix(self, prefix: str) -> list[Outcome]:
        return self._outcomes("id >= ? AND id < ?", prefix, prefix + "~")

    def of_deposit(self, id: str) -> Outcome | None:
        return next(iter(self._outcomes("deposit = ? ORDER BY number DESC", id)), None)

    def latest_from_link(self, link: str) -> Outcome | None:
        """`link` is normalised by `link_key`. A whole page comes before a passage filed alone."""
        by_link = f"+{HAS_NOTE} AND id IN (SELECT id FROM links WHERE link = ?)"
        notes = self._outcomes(f"{by_link} ORDER BY number DESC", link)
        return min(notes, key=lambda note: note.is_passage, default=None)

    def filed_at(self, note: str) -> Outcome | None:
        """The latest note that was written at this place, as `Outcome.note` spells it."""
        return self._latest_note(f"CAST({_NOTE_PLACE} AS BLOB) = ?", os.fsencode(note))

    def with_note_ending(self, ending: str) -> Outcome | None:
        return self._latest_note(f"substr({_NOTE_PLACE}, ?) = ?", -len(ending), ending)

    def forgotten(self) -> list[Outcome]:
        return self._outcomes("kind = 'forgotten' ORDER BY number")

    def forgetting_version(self) -> int:
        """Differs after a deposit is forgotten or restored. It is 0 if none is forgotten."""
        rows = self._rows("SELECT json FROM outcomes WHERE kind = 'forgotten' ORDER BY id")
        checksum = zlib.crc32(b"".join(data for (data,) in rows))
        return checksum % _MAX_USER_VERSION + 1 if rows else 0

    def everything(self) -> list[Outcome]:
        """Oldest first, with the filings in progress and what was set aside."""
        rows = self._rows("SELECT json FROM outcomes ORDER BY number")
        return [Outcome.from_json(data) for (data,) in rows]

    def notes_from(self, number: int, count: int) -> list[tuple[int, RowState, Outcome]]:
        """The notes from this row number on, oldest first, each with its number and state."""
        query = f"SELECT number, state, json FROM outcomes WHERE number >= ? AND +{HAS_NOTE}"
        rows = self._rows(f"{query} ORDER BY number LIMIT ?", number, count)
        return [(number, RowState(state), Outcome.from_json(data)) for number, state, data in rows]

    def versions_checksum(self) -> int:
        """Differs after any note has changed."""
        return note_versions.checksum(self._database) if self._database else 0

    def later_versions(self) -> dict[str, int]:
        """The version of each note that has changed, by its id."""
        return note_versions.by_id(self._database) if self._database else {}

    def known_fingerprint(self, sha256: str | None, link: str | None) -> str | None:
        """The fingerprint of the text last filed from a file with this hash, or from this link."""
        by_link = "id IN (SELECT id FROM links WHERE link = ?)"
        condition = "sha256 = ?" if sha256 else by_link
        found = self._outcomes(f"{condition} ORDER BY number DESC", sha256 or link)
        return next((outcome.fingerprint for outcome in found if outcome.has_own_note), None)

    def _latest_note(self, condition: str, *values: object) -> Outcome | None:
        newest = f"+{HAS_NOTE} AND {condition} ORDER BY number DESC LIMIT 1"
        return next(iter(self._outcomes(newest, *values)), None)

    def _outcomes(self, condition: str, *values: object) -> list[Outcome]:
        rows = self._rows(f"SELECT json FROM outcomes WHERE {_IS_SHOWN} AND {condition}", *values)
        return [Outcome.from_json(data) for (data,) in rows]

    def _rows(self, query: str, *values: object) -> list[sqlite3.Row]:
        return self._database.execute(query, values).fetchall() if self._database else []
