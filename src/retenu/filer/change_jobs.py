"""The filer's jobs for the owner's change requests."""

from retenu.spool.backlog import Backlog
from retenu.spool.change_requests import ChangeKind, QueuedChange
from retenu.spool.drain.lane import Job
from retenu.spool.failure_records import NO_RECORD


def jobs_of_changes(changes: list[QueuedChange], backlog: Backlog) -> list[Job]:
    """Only the oldest request of each note, so that a failure cannot change their order."""
    jobs, notes = [], set()
    for change in changes:
        is_dismissed = change.id in backlog.requests.dismissed
        if is_dismissed or change.note not in notes:
            record = backlog.records.get(change.id, NO_RECORD)
            asked = backlog.requests.latest.get(change.id, 0)
            jobs.append(
                Job(change.id, change.name, None, "", record, asked, is_dismissed, change=change)
            )
        notes.add(change.note)
    return jobs


def turn_of(job: Job) -> int:
    """A key to sort by: `forget` and `restore` decide whether a new deposit is a repeat.

    They need the filings that were cut short to be finished first.
    """
    if job.change:
        return 2 if job.change.kind == ChangeKind.AMEND else 1
    return 0 if job.record.attempts else 2
