"""Which job starts next. No site is crowded, and no slow link or long list delays the rest."""

import time

from retenu.spool.drain.lane import Job

SITE_GAP_SECONDS = 1.0
# A download that takes longer is waiting on its site, and gives its place to the next link.
STALLED_SECONDS = 2.0
_MAX_DOWNLOADS = 64  # each is a small process


class Scheduler:
    """Up to `concurrency` files and as many links run at once. With 1, one job runs at a time."""

    def __init__(self, concurrency: int) -> None:
        self.concurrency = concurrency
        self.max_running = 1 if concurrency == 1 else concurrency + _MAX_DOWNLOADS
        self._queues: dict[tuple[bool, str | None], list[Job]] = {}
        self._running: dict[str, tuple[Job, float]] = {}  # with the time when each began
        self._free_at: dict[str, float] = {}

    @property
    def is_idle(self) -> bool:
        return not (self._queues or self._running)

    def refill(self, due: list[Job]) -> None:
        """Files, single links and each site's links get a queue each, popped from the end."""
        self._queues = {}
        for job in due:
            if job.id not in self._running:
                key = (job.downloads and self.concurrency > 1, job.site)
                self._queues.setdefault(key, []).append(job)
        for queue in self._queues.values():
            queue.reverse()

    def next(self) -> Job | None:
        running, now = [job for job, _ in self._running.values()], time.monotonic()
        if len(running) >= self.max_running:
            return None
        downloads = sum(job.downloads for job in running)
        active = sum(
            job.downloads and now - began < STALLED_SECONDS for job, began in self._running.values()
        )
        busy_sites = {job.site for job in running}

        def may_start(job: Job) -> bool:
            if job.is_background:  # it leaves one place for a fresh deposit
                return len(running) - downloads < max(1, self.concurrency - 1)
            if not job.downloads:
                return len(running) - downloads < self.concurrency
            if not job.site:
                return active < self.concurrency and downloads < _MAX_DOWNLOADS
            # The links of a list leave one place for a fresh link.
            has_room = active < max(1, self.concurrency - 1) and downloads < _MAX_DOWNLOADS - 1
            return has_room and job.site not in busy_sites and self._free_at.get(job.site, 0) <= now

        for key, queue in self._queues.items():
            if may_start(queue[-1]):
                job = queue.pop()
                if not queue:
                    del self._queues[key]
                self._running[job.id] = job, now
                return job
        return None

    def ended(self, job: Job) -> None:
        del self._running[job.id]
        if job.site:
            self._free_at[job.site] = time.monotonic() + SITE_GAP_SECONDS
