"""A Prefect worker that forks each run from a process that has already imported Prefect.

It is pinned: whatever the server asks for, it runs only its own side's flow.
"""

import asyncio
import contextlib
import socket
import time
from collections import defaultdict
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from typing import Any, Self
from uuid import UUID

import anyio
from anyio.abc import TaskStatus
from prefect.client.schemas.objects import FlowRun, State, StateType
from prefect.workers.base import BaseJobConfiguration, BaseWorker, BaseWorkerResult

from retenu.deployments import interrupted_run
from retenu.deployments.catch_up import delete_superseded_runs
from retenu.deployments.dead_runs import clear_dead_runs, end_task_runs
from retenu.deployments.register import Deployment
from retenu.sandbox import channel
from retenu.sandbox.forkserver import ForkServer, describe_exit

_CANCEL_POLL_SECONDS = 3
_PREFETCH_SECONDS = 2
_MAX_POLL_GAP_SECONDS = 20  # after a longer one, the machine has slept or the worker is new
# Never reached. With a limit, Prefect's `limiter` tells which runs are being submitted.
_MAX_SUBMISSIONS = 1000
_CANNOT_PAUSE = "retenu cannot pause a run, so this one goes on. Cancel it, or pause its work pool."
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
        super().__init__(
            side, name=f"retenu-{side}", prefetch_seconds=_PREFETCH_SECONDS, limit=_MAX_SUBMISSIONS
        )
        self.side, self.launcher = side, launcher
        self.deployments: list[Deployment] = []
        self.running: dict[UUID, Deployment] = {}
        self.on_run_end: list[Callable[[], None]] = []
        self._polling = asyncio.Lock()
        self._run_locks: defaultdict[Deployment, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._polled_at = 0.0
        self._last_polled_runs: list[FlowRun] = []
        self._sweeps: set[asyncio.Task[None]] = set()

    async def run(
        self,
        flow_run: FlowRun,
        configuration: PinnedJob,
        task_status: TaskStatus[Any] | None = None,
    ) -> BaseWorkerResult:
        ours = (each for each in self.deployments if each.id == flow_run.deployment_id)
        deployment = self.running[flow_run.id] = next(ours, self.deployments[0])
        by_hand = flow_run.parameters.get("by_hand") is not False
        if task_status:
            task_status.started(None)
        try:
            # The reader's runs share their file lock, and the UI can raise Prefect's limit of 1.
            async with self._run_locks[deployment]:
                parameters = deployment.parameters | {"by_hand": by_hand}
                with self._launch(flow_run.id, parameters) as child:
                    await self._follow(flow_run.id, child)
        finally:
            del self.running[flow_run.id]
            for listener in self.on_run_end:
                listener()
        return BaseWorkerResult(identifier=str(flow_run.id), status_code=0)

    def is_running(self, deployment: Deployment) -> bool:
        return deployment in self.running.values()

    async def get_and_submit_flow_runs(self) -> list[FlowRun]:
        async with self._polling:
            if self._may_have_overdue_runs():
                due_before = datetime.now(UTC) + timedelta(seconds=_PREFETCH_SECONDS)
                await delete_superseded_runs(self.client, self.side, due_before, self._submitting())
            self._polled_at = time.time()
            self._last_polled_runs = await super().get_and_submit_flow_runs()
            return self._last_polled_runs

    def _may_have_overdue_runs(self) -> bool:
        """Looking for them costs a request, which most polls can do without."""
        # The wall clock, unlike the monotonic one, goes on while the machine sleeps.
        was_away = abs(time.time() - self._polled_at) > _MAX_POLL_GAP_SECONDS
        return was_away or any(run.auto_scheduled for run in self._last_polled_runs)

    async def clear_dead_runs_if_idle(self) -> None:
        """Free a slot that no run of ours holds, without waiting for its lease to expire."""
        async with self._polling:
            if not (self.running or self._submitting()):
                await clear_dead_runs(self.client, self.side, self.deployments)

    def _submitting(self) -> tuple[object, ...]:
        """The ids of the runs that were taken from the server and have not reached `run`."""
        return self.limiter.statistics().borrowers

    def _launch(self, id: UUID, parameters: dict[str, Any]) -> socket.socket:
        """Returns a socket that gives the child's exit status. Closing it kills the child."""
        ours, theirs = socket.socketpair()
        with ours, theirs:
            child = self.launcher.spawn([theirs.fileno()])
            channel.send(ours, channel.CALL, [str(id), parameters])
        return child

    async def _follow(self, id: UUID, child: socket.socket) -> None:
        """Wait for the child to end. If it did not set its run's final state, set it."""
        try:
            exit_status = await self._wait_for_exit_or_cancel(id, child)
        except anyio.get_cancelled_exc_class():
            with anyio.move_on_after(3, shield=True), contextlib.suppress(Exception):
                await _kill(child)
                state = interrupted_run.stopped(self.side, id)
                await self._set_final_state(id, state)
                await end_task_runs(self.client, id, state.type, datetime.now(UTC))
            raise
        if exit_status is None:
            await _kill(child)
        if exit_status is None or _is_cancelled(await self._read_state(id)):
            state = interrupted_run.cancelled(self.side, id)
        elif exit_status != b"0":
            cause = f"The run's process {describe_exit(exit_status)}. Its work will be resumed."
            state = interrupted_run.crashed(self.side, id, cause)
        else:
            return
        sweep = asyncio.create_task(self._sweep_task_runs(id, state.type, datetime.now(UTC)))
        self._sweeps.add(sweep)  # asyncio keeps only a weak reference to a task
        sweep.add_done_callback(self._sweeps.discard)
        await self._set_final_state(id, state)

    async def _wait_for_exit_or_cancel(self, id: UUID, child: socket.socket) -> bytes | None:
        """The child's exit exit_status, or None if the run was cancelled while the child lives."""
        previous = None
        while True:
            with anyio.move_on_after(_CANCEL_POLL_SECONDS):
                await anyio.wait_readable(child)
                return child.recv(16)
            state = await self._read_state(id)
            if _is_cancelled(state):
                return None
            if _is_paused(state) and not _is_paused(previous):
                run = await self.client.read_flow_run(id)
                self.get_flow_run_logger(run).warning(_CANNOT_PAUSE)
            previous = state

    async def _read_state(self, id: UUID) -> State[Any] | None:
        with contextlib.suppress(Exception):  # work goes on while the server is away
            return (await self.client.read_flow_run(id)).state
        return None

    async def _set_final_state(self, id: UUID, state: State[Any]) -> None:
        current = (await self.client.read_flow_run(id)).state
        if not (current and current.is_final()):
            await self.client.set_flow_run_state(id, state, force=True)

    async def _sweep_task_runs(self, id: UUID, ending: StateType, ended: datetime) -> None:
        for delay in _TASK_RUN_SWEEP_DELAYS:
            await anyio.sleep(delay)
            with contextlib.suppress(Exception):  # the worker's next start sweeps too
                await end_task_runs(self.client, id, ending, ended)


def _is_cancelled(state: State[Any] | None) -> bool:
    """Suspend counts as Cancel: a suspended run would hold up its deployment until resumed."""
    if not state:
        return False
    return state.is_cancelling() or state.is_cancelled() or state.name == "Suspended"


def _is_paused(state: State[Any] | None) -> bool:
    return bool(state and state.is_paused())


async def _kill(child: socket.socket) -> None:
    """Return once the child is gone, so that it can write no record after ours."""
    child.shutdown(socket.SHUT_WR)
    await anyio.wait_readable(child)
