"""One attempt at one job: counted before it starts, and recorded when it fails."""

import contextlib

from retenu.spool.drain.lane import Job, Lane, Result
from retenu.spool.drain.retries import StageRunner
from retenu.spool.failure_records import MAX_ATTEMPTS
from retenu.spool.result_kinds import ResultKind
from retenu.system.errors import WAIT_UNTIL_MENDED, Code, Failure, as_failure


def attempt(lane: Lane, job: Job, lock: int, run_stage: StageRunner) -> Result:
    try:
        if _keeps_killing_its_process(job):
            raise Failure(Code.CRASHED, f"its process died {job.record.attempts} times")
        # This must reach the disk first: after a crash, a staged folder or a download is found
        # again only if its job has a record.
        lane.failures.save(job.id, job.record.begun(job.requested_at))
        result = lane.work(job, lock, run_stage)
    except Exception as error:
        return _record_failure(lane, job, as_failure(error))
    with contextlib.suppress(OSError):  # the work is done, and doing it again would change nothing
        if result.next_record:
            lane.failures.save(job.id, result.next_record)
        else:
            lane.failures.remove(job.id)
    return result


def _keeps_killing_its_process(job: Job) -> bool:
    record = job.record
    was_requested = job.requested_at > record.handled_request_at
    return record.running and record.attempts >= MAX_ATTEMPTS and not was_requested


def _record_failure(lane: Lane, job: Job, failure: Failure) -> Result:
    after = job.record.begun(job.requested_at).failed(failure)
    is_new = (after.held, after.code) != (job.record.held, job.record.code)
    detail = str(failure)
    try:
        if after.code in WAIT_UNTIL_MENDED:  # one alert, however many deposits wait for it
            is_new = all(other.code != after.code for other in lane.failures.read().values())
        lane.failures.save(job.id, after)
    except OSError as error:
        if str(error) not in detail:
            detail += f" (and this could not be recorded: {error})"
    kind = ResultKind.HELD if after.held else ResultKind.WAITING
    return Result(job.id, job.name, kind, detail, is_new, code=failure.code)
