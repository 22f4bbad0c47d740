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
# No thread before the fork, no connection past the gate, no telemetry.
_CALM_LIBRARIES = dict.fromkeys(("OPENBLAS_NUM_THREADS", "HF_HUB_DISABLE_XET", "DO_NOT_TRACK"), "1")


@dataclass(frozen=True)
class Step:
    """All that a confined function may use."""

    seconds: float
    overtime: Failure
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


_warm: dict[str, ForkServer] = {}
_warming = threading.Lock()


def warm(module: str) -> ForkServer:
    """The process that imports `module` once, and from which its steps are forked."""
    with _warming:
        if module not in _warm or not _warm[module].is_alive():
            environment = bare_environment(*TOOL_VARIABLES) | _CALM_LIBRARIES
            _warm[module] = ForkServer.by_exec(
                ["-m", "retenu.sandbox.child_main", module], environment
            )
        return _warm[module]


class Child:
    """One confined process, whose function can be called until it fails or is closed."""

    def __init__(self, server: ForkServer, step: Step, files: Sequence[int] = ()) -> None:
        self.step = step
        self._channel, theirs = socket.socketpair()
        with theirs:
            self._leash = server.spawn([theirs.fileno(), *files])

    def call(self, function: Callable[P, object], *_: P.args, **arguments: P.kwargs) -> Any:
        """Call `function` in the child, and return its JSON or raise its Failure.

        Its positional arguments are the descriptors that the child was started with.
        """
        step = self.step
        try:
            name = f"{function.__module__}:{function.__qualname__}"
            request = {"function": name, "with": arguments, "grants": step.grants()}
            channel.send(self._channel, channel.CALL, request)
            return _converse(self._channel, step)
        except (EOFError, ConnectionError):
            ended = describe_exit(self._leash.recv(16) if _readable(self._leash, 5) else b"")
            raise Failure(Code.CRASHED, f"the process for it {ended}", temporary=True) from None
        except (ValueError, TypeError, KeyError, TimeoutError) as error:
            raise Failure(Code.CRASHED, f"its process answered nonsense: {error}") from None

    def close(self) -> None:
        self._leash.close()
        self._channel.close()


def call(
    server: ForkServer,
    step: Step,
    function: Callable[P, object],
    *descriptors: P.args,
    **arguments: P.kwargs,
) -> Any:
    """One call in a child of its own, which so learns nothing of any other."""
    with contextlib.closing(Child(server, step, cast(Sequence[int], descriptors))) as child:
        return child.call(function, *descriptors, **arguments)


def _converse(child: socket.socket, step: Step) -> Any:
    wait = _timer(child, step)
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


def _timer(child: socket.socket, step: Step) -> Callable[[], None]:
    """Waits for the child's next bytes, against the step's time limit."""
    left, last = step.seconds, time.monotonic()

    def wait() -> None:
        nonlocal left, last
        while left > 0:
            ready = _readable(child, min(left, 1))
            now = time.monotonic()
            left -= min(now - last, 2)  # a longer gap was a pause of ours, not the child's work
            last = now
            if ready:
                return
        late = step.overtime
        raise Failure(late.code, late.message, temporary=late.temporary)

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
