"""Every change that retenu makes to Prefect's internals.

A patch is here for security, or for a measured gain of at least 10 %, and only where Prefect has
no setting or argument for it. tests/service/test_prefect_patches.py fails if Prefect moves what
a patch replaces, and tests/service/test_pinning.py tries the attacks that the patches close.
"""

import functools
import json
import ssl
from datetime import timedelta
from typing import Any

import prefect.results
from prefect.client.base import PrefectResponse

_ROUTINE_EVENTS = {f"prefect.task-run.{state}" for state in ("Pending", "Running", "Completed")}


def patch_client() -> None:
    """For a worker, and so for the runs that are forked from it."""
    drop_results_from_responses()
    ignore_default_result_storage()
    share_tls_context()
    submit_runs_with_fewer_requests()


def patch_server() -> None:
    skip_storing_routine_events()
    parse_each_event_once()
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

    Gain: a link's note comes in 1.58 s instead of 1.86 s (medians of 25, taken in turns).
    """
    from prefect.workers.base import BaseWorker

    async def skip(*_: object) -> None:
        return None

    async def exists(*_: object) -> bool:
        return True

    _replace(BaseWorker, "_check_deployment_before_submission", exists)
    _replace(BaseWorker, "_give_worker_labels_to_flow_run", skip)
    _replace(BaseWorker, "_propose_submitting_state", skip)


def skip_storing_routine_events() -> None:
    """The server would store each state of a task run twice: as a state, and as an event.

    Task runs keep all their states, and automations still see every event. Only the event feed
    loses the three events of a task run that went well.

    Gain: 14 to 21 ms of the server's 51 ms of processor time for each deposit of a batch.
    """
    from prefect.server.events.services import event_persister

    write_events = vars(event_persister)["write_events"]

    async def write_notable_events(session: Any, events: list[Any]) -> None:
        await write_events(session, [each for each in events if each.event not in _ROUTINE_EVENTS])

    _replace(event_persister, "write_events", write_notable_events)


def parse_each_event_once() -> None:
    """Four of the server's services would each parse every event. None of them changes it.

    Gain: three parses of the four, which together took 20 % of a profile of the server in a batch.
    """
    from prefect.server.events.schemas.events import ReceivedEvent

    parse = functools.lru_cache(maxsize=128)(ReceivedEvent.model_validate_json)
    _replace(ReceivedEvent, "model_validate_json", staticmethod(parse))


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
