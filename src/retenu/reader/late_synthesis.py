"""The model's work on a note that is already filed with excerpts, and the second card it gives."""

import hashlib
import time
from collections.abc import Container
from dataclasses import replace

from pydantic import ValidationError

from retenu.home import Home
from retenu.reader.pipeline import Pipeline, Source
from retenu.reader.results import Reading
from retenu.settings import Settings
from retenu.spool.backlog import Backlog
from retenu.spool.card import FORMAT, MANIFEST_FILE, SynthesisCard
from retenu.spool.deposit import Deposit
from retenu.spool.drain.lane import Job, Result
from retenu.spool.drain.retries import StageRunner
from retenu.spool.exchange import publish_files
from retenu.spool.failure_records import NO_RECORD
from retenu.spool.owed_syntheses import OwedSyntheses, SynthesisRequests
from retenu.spool.reader_lanes import ReaderLane
from retenu.spool.result_kinds import ResultKind
from retenu.system.errors import Code, Failure

# Time for the filer to find that the first card is a repeat, and to call the synthesis off. We
# cannot wait for that card to go: those of a file of links stay until its last link is filed.
_FILING_SECONDS = 10


class LateSyntheses:
    def __init__(self, settings: Settings) -> None:
        self._settings, self._home = settings, Home.of(settings)
        self.owed = OwedSyntheses(self._home)

    def promise(self, deposit: Deposit, reading: Reading) -> Reading:
        """Keep what the model will need, and return the reading for the first card."""
        kept = reading.model_copy(update={"pictures": {}})
        self.owed.add(deposit.id, deposit.name, kept.model_dump_json().encode())
        excerpts = reading.synthesis.model_copy(update={"awaits_model": True})
        return reading.model_copy(update={"synthesis": excerpts})

    def due(self, backlog: Backlog, unread: Container[str], by_hand: bool) -> list[Job]:
        requests, jobs = SynthesisRequests(self._home).read(), []
        for owed in self.owed.all():
            record = replace(backlog.records.get(owed.id, NO_RECORD), lane=ReaderLane.MODEL)
            asked, dismissed = requests.latest.get(owed.id, 0), owed.id in requests.dismissed
            is_recent = abs(time.time() - owed.since) < _FILING_SECONDS
            is_being_filed = owed.deposit in backlog.cards and is_recent and not by_hand
            if owed.deposit not in unread and not is_being_filed and record.is_due(asked, by_hand):
                card = backlog.cards.get(owed.id)
                jobs.append(Job(owed.id, owed.name, None, "", record, asked, dismissed, card))
        return jobs

    def work(self, job: Job, run_stage: StageRunner) -> Result:
        owed = self.owed.get(job.id)
        if owed and not job.card:  # with a card, an earlier attempt was cut short at its very end
            card = SynthesisCard(format=FORMAT, completes=owed.deposit)
            # The dismissal may have come since the survey.
            is_called_off = job.id in SynthesisRequests(self._home).read().dismissed
            if self._settings.llm_provider and not is_called_off:
                card = self._with_synthesis(card, job.id, run_stage)
            files = {MANIFEST_FILE: card.model_dump_json().encode()}
            publish_files(self._home.exchange, job.id, files)
        self.owed.remove(job.id)
        return Result(job.id, job.name, ResultKind.SUMMARISED)

    def _with_synthesis(
        self, card: SynthesisCard, id: str, run_stage: StageRunner
    ) -> SynthesisCard:
        try:
            reading = Reading.model_validate_json(self.owed.reading(id))
        except (FileNotFoundError, ValidationError):
            raise Failure(Code.CORRUPT, "the text that was kept for the model is damaged") from None
        with Pipeline(self._settings, Source(), [ReaderLane.MODEL]) as pipeline:
            synthesis = pipeline.summarise_only(reading, run_stage)
        text_sha256 = hashlib.sha256(reading.document.text.encode()).hexdigest()
        return card.model_copy(update={"synthesis": synthesis, "text_sha256": text_sha256})
