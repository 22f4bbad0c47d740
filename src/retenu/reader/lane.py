"""The reader's work: a card in the exchange for each deposit in the inbox that has none."""

import contextlib
import os
import re
import time

from retenu.home import Home
from retenu.reader.pipeline import Pipeline, Reading
from retenu.settings import Settings
from retenu.spool.backlog import Backlog, Scope
from retenu.spool.card import Card
from retenu.spool.deposit import STANDARD_INPUT, Deposit, readable_name, short_id
from retenu.spool.drain.lane import Job, Result, Survey
from retenu.spool.exchange import card_name
from retenu.spool.failure_records import NO_RECORD, FailureRecord, FailureRecords
from retenu.spool.inbox import Inbox
from retenu.spool.kinds import ResultKind
from retenu.spool.size_limit import MAX_FILE_BYTES
from retenu.system import durable, untrusted_files
from retenu.system.errors import Code, Failure

_HOST = re.compile(r"https?://(?:[^/?#]*@)?(?:www\.)?(\[[^\]]*\]|[^:/?#]*)", re.I)


class Reader:
    """With `slow`, the lane for work of many minutes, which the quick one hands over."""

    def __init__(self, settings: Settings, *, slow: bool = False) -> None:
        self.settings, self.slow = settings, slow
        self.home = Home.of(settings)
        self.name, self.concurrency = ("transcriber", 1) if slow else ("reader", 4)
        self.lock = self.home.state("reader") / f"{self.name}.lock"
        self.failures = FailureRecords(self.home.failures("reader"))
        self._inbox = Inbox.shared(self.home.inbox)

    def survey(self, by_hand: bool) -> Survey:
        if self.slow and not any(record.slow for record in self.failures.read().values()):
            return Survey([])
        backlog = Backlog.read(self.home, self._inbox, self.failures, Scope.READER)
        scan, done = backlog.scan, backlog.cards.keys() | backlog.requests.dismissed
        records, now = backlog.records, time.time()
        unread = {each.id: each for each in scan.deposits if each.id not in done}
        for id in records.keys() - unread.keys() - (scan.skipped - done):
            self.failures.remove(id)
        paused_sites = {
            _site(unread[id])
            for id, record in records.items()
            if record.told_to_wait and record.due > now and id in unread
        }
        arriving = scan.still_changing | scan.open
        due = []
        for id, deposit in unread.items():
            record = records.get(id, NO_RECORD)
            if record.slow != self.slow or deposit.entry in arriving:
                continue
            if backlog.is_due(id, by_hand):
                site = _site(deposit)
                if not site or site not in paused_sites or record.attempts:
                    due.append(backlog.job(deposit, site, downloads=deposit.is_link))
        return Survey(sorted(due, key=lambda job: bool(job.site)), bool(scan.still_changing))

    def sweep(self) -> None:
        for folder in (self.home.exchange, self.failures.folder):
            durable.sweep(folder)

    def on_release(self) -> None:
        """No child outlives its step."""

    def work(self, job: Job, lock: int) -> Result:
        deposit = job.deposit
        assert deposit
        if deposit.fault:
            code, message = deposit.fault
            raise Failure(code, message, temporary=code in (Code.PERMISSION, Code.IO_ERROR))
        if deposit.is_link:  # before a link that works once is used up
            durable.try_write(self.home.exchange)
        try:
            reading, sha256 = self._read(deposit)
        except Exception as error:
            if self._has_changed(job):
                return Result(job.id, job.name, ResultKind.SKIPPED, "it changed while it was read")
            if isinstance(error, Failure) and error.code == Code.SLOW and not self.slow:
                handed = FailureRecord(slow=True, answered=job.requested_at)
                return Result(job.id, job.name, ResultKind.DEFERRED, error.message, keep=handed)
            raise
        if self._has_changed(job):
            return Result(job.id, job.name, ResultKind.SKIPPED, "it changed while it was read")
        self._publish(deposit, reading, sha256)
        return Result(job.id, job.name, ResultKind.READ)

    def _read(self, deposit: Deposit) -> tuple[Reading, str | None]:
        pipeline = Pipeline(self.settings, self.slow, None if deposit.again else deposit.known_text)
        if deposit.is_link:
            assert deposit.url
            return pipeline.read_link(deposit.url), None
        assert deposit.file
        with untrusted_files.open_regular(self.home.inbox / deposit.file) as file:
            too_large = os.fstat(file.fileno()).st_size > MAX_FILE_BYTES
            sha256 = None if too_large else untrusted_files.sha256(file)
            name = readable_name(os.path.basename(deposit.file))
            return pipeline.read_file(
                file, "" if name == STANDARD_INPUT else name, deposit.url
            ), sha256

    def _has_changed(self, job: Job) -> bool:
        assert job.deposit
        try:
            stamp = untrusted_files.stamp((self.home.inbox / job.deposit.entry).lstat())
        except FileNotFoundError:
            return True
        return stamp != job.stamp and not job.deposit.listed

    def _publish(self, deposit: Deposit, reading: Reading, sha256: str | None) -> None:
        card = Card(
            format=1,
            deposit=deposit.id,
            entry=short_id(deposit.entry),
            sha256=sha256,
            document=reading.document,
            synthesis=reading.synthesis,
            download=reading.download,
        )
        path = self.home.exchange / card_name(deposit.id)
        with contextlib.suppress(FileExistsError):  # an earlier attempt got this far
            durable.publish(path, card.model_dump_json().encode(), key=deposit.id)


def _site(deposit: Deposit) -> str | None:
    """Only the links of a list take turns at their site."""
    match = deposit.listed and deposit.siblings and _HOST.match(deposit.url or "")
    return match[1].lower() if match else None
