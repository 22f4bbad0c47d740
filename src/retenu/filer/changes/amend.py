"""Adds the owner's words to a note."""

from retenu.filer.filing import Filing
from retenu.filer.step_messages import Report
from retenu.records import scan_archive
from retenu.records.amendments import amended
from retenu.records.outcome import AppliedChange
from retenu.spool.change_requests import ChangeRequest
from retenu.spool.result_kinds import ResultKind
from retenu.system.errors import Code, Failure


def amend(filing: Filing, request: ChangeRequest) -> Report:
    row = filing.ledger.get(request.note)
    if not row or not row.outcome.has_own_note:
        raise Failure(Code.UNKNOWN_ID, f"no note has the id {request.note}")
    old = filing.versions.current(filing.resume(row))
    if not old.has_applied(request.id):
        text = scan_archive.kept_text(filing.archive.folder(old), old)
        new = amended(old, request.amendment, text)
        if new != old or old.missed_changes:
            old = filing.versions.record(new, AppliedChange(request.id, request.kind, request.at))
    if not old.has_applied(request.id):
        detail = "all of this is recorded already, and the note is still not found"
        return Report(
            ResultKind.UNCHANGED,
            detail if old.missed_changes else "the note has all of this already",
        )
    return Report(ResultKind.AMENDED, old.change_detail(request.id, filing.home.root))
