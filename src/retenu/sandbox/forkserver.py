"""A warm process that forks a child on request, and kills it when the requester lets go.

Nothing but descriptors passes through it, so no child inherits what another was told.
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
        """From a fresh interpreter, which holds none of this process's secrets."""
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
    def by_fork(cls, job: ChildMain) -> "ForkServer":
        """From this process as it is now, sharing its memory. Call it before any thread starts."""
        ours, theirs = socket.socketpair()
        gc.freeze()
        if (pid := os.fork()) == 0:
            ours.close()
            os.setpgid(0, 0)
            serve(theirs, job)
        theirs.close()
        return cls(ours, pid)

    def is_alive(self) -> bool:
        """It never writes to us, so anything to read is the end of the stream."""
        poll = select.poll()
        poll.register(self.control, select.POLLIN)
        return not poll.poll(0)

    def stop(self) -> None:
        """Its children die with it."""
        atexit.unregister(self.stop)
        with contextlib.suppress(ChildProcessError):
            if os.waitpid(self.pid, os.WNOHANG)[0] == 0:
                os.kill(self.pid, signal.SIGTERM)
                os.waitpid(self.pid, 0)

    def spawn(self, descriptors: Sequence[int]) -> socket.socket:
        """Start a child. The leash yields its exit code as text; closing the leash kills it."""
        leash, theirs = socket.socketpair()
        with theirs:
            socket.send_fds(self.control, [b"+"], [theirs.fileno(), *descriptors])
        return leash


def describe_exit(report: bytes) -> str:
    if not report:
        return "lost its parent process"
    code = int(report)
    return f"was killed by {signal.Signals(-code).name}" if code < 0 else f"exited with code {code}"


def serve(control: socket.socket, job: ChildMain) -> NoReturn:
    """Serve until every holder of the other end of `control` is gone."""
    gc.freeze()  # or the collector's bookkeeping would copy every page in every child
    exits, exit_signal = socket.socketpair()
    exit_signal.setblocking(False)
    signal.set_wakeup_fd(exit_signal.fileno(), warn_on_full_buffer=False)
    signal.signal(signal.SIGCHLD, lambda *_: None)
    signal.signal(signal.SIGTERM, lambda *_: control.shutdown(socket.SHUT_RD))
    leashes: dict[int, socket.socket] = {}
    watched = selectors.PollSelector()
    watched.register(control, selectors.EVENT_READ)
    watched.register(exits, selectors.EVENT_READ)
    try:
        while True:
            key, _ = watched.select()[0]
            if key.fileobj is exits:
                exits.recv(4096)
                _reap(leashes, watched)
            elif key.fileobj is control:
                message, descriptors, _, _ = socket.recv_fds(control, 1, _MAX_DESCRIPTORS)
                if not message:
                    break
                leash = socket.socket(fileno=descriptors.pop(0))
                private = [control, exits, exit_signal, leash, *leashes.values()]
                pid = _fork(job, descriptors, private)
                leashes[pid] = leash
                watched.register(leash, selectors.EVENT_READ, pid)
            else:
                watched.unregister(key.fileobj)
                _kill(key.data)
    except Exception:
        traceback.print_exc()
    finally:
        for pid in leashes:
            _kill(pid)
            os.waitpid(pid, 0)
        os._exit(0)


def _fork(job: ChildMain, descriptors: list[int], private: list[socket.socket]) -> int:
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
        for inherited in private:
            inherited.close()
        job(descriptors)
        os._exit(0)
    except Exception:
        traceback.print_exc()
    finally:
        os._exit(1)


def _reap(leashes: dict[int, socket.socket], watched: selectors.BaseSelector) -> None:
    for pid in list(leashes):
        ended, status = os.waitpid(pid, os.WNOHANG)
        if not ended:
            continue
        with contextlib.suppress(OSError):
            os.killpg(pid, signal.SIGKILL)  # whatever it started
        with leashes.pop(pid) as leash, contextlib.suppress(OSError, KeyError):
            watched.unregister(leash)
            leash.send(b"%d" % os.waitstatus_to_exitcode(status))


def _kill(pid: int) -> None:
    with contextlib.suppress(OSError):
        os.kill(pid, signal.SIGKILL)
