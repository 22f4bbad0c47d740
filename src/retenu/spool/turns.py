"""Which job starts next: a long list of links neither crowds a site nor delays the rest."""

import time
from collections.abc import Collection

from retenu.spool.lane import Job

SITE_GAP_SECONDS = 1.0


class Turns:
    def __init__(self, width: int) -> None:
        self.width = width
        self.queue: list[Job] = []
        self._free_at: dict[str, float] = {}

    def next(self, running: Collection[Job]) -> Job | None:
        if len(running) >= self.width:
            return None
        sites = {job.site for job in running if job.site}
        room = len(sites) < max(1, self.width - 1)  # one place is kept for a fresh deposit
        now = time.monotonic()
        for index, job in enumerate(self.queue):
            site = job.site
            if not site or (room and site not in sites and self._free_at.get(site, 0) <= now):
                return self.queue.pop(index)
        return None

    def ended(self, job: Job) -> None:
        if job.site:
            self._free_at[job.site] = time.monotonic() + SITE_GAP_SECONDS
