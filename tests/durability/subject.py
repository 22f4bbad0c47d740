"""Runs the real, confined code in processes of its own, and shows a test each durable step."""

import contextlib
import gc
import io
import json
import os
import re
import select
import signal
import socket
import subprocess
import sys
import traceback
from pathlib import Path
from typing import NamedTuple

from durability import syscalls
from filelock import FileLock

from retenu import cli
from retenu.filer import sandbox_rights as filer_steps
from retenu.filer.lane import Filer
from retenu.reader import sandbox_rights as reader_steps
from retenu.reader.lane import Reader
from retenu.spool import inbox
from retenu.spool.drain import scheduler
from retenu.spool.drain.loop import drain
from retenu.spool.drain.writer_lock import Busy
from retenu.spool.reader_lanes import ReaderLane
from retenu.system.errors import Failure, as_failure
from support.owner import Owner, no_quick_retries

KILL, KILL_CALLER, SKIP = "kill", "kill the caller", 0
READ, SUMMARISE, FILE = ("read",), ("summarise",), ("file",)
NO_PAUSES = [(inbox, "QUIET_SECONDS"), (scheduler, "SITE_GAP_SECONDS")]


class Step(NamedTuple):
    name: str
    path: Path
    label: str  # the same in every run of a story
    exists: bool
    call: syscalls.Call


class Ending(NamedTuple):
    code: int | None  # None if it was killed
    said: str


class Subject:
    def __init__(self):
        self._channel, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        env = os.environ | {"PYTHONPATH": str(Path(__file__).parent.parent)}
        with theirs:
            command = [sys.executable, "-m", "durability.subject"]
            self._process = subprocess.Popen(command, stdin=theirs, env=env)
        _, (self._listener,), _, _ = socket.recv_fds(self._channel, 1, 1)

    def run(self, owner, command, at_step):
        """`at_step` is called before each step, and returns None, an errno, KILL or SKIP."""
        self._channel.send(json.dumps([str(owner.root), owner.given, command]).encode())
        pid, said, trouble = None, "", None
        while True:
            ready = select.select([self._channel, self._listener], [], [])[0]
            if self._channel in ready:
                kind, value = json.loads(self._channel.recv(1 << 20))
                if kind == "ended":
                    break
                pid, said = (value, said) if kind == "began" else (pid, value)
            elif call := syscalls.receive(self._listener):
                try:
                    ours = not trouble and f"{call.path}/".startswith(f"{owner.root}/")
                    verdict = at_step(_step(call, owner.root)) if ours else None
                except BaseException as error:  # the command must end, for the next test's sake
                    trouble, verdict = error, KILL
                self._carry_out(verdict, call, pid)
        if trouble:
            raise trouble
        assert "Traceback" not in said, said
        if value < 0:  # a killed step holds the lock until it is really gone
            with FileLock(Filer(owner.settings).lock, poll_interval=0.001):
                pass
        return Ending(value if value >= 0 else None, said)

    def _carry_out(self, verdict, call, pid):
        if verdict not in (KILL, KILL_CALLER):
            return syscalls.answer(self._listener, call, verdict)
        for victim in (pid, call.pid) if verdict == KILL else (call.pid,):
            with contextlib.suppress(ProcessLookupError):
                os.kill(victim, signal.SIGKILL)
        return None

    def steps(self, owner, command):
        """Run it undisturbed, and list its steps."""
        seen = []
        self.run(owner, command, seen.append)
        return seen

    def inject(self, owner, command, number, fault):
        """The step at which the fault fired, if the command got that far, and how it ended."""
        seen = []

        def at_step(step):
            seen.append(step)
            return fault if len(seen) == number + 1 else None

        ending = self.run(owner, command, at_step)
        return (seen[number] if number < len(seen) else None), ending

    def close(self):
        self._channel.close()
        os.close(self._listener)
        self._process.wait()


def _step(call, root):
    place = re.sub(
        r"[0-9a-f]{12}(-[0-9a-f]{8})?|\d+(-[0-9a-f]{4})?", "N", os.path.relpath(call.path, root)
    )
    exists = os.path.lexists(call.path)
    return Step(call.name, Path(call.path), f"{call.name} {place}", exists, call)


def perform(owner, command):
    """One side's drain, with one job at a time so that its steps have an order; or a command."""
    if tuple(command) not in (READ, SUMMARISE, FILE):
        env = owner.env
        os.environ.clear()
        os.environ.update(env)
        sys.argv = ["retenu", *command]
        return cli.main()
    if tuple(command) == FILE:
        lane = Filer(owner.settings)
    else:
        which = ReaderLane.QUICK if tuple(command) == READ else ReaderLane.MODEL
        lane = Reader(owner.settings, which)
    lane.concurrency = 1
    try:
        results = list(drain(lane, by_hand=True, stage_runner_for=no_quick_retries))
    except Busy:
        return 0
    except (Failure, OSError) as error:  # as `cli.main` does
        print(as_failure(error))
        return 1
    print(*results, sep="\n")
    return int(any(result.failed for result in results))


def _child(channel, root, given, command):
    channel.send(json.dumps(["began", os.getpid()]).encode())
    sys.stdout = sys.stderr = output = io.TextIOWrapper(io.BytesIO(), write_through=True)
    try:
        code = perform(Owner(Path(root), **given), command)
    except BaseException:
        traceback.print_exc()
        code = 1
    channel.send(json.dumps(["said", output.buffer.getvalue().decode()]).encode())
    os._exit(code)


def _serve():
    channel = socket.socket(fileno=os.dup(0))
    for module, name in NO_PAUSES:
        setattr(module, name, 0)
    # A rescan in mid-job would put its own steps among those that a test is counting.
    sys.modules[drain.__module__]._RESCAN_SECONDS = 3600
    for name in ("add", "dismiss", "verify"):
        __import__(f"retenu.cli.{name}")
    listener = syscalls.install()
    socket.send_fds(channel, [b"+"], [listener])
    os.close(listener)
    reader_steps.server()
    filer_steps.server()
    gc.freeze()
    while request := channel.recv(1 << 20):
        if not (pid := os.fork()):
            _child(channel, *json.loads(request))
        code = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
        channel.send(json.dumps(["ended", code]).encode())
    os._exit(0)


if __name__ == "__main__":
    _serve()
