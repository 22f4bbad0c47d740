"""Where notes go. A new destination is a module with a `connect`, and its name in the settings."""

from importlib import import_module
from typing import NamedTuple, Protocol

from retenu.filer.note.compose import Note
from retenu.records.outcome import Outcome
from retenu.settings import Settings


class Filed(NamedTuple):
    location: str
    markdown: str


class Destination(Protocol):
    def check(self) -> None:
        """Raise `destination-absent`, or the reason why a note would be refused."""

    def file(self, note: Note, resumed: bool) -> Filed:
        """Write what is missing, the note last. Safe to repeat; it never overwrites."""

    def look_up(self, outcome: Outcome) -> tuple[str | None, str]:
        """Where that note is now, and `edited`, `moved`, `deleted` or nothing."""


def connect(name: str, settings: Settings) -> Destination:
    destination: Destination = import_module(f"{__name__}.{name}").connect(settings)
    return destination
