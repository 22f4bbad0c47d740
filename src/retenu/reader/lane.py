"""The reader's work: a card in the exchange for each deposit in the inbox that has none."""

import contextlib
import os
import re
import time
from collections.abc import Iterator

from retenu.home import Home
from retenu.reader.earlier_reading import read_earlier
from retenu.reader.late_synthesis import LateSyntheses
from retenu.reader.pipeline import Handover, Pipeline, Source
from retenu.reader.results import KeptResults, Reading, discard_abandoned
from retenu.reader.run_steps import model_is_local
from retenu.settings import Settings
from retenu.spool.backlog import Backlog, Scope
from retenu.spool.card import FORMAT, Card, Download
from retenu.spool.deposit import STANDARD_INPUT, Deposit, readable_name, short_id
from retenu.spool.drain.lane import Job, Result, Survey
from retenu.spool.drain.retries import StageRunner
from retenu.spool.exchange import publish_card
from retenu.spool.failure_records import NO_RECORD, FailureRecord, FailureRecords
from retenu.spool.inbox import Inbox
from retenu.spool.reader_lanes import ReaderLane
from retenu.spool.result_kinds import ResultKind
from retenu.spool.size_limit import MAX_FILE_BYTES
from retenu.system import durable, untrusted_files
from retenu.system.errors import Code, Failure

_CONCURRENCY = 4
_HOST = re.compile(r"https?://(?:[^/?#]*@)?(?:www\.)?(\[[^\]]*\]|[^:/?#]*)", re.I)


