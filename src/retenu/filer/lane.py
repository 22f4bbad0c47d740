"""The filer's work: each card in the exchange, and each deposit that the owner dismissed."""

import contextlib
import re
from collections.abc import Iterator
from dataclasses import replace

from retenu.filer import permissions, steps
from retenu.filer.step_report import MoveAside, Progress
from retenu.home import Home
from retenu.records.ledger import Ledger
from retenu.records.open_ledger import open_ledger
from retenu.sandbox.step import Child, call
from retenu.settings import Settings
from retenu.spool import moved_aside
from retenu.spool.backlog import Backlog, Scope
from retenu.spool.drain.lane import Job, Result, Survey
from retenu.spool.drain.retries import Retrier, retried_if_brief
from retenu.spool.failure_records import NO_RECORD, FailureRecord, FailureRecords
from retenu.spool.inbox import Inbox
from retenu.spool.kinds import OutcomeKind, ResultKind
from retenu.system import durable
from retenu.system.errors import Code, Failure
from retenu.system.text import one_line

_KINDS: dict[str, OutcomeKind | ResultKind] = {kind: kind for kind in OutcomeKind}
_KINDS[ResultKind.SKIPPED] = ResultKind.SKIPPED
_BATCH = 5


class Filer:
    name, concurrency = "filer", 1

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.home = Home.of(settings)
        self.lock = self.home.state("filer") / "filer.lock"
        self.failures = FailureRecords(self.home.failures("filer"))
        self._inbox = Inbox.shared(self.home.inbox)
        self._child: Child | None = None
        self._last_id = ""  # a quick retry comes with the record that the first try had

    def survey(self, by_hand: bool) -> Survey:
        self.home.check_archive()
        backlog = Backlog.read(self.home, self._inbox, self.failures, Scope.FILER)
        moved_aside.bring_back_changed(self.home.inbox)
        jobs = self._jobs(backlog)
        in_inbox = {deposit.id for deposit in backlog.scan.deposits} | backlog.scan.skipped
        backlog.requests.remove_all_but(in_inbox | jobs.keys())
        due = [job for job in jobs.values() if job.record.is_due(job.requested_at, by_hand)]
        absent = {job.id for job in due if _only_waits_for_destination(job)}
        if absent and not by_hand and self._destination_is_absent():
            due = [job for job in due if job.id not in absent]
        due.sort(key=lambda job: bool(job.deposit and job.deposit.siblings))
        unread = len(in_inbox - jobs.keys())
        return Survey(due, more_coming=not by_hand and unread >= _BATCH)

    def sweep(self) -> None:
        vault = self.home.vault
        for folder in (self.home.inbox, self.failures.folder, vault, vault / "sources"):
            durable.sweep(folder)
        moved_aside.sweep(self.home.inbox)

    def work(self, job: Job, lock: int, retrier: Retrier) -> Result:
        return retrier(CardToFile.file, CardToFile(self, job, lock))

    def file(self, job: Job, lock: int) -> Result:
        record = job.record
        tried_before = record != NO_RECORD or job.id == self._last_id
        self._last_id = job.id
        with self._step(lock) as child:
            kind, detail, progress = child.call(
                steps.work,
                lock,
                **permissions.settings_for_step(self.settings),
                id=job.id,
                entry=job.deposit.entry if job.deposit else None,
                card=job.card,
                dismissed=job.dismissed,
                tried_before=tried_before,
                read_again=record.code == Code.INVALID_CARD and job.requested_at > record.answered,
            )
        if kind not in _KINDS:
            raise Failure(Code.CRASHED, "its process answered nonsense")
        if isinstance(progress, list):
            self._move_aside(MoveAside(*progress), lock)
        keep = FailureRecord(settled=True) if progress == Progress.WAITS_FOR_OTHER_LINKS else None
        return Result(job.id, job.name, _KINDS[kind], one_line(detail, 2_000), keep=keep)

    def on_release(self) -> None:
        if self._child:
            self._child.close()
        self._child = None

    def _move_aside(self, move: MoveAside, lock: int) -> None:
        is_plain_name = "/" not in move.entry and move.entry not in ("", ".", "..")
        if not (is_plain_name and re.fullmatch("[0-9a-f]{64}", move.sha256)):
            raise Failure(Code.CRASHED, "its process answered nonsense")
        moved_aside.move_aside(self.home.inbox, move.entry, move.sha256)
        with self._step(lock) as child:
            settings = permissions.settings_for_step(self.settings)
            child.call(steps.finish, lock, **settings, outcomes=move.outcomes)

    @contextlib.contextmanager
    def _step(self, lock: int) -> Iterator[Child]:
        """One child files card after card: it has the same rights for each, and forks are dear."""
        step = permissions.step(self.settings)
        self._child = self._child or Child(permissions.server(), step, [lock])
        try:
            yield self._child
        except BaseException:
            self.on_release()
            raise

    def _jobs(self, backlog: Backlog) -> dict[str, Job]:
        deposits, records = backlog.scan.deposits, backlog.records
        ours = backlog.cards.keys() | backlog.requests.dismissed | records.keys()
        unfinished = {d.entry for d in deposits if not records.get(d.id, NO_RECORD).settled}
        jobs = {}
        for deposit in (deposit for deposit in deposits if deposit.id in ours):
            job = backlog.job(deposit)
            # The owner took the last waiting link out of the file: there is only clearing to do.
            jobs[job.id] = (
                job if deposit.entry in unfinished else replace(job, record=FailureRecord())
            )
        is_at_work = any(record.running for record in records.values())
        for id in (backlog.cards.keys() | records.keys()) - jobs.keys() - backlog.scan.skipped:
            job = backlog.orphan(id, one_line(f"card {backlog.cards.get(id, id)}", 200))
            if job.record.settled and is_at_work:
                continue  # the last link of its file is clearing it away
            if not job.card and job.record.settled and not self._is_half_dismissed(job):
                self.failures.remove(id)
            elif job.record.settled or not (job.card or job.record.code == Code.DESTINATION_ABSENT):
                jobs[id] = replace(job, record=replace(job.record, settled=False, held=False))
            else:
                jobs[id] = job
        return jobs

    def _is_half_dismissed(self, job: Job) -> bool:
        """A dismissed link has no card to bring us back to it, if its file is taken away."""
        if not job.dismissed:
            return False
        with contextlib.suppress(Failure, OSError), open_ledger(self.home) as database:
            return bool(database and Ledger(database).unfinished(job.id))
        return True  # its step will say what is wrong with the ledger

    def _destination_is_absent(self) -> bool:
        step = permissions.step(self.settings)
        with contextlib.suppress(OSError):
            try:
                call(
                    permissions.server(),
                    step,
                    steps.check_destinations_in_use,
                    **permissions.settings_for_step(self.settings),
                )
            except Failure as failure:
                return failure.code == Code.DESTINATION_ABSENT
        return False


class CardToFile:
    """One job, as the filer's stage takes it."""

    def __init__(self, filer: Filer, job: Job, lock: int) -> None:
        self._filer, self._job, self._lock = filer, job, lock

    @retried_if_brief
    def file(self) -> Result:
        return self._filer.file(self._job, self._lock)


def _only_waits_for_destination(job: Job) -> bool:
    record = job.record
    return (
        record.code == Code.DESTINATION_ABSENT
        and not record.running
        and job.requested_at <= record.answered
    )
