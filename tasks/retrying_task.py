"""Runs one attempt at a deposit as a task run, so that its retries are Prefect's."""

import logging
from collections.abc import Callable
from typing import Any

from prefect import Task, task
from prefect.cache_policies import NO_CACHE
from prefect.client.schemas.objects import State

from retenu.spool.drain.attempt import QUICK_DELAYS, Retrier, TransientFailure, Work
from retenu.spool.drain.lane import Job, Result
from retenu.system.errors import Failure
from retenu.tasks.redact import label, redacted

Attempt = Task[[str, Work], Result]


def _is_transient(task: Any, run: Any, state: State[Any]) -> bool:
    return isinstance(state.data, TransientFailure)


def attempt_task(name: str, description: str) -> Attempt:
    @task(
        name=name,
        description=description,
        task_run_name="{deposit}",
        retries=len(QUICK_DELAYS),
        retry_delay_seconds=list(QUICK_DELAYS),
        retry_condition_fn=_is_transient,
        cache_policy=NO_CACHE,
        persist_result=False,
    )
    def attempt(deposit: str, work: Work) -> Result:
        try:
            return work()
        except Failure as failure:
            raise type(failure)(failure.code, redacted(failure.message)) from failure

    attempt.task_key = name
    return attempt


def retrier(attempt: Attempt, on_start: Callable[[Job], None]) -> Retrier:
    def retry(job: Job, work: Work) -> Result:
        on_start(job)
        try:
            return attempt(label(job.id, job.name), work)
        except Failure as failure:
            raise failure.__cause__ or failure from None  # as it was before `shown`

    return retry


def _without_traceback(record: logging.LogRecord) -> bool:
    if record.exc_info and isinstance(record.exc_info[1], Failure):
        record.exc_info = None
    return True


logging.getLogger("prefect.task_runs").addFilter(_without_traceback)
