"""Holds something large while it is in use, and lets it go when it is not."""

import contextlib
import threading
import time
from collections.abc import Callable, Iterator


class ReleasedWhenIdle:
    """A lock that calls `release` once nobody has taken it for `seconds`."""

    def __init__(self, seconds: float, release: Callable[[], None]) -> None:
        self._seconds, self._release = seconds, release
        self._lock = threading.Lock()
        self._deadline: float | None = None

    @contextlib.contextmanager
    def use(self) -> Iterator[None]:
        with self._lock:
            try:
                yield
            finally:
                if self._deadline is None:
                    threading.Thread(target=self._release_at_deadline, daemon=True).start()
                self._deadline = time.monotonic() + self._seconds

    def _release_at_deadline(self) -> None:
        while True:
            with self._lock:
                if (left := (self._deadline or 0) - time.monotonic()) <= 0:
                    self._deadline = None
                    self._release()
                    return
            time.sleep(left)
