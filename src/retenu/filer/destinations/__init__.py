"""Where notes go. A new destination is a module, a line in `_DESTINATIONS`, and a setting."""

from collections.abc import Callable, Iterator
from enum import StrEnum, auto
from pathlib import Path
from typing import NamedTuple, Protocol

from retenu.filer.note.compose import Note
from retenu.filer.note.locator_links import NoteLinks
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


class NoteUpdate(StrEnum):
    REPLACED = auto()  # or written anew, if it was gone and was asked back
    APPENDED = auto()
    GONE = auto()


class Updated(NamedTuple):
    how: NoteUpdate
    # Record it as for a first filing. Its Markdown is the whole new note, even if the owner's
    # edited note only got a section.
    filed: Filed


class Section(NamedTuple):
    """What is appended to a note that the owner has edited."""

    key: str  # letters, digits and dashes: the same on each attempt, and on no other change
    markdown: Callable[[NoteLinks], str]  # with its dated heading; if empty, nothing is appended


class Destination(Protocol):
    def check(self) -> None:
        """Raise `destination-absent`, or the reason why a note would be refused."""

    def file(self, note: Note, resumed: bool) -> Filed:
        """Write what is missing, the note last. Safe to repeat; it never overwrites."""

    def look_up(self, outcome: Outcome) -> tuple[str | None, NoteChange]:
        """Where the outcome's note is now (None if deleted), and what the owner did to it."""

    def changed_sources(self, outcome: Outcome) -> Iterator[tuple[str, NoteChange]]:
        """Each copy, picture or document kept with the note that is no longer as it was written."""

    def update(
        self, note: Note, previous: Outcome, section: Section, *, bring_back: bool = False
    ) -> Updated:
        """Replace the note where it lies if it is as `previous` left it, or else append `section`.

        A note that is gone is written anew only with `bring_back`. Safe to repeat.
        """

    def take_out(self, outcome: Outcome, folder: Path) -> None:
        """Move the note and all that was kept with it into `folder`. Safe to repeat.

        `folder` is made if need be, and must be used for nothing else.
        """

    def put_back(self, outcome: Outcome, folder: Path) -> Outcome:
        """Undo `take_out`, overwriting nothing. Safe to repeat; `folder` is then only scratch.

        The result has another `note` and `written` if the files' names were taken meanwhile.
        """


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
