"""Sends new failures in batches while a run goes on. Unsent ones stay on disk, for the next run."""

import contextlib
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Self

from retenu.spool.drain.lane import Lane
from retenu.tasks.redact import redacted

_GATHER_SECONDS = 2  # failures that come together share an alert
_MAX_GATHER_SECONDS = 60


def pending_file(lane: Lane) -> Path:
    return lane.lock.with_name(f"{lane.name}.untold")


class PendingAlerts:
    """`send` says whether it succeeded. Leaving the `with` block sends what is left."""

    def __init__(self, path: Path, send: Callable[[list[str]], bool]) -> None:
        self._path, self._send = path, send
        self._lines: list[str] = []
        self._lock = threading.Lock()
        self._added, self._closed = threading.Event(), threading.Event()
        self._sender = threading.Thread(target=self._send_batches, daemon=True)

    def __enter__(self) -> Self:
        with contextlib.suppress(OSError):
            earlier = self._path.read_text("utf-8", "replace").splitlines()
            self._lines = [redacted(line, 700) for line in earlier]
            self._added.set()
        self._sender.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._closed.set()
        self._added.set()
        self._sender.join()
        self._flush()

    def add(self, line: str) -> None:
        with self._lock:
            self._lines.append(line)
            with contextlib.suppress(OSError), self._path.open("a", encoding="utf-8") as file:
                file.write(f"{line}\n")
            self._added.set()

    def _send_batches(self) -> None:
        """While failures keep coming, each batch gathers for twice as long as the one before."""
        gather = _GATHER_SECONDS
        while not self._closed.is_set():
            quiet_since = time.monotonic()
            self._added.wait()
            if time.monotonic() - quiet_since > _GATHER_SECONDS:
                gather = _GATHER_SECONDS
            if not self._closed.wait(gather):
                self._added.clear()
                self._flush()
                gather = min(2 * gather, _MAX_GATHER_SECONDS)

    def _flush(self) -> None:
        with self._lock:
            batch = list(self._lines)
        if batch and not self._send(list(dict.fromkeys(batch))):
            self._added.set()  # try again with the next batch
            return
        with self._lock, contextlib.suppress(OSError):
            del self._lines[: len(batch)]
            if self._lines:
                self._path.write_text("".join(f"{line}\n" for line in self._lines), "utf-8")
            else:
                self._path.unlink()
