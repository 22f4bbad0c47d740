"""A lane is a queue of one side's jobs: it lists those that are due, and works on one."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Protocol

from retenu.settings import Settings
from retenu.spool.change_requests import QueuedChange
from retenu.spool.deposit import Deposit
from retenu.spool.drain.retries import StageRunner
from retenu.spool.failure_records import FailureRecord, FailureRecords
from retenu.spool.result_kinds import OutcomeKind, ResultKind
from retenu.system.errors import Code


@dataclass(frozen=True)
class Job:
    id: str
    name: str
    deposit: Deposit | None  # none for a card that answers no deposit
    stamp: str  # changes when its entry in the inbox does
    record: FailureRecord
    requested_at: int  # the time of the owner's last retry or dismissal of it
    dismissed: bool = False
    card: str | None = None
    site: str | None = None  # set for a link of a list, whose site gets one request at a time
    downloads: bool = False  # it may spend minutes waiting on a site
    change: QueuedChange | None = None  # set if it is a change request, and not a deposit

    @property
    def is_background(self) -> bool:
        """Work on a note that exists already, which waits for fresh deposits."""
        return bool(self.deposit and self.deposit.redo)

    @property
    def key(self) -> tuple[str, str, int, int]:
        """Changes after each attempt, unless the attempt could not be recorded."""
        return self.id, self.stamp, self.requested_at, int(self.record.due)


class Survey(NamedTuple):
    due: list[Job]
    still_changing: bool = False  # a file is being copied in, and will be due in a moment
    more_coming: bool = False  # the other side is working through a batch


class Result(NamedTuple):
    """How one attempt at a job ended."""

    id: str
    name: str
    kind: OutcomeKind | ResultKind
    detail: str = ""
    is_new_failure: bool = False  # a failure that the owner has not been told of
    next_record: FailureRecord | None = None  # the record to save, for a job that has more to come
    code: Code | None = None  # of a failure

    @property
    def is_routine(self) -> bool:
        """A step on the way to a note, which the owner need not be told of."""
        return self.kind in (ResultKind.READ, ResultKind.SUMMARISED, ResultKind.CANCELLED)

    @property
    def failed(self) -> bool:
        return self.kind in (ResultKind.WAITING, ResultKind.HELD)

    def __str__(self) -> str:
        return f"{self.kind:9} {self.name}" + (f": {self.detail}" if self.detail else "")


class Lane(Protocol):
    settings: Settings
    name: str
    concurrency: int  # how many jobs at a time
    lock: Path
    failures: FailureRecords

    def survey(self, by_hand: bool) -> Survey: ...

    def sweep(self) -> None:
        """Remove the scratch that earlier runs left behind."""

    def on_release(self) -> None:
        """The lock is about to be released."""

    def work(self, job: Job, lock: int, run_stage: StageRunner) -> Result:
        """`lock` is the lock's descriptor: a child that writes must hold it open too."""
