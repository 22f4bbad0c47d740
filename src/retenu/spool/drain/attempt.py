"""One attempt at one job: counted before it starts, retried briefly, recorded when it fails."""

import contextlib
import time
from collections.abc import Callable

from retenu.spool.drain.lane import Job, Lane, Result
from retenu.spool.failure_records import MAX_ATTEMPTS
from retenu.spool.kinds import ResultKind
from retenu.system.errors import Code, Failure, as_failure

Work = Callable[[], Result]
Retrier = Callable[[Job, Work], Result]

# These hold the lane, so they stay short; later retries are new runs.
QUICK_DELAYS = (1, 2)
_MAX_QUICK_WAIT = 3
_WORTH_A_QUICK_RETRY = (
    Code.FETCH_FAILED,
    Code.MODEL_FAILED,
    Code.DESTINATION_REFUSED,
    Code.CRASHED,
)


class TransientFailure(Failure):
    """A failure that may pass within seconds."""


def is_transient(failure: Failure, seconds_spent: float) -> bool:
    brief = max(seconds_spent, failure.retry_after) <= _MAX_QUICK_WAIT
    return failure.temporary and brief and failure.code in _WORTH_A_QUICK_RETRY


def retry_plainly(job: Job, work: Work) -> Result:
    for delay in QUICK_DELAYS:
        try:
            return work()
        except TransientFailure:
            time.sleep(delay)
    return work()


def attempt(lane: Lane, job: Job, lock: int, retrier: Retrier) -> Result:
    record = job.record.begun(job.requested_at)
    not_before = 0.0

    def work() -> Result:
        nonlocal not_before
        time.sleep(max(0, not_before - time.monotonic()))
        began = time.monotonic()
        try:
            if _keeps_dying(job):
                raise Failure(Code.CRASHED, f"its process died {job.record.attempts} times")
            lane.failures.save(job.id, record)
            return lane.work(job, lock)
        except Exception as error:
            failure = as_failure(error)
        if is_transient(failure, time.monotonic() - began):
            not_before = time.monotonic() + failure.retry_after
            raise TransientFailure(**vars(failure))
        raise failure

    try:
        result = retrier(job, work)
    except Failure as failure:
        return _record(lane, job, failure)
    with contextlib.suppress(OSError):  # the work is done, and doing it again would change nothing
        if result.keep:
            lane.failures.save(job.id, result.keep)
        else:
            lane.failures.remove(job.id)
    return result


def _keeps_dying(job: Job) -> bool:
    record = job.record
    return (
        record.running and record.attempts >= MAX_ATTEMPTS and job.requested_at <= record.answered
    )


def _record(lane: Lane, job: Job, failure: Failure) -> Result:
    after = job.record.begun(job.requested_at).failed(failure)
    is_new_failure = (after.held, after.code) != (job.record.held, job.record.code)
    detail = str(failure)
    try:
        if (
            after.code == Code.DESTINATION_ABSENT
        ):  # one absence is one piece of news, however many wait on it
            is_new_failure = all(
                other.code != Code.DESTINATION_ABSENT for other in lane.failures.read().values()
            )
        lane.failures.save(job.id, after)
    except OSError as error:
        if str(error) not in detail:
            detail += f" (and this could not be recorded: {error})"
    return Result(
        job.id,
        job.name,
        ResultKind.HELD if after.held else ResultKind.WAITING,
        detail,
        is_new_failure,
    )
