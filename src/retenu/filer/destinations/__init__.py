"""Where notes go. A new destination is a module, a line in `_DESTINATIONS`, and a setting."""

from collections.abc import Callable, Iterator
from enum import StrEnum, auto
from typing import NamedTuple, Protocol

from retenu.filer.note.compose import Note
from retenu.records.outcome import Outcome
from retenu.settings import Settings
from retenu.system.errors import Code, Failure


class Filed(NamedTuple):
    location: str
    markdown: str
    written: dict[str, str]  # see `Outcome.written`


class NoteChange(StrEnum):
    """What the owner has done to a note since it was filed. Messages show the value."""

    UNCHANGED = ""
    EDITED = auto()
    MOVED = auto()
    DELETED = auto()


class Destination(Protocol):
    def check(self) -> None:
        """Raise `destination-absent`, or the reason why a note would be refused."""

    def file(self, note: Note, resumed: bool) -> Filed:
        """Write what is missing, the note last. Safe to repeat; it never overwrites."""

    def look_up(self, outcome: Outcome) -> tuple[str | None, NoteChange]:
        """Where the outcome's note is now (None if deleted), and what the owner did to it."""

    def changed_sources(self, outcome: Outcome) -> Iterator[tuple[str, NoteChange]]:
        """Each copy, picture or document kept with the note that is no longer as it was written."""


# Each destination is imported on first use, because Joplin's HTTP client is slow to load.
def _connect_vault(settings: Settings) -> Destination:
    from retenu.filer.destinations import vault

    return vault.connect(settings)


def _connect_joplin(settings: Settings) -> Destination:
    from retenu.filer.destinations import joplin

    return joplin.connect(settings)


_DESTINATIONS: dict[str, Callable[[Settings], Destination]] = {
    "vault": _connect_vault,
    "joplin": _connect_joplin,
}


def connect(name: str, settings: Settings) -> Destination:
    if name not in _DESTINATIONS:  # the name may come from an outcome.json, not from the settings
        message = f"its note belongs in {name!r}, a destination that this version does not have"
        raise Failure(Code.DESTINATION_REFUSED, message)
    return _DESTINATIONS[name](settings)
