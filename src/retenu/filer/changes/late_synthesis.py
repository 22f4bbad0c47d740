"""With `LLM_WHEN = "after"`: gives a note that awaits it the model's synthesis."""

import contextlib
import hashlib
import os
import time
from pathlib import Path

from pydantic import ValidationError

from retenu.filer import check_card, exchange_files
from retenu.filer.archived_card import load_archived_card
from retenu.filer.changes.new_reading import record_reading
from retenu.filer.exchange_files import invalid
from retenu.filer.filing import Filing
from retenu.filer.step_messages import Progress, Report
from retenu.records.outcome import AppliedChange, Outcome
from retenu.spool.card import MANIFEST_FILE, Card, Synthesis, SynthesisCard
from retenu.spool.deposit import moment
from retenu.spool.exchange import find_card
from retenu.spool.owed_syntheses import SynthesisRequests, synthesis_id
from retenu.spool.result_kinds import OutcomeKind, ResultKind
from retenu.spool.retry_dismiss_requests import RequestKind
from retenu.system.errors import Failure


def read_synthesis_card(id: str, path: Path) -> SynthesisCard | None:
    """None if it is any other card, or no valid one."""
    with contextlib.suppress(Failure, ValidationError):
        files = exchange_files.read(path)
        if files.contents.keys() == {MANIFEST_FILE} and not files.has_extra_files:
            card = SynthesisCard.model_validate_json(files.contents[MANIFEST_FILE], strict=True)
            return card if synthesis_id(card.completes) == id else None
    return None


def file_synthesis(filing: Filing, id: str, card: SynthesisCard, *, dismissed: bool) -> Report:
    rows = filing.ledger.of_deposit(card.completes)
    if not rows and not dismissed and not filing.ledger.get(card.completes):
        raise invalid("it is a synthesis for a note that does not exist")
    unawaited = ResultKind.SKIPPED if card.synthesis else ResultKind.CANCELLED
    report = Report(unawaited, "no note awaits this synthesis")
    if note := next((filing.resume(row) for row in rows if row.outcome.has_own_note), None):
        if dismissed:
            filing.versions.abandon(note, id)
        version, note = note.version, filing.versions.current(note)
        earlier = load_archived_card(filing.archive.folder(note), note)
        if earlier.synthesis.awaits_model:
            note = _complete(filing, note, earlier, None if dismissed else card)
        if note.has_applied(id) and (earlier.synthesis.awaits_model or note.version > version):
            is_kept = card.synthesis and not dismissed
            kind = ResultKind.COMPLETED if is_kept else OutcomeKind.DISMISSED
            report = Report(kind, note.change_detail(id, filing.home.root))
    SynthesisRequests(filing.home).remove(id)
    return report._replace(next=Progress.DISCARD_CARD)


def call_off(filing: Filing, note_id: str) -> None:
    """For a note that is about to be forgotten: have the reader drop the text that it kept."""
    if note := _awaiting(filing, note_id):
        id = synthesis_id(note.deposit)
        SynthesisRequests(filing.home).write(RequestKind.DISMISS, [id])
        if os.path.lexists(path := find_card(filing.home.exchange, id)):
            exchange_files.remove(path)


def stop_awaiting(filing: Filing, note_id: str) -> None:
    """For a note that was restored: its synthesis was called off, so it must not promise one."""
    if note := _awaiting(filing, note_id):
        note = filing.versions.current(note)
        _complete(filing, note, load_archived_card(filing.archive.folder(note), note), None)


def _awaiting(filing: Filing, note_id: str) -> Outcome | None:
    row = filing.ledger.get(note_id)
    if row and row.outcome.has_own_note:
        with contextlib.suppress(FileNotFoundError, Failure):  # a damaged note can be forgotten
            card = load_archived_card(filing.archive.folder(row.outcome), row.outcome)
            return row.outcome if card.synthesis.awaits_model else None
    return None


def _complete(filing: Filing, note: Outcome, earlier: Card, card: SynthesisCard | None) -> Outcome:
    """With no synthesis, the excerpts stay for good."""
    synthesis = _checked(card, earlier.document.text) if card else None
    synthesis = (synthesis or earlier.synthesis).model_copy(update={"awaits_model": False})
    change = AppliedChange(synthesis_id(note.deposit), "synthesis", moment(time.time()))
    completed = earlier.model_copy(update={"synthesis": synthesis})
    return record_reading(filing, note, earlier, completed, change)


def _checked(card: SynthesisCard, text: str) -> Synthesis | None:
    if card.synthesis:
        if card.text_sha256 != hashlib.sha256(text.encode()).hexdigest():
            raise invalid("it sums up another text than its note's")
        check_card.check_quotes(card.synthesis, text)
    return card.synthesis
