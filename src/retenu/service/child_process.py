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

_LONGEST_LOG = 5 << 20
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
        self.started = self.start_at = 0.0
        self.quick_deaths = 0
        self._unread = b""

    def start(self) -> None:
        with contextlib.suppress(OSError):
            if self.log.stat().st_size > _LONGEST_LOG:
                self.log.replace(self.log.with_suffix(".old"))
        with self.log.open("ab") as log:
            self.process = self._start(stderr=log)
        os.set_blocking(self.fileno(), False)
        self.started, self._unread = time.monotonic(), b""

    def fileno(self) -> int:
        assert self.process and self.process.stdout
        return self.process.stdout.fileno()

    def lines(self) -> list[str]:
        with contextlib.suppress(BlockingIOError):
            self._unread += os.read(self.fileno(), 1 << 16)
        *lines, self._unread = self._unread.split(b"\n")
        return [line.decode(errors="replace") for line in lines]

    def last_words(self) -> str:
        lines = self.log.read_bytes()[-2000:].decode(errors="replace").splitlines()
        return next((line[:400] for line in reversed(lines) if line[:1].strip()), "")

    def ask_to_stop(self) -> None:
        if self.process:
            self.process.terminate()
            self.process.send_signal(signal.SIGCONT)

    def reap(self) -> None:
        if not self.process:
            return
        with contextlib.suppress(subprocess.TimeoutExpired):
            self.process.wait(_STOP_SECONDS)
        with self.process:
            self.process.kill()
        self.process = None


def stop(parts: Sequence[ChildProcess]) -> None:
    for part in parts:
        part.ask_to_stop()
    for part in parts:
        part.reap()
