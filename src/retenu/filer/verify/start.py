"""Starts the confined steps that check the filer's records and remake its ledger."""

import contextlib
from collections.abc import Callable

from retenu.filer import permissions, steps
from retenu.filer.lane import Filer
from retenu.filer.verify.check import Finding
from retenu.filer.verify.rebuild import Rebuilt
from retenu.sandbox.step import call
from retenu.settings import Settings
from retenu.spool.deposit import DEPOSIT_FOLDER
from retenu.spool.drain import side_lock
from retenu.spool.failure_records import FailureRecord, FailureRecords
from retenu.system.errors import Code


def verify(settings: Settings) -> tuple[int, list[Finding]]:
    step = permissions.upkeep(settings)
    count, findings = call(
        permissions.server(), step, steps.verify, **permissions.settings_for_step(settings)
    )
    return int(count), [Finding(*map(str, finding)) for finding in findings]


def rebuild(settings: Settings, on_wait: Callable[[], None] = lambda: None) -> Rebuilt:
    filer, step = Filer(settings), permissions.upkeep(settings)
    with contextlib.ExitStack() as stack:
        try:
            lock = stack.enter_context(side_lock.hold(filer.lock))
        except side_lock.Busy:
            on_wait()
            lock = stack.enter_context(side_lock.hold(filer.lock, wait=True))
        given = permissions.settings_for_step(settings)
        done = Rebuilt(*call(permissions.server(), step, steps.rebuild, lock, **given))
        _make_due(filer.failures, done.unfinished)
    return done


def _make_due(failures: FailureRecords, unfinished: list[str]) -> None:
    """As attempts that were cut short, which the filer takes up even if they have no card."""
    records = failures.read()
    waiting = [id for id, record in records.items() if record.code == Code.LEDGER_DAMAGED]
    forgotten = [id for id in unfinished if id not in records]
    for id in waiting + forgotten:
        if DEPOSIT_FOLDER.fullmatch(f"{id}.deposit"):  # it becomes a file's name
            failures.save(
                id, FailureRecord(running=True, answered=records.get(id, FailureRecord()).answered)
            )
