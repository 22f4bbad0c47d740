"""Keeps the server, both workers and the page running, for `retenu up`. It imports no Prefect."""

import contextlib
import errno
import os
import select
import signal
import socket
import subprocess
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

_POLL_SECONDS = 0.5
_STEADY_SECONDS = 60  # a child that ran this long is restarted at once
_MAX_RESTART_DELAY_SECONDS = 60
_MAX_EXITS_BEFORE_READY = 3


class Supervisor:
    def __init__(self, settings: Settings, say: Callable[[str], None]) -> None:
        self.settings, self.say = settings, say
        self.home = Home.of(settings)
        self.connection = Connection.of(self.home)
        self.page_port = settings.page_port
        self._stopping = False
        self._unready = set(SIDES)
        self._server_with_database: subprocess.Popen[bytes] | None = None

    def run(self, on_ready: Callable[[], None]) -> None:
        """Until SIGTERM, SIGHUP or Ctrl-C."""
        definitions.load(self.home.root)  # refuse a wrong prefect.yaml before anything starts
        for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
            if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # nohup
                signal.signal(number, self._ask_to_stop)
        # The ports stay ours while a child restarts, so its clients wait instead of failing.
        with (
            self._service_lock(),
            _listen("127.0.0.1", self.settings.port) as api,
            self._listen_for_page() as page,
        ):
            self.connection.prepare(self.settings.port)
            durable.make_folder(self.home.state("logs"), 0o700)
            folder = str(self.connection.folder)
            self.server = self._child("server", ["retenu.service.prefect_server", folder], api)
            self.workers = [self._child(side, ["retenu", "worker", side]) for side in SIDES]
            self.others = [*self.workers, self._child("page", ["retenu.owner.web_page"], page)]
            self.say("starting  the Prefect server and both workers; this takes some seconds")
            try:
                while not self._stopping:
                    was_ready = not self._unready
                    self._supervise()
                    if not (was_ready or self._unready):
                        on_ready()
            finally:
                stop(self.others)  # first, so that they can tell the server
                stop([self.server])

    def _ask_to_stop(self, *_: object) -> None:
        self._stopping = True

    def _supervise(self) -> None:
        children = [self.server, *self.others]
        for child in children:
            if not child.process and time.monotonic() >= child.restart_at:
                child.start()
        alive = [child for child in children if child.process]
        for child in select.select(alive, [], [], _POLL_SECONDS)[0]:
            for line in child.read_lines():
                if line.startswith("ready"):
                    self._unready.discard(child.name)
                else:
                    self.say(line)
        for child in alive:
            if child.process and (code := child.process.poll()) is not None:
                self._restart(child, code)
        self._restart_if_database_is_gone()

    def _restart_if_database_is_gone(self) -> None:
        """A server that has not made its database yet is left alone, however slow it is."""
        if self.connection.database.exists():
            self._server_with_database = self.server.process
        elif self.server.process and self.server.process is self._server_with_database:
            self.say("warning: Prefect's database is gone; restarting with an empty history")
            stop([*self.workers, self.server])

    def _restart(self, child: ChildProcess, code: int) -> None:
        child.reap()
        steady = time.monotonic() - child.started_at > _STEADY_SECONDS
        child.early_exits = 0 if steady else child.early_exits + 1
        how = f"was killed by {signal.Signals(-code).name}" if code < 0 else "stopped"
        if code > 0:
            how += f": {child.last_error()}"
        why = f"the {child.name} {how} ({child.log})"
        if self._unready and child.early_exits >= _MAX_EXITS_BEFORE_READY:
            raise Failure(Code.CANNOT_START, why)
        self.say(f"warning: {why}; restarting it")
        child.restart_at = time.monotonic() + min(
            2**child.early_exits // 4, _MAX_RESTART_DELAY_SECONDS
        )
        if child is self.server:  # its database may be new, and workers register only at start
            for worker in self.workers:
                if worker.process:
                    worker.process.kill()
            stop(self.workers)

    def _child(
        self, name: str, arguments: list[str], port: socket.socket | None = None
    ) -> ChildProcess:
        descriptors = [port.fileno()] if port else []
        log = self.home.state("logs") / f"{name}.log"
        return ChildProcess(
            name, [*arguments, *map(str, descriptors)], self._env(name), log, descriptors
        )

    def _env(self, child: str) -> dict[str, str]:
        """A side reads its own file itself, so that an edit needs no restart."""
        env = bare_environment("HOME", *(TOOL_VARIABLES if child == "reader" else ()))
        if child == "server":
            return env
        own = {f"RETENU_{key}" for key, spec in KEYS.items() if spec.side == child}
        left_to_its_file = own - os.environ.keys()
        given = self.settings.environment(child)
        return env | {name: text for name, text in given.items() if name not in left_to_its_file}

    @contextlib.contextmanager
    def _service_lock(self) -> Iterator[None]:
        """Unlike the workers' locks, this one is held while they start and restart."""
        taken = Failure(Code.ALREADY_RUNNING, f"the service of {self.home.root} is already running")
        lock = FileLock(self.home.service_lock, timeout=1)
        try:
            lock.acquire()
        except Timeout:
            raise taken from None
        try:
            if not _becomes_true(lambda: not any(map(self.home.has_worker, SIDES))):
                raise taken
            yield
        finally:
            lock.release()

    def _listen_for_page(self) -> socket.socket:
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

    if not _becomes_true(bound):
        raise Failure(Code.PORT_BUSY, f"port {port} ({key}) is already in use")
    return found[0]


def _becomes_true(condition: Callable[[], bool]) -> bool:
    """The children of a service that was just killed take a moment to go."""
    deadline = time.monotonic() + 1.5
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.05)
    return True
