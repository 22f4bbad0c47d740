"""Clears up after runs that were killed, or whose worker died."""

from datetime import datetime
from uuid import UUID

from prefect.client.orchestration import PrefectClient
from prefect.client.schemas.actions import GlobalConcurrencyLimitUpdate
from prefect.client.schemas.filters import FlowRunFilter, TaskRunFilter
from prefect.client.schemas.objects import FlowRun, State, StateType
from prefect.events import Event
from prefect.events.clients import get_events_client

from retenu.deployments import interrupted_run
from retenu.deployments.register import Deployment

_DIED = "Its worker stopped in the middle of it. Nothing is lost: the work has been resumed."
_UNFINISHED = TaskRunFilter.model_validate(
    {"state": {"type": {"any_": ["SCHEDULED", "PENDING", "RUNNING"]}}}
)


async def clear_dead_runs(client: PrefectClient, side: str, deployments: list[Deployment]) -> None:
    """Call only while the side's worker is idle: any run that Prefect shows as running is dead."""
    seemingly_running = FlowRunFilter.model_validate(
        {
            "deployment_id": {"any_": [each.id for each in deployments]},
            "state": {"type": {"any_": ["PENDING", "RUNNING", "CANCELLING"]}},
        }
    )
    for run in await client.read_flow_runs(flow_run_filter=seemingly_running):
        await _repeat_last_event(run)
        if run.state_type == StateType.CANCELLING:
            state = interrupted_run.cancelled(side, run.id)
        else:
            state = interrupted_run.crashed(side, run.id, _DIED)
        await client.set_flow_run_state(run.id, state, force=True)
    await _end_task_runs_left_behind(client, deployments)
    for each in deployments:  # a restarted server has forgotten its leases, but not its count
        limit = (await client.read_deployment(each.id)).global_concurrency_limit
        if limit and limit.active_slots:
            free = GlobalConcurrencyLimitUpdate(active_slots=0)
            await client.update_global_concurrency_limit(limit.name, free)


async def end_task_runs(
    client: PrefectClient, run_id: UUID, ending: StateType, before: datetime
) -> None:
    """End a killed run's task runs. Those that began after `before` belong to its Retry."""
    of_run = FlowRunFilter.model_validate({"id": {"any_": [run_id]}})
    for task in await client.read_task_runs(flow_run_filter=of_run, task_run_filter=_UNFINISHED):
        if task.state and task.state.timestamp <= before:
            state: State[None] = State(type=ending, message="Its flow run ended before it did.")
            await client.set_task_run_state(task.id, state, force=True)


async def _end_task_runs_left_behind(client: PrefectClient, deployments: list[Deployment]) -> None:
    killed = FlowRunFilter.model_validate(
        {
            "deployment_id": {"any_": [each.id for each in deployments]},
            "state": {"type": {"any_": ["CRASHED", "CANCELLED"]}},
        }
    )
    for run in await client.read_flow_runs(flow_run_filter=killed, task_run_filter=_UNFINISHED):
        if run.state:
            await end_task_runs(client, run.id, run.state.type, run.state.timestamp)


async def _repeat_last_event(run: FlowRun) -> None:
    """Automations hold an event back until they see the one before, which a restart forgets."""
    if run.state:
        resource = {"prefect.resource.id": f"prefect.flow-run.{run.id}"}
        event = {"id": run.state.id, "event": "retenu.flow-run.found-dead", "resource": resource}
        async with get_events_client() as events:
            await events.emit(Event.model_validate(event))
