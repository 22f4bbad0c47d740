"""The body of both flows: drain a lane, and tell Prefect what happened."""

import contextlib
import functools
import sys
from collections.abc import Callable

from prefect.client.schemas.objects import State
from prefect.context import FlowRunContext
from prefect.states import Completed, Failed

from retenu.flows import report
from retenu.flows.alert_event import send_alert
from retenu.flows.pending_alerts import PendingAlerts, pending_file
from retenu.flows.run_log import RunLog, remove_old_logs
from retenu.spool.drain.lane import Job, Lane, Result
from retenu.spool.drain.loop import drain
from retenu.spool.drain.retries import StageRunner
from retenu.spool.drain.writer_lock import Busy
from retenu.spool.reschedule import make_due
from retenu.system.errors import ADVICE, as_failure
from retenu.system.invocation import runnable
from retenu.system.text import one_line
from retenu.tasks.redact import label, redacted, run_name
from retenu.tasks.stage_task import Tasks, stage_runner_for


def run_lane(
    make_lane: Callable[[], Lane], tasks: Tasks, *, by_hand: bool, shares_lock: bool = False
) -> State[None]:
    context = FlowRunContext.get()
    assert context
    try:
        return _drain(context, make_lane(), tasks, by_hand, shares_lock)
    except Busy:
        return Completed(
            name="TurnedAway", message="Another run holds the lock, and will do the work."
        )
    except Exception as error:  # the whole side is stopped, not one deposit
        failure = as_failure(error)
        line = f"{redacted(str(failure))}. {runnable(ADVICE.get(failure.code, ''))}".strip()
        _print_line(f"stopped   {runnable(one_line(str(failure)))}")
        send_alert(context, [line])
        return Failed(message=line)


def _drain(
    context: FlowRunContext, lane: Lane, tasks: Tasks, by_hand: bool, shares_lock: bool
) -> State[None]:
    assert context.flow_run
    log = RunLog(lane.lock.parent, context.flow_run.id)
    if tried_before := log.deposits():  # Retry in the UI starts the same run again
        make_due(lane.failures, tried_before)

    def start(job: Job) -> StageRunner:
        log.add(job)
        return stage_runner_for(tasks, job)

    results: list[Result] = []
    try:
        with PendingAlerts(pending_file(lane), functools.partial(send_alert, context)) as alerts:
            for result in drain(
                lane, by_hand=by_hand, stage_runner_for=start, shares_lock=shares_lock
            ):
                results.append(result)
                if result.is_new_failure:
                    alerts.add(report.failure_line(result))
                if not result.is_routine:
                    detail = runnable(one_line(result.detail))
                    _print_line(f"{result.kind:9} {one_line(result.name)}: {detail}")
    finally:
        report.publish_table(lane, results)
    if by_hand and results and not tried_before:
        _add_deposits_to_name(context, results)
    held = report.still_held(lane, results) if by_hand or tried_before else []
    state = report.final_state(results, held)
    if state.is_completed():
        log.remove()
    remove_old_logs(lane.lock.parent)
    return state


def _add_deposits_to_name(context: FlowRunContext, results: list[Result]) -> None:
    """A run by hand was named before its deposits were known."""
    assert context.flow_run
    labels = list(dict.fromkeys(label(result.id, result.name) for result in results))
    name = f"{context.flow_run.name}: {run_name(labels)}"
    context.client.update_flow_run(context.flow_run.id, name=name)


def _print_line(line: str) -> None:
    with contextlib.suppress(OSError):  # standard output may be closed
        sys.stdout.write(line + "\n")
