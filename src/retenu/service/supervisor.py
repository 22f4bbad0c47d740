"""Keeps the server, both workers and the page running, for `retenu up`. It imports no Prefect."""

import contextlib
import errno
import os
import select
import signal
import socket
import time
from collections.abc import Callable, Iterator

from filelock import FileLock, Timeout

from retenu.home import Home
from retenu.sandbox.step import TOOL_VARIABLES
from retenu.service import definitions
from retenu.service.child_process import ChildProcess, stop
from retenu.service.connection import Connection
from retenu.settings import KEYS, SIDES, Settings
from retenu.system import durable
from retenu.system.errors import Code, Failure
from retenu.system.process import bare_environment

_TICK, _STEADY_SECONDS, _LONGEST_PAUSE = 0.5, 60, 60
_DEATHS_BEFORE_READY = 3


class Supervisor:
    def __init__(self, settings: Settings, say: Callable[[str], None]) -> None:
        self.settings, self.say = settings, say
        self.home = Home.of(settings)
        self.connection = Connection.of(self.home)
        self.page_port = settings.page_port
        self._stopping = False
        self._unready = set(SIDES)

    def run(self, on_ready: Callable[[], None]) -> None:
        """Until SIGTERM, SIGHUP or Ctrl-C."""
        definitions.load(self.home.root)  # refuse a wrong prefect.yaml before anything starts
        for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
            if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # nohup
                signal.signal(number, self._ask_to_stop)
        # The ports stay ours while a part restarts, so its clients wait instead of failing.
        with self._alone(), _listen("127.0.0.1", self.settings.port) as api, self._page() as page:
            self.connection.prepare(self.settings.port)
            durable.make_folder(self.home.state("logs"), 0o700)
            folder = str(self.connection.folder)
            self.server = self._part("server", ["retenu.service.prefect_server", folder], api)
            self.workers = [self._part(side, ["retenu", "worker", side]) for side in SIDES]
            self.others = [*self.workers, self._part("page", ["retenu.owner.web_page"], page)]
            self.say("starting  the Prefect server and both workers; this takes some seconds")
            try:
                while not self._stopping:
                    was_ready = not self._unready
                    self._tend()
                    if not (was_ready or self._unready):
                        on_ready()
            finally:
                stop(self.others)  # first, so that they can tell the server
                stop([self.server])

    def _ask_to_stop(self, *_: object) -> None:
        self._stopping = True

    def _tend(self) -> None:
        parts = [self.server, *self.others]
        for part in parts:
            if not part.process and time.monotonic() >= part.start_at:
                part.start()
        alive = [part for part in parts if part.process]
        for part in select.select(alive, [], [], _TICK)[0]:
            for line in part.lines():
                if line.startswith("ready"):
                    self._unready.discard(part.name)
                else:
                    self.say(line)
        for part in alive:
            if part.process and (code := part.process.poll()) is not None:
                self._restart(part, code)
        settled = not self._unready and time.monotonic() - self.server.started > 10
        if self.server.process and settled and not self.connection.database.exists():
            self.say("warning: Prefect's database is gone; restarting with an empty history")
            stop([*self.workers, self.server])

    def _restart(self, part: ChildProcess, code: int) -> None:
        part.reap()
        steady = time.monotonic() - part.started > _STEADY_SECONDS
        part.quick_deaths = 0 if steady else part.quick_deaths + 1
        how = f"was killed by {signal.Signals(-code).name}" if code < 0 else "stopped"
        why = f"the {part.name} {how}{f': {part.last_words()}' if code > 0 else ''} ({part.log})"
        if self._unready and part.quick_deaths >= _DEATHS_BEFORE_READY:
            raise Failure(Code.CANNOT_START, why)
        self.say(f"warning: {why}; restarting it")
        part.start_at = time.monotonic() + min(2**part.quick_deaths // 4, _LONGEST_PAUSE)
        if part is self.server:  # it may come back with nothing, and workers register at start
            for worker in self.workers:
                if worker.process:
                    worker.process.kill()
            stop(self.workers)

    def _part(
        self, name: str, arguments: list[str], port: socket.socket | None = None
    ) -> ChildProcess:
        descriptors = [port.fileno()] if port else []
        log = self.home.state("logs") / f"{name}.log"
        return ChildProcess(
            name, [*arguments, *map(str, descriptors)], self._env(name), log, descriptors
        )

    def _env(self, part: str) -> dict[str, str]:
        """A side reads its own file itself, so that an edit needs no restart."""
        env = bare_environment("HOME", *(TOOL_VARIABLES if part == "reader" else ()))
        if part == "server":
            return env
        own = {f"RETENU_{key}" for key, spec in KEYS.items() if spec.side == part}
        left_to_its_file = own - os.environ.keys()
        given = self.settings.environment(part)
        return env | {name: text for name, text in given.items() if name not in left_to_its_file}

    @contextlib.contextmanager
    def _alone(self) -> Iterator[None]:
        taken = Failure(Code.ALREADY_RUNNING, f"the service of {self.home.root} is already running")
        lock = FileLock(self.home.service_lock, timeout=1)
        try:
            lock.acquire()
        except Timeout:
            raise taken from None
        try:
            if not _soon(lambda: not any(map(self.home.has_worker, SIDES))):
                raise taken
            yield
        finally:
            lock.release()

    def _page(self) -> socket.socket:
        try:
            listener = _listen(self.settings.page_host, self.page_port, "PAGE_PORT")
        except Failure:
            if "PAGE_PORT" in self.settings.given:
                raise
            self.say(
                f"warning: port {self.page_port} is in use; set PAGE_PORT for a steady address"
            )
            listener = _listen(self.settings.page_host, 0)
        self.page_port = listener.getsockname()[1]
        return listener


def _listen(host: str, port: int, key: str = "PORT") -> socket.socket:
    found: list[socket.socket] = []

    def bound() -> bool:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        try:
            found.append(socket.create_server((host, port), family=family))
        except OSError as error:
            if error.errno != errno.EADDRINUSE:
                raise Failure(
                    Code.BAD_SETTING, f"cannot listen on {host}:{port}: {error}"
                ) from None
        return bool(found)

    if not _soon(bound):
        raise Failure(Code.PORT_BUSY, f"port {port} ({key}) is already in use")
    return found[0]


def _soon(condition: Callable[[], bool]) -> bool:
    """The parts of a service that was just killed take a moment to go."""
    deadline = time.monotonic() + 1.5
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.05)
    return True
