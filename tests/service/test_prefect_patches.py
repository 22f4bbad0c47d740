"""Each patch still has its effect on the installed Prefect.

The patches change a whole process, so this file runs itself as a script to apply them.
"""

import asyncio
import inspect
import json
import os
import ssl
import subprocess
import sys
import threading
from pathlib import Path
from types import SimpleNamespace

import pytest

from retenu.service.connection import NO_TELEMETRY
from support.owner import eventually


def results_are_dropped():
    import httpx
    from prefect.client.base import PrefectHttpxSyncClient

    state = {"type": "COMPLETED", "data": {"serializer": {"picklelib": "trap"}}}
    transport = httpx.MockTransport(lambda _: httpx.Response(200, json={"state": state}))
    answer = PrefectHttpxSyncClient(transport=transport).get("http://127.0.0.1/")
    return answer.json() == {"state": {"type": "COMPLETED", "data": None}}


def default_storage_is_ignored():
    import prefect.results

    source = inspect.getsource(prefect.results)
    names = [f"_{verb}_server_default_result_storage_block_id" for verb in ("read", "aread")]
    is_called = all(source.count(f"{name}()") > 1 for name in names)  # one is its definition
    return is_called and all("retenu" in getattr(prefect.results, x).__module__ for x in names)


def tls_context_is_shared():
    from prefect.client.orchestration import PrefectClient, SyncPrefectClient

    SyncPrefectClient("http://127.0.0.1/api")
    before = ssl.create_default_context.cache_info()
    PrefectClient("http://127.0.0.1/api")
    after = ssl.create_default_context.cache_info()
    return after.hits > before.hits and after.misses == before.misses


def runs_are_submitted_with_fewer_requests():
    from prefect.workers.base import BaseWorker

    source = inspect.getsource(BaseWorker)
    names = (
        "_check_deployment_before_submission",
        "_give_worker_labels_to_flow_run",
        "_propose_submitting_state",
    )
    is_called = all(f"await self.{name}(" in source for name in names)
    return is_called and all("retenu" in getattr(BaseWorker, x).__module__ for x in names)


def runs_do_not_watch_for_suspension():
    from prefect import flow_engine

    source = inspect.getsource(flow_engine.BaseFlowRunEngine.setup_flow_run_suspension_request)
    is_called = " observe_flow_run_suspension(" in source
    return is_called and "retenu" in flow_engine.observe_flow_run_suspension.__module__


def events_of_task(work, retries=0):
    """The states that a task run reports, each with whether it carries a duration."""
    from prefect import task
    from prefect.utilities import engine

    events = []

    def emit_event(event, payload, **_):
        events.append((event.rpartition(".")[2], payload["task_run"]["total_run_time"] > 0))

    engine.emit_event = emit_event
    task(lambda: work(events), retries=retries, persist_result=False)(return_state=True)
    for thread in threading.enumerate():
        if isinstance(thread, threading.Timer):  # one that was not cancelled would report late
            thread.join()
    return events


def a_brief_task_is_reported_once():
    return events_of_task(lambda events: None) == [("Completed", True)]


def a_long_task_is_reported_while_it_runs():
    events = events_of_task(lambda events: eventually(lambda: events))
    return events == [("Running", False), ("Completed", True)]


def a_failed_task_is_reported_with_its_start():
    return events_of_task(lambda events: 1 / 0) == [("Running", False), ("Failed", True)]


def a_retried_task_is_reported_at_each_try():
    events = events_of_task(lambda events: 1 / len(events), retries=1)
    return [state for state, _ in events] == ["Running", "Retrying", "Completed"]


def routine_events_are_not_stored():
    from prefect.server.events.services import event_persister

    # Prefect's own function would fail on this event, and on having no session.
    routine = SimpleNamespace(event="prefect.task-run.Completed")
    asyncio.run(event_persister.write_events(session=None, events=[routine]))
    return "await write_events(session=session, events=" in inspect.getsource(event_persister)


def housekeeping_is_slow():
    from prefect.server.api import background_workers

    worker = background_workers.Worker
    inspect.signature(worker.func).bind(None, **worker.keywords)
    return "Worker(docket)" in inspect.getsource(background_workers.background_worker)


CHECKS = [
    results_are_dropped,
    default_storage_is_ignored,
    tls_context_is_shared,
    runs_are_submitted_with_fewer_requests,
    runs_do_not_watch_for_suspension,
    a_brief_task_is_reported_once,
    a_long_task_is_reported_while_it_runs,
    a_failed_task_is_reported_with_its_start,
    a_retried_task_is_reported_at_each_try,
    routine_events_are_not_stored,
    housekeeping_is_slow,
]


@pytest.fixture(scope="module")
def effects(tmp_path_factory, web):
    env = os.environ | NO_TELEMETRY | {"PREFECT_HOME": str(tmp_path_factory.mktemp("prefect"))}
    env |= {
        "PYTHONPATH": str(Path(__file__).parent.parent),
        # With no address, a task would start a Prefect server. It needs no answer from this one.
        "PREFECT_API_URL": f"http://{web.host}/api",
        "PREFECT_CLIENT_SERVER_VERSION_CHECK_ENABLED": "false",
        "PREFECT_LOGGING_TO_API_ENABLED": "false",
    }
    done = subprocess.run([sys.executable, __file__], env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


@pytest.mark.parametrize("check", CHECKS)
def test_the_patch_has_its_effect(effects, check):
    assert effects[check.__name__] is True


if __name__ == "__main__":
    from retenu.deployments import prefect_patches

    prefect_patches.patch_client()
    prefect_patches.patch_server()
    print(json.dumps({check.__name__: check() for check in CHECKS}))
