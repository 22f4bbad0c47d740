"""Drains a lane: one writer at a time, rescanning until nothing is due."""

import contextlib
import contextvars
import functools
import time
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait

from retenu.spool.drain import writer_lock
from retenu.spool.drain.attempt import attempt
from retenu.spool.drain.lane import Job, Lane, Result, Survey
from retenu.spool.drain.retries import StageRunner, retry_plainly
from retenu.spool.drain.scheduler import Scheduler
from retenu.spool.drain.writer_lock import Busy

_IDLE_SLEEP_SECONDS = 0.05
_RESCAN_SECONDS, _MAX_RESCAN_SECONDS = 0.2, 5
_WORK_PER_SCAN = 50  # a scan may take a fiftieth of the time
_GATHER_SECONDS = 0.8
_MAX_STILL_CHANGING_SECONDS = 10  # a file that never stops changing must not keep a run alive
_LINGER_SECONDS = 1  # in a batch, waiting for the next card costs less than a new run


def is_busy(lane: Lane) -> bool:
    """Whether a flow run would get Busy. This briefly takes the lock, so a writer may get Busy."""
    try:
        with writer_lock.hold(lane.lock, shared=True):
            return False
    except Busy:
        return True


class Attempted:
    """What one run has attempted, so that it does not go round in circles."""

    def __init__(self) -> None:
        self._keys: set[object] = set()
        self._ids: set[str] = set()

    def add(self, job: Job) -> None:
        self._keys.add(job.key)
        self._ids.add(job.id)

    def survey(self, lane: Lane, by_hand: bool) -> Survey:
        """The lane's survey, without the jobs that were attempted and have not changed since."""
        found = lane.survey(by_hand)
        return found._replace(due=[job for job in found.due if self._is_worth_trying(job)])

    def _is_worth_trying(self, job: Job) -> bool:
        if job.key in self._keys:
            return False
        # A run by hand makes a waiting job due once, not again after each failure.
        return job.id not in self._ids or job.record.is_due(job.requested_at, by_hand=False)


def drain(
    lane: Lane,
    *,
    by_hand: bool,
    stage_runner_for: Callable[[Job], StageRunner] = lambda job: retry_plainly,
    attempted: Attempted | None = None,
    shares_lock: bool = False,
) -> Iterator[Result]:
    """Yield each result. Raises Busy if another writer was there first."""
    attempted = attempted or Attempted()
    survey = functools.partial(attempted.survey, lane, by_hand)

    def start(lock: int, job: Job) -> Callable[[], Result]:
        attempted.add(job)
        return lambda: attempt(lane, job, lock, stage_runner_for(job))

    def one_turn() -> Iterator[Result]:
        with writer_lock.hold(lane.lock, shared=shares_lock) as lock:
            try:
                yield from _work_through(lane, survey, functools.partial(start, lock))
                lane.sweep()
            finally:
                lane.on_release()

    yield from one_turn()
    # Another writer may have been turned away since our last look, so look once more.
    with contextlib.suppress(Busy):
        while survey().due:
            yield from one_turn()


def _work_through(
    lane: Lane, survey: Callable[[], Survey], start: Callable[[Job], Callable[[], Result]]
) -> Iterator[Result]:
    running: dict[Future[Result], Job] = {}
    scheduler = Scheduler(lane.concurrency)
    next_scan, rest_until, last_work = 0.0, 0.0, time.monotonic()
    with ThreadPoolExecutor(scheduler.max_running) as threads:
        while True:
            now = time.monotonic()
            if now >= next_scan or scheduler.is_idle:
                began = time.thread_time()
                found = survey()
                scheduler.refill(found.due)
                # With thousands waiting, scans must not eat the time meant for work.
                pause = min(_WORK_PER_SCAN * (time.thread_time() - began), _MAX_RESCAN_SECONDS)
                next_scan, rest_until = now + max(_RESCAN_SECONDS, pause), now + pause
                if scheduler.is_idle and now - last_work >= _seconds_to_wait_for_more(found):
                    return
            while job := scheduler.next():
                running[threads.submit(contextvars.copy_context().run, start(job))] = job
            if not running:
                time.sleep(_IDLE_SLEEP_SECONDS)
            for future in wait(running, _RESCAN_SECONDS, FIRST_COMPLETED).done:
                ended, result = running.pop(future), future.result()
                scheduler.ended(ended)
                last_work = time.monotonic()
                if ended.site and result.failed and lane.failures.get(ended.id).told_to_wait:
                    next_scan = 0  # the pause goes for the site's other links too
                yield result
            if scheduler.is_idle:
                # With many files a scan is slow, so wait for several new jobs before the next.
                time.sleep(max(0, min(rest_until - time.monotonic(), _GATHER_SECONDS)))


def _seconds_to_wait_for_more(survey: Survey) -> float:
    if survey.still_changing:
        return _MAX_STILL_CHANGING_SECONDS
    return _LINGER_SECONDS if survey.more_coming else 0
