"""Remakes the ledger from the archive alone. The caller holds the filer's lock."""

import contextlib
import os
import time
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from retenu.filer.archive import Archive
from retenu.filer.archived_card import load_archived_card
from retenu.filer.duplicates import decide
from retenu.filer.inbox_entry import InboxEntry
from retenu.home import Home
from retenu.records import scan_archive
from retenu.records.ledger import Ledger
from retenu.records.open_ledger import open_ledger, sqlite_errors_as_failures
from retenu.records.outcome import NOTE_FILE, Outcome, UnreadableOutcome
from retenu.records.schema import RowState
from retenu.spool.deposit import DEPOSIT_FOLDER
from retenu.spool.exchange import find_card
from retenu.spool.result_kinds import OutcomeKind
from retenu.system import durable, untrusted_files
from retenu.system.errors import Code, Failure


class Rebuilt(NamedTuple):
    rows: int
    old: str | None  # where the old ledger is kept
    unfinished: list[str]  # the deposits that the filer must take up again


def rebuild(home: Home) -> Rebuilt:
    try:
        with open_ledger(home):  # refuses a newer format, and undoes a write cut short
            pass
    except Failure as failure:
        if failure.code != Code.LEDGER_DAMAGED:
            raise
    found = _read_archive(home.archive)
    new = durable.scratch(home.ledger.parent, "rebuild")
    durable.discard(_journal(new))
    durable.discard(new)
    with durable.discarded_on_error(new):
        with sqlite_errors_as_failures(new), Ledger.create(new) as ledger, ledger.database:
            rows, unfinished = _fill(ledger, home, found)
        durable.discard(_journal(new))
        old = _back_up(home.ledger)
        os.replace(new, home.ledger)
    durable.sync_folder(home.ledger.parent)
    return Rebuilt(rows, str(old) if old else None, unfinished)


def _read_archive(archive: Path) -> list[tuple[Path, Outcome]]:
    """Oldest first. A folder with no sound outcome is left out, and `verify` then names it."""
    found: dict[str, tuple[Path, Outcome]] = {}
    for folder in sorted(scan_archive.folders(archive), key=scan_archive.is_staged):
        # Any other error may be temporary, so it stops the rebuild instead of losing a row.
        with contextlib.suppress(FileNotFoundError, untrusted_files.NotRegular, UnreadableOutcome):
            outcome = scan_archive.outcome_in(folder)
            if outcome.kind == OutcomeKind.FORGOTTEN:
                # It outweighs its deposit's folder, which an interrupted `forget` may have left.
                if not scan_archive.is_staged(folder):
                    found[outcome.id] = (folder, outcome)
            elif not scan_archive.is_staged(folder) or _is_whole(folder, outcome):
                found.setdefault(outcome.id, (folder, outcome))
    return sorted(found.values(), key=lambda each: (_lacks_note(each[1]), each[1].archived_at))


def _is_whole(folder: Path, outcome: Outcome) -> bool:
    sums = ((name, sha256) for name, sha256 in outcome.files.items() if name != NOTE_FILE)
    return all(untrusted_files.sha256_at(folder / name) == sha256 for name, sha256 in sums)


def _lacks_note(outcome: Outcome) -> bool:
    return outcome.has_own_note and not outcome.note


def _fill(ledger: Ledger, home: Home, found: list[tuple[Path, Outcome]]) -> tuple[int, list[str]]:
    newest = {
        outcome.deposit: outcome.id for _, outcome in found if outcome.kind != OutcomeKind.ASIDE
    }
    entries = {outcome.entry: InboxEntry(home.inbox, outcome.entry) for _, outcome in found}
    rows, unfinished = 0, []
    for folder, outcome in found:
        if outcome.kind == OutcomeKind.FORGOTTEN:
            state = RowState.FINISHED
        elif not scan_archive.is_staged(folder):
            is_newest = newest.get(outcome.deposit) == outcome.id
            state = (
                RowState.DONE
                if is_newest and _is_not_cleared(home, entries, outcome)
                else RowState.FINISHED
            )
        elif not _lacks_note(outcome):
            state = RowState.DONE
        elif _was_filed_since(ledger, Archive(home.archive), outcome):
            continue
        else:
            state = RowState.PENDING
        ledger.add(outcome, state, scan_archive.text_to_index(folder, outcome))
        ledger.add_owner_tags(outcome, scan_archive.owner_tags(folder, outcome))
        rows += 1
        if state != RowState.FINISHED and outcome.kind != OutcomeKind.ASIDE:
            unfinished.append(outcome.deposit)
    return rows, unfinished


def _was_filed_since(ledger: Ledger, archive: Archive, outcome: Outcome) -> bool:
    """Whether its source was filed since. It then never reached the ledger, and starts afresh."""
    card = load_archived_card(archive.staged(outcome))
    return decide.compare(outcome, card.document, ledger, archive).kind == OutcomeKind.DUPLICATE


def _is_not_cleared(home: Home, entries: dict[str, InboxEntry], outcome: Outcome) -> bool:
    """Whether its card or its entry is still to be cleared away."""
    entry = entries[outcome.entry]
    if DEPOSIT_FOLDER.fullmatch(entry.name) and os.path.lexists(entry.path):
        return True
    if deposit := entry.deposit(outcome.deposit):
        # With another time, this is the same file dropped again, and so a new deposit.
        return datetime.fromisoformat(deposit.at) == datetime.fromisoformat(outcome.at)
    return os.path.lexists(find_card(home.exchange, outcome.deposit))


def _back_up(ledger: Path) -> Path | None:
    """Copy it instead of renaming it, so that there is a ledger at every instant."""
    stamp = f"{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(2).hex()}"
    old = ledger.with_name(f"before-{stamp}.sqlite")
    if existed := ledger.exists():
        with ledger.open("rb") as file:
            durable.publish(old, file, key="old")
    # SQLite would play the old ledger's journal over the new one.
    if _journal(ledger).exists() and _journal(ledger).stat().st_size:
        os.rename(_journal(ledger), _journal(old))
    durable.sync_folder(ledger.parent)
    return old if existed else None


def _journal(ledger: Path) -> Path:
    return ledger.with_name(f"{ledger.name}-journal")
