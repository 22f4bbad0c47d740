"""Failures that no run has reported yet. They are kept on disk, in case their run is stopped."""

import contextlib
from pathlib import Path

from retenu.spool.lane import Lane
from retenu.tasks.display import shown


class News:
    def __init__(self, lane: Lane) -> None:
        self.path: Path = lane.lock.with_suffix(".untold")
        self._lines: list[str] = []

    def add(self, line: str) -> None:
        self._lines.append(line)
        with contextlib.suppress(OSError), self.path.open("a", encoding="utf-8") as file:
            file.write(f"{line}\n")

    def take(self) -> list[str]:
        """This run's, after any that an earlier run left."""
        earlier = []
        with contextlib.suppress(OSError):
            earlier = self.path.read_text("utf-8", "replace").splitlines()
            self.path.unlink()
        return list(dict.fromkeys(shown(line, 700) for line in earlier + self._lines))
