"""One side's process: its worker, a sensor for each deployment, repairs and health checks."""

import contextlib
import functools
import signal
from collections.abc import Awaitable, Callable, Iterator

import anyio
import httpx
from filelock import FileLock, Timeout
from prefect import get_client
from prefect.exceptions import ObjectNotFound
from prefect.settings import PREFECT_FLOWS_HEARTBEAT_FREQUENCY, temporary_settings

from retenu.deployments import prefect_patches, run_flow
from retenu.deployments.alerts import Alerts
from retenu.deployments.file_watch import Wakeup, wake_on_change
from retenu.deployments.preload import preload_prefect
from retenu.deployments.register import Pool
from retenu.deployments.sensor import Sensor
from retenu.deployments.sides import LOAD_SIDE
from retenu.deployments.worker import PinnedWorker
from retenu.doctor import ask_worker
from retenu.home import Home
from retenu.sandbox.forkserver import ForkServer
from retenu.sandbox.network_gate import endpoint
from retenu.service import definitions
from retenu.settings import Settings, load
from retenu.system.errors import Code, Failure, as_failure
from retenu.system.invocation import runnable
from retenu.system.text import one_line

_POLL_SECONDS = 10  # for runs started by hand; a sensor wakes the worker at once
_HEALTH_CHECK_SECONDS = 5
_HEARTBEAT_SECONDS = 30
_REPAIR_SECONDS = 30  # when idle; a change in the folders brings the next repair forward
_MIN_SECONDS_BETWEEN_REPAIRS = 2
_REST_WHILE_DRAINING_SECONDS = 1


