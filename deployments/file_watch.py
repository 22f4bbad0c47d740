"""Wakes tasks when a folder changes. A wake-up carries no data: the task scans the folder."""

import asyncio
import contextlib
from collections.abc import Awaitable, Callable, Iterable
from pathlib import Path

import anyio
import watchfiles

_REWATCH_SECONDS = 30


class Wakeup:
    def __init__(self) -> None:
        self._event = asyncio.Event()

    def set(self) -> None:
        self._event.set()

    async def wait(self, seconds: float) -> None:
        """Until `set` is called, or that long. A `set` since the last wait counts too."""
        with anyio.move_on_after(seconds):
            await self._event.wait()
        self._event.clear()


async def wake_on_change(
    folders: Iterable[Path], wakeups: Iterable[Wakeup], rest: Callable[[], Awaitable[None]]
) -> None:
    """`rest` is awaited after each wake-up. The changes made meanwhile come together."""
    while True:
        # A folder that cannot be watched is left to the timer, whose scan reports the cause.
        with contextlib.suppress(OSError, RuntimeError):
            async for _ in watchfiles.awatch(
                *folders, watch_filter=None, recursive=False, step=25, debounce=100
            ):
                for wakeup in wakeups:
                    wakeup.set()
                await rest()
        await anyio.sleep(_REWATCH_SECONDS)
