"""After a sleep or a stop, one overdue scheduled run does the work of all of them."""

import contextlib

from prefect.client.schemas.objects import FlowRun
from prefect.client.schemas.responses import WorkerFlowRunResponse
from prefect.exceptions import ObjectNotFound

from retenu.deployments.worker import PinnedWorker

_NOT_STARTED = ("Scheduled", "Late", "AwaitingConcurrencySlot")


class CatchUpWorker(PinnedWorker):
    async def _get_scheduled_flow_runs(self) -> list[WorkerFlowRunResponse]:
        while True:  # the server gives a page at a time, so ask again after deleting
            due = await super()._get_scheduled_flow_runs()
            runs = [x.flow_run for x in due if x.flow_run.id not in self._submitting_flow_run_ids]
            superseded = _superseded(runs)
            if not superseded:
                return due
            for run in superseded:
                with contextlib.suppress(ObjectNotFound):
                    await self.client.delete_flow_run(run.id)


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
