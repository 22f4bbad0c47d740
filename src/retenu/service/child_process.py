"""One child process of the supervisor: started, listened to, and stopped."""

import contextlib
import functools
import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from retenu.system.process import die_with_parent

_MAX_LOG_BYTES = 5 << 20
_STOP_SECONDS = 8


class ChildProcess:
    def __init__(
        self,
        name: str,
        arguments: Sequence[str],
        env: Mapping[str, str],
        log: Path,
        descriptors: Sequence[int] = (),
    ) -> None:
        self.name, self.log = name, log
        self._start: Callable[..., Any] = functools.partial(
            subprocess.Popen,
            [sys.executable, "-E", "-P", "-m", *arguments],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            env=env,
            cwd="/",
            pass_fds=descriptors,
            process_group=0,  # Ctrl-C is for the supervisor, which stops them in order
            preexec_fn=functools.partial(die_with_parent, os.getpid(), signal.SIGKILL),
        )
        self.process: subprocess.Popen[bytes] | None = None
        self.started_at = self.restart_at = 0.0
        self.early_exits = 0  # in a row, each soon after its start
        self._partial_line = b""

    def start(self) -> None:
        with contextlib.suppress(OSError):
            if self.log.stat().st_size > _MAX_LOG_BYTES:
                self.log.replace(self.log.with_suffix(".old"))
        with self.log.open("ab") as log:
            self.process = self._start(stderr=log)
        os.set_blocking(self.fileno(), False)
        self.started_at, self._partial_line = time.monotonic(), b""

    def fileno(self) -> int:
        assert self.process and self.process.stdout
        return self.process.stdout.fileno()

    def read_lines(self) -> list[str]:
        """The whole lines that it has printed since the last call. Never blocks."""
        with contextlib.suppress(BlockingIOError):
            self._partial_line += os.read(self.fileno(), 1 << 16)
        *lines, self._partial_line = self._partial_line.split(b"\n")
        return [line.decode(errors="replace") for line in lines]

    def last_error(self) -> str:
        """The last line of its log that is not indented, which skips a traceback's frames."""
        lines = self.log.read_bytes()[-2000:].decode(errors="replace").splitlines()
        return next((line[:400] for line in reversed(lines) if line[:1].strip()), "")

    def ask_to_stop(self) -> None:
        if self.process:
            self.process.terminate()
            self.process.send_signal(signal.SIGCONT)

    def reap(self) -> None:
        """Wait for it to exit, and kill it if it takes too long."""
        if not self.process:
            return
        with contextlib.suppress(subprocess.TimeoutExpired):
            self.process.wait(_STOP_SECONDS)
        with self.process:
            self.process.kill()
        self.process = None


def stop(children: Sequence[ChildProcess]) -> None:
    for child in children:
        child.ask_to_stop()
    for child in children:
        child.reap()
