"""The filer's work: each card in the exchange, and each deposit that the owner dismissed."""

import contextlib
from dataclasses import replace

from retenu.filer import steps
from retenu.filer.ledger import Ledger
from retenu.spool.attempts import ABSENT, Attempts, Record
from retenu.spool.backlog import Backlog
from retenu.spool.database import open_ledger
from retenu.spool.home import Home
from retenu.spool.inbox import Inbox
from retenu.spool.lane import Job, Result, Survey
from retenu.spool.settings import Settings
from retenu.system import durable
from retenu.system.errors import Failure
from retenu.system.steps import Child, call
from retenu.system.text import one_line

_KINDS = ("filed", "duplicate", "revision", "dismissed", "skipped")
_BATCH = 5


class Filer:
    name, width = "filer", 1

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.home = Home.of(settings)
        self.lock = self.home.state("filer") / "filer.lock"
        self.attempts = Attempts(self.home.failures("filer"))
        self._inbox = Inbox(self.home.inbox)
        self._child: Child | None = None
        self._last_id = ""  # a quick retry comes with the record that the first try had

    def survey(self, by_hand: bool) -> Survey:
        backlog = Backlog.read(self.home, self._inbox, self.attempts)
        jobs = self._jobs(backlog)
        backlog.requests.remove_all_but({d.id for d in backlog.scan.deposits} | jobs.keys())
        due = [job for job in jobs.values() if job.record.is_due(job.asked, by_hand)]
        absent = {job.id for job in due if _only_waits_for_destination(job)}
        if absent and not by_hand and self._destination_is_absent():
            due = [job for job in due if job.id not in absent]
        due.sort(key=lambda job: bool(job.deposit and job.deposit.siblings))
        unread = sum(deposit.id not in jobs for deposit in backlog.scan.deposits)
        return Survey(due, more_coming=not by_hand and unread >= _BATCH)

    def sweep(self) -> None:
        vault = self.home.vault
        for folder in (self.home.inbox, self.attempts.folder, vault, vault / "sources"):
            durable.sweep(folder)

    def work(self, job: Job, lock: int) -> Result:
        record = job.record
        arguments = steps.settings_for_step(self.settings) | {
            "id": job.id,
            "entry": job.deposit and job.deposit.entry,
            "card": job.card,
            "dismissed": job.dismissed,
            "tried_before": record != Record() or job.id == self._last_id,
            "read_again": record.code == "invalid-card" and job.asked > record.answered,
        }
        self._last_id = job.id
        kind, detail, cleared = self._call(arguments, lock)
        keep = None if cleared else Record(settled=True)
        return Result(job.id, job.name, kind, one_line(detail, 2_000), keep=keep)

    def rest(self) -> None:
        if self._child:
            self._child.close()
        self._child = None

    def _call(self, arguments: dict[str, object], lock: int) -> tuple[str, str, bool]:
        """One child files card after card: it has the same rights for each, and forks are dear."""
        self._child = self._child or Child(steps.server(), steps.step(self.settings), [lock])
        try:
            kind, detail, cleared = self._child.call(arguments)
            if kind not in _KINDS:
                raise Failure("crashed", "its process answered nonsense")
        except BaseException:
            self.rest()
            raise
        return kind, detail, cleared

    def _jobs(self, backlog: Backlog) -> dict[str, Job]:
        deposits, records = backlog.scan.deposits, backlog.records
        ours = backlog.cards.keys() | backlog.requests.dismissed | records.keys()
        unfinished = {d.entry for d in deposits if not records.get(d.id, Record()).settled}
        jobs = {}
        for deposit in (deposit for deposit in deposits if deposit.id in ours):
            job = backlog.job(deposit)
            # The owner took the last waiting link out of the file: there is only clearing to do.
            jobs[job.id] = job if deposit.entry in unfinished else replace(job, record=Record())
        is_at_work = any(record.running for record in records.values())
        for id in (backlog.cards.keys() | records.keys()) - jobs.keys():
            job = backlog.stray(id, one_line(f"card {backlog.cards.get(id, id)}", 200))
            if job.record.settled and is_at_work:
                continue  # the last link of its file is clearing it away
            if not job.card and job.record.settled and not self._is_half_dismissed(job):
                self.attempts.remove(id)
            elif job.record.settled or not (job.card or job.record.code == ABSENT):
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
        step = steps.step(self.settings, "check_destinations_in_use")
        with contextlib.suppress(OSError):
            try:
                call(steps.server(), step, steps.settings_for_step(self.settings))
            except Failure as failure:
                return failure.code == ABSENT
        return False


def _only_waits_for_destination(job: Job) -> bool:
    record = job.record
    return record.code == ABSENT and not record.running and job.asked <= record.answered
