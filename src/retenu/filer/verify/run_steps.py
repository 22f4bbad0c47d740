"""Starts the confined steps that verify the archive and rebuild the ledger."""

import contextlib
from collections.abc import Callable

from retenu.filer import confined_steps, sandbox_rights
from retenu.filer.lane import Filer
from retenu.filer.verify.check import Finding, FindingKind
from retenu.filer.verify.rebuild_ledger import Rebuilt
from retenu.sandbox.step import call
from retenu.settings import Settings
from retenu.spool.deposit import DEPOSIT_FOLDER
from retenu.spool.drain import writer_lock
from retenu.spool.failure_records import FailureRecord, FailureRecords
from retenu.system.errors import Code


def verify(settings: Settings) -> tuple[int, list[Finding]]:
    step = sandbox_rights.verify_step(settings)
    count, findings = call(
        sandbox_rights.server(),
        step,
        confined_steps.verify,
        **sandbox_rights.settings_for_step(settings),
    )
    return int(count), [Finding(FindingKind(kind), str(message)) for kind, message in findings]


def rebuild(settings: Settings, on_wait: Callable[[], None] = lambda: None) -> Rebuilt:
    """Rebuild under the filer's lock. `on_wait` is called if a filer holds that lock."""
    filer, step = Filer(settings), sandbox_rights.verify_step(settings)
    with contextlib.ExitStack() as stack:
        try:
            lock = stack.enter_context(writer_lock.hold(filer.lock))
        except writer_lock.Busy:
            on_wait()
            lock = stack.enter_context(writer_lock.hold(filer.lock, wait=True))
        given = sandbox_rights.settings_for_step(settings)
        rebuilt = Rebuilt(
            *call(sandbox_rights.server(), step, confined_steps.rebuild, lock, **given)
        )
        _schedule_retries(filer.failures, rebuilt.unfinished)
    return rebuilt


def _schedule_retries(failures: FailureRecords, unfinished: list[str]) -> None:
    """Have the filer retry the deposits that were unfinished, or waiting for the rebuild.

    Each is recorded as an interrupted attempt, which the filer resumes even without a card.
    """
    records = failures.read()
    waiting = [id for id, record in records.items() if record.code == Code.LEDGER_DAMAGED]
    unrecorded = [id for id in unfinished if id not in records]
    for id in waiting + unrecorded:
        if DEPOSIT_FOLDER.fullmatch(f"{id}.deposit"):  # the id is used as a file name
            failures.save(
                id,
                FailureRecord(
                    running=True,
                    handled_request_at=records.get(id, FailureRecord()).handled_request_at,
                ),
            )
