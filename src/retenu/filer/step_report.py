"""What the filer's step tells its parent about one job."""

from enum import StrEnum, auto
from typing import NamedTuple


class Progress(StrEnum):
    FINISHED = auto()
    WAITS_FOR_OTHER_LINKS = auto()  # it is filed, but its file of links stays in the inbox


class MoveAside(NamedTuple):
    """A dropped file is archived. The step may not rename in the inbox, so its parent moves it."""

    entry: str
    sha256: str
    outcomes: list[str]  # the ids to mark as finished afterwards


class Report(NamedTuple):
    kind: str
    detail: str
    next: Progress | MoveAside = Progress.FINISHED
