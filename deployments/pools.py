"""Registers a side's deployments from prefect.yaml."""

from dataclasses import dataclass
from importlib.resources import files
from typing import Any
from uuid import UUID

import yaml
from prefect import Flow
from prefect.client.orchestration import PrefectClient
from prefect.client.schemas.objects import ConcurrencyOptions


@dataclass(frozen=True)
class Deployment:
    id: UUID
    name: str
    parameters: dict[str, Any]  # as prefect.yaml has them, whatever the server says


def definitions(side: str) -> list[dict[str, Any]]:
    project = yaml.safe_load((files("retenu") / "prefect.yaml").read_text())
    return [each for each in project["deployments"] if each["work_pool"]["name"] == side]


async def register(client: PrefectClient, flow: Flow[..., Any]) -> list[Deployment]:
    flow_id, deployments = await client.create_flow(flow), []
    for each in definitions(flow.name):
        limit, parameters = each["concurrency_limit"], each.get("parameters", {})
        id = await client.create_deployment(
            flow_id,
            each["name"],
            description=each["description"],
            entrypoint=each["entrypoint"],
            parameters=parameters,
            parameter_openapi_schema=flow.parameters.model_dump_for_openapi(),
            work_pool_name=each["work_pool"]["name"],
            concurrency_limit=limit["limit"],
            concurrency_options=ConcurrencyOptions(collision_strategy=limit["collision_strategy"]),
            pull_steps=[],
        )
        deployments.append(Deployment(id, each["name"], parameters))
    return deployments
