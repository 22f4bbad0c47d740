"""Every change that retenu makes to Prefect's internals.

A patch is here for security, or for a measured gain of at least 10 %, and only where Prefect has
no setting or argument for it. tests/service/test_prefect_patches.py fails if Prefect moves what
a patch replaces, and tests/service/test_pinning.py tries the attacks that the patches close.
"""

import contextlib
import contextvars
import functools
import json
import ssl
import threading
from collections.abc import Callable
from datetime import timedelta
from typing import Any
from uuid import UUID

import prefect.results
from prefect.client.base import PrefectResponse
from prefect.client.schemas.objects import State, TaskRun

_BRIEF_TASK_SECONDS = 1
_ROUTINE_EVENTS = {"prefect.task-run.Running", "prefect.task-run.Completed"}


def patch_client() -> None:
    """For a worker, and so for the runs that are forked from it."""
    drop_results_from_responses()
    ignore_default_result_storage()
    share_tls_context()
    submit_runs_with_fewer_requests()
    report_brief_tasks_once()


def patch_server() -> None:
    skip_storing_routine_events()
    slow_down_housekeeping()


def drop_results_from_responses() -> None:
    """Security: a state's result names a module, which Prefect imports as it parses the state."""

    def without_result(value: dict[str, Any]) -> dict[str, Any]:
        if "data" in value and ("state_details" in value or "type" in value):
            value["data"] = None
        return value

    def parse(response: PrefectResponse, **options: Any) -> Any:
        return json.loads(response.content, object_hook=without_result, **options)

    _replace(PrefectResponse, "json", parse)


def ignore_default_result_storage() -> None:
    """Security: the default storage is a block, whose class and settings the server chooses."""

    async def no_block() -> None:
        return None

    _replace(prefect.results, "_read_server_default_result_storage_block_id", lambda: None)
    _replace(prefect.results, "_aread_server_default_result_storage_block_id", no_block)


def share_tls_context() -> None:
    """Each of a run's clients would parse every trusted certificate again, even for plain HTTP.

    Gain: a deposit's two flow runs take 0.30 s of processor time instead of 0.56 s.
    """
    _replace(ssl, "create_default_context", functools.cache(ssl.create_default_context))


def submit_runs_with_fewer_requests() -> None:
    """Before each run, a worker would read its deployment, label it, and mark it Submitting.

    Ours runs only its own flow, whatever the deployment, and nothing reads the labels or that
    state. A busy SQLite also refuses the labels at once, and the retries can take seconds.
    Each run would also open a connection to hear of a Suspend, which our worker sees anyway.

    Gain: a link's note comes in 1.24 s instead of 1.57 s (medians of 25, taken in turns).
    Skipping the connection for Suspend saves 0.13 s by itself (medians of 41).
    """
    from prefect import flow_engine
    from prefect.workers.base import BaseWorker

    async def skip(*_: object) -> None:
        return None

    async def exists(*_: object) -> bool:
        return True

    _replace(BaseWorker, "_check_deployment_before_submission", exists)
    _replace(BaseWorker, "_give_worker_labels_to_flow_run", skip)
    _replace(BaseWorker, "_propose_submitting_state", skip)
    _replace(flow_engine, "observe_flow_run_suspension", lambda *_: contextlib.nullcontext())


def report_brief_tasks_once() -> None:
    """A task run would send an event for each of Pending, Running and Completed.

    Each event carries the whole task run, with its start and its duration. So Pending is never
    sent, and Running only if the task is still running after a second, or raises.

    Gain: 14 ms of the server's processor time for each deposit of a batch, instead of 27 ms.
    """
    from prefect import task_engine

    emit = vars(task_engine)["emit_task_run_state_change_event"]
    delayed: dict[UUID, tuple[threading.Timer, Callable[[], object]]] = {}

    def emit_if_notable(
        task_run: TaskRun, initial_state: State[Any] | None, validated_state: State[Any], **_: Any
    ) -> None:
        if task_run.id in delayed:
            timer, emit_running = delayed.pop(task_run.id)
            timer.cancel()
            if not validated_state.is_completed():
                emit_running()  # the server ignores an event that comes twice
        if validated_state.name == "Running":
            snapshot, context = task_run.model_copy(), contextvars.copy_context()
            emit_running = functools.partial(emit, snapshot, initial_state, validated_state)
            timer = threading.Timer(_BRIEF_TASK_SECONDS, context.run, [emit_running])
            delayed[task_run.id] = timer, emit_running
            timer.start()
        elif not validated_state.is_pending():
            emit(task_run, initial_state, validated_state)

    _replace(task_engine, "emit_task_run_state_change_event", emit_if_notable)


def skip_storing_routine_events() -> None:
    """The server would store each state of a task run twice: as a state, and as an event.

    Task runs keep their states, and automations still see these events. Only the event feed
    loses those of a task run that went well.

    Gain: 14 ms of the server's processor time for each deposit of a batch, instead of 18 ms.
    """
    from prefect.server.events.services import event_persister

    write_events = vars(event_persister)["write_events"]

    async def write_notable_events(session: Any, events: list[Any]) -> None:
        await write_events(session, [each for each in events if each.event not in _ROUTINE_EVENTS])

    _replace(event_persister, "write_events", write_notable_events)


def slow_down_housekeeping() -> None:
    """The server's background worker looks for work four times a second, and none is urgent.

    Gain: 0.46 % of a core, where the idle server would take about 4.1 %.
    """
    from prefect.server.api import background_workers

    interval = timedelta(seconds=2)
    slow_worker = functools.partial(
        vars(background_workers)["Worker"],
        minimum_check_interval=interval,
        scheduling_resolution=interval,
    )
    _replace(background_workers, "Worker", slow_worker)


def _replace(owner: object, name: str, value: object) -> None:
    getattr(owner, name)  # fail loudly if Prefect has moved it
    setattr(owner, name, value)
