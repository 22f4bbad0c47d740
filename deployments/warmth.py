"""Does once, before the worker forks, what Prefect would do anew at the start of each run."""

import contextlib
import functools
import ssl
from importlib import import_module

from prefect import get_client

from retenu.deployments.prefect_patches import replace_in

_IMPORTED_LATE = """anyio._backends._asyncio encodings.idna prefect.task_engine
    prefect.concurrency.services prefect.utilities.visualization"""
_BUILT_LATE = {
    "prefect.client.schemas.objects": "FlowRun TaskRun Flow State Artifact WorkPool WorkQueue",
    "prefect.artifacts": "MarkdownArtifact",
    "prefect.client.schemas.actions": "FlowRunUpdate StateCreate ArtifactCreate LogCreate",
    "prefect.client.schemas.responses": "OrchestrationResult DeploymentResponse",
    "prefect.events.schemas.events": "Event Resource RelatedResource",
}


def warm_up() -> None:
    for module in _IMPORTED_LATE.split():
        import_module(module)
    for module, models in _BUILT_LATE.items():
        for model in models.split():
            getattr(import_module(module), model).model_rebuild()
    # Each client would parse every trusted certificate again, even for plain HTTP.
    replace_in(ssl, "create_default_context", functools.cache(ssl.create_default_context))
    get_client(sync_client=True)
    # A websocket per run, to hear of a suspension that a drain has no use for.
    engine = import_module("prefect.flow_engine")
    replace_in(engine, "observe_flow_run_suspension", lambda *_: contextlib.nullcontext())
