"""Files the card of a redo, as a new version of its note."""

from pathlib import Path

from retenu.filer import check_card, destinations, exchange_files
from retenu.filer.archived_card import load_archived_card
from retenu.filer.changes.new_reading import record_reading
from retenu.filer.destinations import NoteChange
from retenu.filer.exchange_files import invalid
from retenu.filer.filing import Filing
from retenu.filer.inbox_entry import InboxEntry
from retenu.filer.step_messages import Progress, Report
from retenu.records.outcome import AppliedChange, Outcome
from retenu.records.redo_files import redo_files
from retenu.spool.card import Card
from retenu.spool.deposit import DEPOSIT_FILE, Deposit
from retenu.spool.result_kinds import OutcomeKind, ResultKind
from retenu.system import untrusted_files
from retenu.system.errors import Code, Failure


def file_redo(filing: Filing, deposit: Deposit, entry: InboxEntry, path: Path) -> Report:
    note = _note_of(filing, deposit)
    if not note:
        return Report(ResultKind.SKIPPED, "its note was forgotten", Progress.DISCARD_REDO)
    _check_is_from_archive(filing, note, deposit, entry)
    note = filing.versions.current(note)
    if not note.has_applied(deposit.id):
        card = _read_card(deposit, path)
        destination = destinations.connect(note.destination or "vault", filing.settings)
        destination.check()
        was_gone = destination.look_up(note)[1] is NoteChange.DELETED
        earlier = load_archived_card(filing.archive.folder(note), note)
        change = AppliedChange(deposit.id, "redo", deposit.at, restores_note=True)
        note = record_reading(filing, note, earlier, card, change)
        if not note.has_applied(deposit.id):  # there was nothing new to record
            kind = ResultKind.REDONE if was_gone else ResultKind.UNCHANGED
            return Report(kind, str(note.note_in(filing.home.root)), Progress.DISCARD_REDO)
    detail = note.change_detail(deposit.id, filing.home.root)
    return Report(ResultKind.REDONE, detail, Progress.DISCARD_REDO)


def dismiss_redo(filing: Filing, deposit: Deposit) -> Report:
    if note := _note_of(filing, deposit):
        filing.versions.abandon(note, deposit.id)
    return Report(OutcomeKind.DISMISSED, "its note stays as it is", Progress.DISCARD_REDO)


def holds_only_copies(filing: Filing, deposit: Deposit, entry: InboxEntry) -> bool:
    """If not, someone else made or changed it, and it must be archived like any deposit."""
    assert deposit.redo
    row = filing.ledger.get(deposit.redo.note)
    if row and row.outcome.kind is OutcomeKind.FORGOTTEN:
        return True
    hashes = set(row.outcome.files.values()) if row else set()
    return bool(row) and hashes.issuperset(_hashes(entry).values())


def is_spent_card(path: Path) -> bool:
    """For a card with no deposit: whether it is a redo's, and so holds nothing of its own."""
    try:
        return check_card.parse(exchange_files.read(path)).is_redo
    except Failure:
        return False


def _note_of(filing: Filing, deposit: Deposit) -> Outcome | None:
    """None if it is forgotten."""
    assert deposit.redo
    row = filing.ledger.get(deposit.redo.note)
    if row and row.outcome.kind is OutcomeKind.FORGOTTEN:
        return None
    if not row or not row.outcome.has_own_note:
        raise _not_ours()
    return filing.resume(row)


def _check_is_from_archive(
    filing: Filing, note: Outcome, deposit: Deposit, entry: InboxEntry
) -> None:
    """Anyone who can write in the inbox can name a note. Only the archive has that note's files."""
    archived = redo_files(filing.home.archive, note)
    expected = (archived.redo, note.url, f"{entry.name}/{archived.original}", archived.hashes)
    if (deposit.redo, deposit.url, deposit.file, _hashes(entry)) != expected:
        raise _not_ours()


def _read_card(deposit: Deposit, path: Path) -> Card:
    card = check_card.parse(exchange_files.read(path))
    check_card.check(card, deposit)
    if card.synthesis.awaits_model:
        raise invalid("the card of a redo cannot await a model")
    return card


def _hashes(entry: InboxEntry) -> dict[str, str]:
    files = (path for path in entry.files() if path.name != DEPOSIT_FILE)
    return {path.name: untrusted_files.sha256_at(path) for path in files}


def _not_ours() -> Failure:
    return Failure(Code.CORRUPT, "it is a redo, but not of files from the archive of its note")
