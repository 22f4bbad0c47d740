"""The program from which steps are forked, and the child's side of a step."""

import contextlib
import gc
import importlib
import os
import socket
import sys
import threading
import warnings
from typing import Any

from retenu.sandbox import channel, confine
from retenu.sandbox.forkserver import serve
from retenu.system.errors import as_failure

# Python's default is 700. A step keeps most of what it allocates, and often ends before this many.
_OBJECTS_BETWEEN_COLLECTIONS = 50_000


def run_step(descriptors: list[int]) -> None:
    parent = socket.socket(fileno=descriptors[0])
    try:
        request = channel.receive(parent).body
    except EOFError:
        return
    try:
        _discard_output()
        _connect_through(parent)
        confine.confine(**request["grants"])
        while True:  # until the parent closes the channel
            module, name = request["function"].split(":")
            function = getattr(importlib.import_module(module), name)
            channel.send(parent, channel.RESULT, function(*descriptors[1:], **request["with"]))
            request = channel.receive(parent).body
    except Exception as error:
        with contextlib.suppress(ConnectionError):
            channel.send(parent, channel.FAILURE, vars(as_failure(error)))


def _discard_output() -> None:
    """Discard all output: a parser's warnings, or a source's text, must not reach the terminal."""
    devnull = os.open(os.devnull, os.O_RDWR)
    for standard in (0, 1, 2):
        os.dup2(devnull, standard)


def _connect_through(parent: socket.socket) -> None:
    """Have HTTP clients ask the parent, whose gate decides, for each connection."""
    one_at_a_time = threading.Lock()

    def connect(address: Any, timeout: Any = None, *_: Any, **__: Any) -> socket.socket:
        with one_at_a_time:
            channel.send(parent, channel.CONNECT, address)
            kind, body, descriptors = channel.receive(parent, descriptors=1)
        if kind != channel.CONNECTED:
            raise OSError(body)
        connection = socket.socket(fileno=descriptors[0])
        connection.settimeout(timeout if isinstance(timeout, int | float) else None)
        return connection

    socket.create_connection = connect


if __name__ == "__main__":
    # A new process group does not receive Ctrl-C. Not a new session: `nice` works only within one.
    os.setpgid(0, 0)
    os.chdir("/")
    os.closerange(3, 4096)  # descriptors inherited from any ancestor
    warnings.simplefilter("ignore")
    # httpx would import its command line, with rich and click. Every fork would be slower for it.
    sys.modules["httpx._main"] = None  # type: ignore[assignment]
    for preloaded in map(importlib.import_module, sys.argv[1:]):
        if hasattr(preloaded, "warm_up"):
            preloaded.warm_up()
    confine.prepare()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    serve(socket.socket(fileno=os.dup(0)), run_step)
