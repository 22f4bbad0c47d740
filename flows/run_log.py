"""The deposits that a flow run has started on, for its Retry, its Cancel and its crash alert.

The list is kept on disk: Prefect records task runs late, and loses them when it is killed.
"""

import contextlib
import time
from pathlib import Path
from uuid import UUID

from retenu.spool.drain.lane import Job
from retenu.tasks.redact import label, redacted

_KEPT_SECONDS = 30 * 24 * 3600  # as long as Prefect keeps the run


class RunLog:
    def __init__(self, state_folder: Path, run_id: UUID) -> None:
        self._path = state_folder / "runs" / str(run_id)

    def add(self, job: Job) -> None:
        # On a disk that takes no write, the attempt itself reports the cause.
        with contextlib.suppress(OSError):
            self._path.parent.mkdir(exist_ok=True)
            with self._path.open("a", encoding="utf-8") as file:
                file.write(f"{label(job.id, job.name)}\n")

    def deposits(self) -> dict[str, str]:
        """Each one's label, by its id."""
        try:
            lines = self._path.read_text("utf-8", "replace").splitlines()
        except FileNotFoundError:
            return {}
        return {line.partition(" ")[0]: redacted(line) for line in lines}

    def remove(self) -> None:
        with contextlib.suppress(OSError):
            self._path.unlink()


def remove_old_logs(state_folder: Path) -> None:
    with contextlib.suppress(OSError):
        for path in (state_folder / "runs").iterdir():
            if path.stat().st_mtime < time.time() - _KEPT_SECONDS:
                path.unlink()
