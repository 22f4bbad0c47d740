"""With `LLM_WHEN = "after"`: the syntheses that the reader owes to notes filed with excerpts."""

import contextlib
import json
import os
import re
from collections.abc import Iterable
from typing import NamedTuple

from retenu.home import Home
from retenu.spool.deposit import MAX_RECORD_BYTES, short_id
from retenu.spool.retry_dismiss_requests import RequestKind, Requests, write_requests
from retenu.system import durable, untrusted_files
from retenu.system.text import one_line

_RECORD, _READING = "owed.json", "reading.json"
_REQUEST_PREFIX = "synthesis-"
_ID = re.compile("[0-9a-f]{12}")


class Owed(NamedTuple):
    id: str  # of its job and of its card
    deposit: str
    name: str
    since: float


def synthesis_id(deposit: str) -> str:
    return short_id("synthesis", deposit)


class OwedSyntheses:
    """A folder for each, in the reader's state. It goes once its card is in the exchange."""

    def __init__(self, home: Home) -> None:
        self.folder = home.state("reader") / "syntheses"

    def add(self, deposit: str, name: str, reading: bytes) -> None:
        id = synthesis_id(deposit)
        if not self.folder.is_dir():
            durable.make_folder(self.folder)
        scratch = durable.scratch(self.folder, id)
        durable.discard(scratch)
        with durable.discarded_on_error(scratch):
            scratch.mkdir()
            durable.write(scratch / _READING, reading)
            durable.write(
                scratch / _RECORD, json.dumps({"deposit": deposit, "name": name}).encode()
            )
            durable.sync_folder(scratch)
            self.remove(id)  # an earlier attempt's, whose text may differ
            os.rename(scratch, self.folder / id)
        durable.sync_folder(self.folder)

    def ids(self) -> list[str]:
        try:
            return sorted(filter(_ID.fullmatch, os.listdir(self.folder)))
        except FileNotFoundError:
            return []

    def get(self, id: str) -> Owed | None:
        """None if it is gone, half removed or damaged."""
        try:
            with untrusted_files.open_regular(self.folder / id / _RECORD) as file:
                record, status = json.loads(file.read(MAX_RECORD_BYTES)), os.fstat(file.fileno())
            deposit, name = str(record["deposit"]), one_line(str(record["name"]), 200)
        except (FileNotFoundError, untrusted_files.NotRegular, ValueError, TypeError, KeyError):
            return None
        is_sound = _ID.fullmatch(deposit) and synthesis_id(deposit) == id
        return Owed(id, deposit, f"synthesis of {name}", status.st_mtime) if is_sound else None

    def all(self) -> list[Owed]:
        """Oldest first."""
        return sorted(filter(None, map(self.get, self.ids())), key=lambda owed: owed.since)

    def reading(self, id: str) -> bytes:
        return (self.folder / id / _READING).read_bytes()

    def remove(self, id: str) -> None:
        with contextlib.suppress(FileNotFoundError):  # another lane may be removing it too
            (self.folder / id / _RECORD).unlink(missing_ok=True)
            durable.discard(self.folder / id)

    def sweep(self) -> None:
        durable.sweep(self.folder)
        for id in self.ids():
            if not os.path.lexists(self.folder / id / _RECORD):
                self.remove(id)


class SynthesisRequests:
    """`retry` and `dismiss` for them. No inbox entry says when one is stale, so they have a prefix.

    The reader answers every owed synthesis with a card, and the filer then removes its requests.
    """

    def __init__(self, home: Home) -> None:
        self._folder = home.requests

    def read(self) -> Requests:
        return Requests.read(self._folder, _REQUEST_PREFIX)

    def write(self, kind: RequestKind, ids: Iterable[str]) -> None:
        write_requests(self._folder, kind, ids, _REQUEST_PREFIX)

    def remove(self, id: str) -> None:
        requests = self.read()
        requests.remove_all_but(requests.latest.keys() - {id})
