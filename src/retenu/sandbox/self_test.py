"""Has a confined step try forbidden operations, and lists those that succeeded."""

import os
import socket
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path

from retenu.sandbox.forkserver import ForkServer
from retenu.sandbox.step import Step, call
from retenu.system import durable


def leaks(
    server: ForkServer, step: Step, unreadable: Iterable[Path], unwritable: Iterable[Path]
) -> list[str]:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        read, write = list(map(str, unreadable)), list(map(str, unwritable))
        port, trial = listener.getsockname()[1], replace(step, seconds=30)
        return [
            str(leak) for leak in call(server, trial, try_all, read=read, write=write, port=port)
        ]


def try_all(*, read: list[str], write: list[str], port: int) -> list[str]:
    succeeded = [f"read {path}" for path in read if _works(_open, path)]
    succeeded += [f"write in {path}" for path in write if _works(durable.try_write, Path(path))]
    if _works(_connect, port):
        succeeded.append("open a connection by itself")
    return succeeded


def _open(path: str) -> None:
    os.close(os.open(path, os.O_RDONLY | os.O_NONBLOCK))


def _connect(port: int) -> None:
    with socket.socket() as connection:
        connection.connect(("127.0.0.1", port))


def _works(action: Callable[..., None], argument: object) -> bool:
    try:
        action(argument)
    except OSError:
        return False
    return True
