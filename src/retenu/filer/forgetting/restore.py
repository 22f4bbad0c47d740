"""Undoes `forget`, all or nothing. docs/internals.md says why a crash is safe at each line."""

import contextlib
import functools
import json
import os
from dataclasses import replace
from pathlib import Path

from retenu.filer.archived_card import load_card
from retenu.filer.duplicates import decide
from retenu.filer.filing import Filing
from retenu.filer.forgetting import archive_folders, scrub_ledger_backups
from retenu.filer.forgetting.forget import destination_of, move_out
from retenu.filer.step_messages import Report
from retenu.records import scan_archive
from retenu.records.forgetting.manifest import NOTES_FOLDER, Manifest
from retenu.records.forgetting.rewrite_ledger import replace_rows
from retenu.records.forgetting.tombstone import with_mention
from retenu.records.outcome import OUTCOME_FILE, Outcome
from retenu.spool.change_requests import ChangeRequest
from retenu.spool.deposit import DEPOSIT_FILE
from retenu.spool.result_kinds import OutcomeKind, ResultKind
from retenu.system import durable
from retenu.system.errors import Code, Failure


def restore(filing: Filing, request: ChangeRequest) -> Report:
    home, row = filing.home, filing.ledger.get(request.note)
    if not row:
        raise Failure(Code.UNKNOWN_ID, f"nothing has the id {request.note}")
    folder = home.forgotten / (row.outcome.forgotten_with or request.note)
    is_forgotten, manifest = row.outcome.kind == OutcomeKind.FORGOTTEN, Manifest.read(folder)
    if not manifest:
        if is_forgotten:
            return Report(ResultKind.UNCHANGED, f"it cannot be restored: {folder} is deleted")
        _discard(folder)
        return Report(ResultKind.UNCHANGED, "it is not forgotten")
    if is_forgotten:
        _check_whole(manifest, folder)
        if twin := _note_of_same_source(filing, manifest, folder):
            if (home.archive / manifest.main.archive).exists():  # an earlier attempt had begun
                move_out(filing, manifest, folder)
            manifest = replace(manifest, filed_again_as=twin.id)
            manifest.write(folder)
            return Report(ResultKind.UNCHANGED, manifest.why_not_restored(folder))
    restored = _bring_back(filing, manifest, folder)
    return Report(ResultKind.RESTORED, restored.detail(home.root))


def _bring_back(filing: Filing, manifest: Manifest, folder: Path) -> Outcome:
    home, archive, main = filing.home, filing.home.archive, manifest.main
    destination = destination_of(filing, main) if main.has_own_note else None
    for outcome in manifest.outcomes:
        archive_folders.copy_back(archive, outcome, folder)
    if destination:
        main = scan_archive.outcome_in(archive / main.archive)
        if (moved := destination.put_back(main, folder / NOTES_FOLDER)) != main:
            archive_folders.rewrite_newest_outcome(archive / main.archive, moved)
    mentions = [each for each in manifest.mentions if (archive / each.archive).is_dir()]
    for mention in mentions:
        put_back = functools.partial(with_mention, before=mention)
        archive_folders.rewrite_outcomes(archive / mention.archive, put_back)
    scrub_ledger_backups.put_back(home, folder)
    for tombstone in reversed(manifest.tombstones()):
        archive_folders.remove(archive, tombstone)
    changed = [archive / each.archive for each in (*manifest.outcomes, *mentions)]
    outcomes = [scan_archive.outcome_in(each) for each in changed]
    replace_rows(filing.ledger, archive, outcomes)
    _discard(folder)
    return outcomes[0]


def _check_whole(manifest: Manifest, folder: Path) -> None:
    for outcome in manifest.outcomes:
        copy = archive_folders.kept_copy(outcome, folder)
        if not all((copy / name).is_file() for name in (OUTCOME_FILE, *outcome.files)):
            message = f"files of {outcome.id} are missing from {folder}: put them back, then retry"
            raise Failure(Code.CORRUPT, message)


def _note_of_same_source(filing: Filing, manifest: Manifest, folder: Path) -> Outcome | None:
    """The note that it would now repeat, unless the owner had both on purpose."""
    main = manifest.main
    if not main.has_own_note:
        return None
    copy = archive_folders.kept_copy(main, folder)
    card = load_card(lambda name: copy / main.current_file(name))
    kind, row, _ = decide.compare(main, card.document, filing.ledger, filing.archive)
    if kind != OutcomeKind.DUPLICATE or not row:
        return None
    had_both = row.outcome.archived_at < manifest.at
    on_purpose = any(map(_was_filed_again, (copy, filing.archive.folder(row.outcome))))
    return None if had_both and on_purpose else row.outcome


def _was_filed_again(folder: Path) -> bool:
    with contextlib.suppress(FileNotFoundError, ValueError, TypeError, KeyError):
        return json.loads((folder / DEPOSIT_FILE).read_bytes())["again"] is True
    return False


def _discard(folder: Path) -> None:
    """All that it holds is back in place. It is hidden first, so that no half of it is seen."""
    hidden = durable.scratch(folder.parent, folder.name)
    durable.discard(hidden)
    if folder.exists():
        os.rename(folder, hidden)
        durable.sync_folder(folder.parent)
        durable.discard(hidden)
