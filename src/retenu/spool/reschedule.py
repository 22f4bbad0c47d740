"""What becomes of a deposit's record when its run is cancelled, stopped or retried."""

import time
from collections.abc import Collection
from dataclasses import replace

from retenu.spool.failure_records import FailureRecord, FailureRecords
from retenu.spool.reader_lanes import ReaderLane
from retenu.system.errors import Code

_CANCELLED_SECONDS = 3600
_UNANSWERED = -1  # matches no request, so the deposit is due as it is after `retenu retry`


def in_progress(failures: FailureRecords, ids: Collection[str]) -> dict[str, FailureRecord]:
    return {id: record for id, record in failures.read().items() if id in ids and record.running}


def mark_cancelled(failures: FailureRecords, ids: Collection[str]) -> None:
    """Those that were in progress wait, and get their attempt back."""
    for id, record in in_progress(failures, ids).items():
        cancelled = replace(
            _refunded(record),
            held=False,
            code=Code.CANCELLED,
            message="its run was cancelled in Prefect",
            told_to_wait=False,
            due=time.time() + _CANCELLED_SECONDS,
        )
        failures.save(id, cancelled)


def mark_stopped(failures: FailureRecords, ids: Collection[str]) -> None:
    """Those that were in progress get their attempt back, and are due at the next start."""
    for id, record in in_progress(failures, ids).items():
        failures.save(id, replace(_refunded(record), handled_request_at=_UNANSWERED))


def make_due(failures: FailureRecords, ids: Collection[str]) -> None:
    """Those that wait or are held. A record of a newer format is never overwritten."""
    for id, record in failures.read().items():
        if id in ids and record.code not in ("", Code.NEWER_FORMAT) and not record.running:
            failures.save(id, replace(record, handled_request_at=_UNANSWERED))


def make_waiting_due(failures: FailureRecords, lane: ReaderLane) -> None:
    """Those of one lane that wait. The held ones are left alone."""
    records = failures.read()
    make_due(failures, {id for id, each in records.items() if each.lane is lane and not each.held})


def _refunded(record: FailureRecord) -> FailureRecord:
    return replace(record, attempts=max(0, record.attempts - 1), running=False)
