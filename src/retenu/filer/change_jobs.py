"""The filer's jobs for the owner's change requests, and the order of all that changes a note."""

from collections.abc import Iterable

from retenu.spool.backlog import Backlog
from retenu.spool.change_requests import ChangeKind, QueuedChange
from retenu.spool.drain.lane import Job
from retenu.spool.failure_records import NO_RECORD
from retenu.spool.owed_syntheses import synthesis_id
from retenu.system.errors import Code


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
    # A card that waits for its renamed file is no filing, and must come after that file's card.
    was_begun = job.record.attempts and job.record.code != Code.INVALID_CARD
    return 0 if was_begun else 2


def without_early_syntheses(due: list[Job], jobs: Iterable[Job]) -> list[Job]:
    """The model may finish before the note that awaits it is filed."""
    if all(job.deposit for job in due):
        return due
    unfiled = (job for job in jobs if job.deposit and not job.record.waits_for_other_links)
    early = {synthesis_id(job.id) for job in unfiled}
    return [job for job in due if job.id not in early]
