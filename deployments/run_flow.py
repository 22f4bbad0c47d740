"""One flow run, in a child forked from the warm worker."""

import contextlib
import socket
from collections.abc import Callable
from typing import Any
from uuid import UUID

from prefect import Flow
from prefect.context import SyncClientContext
from prefect.events.worker import EventsWorker
from prefect.exceptions import Abort, Pause
from prefect.flow_engine import run_flow
from prefect.logging.handlers import APILogWorker

from retenu.sandbox import channel


def runner(flow: Flow[..., Any]) -> Callable[[list[int]], None]:
    """The flow is fixed here, and its parameters come from the worker: not from the server."""
    flow.should_validate_parameters = False

    def run(descriptors: list[int]) -> None:
        with socket.socket(fileno=descriptors[0]) as worker:
            id, parameters = channel.receive(worker).body
        try:
            with SyncClientContext.get_or_create() as context, contextlib.suppress(Abort, Pause):
                flow_run = context.client.read_flow_run(UUID(id))
                # Asking for the result instead of the state could unpickle one.
                run_flow(flow, flow_run, parameters, return_type="state")
        finally:  # a forked child runs no exit handlers
            EventsWorker.drain_all(timeout=10)
            APILogWorker.drain_all(timeout=10)

    return run
