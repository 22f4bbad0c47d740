"""Drains a lane: one writer at a time, rescanning until nothing is due."""

import contextvars
import time
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait

from filelock import FileLock, Timeout

from retenu.spool.drain.attempt import Retrier, attempt, retry_plainly
from retenu.spool.drain.lane import Job, Lane, Result, Survey
from retenu.spool.drain.scheduler import Scheduler

_TICK = 0.05
_RESCAN_SECONDS, _MAX_RESCAN_SECONDS = 0.2, 5
_WORK_PER_SCAN = 50
_GATHER_SECONDS = 0.8
_MAX_STILL_CHANGING_SECONDS = 10  # a file that never stops changing must not keep a run alive
_LINGER_SECONDS = 1  # in a batch, waiting for the next card costs less than a new run


class Busy(Exception):
    """Another writer holds the lane. It rescans after it lets go, so nothing is missed."""


def is_busy(lane: Lane) -> bool:
    """This holds the lock for an instant: if it is free, the caller must see the lane drained."""
    try:
        with FileLock(lane.lock, blocking=False):
            return False
    except Timeout:
        return True


def drain(
    lane: Lane,
    *,
    by_hand: bool,
    retrier: Retrier = retry_plainly,
    tried: set[object] | None = None,
) -> Iterator[Result]:
    """Yield each result. `tried` carries over what an earlier call of the same run attempted."""
    attempted = set() if tried is None else tried

    def survey() -> Survey:
        found = lane.survey(by_hand)
        fresh = [
            job
            for job in found.due
            if job.key not in attempted
            # "By hand" makes a waiting job due once, not again after each failure.
            and (job.id not in attempted or job.record.is_due(job.requested_at, by_hand=False))
        ]
        return found._replace(due=fresh)

    descriptors: list[int] = []
    lock = FileLock(lane.lock, blocking=False, on_acquired=descriptors.append)

    def start(job: Job) -> Callable[[], Result]:
        attempted.update((job.key, job.id))
        return lambda: attempt(lane, job, descriptors[-1], retrier)

    while True:
        try:
            lock.acquire()
        except Timeout:
            if descriptors:
                return
            raise Busy from None
        try:
            yield from _work_through(lane, survey, start)
            lane.sweep()
        finally:
            lane.on_release()
            lock.release()
        if not survey().due:  # someone may have been turned away since our last look
            return


def _work_through(
    lane: Lane, survey: Callable[[], Survey], start: Callable[[Job], Callable[[], Result]]
) -> Iterator[Result]:
    running: dict[Future[Result], Job] = {}
    scheduler = Scheduler(lane.concurrency)
    next_scan, last_work = 0.0, time.monotonic()
    with ThreadPoolExecutor(scheduler.max_running) as threads:
        while True:
            now = time.monotonic()
            if now >= next_scan or scheduler.is_idle:
                began = time.thread_time()
                due, still_changing, more_coming = survey()
                scheduler.refill(due)
                # With thousands waiting, scans must not eat the time meant for work.
                pause = min(_WORK_PER_SCAN * (time.thread_time() - began), _MAX_RESCAN_SECONDS)
                next_scan = now + max(_RESCAN_SECONDS, pause)
                patience = (
                    _MAX_STILL_CHANGING_SECONDS if still_changing else _LINGER_SECONDS * more_coming
                )
                if scheduler.is_idle and now - last_work >= patience:
                    return
            while job := scheduler.next():
                running[threads.submit(contextvars.copy_context().run, start(job))] = job
            if not running:
                time.sleep(_TICK)
            for future in wait(running, _RESCAN_SECONDS, FIRST_COMPLETED).done:
                ended, result = running.pop(future), future.result()
                scheduler.ended(ended)
                last_work = time.monotonic()
                if ended.site and result.failed and lane.failures.get(ended.id).told_to_wait:
                    next_scan = 0  # the pause goes for the site's other links too
                yield result
            if scheduler.is_idle:
                # With many files a scan is slow, so wait for several new jobs before the next.
                spare = next_scan - time.monotonic() - _RESCAN_SECONDS
                time.sleep(max(0, min(spare, _GATHER_SECONDS)))
