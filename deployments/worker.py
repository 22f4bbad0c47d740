"""A Prefect worker that is warm (it forks) and pinned (it runs only its own side's flow)."""

import asyncio
import contextlib
import socket
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any, Self
from uuid import UUID

import anyio
from anyio.abc import TaskStatus
from prefect.client.schemas.objects import FlowRun, State, StateType
from prefect.workers.base import BaseJobConfiguration, BaseWorker, BaseWorkerResult

from retenu.deployments import interrupted_run
from retenu.deployments.dead_runs import clear_dead_runs, end_task_runs
from retenu.deployments.register import Deployment
from retenu.sandbox import channel
from retenu.sandbox.forkserver import ForkServer, describe_exit

_CANCEL_POLL_SECONDS = 3
# The server records task runs in batches, so a killed run's may appear seconds after its end.
_TASK_RUN_SWEEP_DELAYS = (3, 5, 20)


class PinnedJob(BaseJobConfiguration):
    @classmethod
    async def resolve_for_flow_run(cls, flow_run: FlowRun, **_: Any) -> Self:
        """No command, environment, template or block from the server."""
        return cls()


class PinnedWorker(BaseWorker[PinnedJob, Any, BaseWorkerResult]):
    type = "retenu"
    job_configuration = PinnedJob

    def __init__(self, side: str, launcher: ForkServer) -> None:
        super().__init__(side, name=f"retenu-{side}", prefetch_seconds=2)
        self.side, self.launcher = side, launcher
        self.deployments: list[Deployment] = []
        self.running: dict[UUID, Deployment] = {}
        self.on_run_end: list[Callable[[], None]] = []
        self._polling = asyncio.Lock()

    async def run(
        self,
        flow_run: FlowRun,
        configuration: PinnedJob,
        task_status: TaskStatus[Any] | None = None,
    ) -> BaseWorkerResult:
        ours = (each for each in self.deployments if each.id == flow_run.deployment_id)
        deployment = self.running[flow_run.id] = next(ours, self.deployments[0])
        by_hand = flow_run.parameters.get("by_hand") is not False
        try:
            with self._launch(flow_run.id, deployment.parameters | {"by_hand": by_hand}) as leash:
                if task_status:
                    task_status.started(None)
                await self._follow(flow_run.id, leash)
        finally:
            del self.running[flow_run.id]
            for listener in self.on_run_end:
                listener()
        return BaseWorkerResult(identifier=str(flow_run.id), status_code=0)

    def is_running(self, deployment: Deployment) -> bool:
        return deployment in self.running.values()

    async def get_and_submit_flow_runs(self) -> list[FlowRun]:
        async with self._polling:
            return await super().get_and_submit_flow_runs()

    async def clear_up_if_idle(self) -> None:
        """Free a slot that no run of ours holds, without waiting for its lease to expire."""
        async with self._polling:
            if not (self.running or self._submitting_flow_run_ids):
                await clear_dead_runs(self.client, self.side, self.deployments)

    def _launch(self, id: UUID, parameters: dict[str, Any]) -> socket.socket:
        ours, theirs = socket.socketpair()
        with ours, theirs:
            leash = self.launcher.spawn([theirs.fileno()])
            channel.send(ours, channel.CALL, [str(id), parameters])
        return leash

    async def _follow(self, id: UUID, leash: socket.socket) -> None:
        """Until the child has ended, and Prefect has been told how."""
        try:
            report = await self._wait_for_exit_or_cancel(id, leash)
        except anyio.get_cancelled_exc_class():
            with anyio.move_on_after(3, shield=True), contextlib.suppress(Exception):
                await _kill(leash)
                state = interrupted_run.stopped(self.side, id)
                await self._end(id, state)
                await end_task_runs(self.client, id, state.type, datetime.now(UTC))
            raise
        if report is None:
            await _kill(leash)
        if report is None or await self._is_cancelled(id):
            state = interrupted_run.cancelled(self.side, id)
        elif report != b"0":
            cause = f"The run's process {describe_exit(report)}. Its work will be resumed."
            state = interrupted_run.crashed(self.side, id, cause)
        else:
            return
        assert self._runs_task_group
        self._runs_task_group.start_soon(self._sweep_task_runs, id, state.type, datetime.now(UTC))
        await self._end(id, state)

    async def _wait_for_exit_or_cancel(self, id: UUID, leash: socket.socket) -> bytes | None:
        """The child's exit report, or None if the run was cancelled while the child lives."""
        while True:
            with anyio.move_on_after(_CANCEL_POLL_SECONDS):
                await anyio.wait_readable(leash)
                return leash.recv(16)
            if await self._is_cancelled(id):
                return None

    async def _is_cancelled(self, id: UUID) -> bool:
        with contextlib.suppress(Exception):  # work goes on while the server is away
            state = (await self.client.read_flow_run(id)).state
            return bool(state and (state.is_cancelling() or state.is_cancelled()))
        return False

    async def _end(self, id: UUID, state: State[Any]) -> None:
        now = (await self.client.read_flow_run(id)).state
        if not (now and now.is_final()):
            await self.client.set_flow_run_state(id, state, force=True)

    async def _sweep_task_runs(self, id: UUID, ending: StateType, ended: datetime) -> None:
        for delay in _TASK_RUN_SWEEP_DELAYS:
            await anyio.sleep(delay)
            with contextlib.suppress(Exception):  # the worker's next start sweeps too
                await end_task_runs(self.client, id, ending, ended)

    # Each of these costs a request on the way to the note, and tells us nothing.

    async def _check_deployment_before_submission(self, *_: Any, **__: Any) -> bool:
        return True

    async def _give_worker_labels_to_flow_run(self, *_: Any, **__: Any) -> None:
        pass

    async def _propose_submitting_state(self, *_: Any, **__: Any) -> None:
        pass


async def _kill(leash: socket.socket) -> None:
    """Return once the child is gone, so that it can write no record after ours."""
    leash.shutdown(socket.SHUT_WR)
    await anyio.wait_readable(leash)
