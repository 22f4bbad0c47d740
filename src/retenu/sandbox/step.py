"""Runs one step in a child process, and trusts nothing that comes back."""

import contextlib
import select
import socket
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ParamSpec, cast

from retenu.sandbox import channel
from retenu.sandbox.forkserver import ForkServer, describe_exit
from retenu.sandbox.network_gate import Gate, closed
from retenu.system.errors import Code, Failure
from retenu.system.process import bare_environment
from retenu.system.proxies import NO_PROXY
from retenu.system.text import one_line

P = ParamSpec("P")

_MAX_CONNECTIONS = 2_000
_MAX_RETRY_AFTER = 24 * 3600
TOOL_VARIABLES = (
    "TESSDATA_PREFIX",
    "HF_ENDPOINT",
    "HF_HUB_ETAG_TIMEOUT",
    "HF_HUB_DOWNLOAD_TIMEOUT",
)
# Stop libraries from starting threads before the fork, bypassing the gate, or sending telemetry.
_LIBRARY_SETTINGS = dict.fromkeys(
    ("OPENBLAS_NUM_THREADS", "HF_HUB_DISABLE_XET", "DO_NOT_TRACK"), "1"
)


@dataclass(frozen=True)
class Step:
    """All that a confined function may use."""

    seconds: float
    overtime: Failure  # raised when the time is up
    gate: Gate = closed
    read: tuple[Path, ...] = ()
    write: tuple[Path, ...] = ()
    remove: tuple[Path, ...] = ()  # it may read and remove there, but create nothing
    links: bool = False  # it may make symbolic links where it writes

    def grants(self) -> dict[str, object]:
        folders = {"read": self.read, "write": self.write, "remove": self.remove}
        return {right: list(map(str, paths)) for right, paths in folders.items()} | {
            "links": self.links
        }


_fork_servers: dict[str, ForkServer] = {}
_fork_servers_lock = threading.Lock()


def fork_server(module: str) -> ForkServer:
    """The process that imports `module` once, and from which its steps are forked."""
    with _fork_servers_lock:
        if module not in _fork_servers or not _fork_servers[module].is_alive():
            environment = bare_environment(*TOOL_VARIABLES) | _LIBRARY_SETTINGS | NO_PROXY
            _fork_servers[module] = ForkServer.by_exec(
                ["-m", "retenu.sandbox.child_main", module], environment
            )
        return _fork_servers[module]


class Child:
    """One confined process, whose function can be called until it fails or is closed."""

    def __init__(self, server: ForkServer, step: Step, files: Sequence[int] = ()) -> None:
        self.step = step
        self._channel, theirs = socket.socketpair()
        with theirs:
            self._exit_socket = server.spawn([theirs.fileno(), *files])

    def call(self, function: Callable[P, object], *_: P.args, **arguments: P.kwargs) -> Any:
        """Call `function` in the child, and return its JSON or raise its Failure.

        Its positional arguments are the descriptors that the child was started with.
        """
        step = self.step
        try:
            name = f"{function.__module__}:{function.__qualname__}"
            request = {"function": name, "with": arguments, "grants": step.grants()}
            channel.send(self._channel, channel.CALL, request)
            return _wait_for_result(self._channel, step)
        except (EOFError, ConnectionError):
            ended = describe_exit(
                self._exit_socket.recv(16) if _readable(self._exit_socket, 5) else b""
            )
            raise Failure(Code.CRASHED, f"the process for it {ended}", temporary=True) from None
        except (ValueError, TypeError, KeyError, TimeoutError) as error:
            raise Failure(
                Code.CRASHED, f"its process returned an invalid result: {error}"
            ) from None

    def close(self) -> None:
        self._exit_socket.close()
        self._channel.close()


def call(
    server: ForkServer,
    step: Step,
    function: Callable[P, object],
    *descriptors: P.args,
    **arguments: P.kwargs,
) -> Any:
    """Make one call in a new child, so that it can learn nothing of any other call."""
    with contextlib.closing(Child(server, step, cast(Sequence[int], descriptors))) as child:
        return child.call(function, *descriptors, **arguments)


def _wait_for_result(child: socket.socket, step: Step) -> Any:
    """Answer the child's requests for connections until it sends a result or a failure."""
    wait = _timed_wait(child, step)
    child.settimeout(30)  # a child that never reads must not block our replies
    for _ in range(_MAX_CONNECTIONS):
        kind, body, _ = channel.receive(child, wait=wait)
        if kind == channel.RESULT:
            return body
        if kind == channel.FAILURE:
            raise _checked_failure(body)
        host, port = body
        if kind != channel.CONNECT or not isinstance(host, str) or port not in range(1, 65536):
            raise ValueError("an unknown request")
        try:
            connection = step.gate(host, port)
        except OSError as error:
            channel.send(child, channel.OS_ERROR, str(error))
        else:
            with connection:
                channel.send(child, channel.CONNECTED, None, [connection.fileno()])
    raise ValueError("too many connections")


def _timed_wait(child: socket.socket, step: Step) -> Callable[[], None]:
    """Return a function that waits for the child's next bytes, within the step's time limit."""
    seconds_left, last = step.seconds, time.monotonic()

    def wait() -> None:
        nonlocal seconds_left, last
        while seconds_left > 0:
            ready = _readable(child, min(seconds_left, 1))
            now = time.monotonic()
            # A gap over 2 seconds means that we were suspended, which is not the child's fault.
            seconds_left -= min(now - last, 2)
            last = now
            if ready:
                return
        overtime = step.overtime
        raise Failure(overtime.code, overtime.message, temporary=overtime.temporary)

    return wait


def _readable(peer: socket.socket, seconds: float) -> bool:
    poll = select.poll()
    poll.register(peer, select.POLLIN)
    return bool(poll.poll(seconds * 1000))


def _checked_failure(body: Any) -> Failure:
    delay = float(body["retry_after"])
    return Failure(
        cast(Code, one_line(body["code"], 40)),  # Failure reports a code that it does not know
        one_line(body["message"], 1_000),
        temporary=body["temporary"] is True,
        retry_after=min(delay, _MAX_RETRY_AFTER) if delay > 0 else 0,
    )
