"""What the filer tells its confined step about one job, and what the step reports back."""

from enum import StrEnum, auto
from typing import NamedTuple


class Attempt(StrEnum):
    """What came before this attempt. Only the parent can read failure records and requests."""

    FIRST = auto()
    REPEATED = auto()  # an earlier attempt may have left a staged folder, or even a note
    AFTER_DESTINATION_FAILURE = auto()  # the card was accepted, and then its destination failed
    RETRY_OF_INVALID_CARD = auto()  # the owner asked for the deposit to be read again
    DISMISSAL = auto()


class Progress(StrEnum):
    FINISHED = auto()
    WAITS_FOR_OTHER_LINKS = auto()  # it is filed, but its file of links stays in the inbox
    # The step may not rename in the queue, so its parent removes these.
    DISCARD_REDO = auto()  # the redo's inbox entry and its card
    DISCARD_CARD = auto()  # a card that holds nothing of its own


class MoveAside(NamedTuple):
    """A dropped file is archived. The step may not rename in the inbox, so its parent moves it."""

    entry: str
    sha256: str
    outcomes: list[str]  # the ids to mark as finished afterwards


class Report(NamedTuple):
    kind: str
    detail: str
    next: Progress | MoveAside = Progress.FINISHED
