"""ASGI middleware for Prefect's server, whose SQLite refuses a write that overlaps another."""

import contextlib
import re
import time
from typing import Any

import anyio

_READING_ROUTE = re.compile(r"/ui/|/count-by/|/(?:filter|count|paginate|history|lateness)$")
_MAX_WAIT_SECONDS = 1  # a request that hangs must not hold up the others


class OneWriteAtATime:
    """The filer's run starts just as the reader's ends. Waiting costs less than being refused."""

    def __init__(self, app: Any) -> None:
        self.app = app
        self._writing = anyio.Lock()

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        with contextlib.ExitStack() as stack:
            if _may_write(scope):
                with anyio.move_on_after(_MAX_WAIT_SECONDS):
                    await self._writing.acquire()
                    stack.callback(self._writing.release)
            await self.app(scope, receive, send)


def _may_write(scope: Any) -> bool:
    """Prefect's queries are POSTs too, so the path tells them from writes."""
    method = scope.get("method", "GET")  # a websocket has none
    return method != "GET" and not _READING_ROUTE.search(scope["path"])


class RetrySoon:
    """A busy SQLite answers 503, after which a client waits two seconds unless told otherwise."""

    def __init__(self, app: Any) -> None:
        self.app = app
        self._delay, self._streak_ends = 0.0, 0.0

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        async def send_with_header(message: Any) -> None:
            if message.get("status") == 503:
                message["headers"] = [
                    *message["headers"],
                    (b"retry-after", b"%.1f" % self._next_delay()),
                ]
            await send(message)

        await self.app(scope, receive, send_with_header)

    def _next_delay(self) -> float:
        """Longer each time in a row, since a client gives up after five tries."""
        now = time.monotonic()
        self._delay = min(3 * self._delay, 8) if now < self._streak_ends else 0.1
        self._streak_ends = now + 1.2 * self._delay + 0.5
        return self._delay
