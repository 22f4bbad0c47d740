"""A process that has done its imports once, and forks a child on each request.

Each child has an exit socket, whose other end the requester holds. It reports the child's exit
code, and closing it kills the child. Only descriptors pass through the server, so no child
inherits data that was sent to another.
"""

import atexit
import contextlib
import gc
import os
import select
import selectors
import signal
import socket
import sys
import traceback
from collections.abc import Callable, Mapping, Sequence
from typing import NoReturn

from retenu.system.process import die_with_parent

ChildMain = Callable[[list[int]], None]
_MAX_DESCRIPTORS = 8


class ForkServer:
    def __init__(self, control: socket.socket, pid: int) -> None:
        self.control, self.pid = control, pid
        atexit.register(self.stop)

    @classmethod
    def by_exec(cls, arguments: Sequence[str], env: Mapping[str, str]) -> "ForkServer":
        """Start it in a fresh interpreter, which holds none of this process's secrets."""
        ours, theirs = socket.socketpair()
        streams = [
            (os.POSIX_SPAWN_DUP2, theirs.fileno(), 0),
            (os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0),
        ]
        with theirs:
            command = [sys.executable, "-E", "-P", *arguments]
            pid = os.posix_spawn(command[0], command, env, file_actions=streams)
        return cls(ours, pid)

    @classmethod
    def by_fork(cls, child_main: ChildMain) -> "ForkServer":
        """Start it as a copy of this process, sharing memory. Call before any thread starts."""
        ours, theirs = socket.socketpair()
        gc.freeze()
        if (pid := os.fork()) == 0:
            ours.close()
            os.setpgid(0, 0)
            serve(theirs, child_main)
        theirs.close()
        return cls(ours, pid)

    def is_alive(self) -> bool:
        """The server never writes to `control`, so that is readable only once it has ended."""
        poll = select.poll()
        poll.register(self.control, select.POLLIN)
        return not poll.poll(0)

    def stop(self) -> None:
        """Stop the server, which kills its children."""
        atexit.unregister(self.stop)
        with contextlib.suppress(ChildProcessError):
            if os.waitpid(self.pid, os.WNOHANG)[0] == 0:
                os.kill(self.pid, signal.SIGTERM)
                os.waitpid(self.pid, 0)

    def spawn(self, descriptors: Sequence[int]) -> socket.socket:
        """Start a child, and return its exit socket, on which the exit code comes as text."""
        exit_socket, theirs = socket.socketpair()
        with theirs:
            socket.send_fds(self.control, [b"+"], [theirs.fileno(), *descriptors])
        return exit_socket


def describe_exit(report: bytes) -> str:
    if not report:
        return "lost its parent process"
    code = int(report)
    return f"was killed by {signal.Signals(-code).name}" if code < 0 else f"exited with code {code}"


def serve(control: socket.socket, child_main: ChildMain) -> NoReturn:
    """Serve until every holder of the other end of `control` is gone."""
    gc.freeze()  # otherwise the garbage collector makes each child copy every memory page
    wakeup_reader, wakeup_writer = socket.socketpair()
    wakeup_writer.setblocking(False)
    signal.set_wakeup_fd(wakeup_writer.fileno(), warn_on_full_buffer=False)
    signal.signal(signal.SIGCHLD, lambda *_: None)
    signal.signal(signal.SIGTERM, lambda *_: control.shutdown(socket.SHUT_RD))
    exit_sockets: dict[int, socket.socket] = {}
    watched = selectors.PollSelector()
    watched.register(control, selectors.EVENT_READ)
    watched.register(wakeup_reader, selectors.EVENT_READ)
    try:
        while True:
            key, _ = watched.select()[0]
            if key.fileobj is wakeup_reader:
                wakeup_reader.recv(4096)
                _reap(exit_sockets, watched)
            elif key.fileobj is control:
                message, descriptors, _, _ = socket.recv_fds(control, 1, _MAX_DESCRIPTORS)
                if not message:
                    break
                exit_socket = socket.socket(fileno=descriptors.pop(0))
                to_close = [
                    control,
                    wakeup_reader,
                    wakeup_writer,
                    exit_socket,
                    *exit_sockets.values(),
                ]
                pid = _fork(child_main, descriptors, to_close)
                exit_sockets[pid] = exit_socket
                watched.register(exit_socket, selectors.EVENT_READ, pid)
            else:
                watched.unregister(key.fileobj)
                _kill(key.data)
    except Exception:
        traceback.print_exc()
    finally:
        for pid in exit_sockets:
            _kill(pid)
            os.waitpid(pid, 0)
        os._exit(0)


def _fork(child_main: ChildMain, descriptors: list[int], to_close: list[socket.socket]) -> int:
    parent = os.getpid()
    pid = os.fork()
    if pid:
        for descriptor in descriptors:
            os.close(descriptor)
        return pid
    try:
        os.setpgid(0, 0)
        die_with_parent(parent, signal.SIGKILL)
        signal.set_wakeup_fd(-1)
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        for inherited in to_close:
            inherited.close()
        child_main(descriptors)
        os._exit(0)
    except Exception:
        traceback.print_exc()
    finally:
        os._exit(1)


def _reap(exit_sockets: dict[int, socket.socket], watched: selectors.BaseSelector) -> None:
    for pid in list(exit_sockets):
        ended, status = os.waitpid(pid, os.WNOHANG)
        if not ended:
            continue
        with contextlib.suppress(OSError):
            os.killpg(pid, signal.SIGKILL)  # also kill the processes that it started
        with exit_sockets.pop(pid) as exit_socket, contextlib.suppress(OSError, KeyError):
            watched.unregister(exit_socket)
            exit_socket.send(b"%d" % os.waitstatus_to_exitcode(status))


def _kill(pid: int) -> None:
    with contextlib.suppress(OSError):
        os.kill(pid, signal.SIGKILL)