class WorkerProcess:
    def __init__(self, name: str, settings: Settings, say: Callable[[str], None]) -> None:
        self.name, self.settings, self.say = name, settings, say
        self.home = Home.of(settings)
        self.side = LOAD_SIDE[name](self.home)
        self.pool = Pool(self.side.flow, definitions.of_side(self.home.root, name))
        self.alerts = Alerts(name, settings)
        self._repairing = anyio.Lock()
        self._run_ended = Wakeup()
        prefect_patches.patch_client()
        preload_prefect()
        # The worker sees its runs die. A run's first heartbeat would cost five requests.
        with temporary_settings(set_defaults={PREFECT_FLOWS_HEARTBEAT_FREQUENCY: None}):
            self.launcher = ForkServer.by_fork(run_flow.runner(self.side.flow))

    def serve(self) -> None:
        """Until SIGTERM or Ctrl-C."""
        lock = FileLock(self.home.worker_lock(self.name), timeout=3)
        try:
            with lock:
                anyio.run(self._until_stopped)
        except Timeout:
            message = f"the {self.name} of {self.home.root} already has a worker"
            raise Failure(Code.ALREADY_RUNNING, message) from None
        except ExceptionGroup as group:
            raise _as_clear_error(group) from None

    async def _until_stopped(self) -> None:
        with anyio.open_signal_receiver(signal.SIGTERM, signal.SIGINT) as signals:
            async with anyio.create_task_group() as tasks:
                tasks.start_soon(self._work)
                await anext(signals)
                tasks.cancel_scope.cancel()

    async def _work(self) -> None:
        url = await self._wait_for_server()
        worker = self.worker = PinnedWorker(self.name, self.launcher)
        async with worker, anyio.create_task_group() as tasks:
            await self.pool.register(worker.client)
            worker.deployments = self.pool.deployments
            for line in await self.alerts.register(worker.client):
                self.say(line)
            await worker.clear_dead_runs_if_idle()
            sensors = [
                Sensor(worker, each, functools.partial(self.side.make_lane, **each.parameters))
                for each in worker.deployments
            ]
            doctor, poll, repair = Wakeup(), Wakeup(), Wakeup()
            worker.on_run_end.append(self._run_ended.set)
            worker.on_run_end.append(poll.set)  # Prefect does not announce a freed slot
            on_change = [doctor, repair, *(sensor.wakeup for sensor in sensors)]
            tasks.start_soon(wake_on_change, self.side.watched_folders, on_change, self._rest)
            tasks.start_soon(_repeat, worker.get_and_submit_flow_runs, poll, _POLL_SECONDS)
            tasks.start_soon(_repeat, worker.sync_with_backend, Wakeup(), _HEARTBEAT_SECONDS)
            tasks.start_soon(_repeat, self._health_check, doctor, _HEALTH_CHECK_SECONDS)
            tasks.start_soon(self._keep_repairing, repair)
            for sensor in sensors:
                tasks.start_soon(self._keep_watching, sensor)
            self.say(f"ready     the {self.name} has joined {url}")

    async def _wait_for_server(self) -> str:
        async with get_client() as client:
            url, told = str(client.api_url).rstrip("/"), False
            while not await _is_listening(url):
                if not told:
                    self.say(f"waiting for the Prefect server at {url}")
                told = True
                await anyio.sleep(0.5)
            await client.read_work_pools(limit=1)  # fails here if the password is wrong
            return url

    async def _rest(self) -> None:
        """The side's main run changes the folders all the time, and finds new work by itself."""
        if any(deployment.is_main for deployment in self.worker.running.values()):
            await self._run_ended.wait(_REST_WHILE_DRAINING_SECONDS)

    async def _keep_watching(self, sensor: Sensor) -> None:
        while True:
            with _ignoring_deleted_objects():
                await sensor.watch()
            with _ignoring_deleted_objects():
                await self._repair()
            await anyio.sleep(_MIN_SECONDS_BETWEEN_REPAIRS)

    async def _keep_repairing(self, wakeup: Wakeup) -> None:
        while True:
            await wakeup.wait(_REPAIR_SECONDS)
            # The change that woke us also starts a run, which should have the server first.
            await anyio.sleep(_MIN_SECONDS_BETWEEN_REPAIRS)
            with _ignoring_deleted_objects():
                await self._repair()

    async def _repair(self) -> None:
        """Make again what was deleted from Prefect while we ran."""
        async with self._repairing:
            for line in await self.pool.repair(self.worker.client, self.worker.type):
                self.say(f"warning: {runnable(line)}")
            for line in await self.alerts.repair(self.worker.client):
                self.say(line)

    async def _health_check(self) -> None:
        if not (self.launcher.is_alive() and self.side.step_server.is_alive()):
            raise Failure(Code.CRASHED, f"a fork server of the {self.name} has died")
        await anyio.to_thread.run_sync(
            ask_worker.answer_if_asked, self.home, self.name, self._checks
        )

    def _checks(self) -> list[ask_worker.Check]:
        try:
            own = self.side.run_checks(load(self.name))
            return [*own, self._check_definitions(), *anyio.from_thread.run(self._prefect_checks)]
        except (Failure, OSError) as error:
            return [ask_worker.Check(f"{self.name}'s settings", False, str(as_failure(error)))]

    def _check_definitions(self) -> ask_worker.Check:
        def compare() -> str:
            if definitions.of_side(self.home.root, self.name) != self.pool.definitions:
                raise Failure(Code.BAD_SETTING, "prefect.yaml has changed: restart to apply it")
            return "as in prefect.yaml"

        return ask_worker.attempted(f"{self.name}'s deployments", compare)

    async def _prefect_checks(self) -> list[ask_worker.Check]:
        client = self.worker.client
        try:
            await self._repair()
            return [await self.pool.check(client), await self.alerts.check(client)]
        except (ObjectNotFound, httpx.HTTPError) as error:
            detail = f"Prefect could not be asked: {_as_clear_error(error)!r}"
            return [ask_worker.Check(f"{self.name}'s work pool", False, detail)]


@contextlib.contextmanager
def _ignoring_deleted_objects() -> Iterator[None]:
    """The next repair makes them again. Prefect's client reports a 404 in two ways."""
    try:
        yield
    except ObjectNotFound:
        pass
    except httpx.HTTPStatusError as error:
        if error.response.status_code != 404:
            raise


async def _repeat(action: Callable[[], Awaitable[object]], wakeup: Wakeup, seconds: float) -> None:
    while True:
        await action()
        await wakeup.wait(seconds)


async def _is_listening(url: str) -> bool:
    try:
        async with await anyio.connect_tcp(*endpoint(url)):
            return True
    except OSError:
        return False


def _as_clear_error(error: Exception) -> Exception:
    while isinstance(error, ExceptionGroup):
        error = error.exceptions[0]
    if isinstance(error, httpx.HTTPStatusError) and error.response.status_code == 401:
        return Failure(Code.BAD_SETTING, "the Prefect server refused PREFECT_API_AUTH_STRING")
    if isinstance(error, httpx.HTTPStatusError):
        message = f"HTTP {error.response.status_code} for {error.request.url.path}"
        return Failure(Code.CRASHED, f"the Prefect server answered {message}")
    if isinstance(error, httpx.HTTPError):
        return Failure(
            Code.NO_SERVER, one_line(f"the Prefect server: {type(error).__name__} {error}", 300)
        )
    return error
