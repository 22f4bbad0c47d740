"""After a sleep or a stop, one overdue scheduled run does the work of all of them."""

import contextlib
from collections.abc import Collection
from datetime import datetime

from prefect.client.orchestration import PrefectClient
from prefect.client.schemas.objects import FlowRun
from prefect.exceptions import ObjectNotFound

_NOT_STARTED = ("Scheduled", "Late", "AwaitingConcurrencySlot")


async def delete_superseded_runs(
    client: PrefectClient, pool: str, due_before: datetime, submitted_ids: Collection[object]
) -> None:
    while True:  # the server gives a page at a time, so ask again after deleting
        try:
            due = await client.get_scheduled_flow_runs_for_work_pool(pool, None, due_before)
        except ObjectNotFound:  # the pool was deleted, and the next repair makes it again
            return
        superseded = _superseded([x.flow_run for x in due if x.flow_run.id not in submitted_ids])
        if not superseded:
            return
        for run in superseded:
            with contextlib.suppress(ObjectNotFound):
                await client.delete_flow_run(run.id)


def _superseded(due: list[FlowRun]) -> list[FlowRun]:
    """The runs made by schedules, except the latest of each deployment."""
    scheduled = [
        run
        for run in due
        if run.auto_scheduled and not run.run_count and run.state_name in _NOT_STARTED
    ]
    scheduled.sort(key=lambda run: str(run.expected_start_time))
    latest = {run.deployment_id: run.id for run in scheduled}
    return [run for run in scheduled if run.id != latest[run.deployment_id]]