class Reader:
    """One of the reader's lanes. The quick one hands the others what would hold it up."""

    def __init__(
        self, settings: Settings, lane: ReaderLane = ReaderLane.QUICK, *, with_owed: bool = True
    ) -> None:
        """Without `with_owed`, the syntheses that are owed to filed notes are left for later."""
        self.settings, self.lane = settings, lane
        self._late = LateSyntheses(settings)
        self._takes_owed = with_owed and lane is ReaderLane.MODEL
        self.home = Home.of(settings)
        self.name = "reader" if lane is ReaderLane.QUICK else f"reader-{lane}"
        is_serial = lane is ReaderLane.SLOW or (
            lane is ReaderLane.MODEL and model_is_local(settings)
        )
        self.concurrency = 1 if is_serial else _CONCURRENCY
        self.lock = self.home.state("reader") / "reader.lock"
        self.failures = FailureRecords(self.home.failures("reader"))
        self._stages_folder = self.home.state("reader") / "stages"
        self._inbox = Inbox.shared(self.home.inbox)

    def survey(self, by_hand: bool) -> Survey:
        has_owed = self._takes_owed and bool(self._late.owed.ids())
        if self.lane is not ReaderLane.QUICK and not has_owed and not self._has_jobs_handed_over():
            return Survey([])
        backlog = Backlog.read(self.home, self._inbox, self.failures, Scope.READER)
        scan, done = backlog.scan, backlog.cards.keys() | backlog.requests.dismissed
        records, now = backlog.records, time.time()
        unread = {each.id: each for each in scan.deposits if each.id not in done}
        owed = set(self._late.owed.ids())
        for id in records.keys() - unread.keys() - (scan.skipped - done) - owed:
            self.failures.remove(id)
            KeptResults(self._stages_folder, id).discard()
        paused_sites = {
            _site(unread[id])
            for id, record in records.items()
            if record.told_to_wait and record.due > now and id in unread
        }
        arriving = scan.still_changing | scan.open
        due = []
        for id, deposit in unread.items():
            record = records.get(id, NO_RECORD)
            if record.lane is not self.lane or deposit.entry in arriving:
                continue
            if backlog.is_due(id, by_hand):
                downloads = deposit.is_link and self.lane is not ReaderLane.MODEL
                site = _site(deposit) if downloads else None
                if not site or site not in paused_sites or record.attempts:
                    due.append(backlog.job(deposit, site, downloads))
        if has_owed:
            due += self._late.due(backlog, unread, by_hand)
        due.sort(key=lambda job: (job.is_background, bool(job.site)))
        return Survey(due, bool(scan.still_changing))

    def sweep(self) -> None:
        for folder in (self.home.exchange, self.failures.folder):
            durable.sweep(folder)
        discard_abandoned(self._stages_folder, self.failures.read)
        self._late.owed.sweep()

    def on_release(self) -> None:
        """Nothing to close: each child process ends with its step."""

    def work(self, job: Job, lock: int, run_stage: StageRunner) -> Result:
        if not job.deposit:
            return self._late.work(job, run_stage)
        try:
            return self._run_stages(job, run_stage)
        except Exception:
            if not self._has_changed(job):
                raise
        return _changed(job)

    def _run_stages(self, job: Job, run_stage: StageRunner) -> Result:
        deposit = job.deposit
        assert deposit
        if deposit.fault:
            code, message = deposit.fault
            raise Failure(code, message, temporary=code in (Code.PERMISSION, Code.IO_ERROR))
        kept = KeptResults(self._stages_folder, deposit.id)
        # A redo has a note already, so there is nothing to gain by filing excerpts first.
        model_follows = self.settings.llm_when == "after" and not deposit.redo
        with (
            self._open(deposit) as source,
            Pipeline(self.settings, source, [self.lane], kept) as pipeline,
        ):
            reading = pipeline.run(run_stage, model_follows=model_follows)
            if self._has_changed(job):
                return _changed(job)
            if isinstance(reading, Handover):
                return _handed_over(job, reading)
            if reading.awaits_model and self.settings.llm_provider:
                reading = self._late.promise(deposit, reading)
            publish_card(self.home.exchange, _card(deposit, reading, pipeline.download()))
        with contextlib.suppress(OSError):  # the next sweep tries again
            kept.discard()
        kind = ResultKind.SUMMARISED if self.lane is ReaderLane.MODEL else ResultKind.READ
        return Result(job.id, job.name, kind)

    @contextlib.contextmanager
    def _open(self, deposit: Deposit) -> Iterator[Source]:
        known_fingerprint = None if deposit.again else deposit.known_fingerprint
        if deposit.is_link:
            yield Source(deposit.url, known_fingerprint=known_fingerprint)
            return
        assert deposit.file
        name, earlier = readable_name(os.path.basename(deposit.file)), None
        if deposit.redo:
            name, earlier = deposit.redo.file_name, read_earlier(self.home.inbox / deposit.entry)
        with untrusted_files.open_regular(self.home.inbox / deposit.file) as file:
            is_too_large = os.fstat(file.fileno()).st_size > MAX_FILE_BYTES
            sha256 = None if is_too_large else untrusted_files.sha256(file)
            name = "" if name == STANDARD_INPUT else name
            yield Source(deposit.url, file, name, sha256, known_fingerprint, earlier)

    def _has_jobs_handed_over(self) -> bool:
        return any(record.lane is self.lane for record in self.failures.read().values())

    def _has_changed(self, job: Job) -> bool:
        assert job.deposit
        try:
            stamp = untrusted_files.stamp((self.home.inbox / job.deposit.entry).lstat())
        except FileNotFoundError:
            return True
        return stamp != job.stamp and not job.deposit.listed


def _changed(job: Job) -> Result:
    return Result(job.id, job.name, ResultKind.SKIPPED, "it changed while it was read")


def _handed_over(job: Job, handover: Handover) -> Result:
    record = FailureRecord(lane=handover.lane, handled_request_at=job.requested_at)
    kind = ResultKind.READ if handover.lane is ReaderLane.MODEL else ResultKind.DEFERRED
    return Result(job.id, job.name, kind, handover.why, next_record=record)


def _card(deposit: Deposit, reading: Reading, download: Download | None) -> Card:
    return Card(
        format=FORMAT,
        deposit=deposit.id,
        entry=short_id(deposit.entry),
        source=deposit.name,
        sha256=reading.sha256,
        document=reading.document,
        synthesis=reading.synthesis,
        download=download,
        pictures=reading.pictures,
        is_redo=bool(deposit.redo),
    )


def _site(deposit: Deposit) -> str | None:
    """Only the links of a list take turns at their site."""
    match = deposit.listed and deposit.siblings and _HOST.match(deposit.url or "")
    return match[1].lower() if match else None
