"""Retries of one stage within a run. Later retries are new runs: see `failure_records.py`."""

import functools
import math
import time
from collections.abc import Callable
from typing import Protocol, TypeVar

from retenu.system.errors import Code, Failure, as_failure

Subject = TypeVar("Subject")
T = TypeVar("T")

QUICK_DELAYS = (1, 2)  # short, because the lane's next job waits meanwhile
_BRIEF_SECONDS = 10  # enough for the first step of a run to start on a busy machine
_MAX_RETRY_AFTER = 3
_TRANSIENT_CODES = (Code.FETCH_FAILED, Code.MODEL_FAILED, Code.DESTINATION_REFUSED, Code.CRASHED)


class TransientFailure(Failure):
    """A failure that may pass within seconds."""


class StageRunner(Protocol):
    def __call__(self, stage: Callable[[Subject], T], subject: Subject, /) -> T:
        """Return `stage(subject)`, calling it again after a TransientFailure."""


def retry_plainly(stage: Callable[[Subject], T], subject: Subject, /) -> T:
    """For when there is no Prefect to do it."""
    for delay in QUICK_DELAYS:
        try:
            return stage(subject)
        except TransientFailure:
            time.sleep(delay)
    return stage(subject)


def retried_if_brief(stage: Callable[[Subject], T]) -> Callable[[Subject], T]:
    """For a stage behind which other deposits wait: a slow failure is left to a later run."""
    return _raising_transient_failures(stage, _BRIEF_SECONDS)


def retried_however_long(stage: Callable[[Subject], T]) -> Callable[[Subject], T]:
    """For a stage that has a lane of its own."""
    return _raising_transient_failures(stage, math.inf)


def _raising_transient_failures(
    stage: Callable[[Subject], T], max_seconds: float
) -> Callable[[Subject], T]:
    @functools.wraps(stage)
    def run(subject: Subject) -> T:
        began = time.monotonic()
        try:
            return stage(subject)
        except Exception as error:
            failure = as_failure(error)
        may_pass = failure.temporary and failure.code in _TRANSIENT_CODES
        is_brief = time.monotonic() - began <= max_seconds
        if not (may_pass and is_brief and failure.retry_after <= _MAX_RETRY_AFTER):
            raise failure
        time.sleep(failure.retry_after)  # the server asked for this much before the next try
        raise TransientFailure(**vars(failure))

    return run
