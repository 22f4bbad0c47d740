"""A side's work pool and deployments: registered at the start, and again if they are deleted."""

import contextlib
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from prefect import Flow
from prefect.client.orchestration import PrefectClient
from prefect.client.schemas.actions import WorkPoolCreate
from prefect.client.schemas.filters import DeploymentFilter, FlowRunFilter
from prefect.client.schemas.objects import ConcurrencyOptions
from prefect.exceptions import ObjectAlreadyExists, ObjectNotFound
from prefect.states import Cancelled

from retenu.deployments import schedules
from retenu.doctor.ask_worker import Check
from retenu.service.definitions import Definition


@dataclass(eq=False)
class Deployment:
    id: UUID  # changes when the deployment is deleted and made again
    name: str
    parameters: dict[str, Any]  # as prefect.yaml has them, whatever the server says

    @property
    def is_main(self) -> bool:
        """Each side has one that takes new work. The reader's others take what it hands over."""
        return self.name == "drain"


class Pool:
    def __init__(self, flow: Flow[..., Any], definitions: list[Definition]) -> None:
        self.flow, self.name, self.definitions = flow, flow.name, definitions
        self._by_name = {each["name"]: each for each in definitions}
        self._schedules = {each["name"]: schedules.from_file(each) for each in definitions}
        self.deployments: list[Deployment] = []

    async def register(self, client: PrefectClient) -> None:
        for name, definition in self._by_name.items():
            id = await self._register(client, name)
            self.deployments.append(Deployment(id, name, definition.get("parameters", {})))
        await self._end_runs_without_pool(client)

    async def repair(self, client: PrefectClient, worker_type: str) -> list[str]:
        """Make again what was deleted, and return a sentence about each repair."""
        ours = DeploymentFilter.model_validate({"id": {"any_": [x.id for x in self.deployments]}})
        found = await client.read_deployments(deployment_filter=ours)
        # Deleting a work pool leaves its deployments with none, even if it is made again.
        pool_of = {each.id: each.work_pool_name for each in found}
        broken = [each for each in self.deployments if pool_of.get(each.id) != self.name]
        if not broken:
            return []
        with contextlib.suppress(ObjectAlreadyExists):
            await client.create_work_pool(WorkPoolCreate(name=self.name, type=worker_type))
        repairs = []
        for each in broken:
            fault = "had lost its work pool" if each.id in pool_of else "was deleted"
            each.id = await self._register(client, each.name)
            repairs.append(f"the deployment {self.name}/{each.name} {fault}; it is restored")
        await self._end_runs_without_pool(client)
        return repairs

    async def check(self, client: PrefectClient) -> Check:
        name = f"{self.name}'s work pool"
        pool = await client.read_work_pool(self.name)
        if pool.is_paused:
            return Check(name, False, "paused: resume it in the Prefect UI")
        if pool.concurrency_limit == 0:
            return Check(name, False, "its concurrency limit is 0: clear it in the Prefect UI")
        for queue in await client.read_work_queues(work_pool_name=self.name):
            if queue.is_paused and queue.id == pool.default_queue_id:
                return Check(name, False, "its work queue is paused: resume it in the Prefect UI")
        return Check(name, True, "takes runs")

    async def _register(self, client: PrefectClient, name: str) -> UUID:
        definition, kept_schedules, kept_tags = self._by_name[name], [], []
        with contextlib.suppress(ObjectNotFound):
            existing = await client.read_deployment_by_name(f"{self.name}/{name}")
            kept_schedules, kept_tags = schedules.made_in_prefect(existing.schedules), existing.tags
        limit = definition["concurrency_limit"]
        return await client.create_deployment(
            await client.create_flow(self.flow),
            name,
            description=definition.get("description"),
            entrypoint=definition["entrypoint"],
            parameters=definition.get("parameters", {}),
            parameter_openapi_schema=self.flow.parameters.model_dump_for_openapi(),
            work_pool_name=self.name,
            concurrency_limit=limit["limit"],
            concurrency_options=ConcurrencyOptions(collision_strategy=limit["collision_strategy"]),
            pull_steps=[],
            schedules=self._schedules[name] + kept_schedules,
            tags=definition.get("tags", kept_tags),
        )

    async def _end_runs_without_pool(self, client: PrefectClient) -> None:
        """No worker is ever offered such a run, and a sensor would wait for it for ever."""
        waiting = FlowRunFilter.model_validate(
            {
                "deployment_id": {"any_": [each.id for each in self.deployments]},
                "state": {"type": {"any_": ["SCHEDULED"]}},
            }
        )
        for run in await client.read_flow_runs(flow_run_filter=waiting):
            if run.work_pool_name:
                continue
            if run.auto_scheduled or run.parameters.get("by_hand") is False:
                await client.delete_flow_run(run.id)  # its schedule or sensor makes another
            else:
                why = "Its work pool was deleted. Start another run."
                await client.set_flow_run_state(run.id, Cancelled(message=why), force=True)
