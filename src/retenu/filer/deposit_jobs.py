"""The filer's jobs for deposits, and for the cards and failure records that have no deposit."""

import contextlib
from dataclasses import replace
from enum import Enum, auto

from retenu.home import Home
from retenu.records.ledger import Ledger
from retenu.records.open_ledger import open_ledger
from retenu.spool.backlog import Backlog
from retenu.spool.drain.lane import Job
from retenu.spool.failure_records import NO_RECORD, FailureRecords
from retenu.system.errors import WAIT_UNTIL_MENDED, Failure
from retenu.system.text import one_line


class OrphanState(Enum):
    """The state of a card, or of a failure record, whose deposit is not in the inbox."""

    FOLLOWS_ITS_RECORD = auto()  # it is new, waiting or held, like any other job
    NEEDS_CLEARING = auto()  # due now, whatever its record says: only clearing up is left
    BEING_CLEARED = auto()  # the job of the last link of its file is clearing it away
    CLEARED = auto()  # nothing is left but the record


def jobs_of_deposits(backlog: Backlog) -> dict[str, Job]:
    """A job for each deposit in the inbox that has a card, a dismissal or a failure record."""
    deposits, records = backlog.scan.deposits, backlog.records
    ids = backlog.cards.keys() | backlog.requests.dismissed | records.keys()
    entries_with_work = {
        deposit.entry
        for deposit in deposits
        if not records.get(deposit.id, NO_RECORD).waits_for_other_links
    }
    jobs = {}
    for deposit in deposits:
        if deposit.id in ids:
            job = backlog.job(deposit)
            if deposit.entry not in entries_with_work:
                # The owner took the last waiting link out of the file, so it can be cleared now.
                job = replace(job, record=NO_RECORD)
            jobs[job.id] = job
    return jobs


def jobs_of_orphans(
    home: Home, failures: FailureRecords, backlog: Backlog, known: set[str]
) -> dict[str, Job]:
    ids = backlog.cards.keys() | backlog.records.keys()
    a_job_is_running = any(record.running for record in backlog.records.values())
    jobs = {}
    for id in ids - known - backlog.scan.skipped:
        job = backlog.orphan(id, one_line(f"card {backlog.cards.get(id, id)}", 200))
        match _orphan_state(home, job, a_job_is_running):
            case OrphanState.FOLLOWS_ITS_RECORD:
                jobs[id] = job
            case OrphanState.NEEDS_CLEARING:
                jobs[id] = replace(
                    job, record=replace(job.record, waits_for_other_links=False, held=False)
                )
            case OrphanState.CLEARED:
                failures.remove(id)
            case OrphanState.BEING_CLEARED:
                pass
    return jobs


def _orphan_state(home: Home, job: Job, a_job_is_running: bool) -> OrphanState:
    if job.record.waits_for_other_links:
        if a_job_is_running:
            return OrphanState.BEING_CLEARED
        if job.card or _is_half_dismissed(home, job):
            return OrphanState.NEEDS_CLEARING
        return OrphanState.CLEARED
    if job.card or job.record.code in WAIT_UNTIL_MENDED:
        return OrphanState.FOLLOWS_ITS_RECORD
    return OrphanState.NEEDS_CLEARING


def _is_half_dismissed(home: Home, job: Job) -> bool:
    """Ask the ledger, since a dismissed link has no card to show that it is unfinished."""
    if not job.dismissed:
        return False
    with contextlib.suppress(Failure, OSError), open_ledger(home) as database:
        return bool(database and Ledger(database).unfinished(job.id))
    return True  # its step will say what is wrong with the ledger
