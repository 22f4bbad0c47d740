"""Does once, before the worker forks, what Prefect would do anew at the start of each run."""

from importlib import import_module

from prefect import get_client
from prefect.artifacts import MarkdownArtifact
from prefect.client.schemas import actions, objects, responses
from prefect.events.schemas import events
from pydantic import BaseModel

_IMPORTED_ON_FIRST_USE = (
    "anyio._backends._asyncio",
    "encodings.idna",
    "prefect.task_engine",
    "prefect.concurrency.services",
    "prefect.utilities.visualization",
)
_BUILT_ON_FIRST_USE: tuple[type[BaseModel], ...] = (
    objects.FlowRun,
    objects.TaskRun,
    objects.Flow,
    objects.State,
    objects.Artifact,
    objects.WorkPool,
    objects.WorkQueue,
    MarkdownArtifact,
    actions.FlowRunUpdate,
    actions.StateCreate,
    actions.ArtifactCreate,
    actions.LogCreate,
    responses.OrchestrationResult,
    responses.DeploymentResponse,
    events.Event,
    events.Resource,
    events.RelatedResource,
)


def preload_prefect() -> None:
    for module in _IMPORTED_ON_FIRST_USE:
        import_module(module)
    for model in _BUILT_ON_FIRST_USE:
        model.model_rebuild()
    get_client(sync_client=True)  # loads the TLS certificates
