"""Decides when a sensor starts a run. It reads no file and no clock, and imports no Prefect."""

from collections.abc import Hashable, Set
from enum import Enum, auto

FIRST_DELAY_SECONDS = 1
MAX_DELAY_SECONDS = 300
RESCAN_SECONDS = 5
_DELAY_FACTOR = 4


class WorkState(Enum):
    """How the work that is due compares with the work that started the last run."""

    NONE = auto()
    NEW = auto()  # some of it was not there before the last run
    BACKING_OFF = auto()  # the last run left it unchanged, and the delay has not elapsed
    DUE_AGAIN = auto()  # the last run left it unchanged, and the delay has elapsed


class Action(Enum):
    START_RUN = auto()
    RESCAN_SOON = auto()
    WAIT = auto()  # until a folder changes, a run ends, or RESCAN_SECONDS pass


class Backoff:
    """Work that a run leaves as it found it must not start runs in a tight loop."""

    def __init__(self) -> None:
        self._last_work: Set[Hashable] = frozenset()
        self._delay = FIRST_DELAY_SECONDS
        self._due_again_at = 0.0

    def is_new(self, work: Set[Hashable]) -> bool:
        return not work <= self._last_work

    def state(self, work: Set[Hashable], now: float) -> WorkState:
        if not work:
            return WorkState.NONE
        if self.is_new(work):
            return WorkState.NEW
        return WorkState.DUE_AGAIN if now >= self._due_again_at else WorkState.BACKING_OFF

    def decide(self, work: Set[Hashable], now: float, *, still_changing: bool = False) -> Action:
        """`still_changing` says that a file is being written, and will be due in a moment."""
        match self.state(work, now):
            case WorkState.NEW | WorkState.DUE_AGAIN:
                return Action.START_RUN
            case WorkState.BACKING_OFF if self._delay < RESCAN_SECONDS:
                return Action.RESCAN_SOON
            case _:
                return Action.RESCAN_SOON if still_changing else Action.WAIT

    def record_run(self, work: Set[Hashable], now: float, *, failed: bool = False) -> None:
        """Call when the run that was started for `work` has ended."""
        if failed:  # each failed run may send an alert
            self._delay = MAX_DELAY_SECONDS
        elif self.is_new(work):
            self._delay = FIRST_DELAY_SECONDS
        else:
            self._delay = min(_DELAY_FACTOR * self._delay, MAX_DELAY_SECONDS)
        self._last_work = frozenset(work)
        self._due_again_at = now + self._delay
