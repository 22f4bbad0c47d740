"""For a run that was cut short: updates its deposits' records, and gives its final state."""

import contextlib
from collections.abc import Callable, Collection
from uuid import UUID

from prefect.client.schemas.objects import State
from prefect.states import Cancelled, Crashed

from retenu.flows.run_log import RunLog
from retenu.home import Home
from retenu.settings import load
from retenu.spool import reschedule
from retenu.spool.failure_records import FailureRecords
from retenu.system.errors import Failure
from retenu.tasks.redact import first_lines

Mark = Callable[[FailureRecords, Collection[str]], None]


def cancelled(side: str, run_id: UUID) -> State[None]:
    cause = "Cancelled or suspended by hand. What was in progress waits for an hour, or for Retry."
    return Cancelled(message=cause + _mark_deposits(side, run_id, reschedule.mark_cancelled))


def stopped(side: str, run_id: UUID) -> State[None]:
    cause = "The service was stopped. Its work resumes at the next start."
    return Cancelled(message=cause + _mark_deposits(side, run_id, reschedule.mark_stopped))


def crashed(side: str, run_id: UUID, cause: str) -> State[None]:
    """The attempts stay counted, since a deposit may be what kills its run."""
    return Crashed(message=cause + _mark_deposits(side, run_id, None))


def _mark_deposits(side: str, run_id: UUID, mark: Mark | None) -> str:
    """Mark the deposits that were in progress, and return the lines that name them."""
    labels = []
    with contextlib.suppress(Failure, OSError):  # the sensor reports a home that cannot be used
        home = Home.of(load(side))
        records = FailureRecords(home.failures(side))
        deposits = RunLog(home.state(side), run_id).deposits()
        labels = [deposits[id] for id in reschedule.in_progress(records, deposits)]
        if mark:
            mark(records, deposits)
    return f"\nIn progress:\n{first_lines(labels)}" if labels else ""
