"""Starts a run of one deployment when its lane has work that is due, and at no other time."""

import contextlib
import time
from collections.abc import Callable, Hashable
from typing import NamedTuple

import anyio
from prefect.client.schemas.objects import StateType
from prefect.exceptions import ObjectNotFound

from retenu.deployments.backoff import RESCAN_SECONDS, Action, Backoff
from retenu.deployments.file_watch import Wakeup
from retenu.deployments.register import Deployment
from retenu.deployments.worker import PinnedWorker
from retenu.flows.pending_alerts import pending_file
from retenu.spool.drain.lane import Job, Lane
from retenu.spool.drain.loop import is_busy
from retenu.system import durable, untrusted_files
from retenu.system.errors import Failure, as_failure
from retenu.tasks.redact import label, run_name

_RESCAN_SOON_SECONDS = 0.2
_RUN_POLL_SECONDS = 1
# Amid a flood of file events, a sensor rests this many times as long as its last scan took.
_REST_PER_SCAN, _MAX_REST_SECONDS = 4, 1

# The label of each piece of work, under a key that changes when a run makes progress on it.
Work = dict[Hashable, str]


class Scan(NamedTuple):
    work: Work
    still_changing: bool


class ScanFailed(NamedTuple):
    """The settings or the folders cannot be used."""

    message: str


class Sensor:
    def __init__(
        self, worker: PinnedWorker, deployment: Deployment, make_lane: Callable[[], Lane]
    ) -> None:
        self.worker, self.deployment = worker, deployment
        self.wakeup, self._run_ended = Wakeup(), Wakeup()
        worker.on_run_end += [self.wakeup.set, self._run_ended.set]
        self._make_lane = make_lane
        self._lane: Lane | None = None
        self._backoff = Backoff()
        self._last_scan: Scan | ScanFailed | None = None

    async def watch(self) -> None:
        while True:
            began = time.monotonic()
            action = await self._scan_and_run()
            if action is Action.START_RUN:
                continue  # more may have arrived as the run ended
            await anyio.sleep(min(_MAX_REST_SECONDS, _REST_PER_SCAN * (time.monotonic() - began)))
            soon = action is Action.RESCAN_SOON
            await self.wakeup.wait(_RESCAN_SOON_SECONDS if soon else RESCAN_SECONDS)

    async def _scan_and_run(self) -> Action:
        """Returns what was decided. If that was to start a run, the run has ended."""
        if self.worker.is_running(self.deployment):
            return Action.WAIT
        scan = await anyio.to_thread.run_sync(self._scan)
        previous, self._last_scan = self._last_scan, scan
        if isinstance(scan, ScanFailed):
            # Start one run for each side, only so that it fails and alerts.
            if scan == previous or not self.deployment.is_main:
                return Action.WAIT
            await self._run("a fault")
            self._backoff = Backoff()  # once the fault is mended, all work is due at once
            return Action.START_RUN
        work = scan.work.keys()
        action = self._backoff.decide(work, time.monotonic(), still_changing=scan.still_changing)
        if action is Action.START_RUN:
            ending = await self._run(run_name(list(scan.work.values())))
            self._backoff.record_run(work, time.monotonic(), failed=ending is StateType.FAILED)
        return action

    def _scan(self) -> Scan | ScanFailed:
        try:
            lane = self._current_lane()
            survey = lane.survey(by_hand=False)
            work = _work(lane, survey.due)
            if work and is_busy(lane):
                work = {}
            if self._backoff.is_new(work.keys()):
                # If failures cannot be recorded, every run would alert about the same one.
                durable.try_write(lane.failures.folder)
        except (Failure, OSError) as error:
            return ScanFailed(str(as_failure(error)))
        return Scan(work, survey.still_changing)

    def _current_lane(self) -> Lane:
        """A lane caches its scan of the inbox, so it is replaced only when the settings change."""
        fresh = self._make_lane()
        if not self._lane or self._lane.settings != fresh.settings:
            self._lane = fresh
        return self._lane

    async def _run(self, name: str) -> StateType | None:
        """Create a flow run and wait for its final state. None if it was deleted in the UI."""
        worker, client = self.worker, self.worker.client
        run = await client.create_flow_run_from_deployment(
            self.deployment.id, name=name, parameters={"by_hand": False}
        )
        await worker.get_and_submit_flow_runs()
        with contextlib.suppress(ObjectNotFound):
            while True:
                await self._run_ended.wait(_RUN_POLL_SECONDS)
                if run.id in worker.running:
                    continue
                state = (await client.read_flow_run(run.id)).state
                if not state:
                    break
                if state.is_final():
                    return state.type
                if state.name != "Scheduled":  # it may be waiting for the slot of a dead run
                    await worker.clear_dead_runs_if_idle()
                await worker.get_and_submit_flow_runs()
        return None


def _work(lane: Lane, due: list[Job]) -> Work:
    work: Work = {
        (job.key, job.record.attempts, job.record.running): label(job.id, job.name) for job in due
    }
    with contextlib.suppress(FileNotFoundError):
        work[untrusted_files.stamp(pending_file(lane).stat())] = "failures to report"
    return work
