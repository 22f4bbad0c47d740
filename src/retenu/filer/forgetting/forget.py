"""Forgets a deposit, all or nothing. docs/internals.md says why a crash is safe at each line."""

import time
from dataclasses import replace
from pathlib import Path

from retenu.filer import destinations
from retenu.filer.filing import Filing
from retenu.filer.forgetting import archive_folders, scrub_ledger_backups
from retenu.filer.step_messages import Report
from retenu.records.forgetting.belongings import belongings, words_left_elsewhere
from retenu.records.forgetting.manifest import NOTES_FOLDER, Manifest
from retenu.records.forgetting.rewrite_ledger import erase
from retenu.records.forgetting.tombstone import without_mention
from retenu.records.outcome import Outcome
from retenu.records.schema import RowState
from retenu.spool import filed_drops
from retenu.spool.change_requests import ChangeRequest
from retenu.spool.result_kinds import OutcomeKind, ResultKind
from retenu.system import durable
from retenu.system.errors import Code, Failure, as_failure


def forget(filing: Filing, request: ChangeRequest) -> Report:
    row = filing.ledger.get(request.note)
    if not row:
        raise Failure(Code.UNKNOWN_ID, f"nothing has the id {request.note}")
    folder = filing.home.forgotten / (row.outcome.forgotten_with or request.note)
    if row.outcome.kind != OutcomeKind.FORGOTTEN:
        _check_rights(filing.home.forgotten)
        manifest = _plan(filing, row.outcome, Manifest.read(folder))
        durable.make_folder(folder)
        manifest.write(folder)
    elif earlier := Manifest.read(folder):
        manifest = earlier
    else:
        return Report(ResultKind.UNCHANGED, "it is forgotten already, and its folder is deleted")
    move_out(filing, manifest, folder)
    left = "".join(f"; but {sentence}" for sentence in manifest.left)
    return Report(OutcomeKind.FORGOTTEN, f"delete {folder} to lose it for good{left}")


def move_out(filing: Filing, manifest: Manifest, folder: Path) -> None:
    """Safe to repeat, from any point of itself or of a restore."""
    home, archive = filing.home, filing.home.archive
    for outcome in manifest.outcomes:
        archive_folders.copy_out(archive, outcome, folder)
    if manifest.main.has_own_note:
        destination_of(filing, manifest.main).take_out(manifest.main, folder / NOTES_FOLDER)
    for tombstone in manifest.tombstones():
        archive_folders.write_tombstone(archive, tombstone)
    for mention in manifest.mentions:
        archive_folders.rewrite_outcomes(archive / mention.archive, without_mention)
    erase(filing.ledger, archive, manifest.tombstones())
    scrub_ledger_backups.scrub(home, manifest.tombstones(), folder)
    for outcome in reversed(manifest.outcomes):
        archive_folders.remove(archive, outcome)


def destination_of(filing: Filing, note: Outcome) -> destinations.Destination:
    """Raises unless it can be used now."""
    destination = destinations.connect(note.destination or "vault", filing.settings)
    destination.check()
    return destination


def _check_rights(forgotten: Path) -> None:
    try:
        durable.try_write(forgotten)
    except OSError as error:
        if isinstance(error, FileNotFoundError) or as_failure(error).code == Code.PERMISSION:
            advice = "if retenu is installed, run the install command again"
            raise Failure(Code.PERMISSION, f"{error}: {advice}", temporary=True) from None
        raise


def _plan(filing: Filing, main: Outcome, interrupted: Manifest | None) -> Manifest:
    """Raises, with nothing changed, if the deposit cannot be forgotten now."""
    home = filing.home
    if main.has_own_note:
        destination_of(filing, main)
        filing.versions.current(main)
    rows = {row.outcome.id: row for row in reversed(filing.ledger.everything())}
    outcomes = [row.outcome for row in rows.values()]
    going = belongings(home, rows[main.id].outcome, outcomes)
    mentions = [each for each in outcomes if each.has_own_note and each.earlier == main.id]
    for outcome in going:
        if rows[outcome.id].state != RowState.FINISHED:
            message = f"{outcome.id} is still being filed, or came in a file of links that is"
            raise Failure(Code.UNFINISHED, message, temporary=True)
        if not (home.archive / outcome.archive).is_dir():
            raise Failure(Code.LEDGER_DAMAGED, f"the archive folder of {outcome.id} is missing")
    if pending := [each.id for each in mentions if rows[each.id].state == RowState.PENDING]:
        message = f"{pending[0]}, which names it, is still being filed"
        raise Failure(Code.UNFINISHED, message, temporary=True)
    hashes = {sha256 for each in going for sha256 in each.files.values()}
    left = words_left_elsewhere(home, going, outcomes) + [
        f"a program may still be writing the file that you dropped, which is now {path}"
        for path in filed_drops.with_hashes(home.inbox, hashes)
    ]
    manifest = Manifest(time.time_ns(), going, mentions, left)
    # Tombstones that are written already have the time of the interrupted attempt.
    return replace(manifest, at=interrupted.at) if interrupted else manifest
