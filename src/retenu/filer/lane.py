"""The filer's work: each card in the exchange, each dismissal and each change request."""

import contextlib
import re
from collections.abc import Callable, Iterator

from retenu.filer import confined_steps, sandbox_rights
from retenu.filer.change_jobs import jobs_of_changes, turn_of, without_early_syntheses
from retenu.filer.deposit_jobs import jobs_of_deposits, jobs_of_orphans
from retenu.filer.destinations import replacing
from retenu.filer.step_messages import Attempt, MoveAside, Progress
from retenu.home import Home
from retenu.sandbox.step import Child, call
from retenu.settings import Settings
from retenu.spool import filed_drops, spent_redos
from retenu.spool.backlog import Backlog, Scope
from retenu.spool.change_requests import ChangeKind, QueuedChange, list_changes
from retenu.spool.drain.lane import Job, Result, Survey
from retenu.spool.drain.retries import StageRunner, retried_if_brief
from retenu.spool.failure_records import NO_RECORD, FailureRecord, FailureRecords
from retenu.spool.inbox import Inbox
from retenu.spool.result_kinds import OutcomeKind, ResultKind
from retenu.system import durable
from retenu.system.errors import WAIT_UNTIL_MENDED, Code, Failure
from retenu.system.text import one_line

_FAILED_KINDS = (ResultKind.WAITING, ResultKind.HELD)  # a step raises these, and never reports them
_REPORTED_KINDS: dict[str, OutcomeKind | ResultKind] = {kind: kind for kind in OutcomeKind}
_REPORTED_KINDS |= {kind: kind for kind in ResultKind if kind not in _FAILED_KINDS}
# With this many deposits still unread, the run waits for their cards instead of ending.
_MIN_BATCH = 5
_DESTINATION_FAILURES = (*WAIT_UNTIL_MENDED, Code.DESTINATION_REFUSED)


