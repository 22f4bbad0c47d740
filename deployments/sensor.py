"""Starts a run of one deployment when its lane has work that is due, and at no other time."""

import contextlib
import time
from collections.abc import Callable
from typing import Any

import anyio
from prefect.client.schemas.objects import State
from prefect.exceptions import ObjectNotFound

from retenu.deployments.file_watch import Wakeup
from retenu.deployments.register import Deployment
from retenu.deployments.worker import PinnedWorker
from retenu.flows.pending_alerts import pending_file
from retenu.spool.drain.lane import Job, Lane
from retenu.spool.drain.loop import is_busy
from retenu.system import durable, untrusted_files
from retenu.system.errors import Failure, as_failure
from retenu.tasks.redact import label, run_name

_RESCAN_SECONDS, _STILL_CHANGING_SECONDS, _FOLLOW_SECONDS = 5, 0.2, 1
_LONGEST_PAUSE = 300


class Sensor:
    def __init__(self, worker: PinnedWorker, deployment: Deployment, lane: Callable[[], Lane]):
        self.worker, self.deployment = worker, deployment
        self.cue, self._run_ended = Wakeup(), Wakeup()
        worker.on_run_end += [self.cue.give, self._run_ended.give]
        self._make_lane = lane
        self._lane: Lane | None = None
        self._fault = ""
        self._last_work: set[object] = set()
        self._pause, self._paused_until = 0.0, 0.0

    async def watch(self) -> None:
        while True:
            began, still_changing = time.monotonic(), False
            if not self.worker.is_running(self.deployment):
                work, still_changing = await anyio.to_thread.run_sync(self._look)
                if work.keys() - self._last_work or (work and began >= self._paused_until):
                    self._remember(set(work), await self._run(run_name(list(work.values()))))
                    continue
                still_changing |= bool(work) and self._pause < _RESCAN_SECONDS
            await anyio.sleep(min(1, 4 * (time.monotonic() - began)))  # amid a flood of events
            await self.cue.wait(_STILL_CHANGING_SECONDS if still_changing else _RESCAN_SECONDS)

    def _look(self) -> tuple[dict[object, str], bool]:
        """The work that is due, with its names, and whether more is about to be."""
        try:
            fresh = self._make_lane()
            if not self._lane or self._lane.settings != fresh.settings:
                self._lane = fresh  # otherwise keep the one that remembers the inbox
            survey = self._lane.survey(by_hand=False)
            work = _work(self._lane, survey.due)
            if work and is_busy(self._lane):
                work = {}
            if work.keys() - self._last_work:  # with no records, each run would alert anew
                durable.try_write(self._lane.failures.folder)
        except (Failure, OSError) as error:  # one run, which fails with this and so alerts
            known, self._fault = self._fault, str(as_failure(error))
            is_news = known != self._fault and self.deployment.name == "drain"
            return {(self._fault, time.time()): "a fault"} if is_news else {}, False
        self._fault = ""
        return work, survey.still_changing

    def _remember(self, work: set[object], ended: State[Any] | None) -> None:
        """Work that a run leaves just as it found it must not start runs in a loop."""
        self._pause = min(4 * self._pause, _LONGEST_PAUSE) if work <= self._last_work else 1
        if ended and ended.is_failed():
            self._pause = _LONGEST_PAUSE
        self._last_work, self._paused_until = work, time.monotonic() + self._pause

    async def _run(self, name: str) -> State[Any] | None:
        worker, client = self.worker, self.worker.client
        run = await client.create_flow_run_from_deployment(
            self.deployment.id, name=name, parameters={"by_hand": False}
        )
        await worker.get_and_submit_flow_runs()
        with contextlib.suppress(ObjectNotFound):  # deleted in the UI
            while True:
                await self._run_ended.wait(_FOLLOW_SECONDS)
                if run.id in worker.running:
                    continue
                state = (await client.read_flow_run(run.id)).state
                if not state or state.is_final():
                    return state
                if state.name != "Scheduled":
                    await worker.clear_up_if_idle()
                await worker.get_and_submit_flow_runs()
        return None


def _work(lane: Lane, due: list[Job]) -> dict[object, str]:
    """Keyed by what a run must change."""
    work: dict[object, str] = {
        (job.key, job.record.attempts, job.record.running): label(job.id, job.name) for job in due
    }
    with contextlib.suppress(FileNotFoundError):
        work[untrusted_files.stamp(pending_file(lane).stat())] = "failures to report"
    return work
