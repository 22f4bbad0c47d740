"""Clears up after runs whose worker died."""

from prefect.client.orchestration import PrefectClient
from prefect.client.schemas.actions import GlobalConcurrencyLimitUpdate
from prefect.client.schemas.filters import FlowRunFilter
from prefect.client.schemas.objects import FlowRun
from prefect.events import Event
from prefect.events.clients import get_events_client
from prefect.states import Crashed

from retenu.deployments.pools import Deployment

_DIED = "Its worker stopped in the middle of it. Nothing is lost: the work has been resumed."


async def clear_dead_runs(client: PrefectClient, deployments: list[Deployment]) -> None:
    """Only while the side's one worker runs nothing: then all that seems to run is dead."""
    seemingly_running = FlowRunFilter.model_validate(
        {
            "deployment_id": {"any_": [each.id for each in deployments]},
            "state": {"type": {"any_": ["PENDING", "RUNNING", "CANCELLING"]}},
        }
    )
    for run in await client.read_flow_runs(flow_run_filter=seemingly_running):
        await _repeat_last_event(run)
        await client.set_flow_run_state(run.id, Crashed(message=_DIED), force=True)
    for each in deployments:  # a restarted server has forgotten its leases, but not its count
        limit = (await client.read_deployment(each.id)).global_concurrency_limit
        if limit and limit.active_slots:
            free = GlobalConcurrencyLimitUpdate(active_slots=0)
            await client.update_global_concurrency_limit(limit.name, free)


async def _repeat_last_event(run: FlowRun) -> None:
    """Automations hold an event back until they see the one before, which a restart forgets."""
    if run.state:
        resource = {"prefect.resource.id": f"prefect.flow-run.{run.id}"}
        event = {"id": run.state.id, "event": "retenu.flow-run.found-dead", "resource": resource}
        async with get_events_client() as events:
            await events.emit(Event.model_validate(event))