class Filer:
    name, concurrency = "filer", 1

    def __init__(self, settings: Settings, is_reading: Callable[[], bool] = lambda: False) -> None:
        """`is_reading` says whether this same process is making cards, as `retenu run` does."""
        self.settings, self._is_reading = settings, is_reading
        self.home = Home.of(settings)
        self.lock = self.home.state("filer") / "filer.lock"
        self.failures = FailureRecords(self.home.failures("filer"))
        self._inbox = Inbox.shared(self.home.inbox)
        self._child: Child | None = None

    def survey(self, by_hand: bool) -> Survey:
        self.home.check_archive()
        backlog = Backlog.read(self.home, self._inbox, self.failures, Scope.FILER)
        filed_drops.bring_back_changed(self.home.inbox)
        jobs = jobs_of_deposits(backlog)
        changes = list_changes(self.home.changes)
        change_ids = {change.id for change in changes}
        jobs |= jobs_of_orphans(self.home, self.failures, backlog, jobs.keys() | change_ids)
        jobs |= {job.id: job for job in jobs_of_changes(changes, backlog)}
        in_inbox = {deposit.id for deposit in backlog.scan.deposits} | backlog.scan.skipped
        backlog.requests.remove_all_but(in_inbox | change_ids | jobs.keys())
        due = [job for job in jobs.values() if job.record.is_due(job.requested_at, by_hand)]
        due = without_early_syntheses(due, jobs.values())
        if not by_hand and any(map(_waits_for_destination_or_template, due)):
            fault = self._present_fault()
            due = [
                job
                for job in due
                if not (_waits_for_destination_or_template(job) and job.record.code == fault)
            ]
        # Single deposits go first, so that a long file of links does not hold them up.
        due.sort(key=lambda job: (job.is_background, bool(job.deposit and job.deposit.siblings)))
        due.sort(key=turn_of)
        unread = len(in_inbox - jobs.keys())
        has_reader = not by_hand or self._is_reading()
        return Survey(due, more_coming=has_reader and unread >= _MIN_BATCH)

    def sweep(self) -> None:
        vault = self.home.vault
        for folder in (
            self.home.inbox,
            self.failures.folder,
            self.home.changes,
            vault,
            vault / "sources",
        ):
            durable.sweep(folder)
        filed_drops.sweep(self.home.inbox)
        replacing.sweep(self.home)
        spent_redos.sweep(self.home)

    def work(self, job: Job, lock: int, run_stage: StageRunner) -> Result:
        return run_stage(CardToFile.file, CardToFile(self, job, lock))

    def file(self, job: Job, lock: int, attempt: Attempt) -> Result:
        if job.change:
            return self._change(job, job.change, lock)
        with self._step(lock) as child:
            kind, detail, progress = child.call(
                confined_steps.work,
                lock,
                **sandbox_rights.settings_for_step(self.settings),
                id=job.id,
                entry=job.deposit.entry if job.deposit else None,
                card=job.card,
                attempt=attempt,
            )
        if kind not in _REPORTED_KINDS:
            raise Failure(Code.CRASHED, "its process returned an invalid result")
        if isinstance(progress, list):
            self._move_aside(MoveAside(*progress), lock)
        elif progress == Progress.DISCARD_REDO and job.deposit and job.deposit.redo:
            spent_redos.discard(self.home, job.id)
        elif progress == Progress.DISCARD_CARD and job.card:
            spent_redos.discard_card(self.home, job.id, job.card)
        next_record = (
            FailureRecord(waits_for_other_links=True)
            if progress == Progress.WAITS_FOR_OTHER_LINKS
            else None
        )
        return Result(
            job.id,
            job.name,
            _REPORTED_KINDS[kind],
            one_line(detail, 2_000),
            next_record=next_record,
        )

    def on_release(self) -> None:
        if self._child:
            self._child.close()
        self._child = None

    def _change(self, job: Job, change: QueuedChange, lock: int) -> Result:
        if not change.path.exists():
            return Result(job.id, job.name, ResultKind.SKIPPED, "its request has gone")
        if change.kind == ChangeKind.FORGET:  # the step may not move a dropped file
            filed_drops.sweep(self.home.inbox)
        with self._step(lock) as child:
            kind, detail, _ = child.call(
                confined_steps.change,
                lock,
                **sandbox_rights.settings_for_step(self.settings),
                file=change.path.name,
                id=change.id,
                note=change.note,
                dismissed=job.dismissed,
            )
        if kind not in _REPORTED_KINDS:
            raise Failure(Code.CRASHED, "its process returned an invalid result")
        if change.kind == ChangeKind.FORGET and not job.dismissed:
            spent_redos.discard_all_of(self.home, change.note)
        change.path.unlink()
        # If it came back after a power cut, it would be carried out after later requests.
        durable.sync_folder(change.path.parent)
        return Result(job.id, job.name, _REPORTED_KINDS[kind], one_line(detail, 2_000))

    def _move_aside(self, move: MoveAside, lock: int) -> None:
        is_plain_name = "/" not in move.entry and move.entry not in ("", ".", "..")
        if not (is_plain_name and re.fullmatch("[0-9a-f]{64}", move.sha256)):
            raise Failure(Code.CRASHED, "its process returned an invalid result")
        filed_drops.move_aside(self.home.inbox, move.entry, move.sha256)
        with self._step(lock) as child:
            settings = sandbox_rights.settings_for_step(self.settings)
            child.call(confined_steps.finish, lock, **settings, outcomes=move.outcomes)

    @contextlib.contextmanager
    def _step(self, lock: int) -> Iterator[Child]:
        """One child files every card of a run: each needs the same rights, and forks are slow."""
        if not self._child:
            self._child = Child(sandbox_rights.server(), sandbox_rights.step(self.settings), [lock])
        try:
            yield self._child
        except BaseException:
            self.on_release()
            raise

    def _present_fault(self) -> Code | None:
        """What is wrong with the destination or the template, if anything is."""
        step = sandbox_rights.step(self.settings)
        with contextlib.suppress(OSError):
            try:
                call(
                    sandbox_rights.server(),
                    step,
                    confined_steps.check_ready_to_file,
                    **sandbox_rights.settings_for_step(self.settings),
                )
            except Failure as failure:
                return failure.code
        return None


class CardToFile:
    """One job, as the filer's stage takes it. A quick retry calls `file` again."""

    def __init__(self, filer: Filer, job: Job, lock: int) -> None:
        self._filer, self._job, self._lock = filer, job, lock
        self._next_attempt = _kind_of_attempt(job)

    @retried_if_brief
    def file(self) -> Result:
        attempt = self._next_attempt
        if attempt is Attempt.FIRST:
            self._next_attempt = Attempt.REPEATED
        return self._filer.file(self._job, self._lock, attempt)


def _kind_of_attempt(job: Job) -> Attempt:
    record = job.record
    if job.dismissed:
        return Attempt.DISMISSAL
    if record.code == Code.INVALID_CARD and job.requested_at > record.handled_request_at:
        return Attempt.RETRY_OF_INVALID_CARD
    if record.code in _DESTINATION_FAILURES:
        return Attempt.AFTER_DESTINATION_FAILURE
    return Attempt.FIRST if record == NO_RECORD else Attempt.REPEATED


def _waits_for_destination_or_template(job: Job) -> bool:
    record = job.record
    return (
        record.code in WAIT_UNTIL_MENDED
        and not record.running
        and job.requested_at <= record.handled_request_at
    )
