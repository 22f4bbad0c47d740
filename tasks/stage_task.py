"""Makes a stage a Prefect task, named after its deposit and retried by Prefect."""

import functools
import logging
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from prefect import Task, task
from prefect.cache_policies import NO_CACHE
from prefect.client.schemas.objects import State

from retenu.spool.drain.lane import Job
from retenu.spool.drain.retries import QUICK_DELAYS, StageRunner, TransientFailure
from retenu.system.errors import Failure
from retenu.tasks.redact import label, redacted

Subject = TypeVar("Subject")
T = TypeVar("T")
# Each stage of a side, and the task that runs it.
Tasks = Mapping[Callable[[Any], Any], Task[..., Any]]


def stage_task(function: Callable[[Subject], T]) -> Task[..., T]:
    def run(deposit: str, subject: Any) -> Any:
        try:
            return function(subject)
        except Failure as failure:  # Prefect stores the message, which may hold a link's query
            raise type(failure)(failure.code, redacted(failure.message)) from failure

    stage: Task[..., T] = task(
        name=function.__name__,
        description=function.__doc__,
        task_run_name=f"{{deposit}}: {function.__name__}",
        retries=len(QUICK_DELAYS),
        retry_delay_seconds=list(QUICK_DELAYS),
        retry_condition_fn=_is_transient,
        cache_policy=NO_CACHE,
        persist_result=False,
    )(run)
    stage.task_key = function.__name__
    return stage


def stage_runner_for(tasks: Tasks, job: Job) -> StageRunner:
    """Runs each stage of this job as its task."""
    return functools.partial(_run_as_task, tasks, label(job.id, job.name))


def _run_as_task(tasks: Tasks, deposit: str, stage: Callable[[Any], Any], subject: Any) -> Any:
    try:
        return tasks[stage](deposit, subject)
    except Failure as failure:
        raise failure.__cause__ or failure from None  # as it was before it was redacted


def _is_transient(task: Any, run: Any, state: State[Any]) -> bool:
    return isinstance(state.data, TransientFailure)


def _without_traceback(record: logging.LogRecord) -> bool:
    if record.exc_info and isinstance(record.exc_info[1], Failure):
        record.exc_info = None
    return True


def _is_worth_storing(record: logging.LogRecord) -> bool:
    """The task run's state already says that it completed, and each log line costs the server."""
    return not record.getMessage().startswith("Finished in state Completed")


logging.getLogger("prefect.task_runs").addFilter(_without_traceback)
logging.getLogger("prefect.task_runs").addFilter(_is_worth_storing)
