"""One change request inside the filer's step. A new kind is a function and a line in the table."""

from collections.abc import Callable
from pathlib import Path

from retenu.filer.changes import late_synthesis
from retenu.filer.changes.amend import amend
from retenu.filer.filing import Filing
from retenu.filer.forgetting.forget import forget
from retenu.filer.forgetting.restore import restore
from retenu.filer.step_messages import Report
from retenu.records import scan_archive
from retenu.spool.change_requests import ChangeKind, ChangeRequest, read_change
from retenu.spool.result_kinds import OutcomeKind
from retenu.system import durable, untrusted_files

# Each must be safe to repeat: a request is removed only after its function has returned.
_CARRY_OUT: dict[ChangeKind, Callable[[Filing, ChangeRequest], Report]] = {
    ChangeKind.AMEND: amend,
    ChangeKind.FORGET: forget,
    ChangeKind.RESTORE: restore,
}


def carry_out(filing: Filing, path: Path) -> Report:
    request = read_change(path)
    if request.kind is ChangeKind.FORGET:
        late_synthesis.call_off(filing, request.note)
    report = _CARRY_OUT[request.kind](filing, request)
    if request.kind is ChangeKind.RESTORE:
        late_synthesis.stop_awaiting(filing, request.note)
    return report


def dismiss(filing: Filing, path: Path, id: str, note: str) -> Report:
    """Keep the request in its note's archive folder, so that `forget` takes it along."""
    row = filing.ledger.get(note)
    if f".{ChangeKind.AMEND}." not in path.name:  # it holds no word of the owner's
        has_begun = (filing.home.forgotten / note).exists()
        advice = f"if it had begun, `retenu forget {note}` or `retenu restore {note}` settles it"
        return Report(OutcomeKind.DISMISSED, advice if has_begun else "nothing was changed")
    if not row or not row.outcome.has_own_note:
        return Report(OutcomeKind.DISMISSED, "no note has this id, so the request is not kept")
    filing.versions.abandon(row.outcome, id)
    kept = scan_archive.folder_of(filing.home.archive, row.outcome) / f"dismissed-{id}.json"
    with untrusted_files.open_regular(path) as file:
        durable.publish(kept, file, key=id, replace=True)
    return Report(OutcomeKind.DISMISSED, f"the request is kept as {kept}")
