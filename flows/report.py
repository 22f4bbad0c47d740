"""What Prefect shows of a run: its final state, and its artifact."""

from collections import Counter

from prefect.artifacts import create_markdown_artifact
from prefect.client.schemas.objects import State
from prefect.states import Completed, Failed

from retenu.home import Home
from retenu.spool.backlog import Backlog
from retenu.spool.change_requests import list_changes
from retenu.spool.drain.lane import Lane, Result
from retenu.spool.inbox import Inbox
from retenu.spool.result_kinds import ResultKind
from retenu.system.invocation import runnable
from retenu.tasks.redact import first_lines, label, redacted

_MAX_ROWS = 100


def failure_line(result: Result) -> str:
    return f"{label(result.id, result.name)} is {result.kind}. {redacted(result.detail)}"


def final_state(results: list[Result], held: list[Result]) -> State[None]:
    """Failed if the last try of any deposit failed, even if that failure was already alerted."""
    last_tries = {result.id: result for result in results}.values()
    failures = [failure_line(result) for result in last_tries if result.failed]
    lines = [first_lines(failures) or _counts(results)]
    if held:
        lines.append(runnable("Not tried, until `retenu retry ID`:"))
        lines.append(first_lines([failure_line(result) for result in held]))
    message = "\n".join(lines)
    return Failed(message=message) if failures else Completed(message=message)


def still_held(lane: Lane, results: list[Result]) -> list[Result]:
    """The side's held deposits that this run did not try."""
    tried = {result.id for result in results}
    records = lane.failures.read()
    held = {id: record for id, record in records.items() if record.held and id not in tried}
    if not held:
        return []
    home = Home.of(lane.settings)
    deposits = Backlog.read(home, Inbox(home.inbox), lane.failures).scan.deposits
    names = {deposit.id: deposit.name for deposit in deposits}
    names |= {change.id: change.name for change in list_changes(home.changes)}
    return [
        Result(id, names.get(id, "card"), ResultKind.HELD, f"{record.code}: {record.message}")
        for id, record in held.items()
    ]


def publish_table(lane: Lane, results: list[Result]) -> None:
    """The Artifacts page lists only artifacts with a key, and each run adds a version to it."""
    if results:
        create_markdown_artifact(_table(results), f"{lane.name}-results", _counts(results))


def _counts(results: list[Result]) -> str:
    counts = Counter(result.kind for result in results)
    return ", ".join(f"{count} {kind}" for kind, count in counts.items()) or "Nothing was due."


def _table(results: list[Result]) -> str:
    rows = ["| Deposit | Id | Result | Why |", "|---|---|---|---|"]
    for result in sorted(results, key=lambda result: not result.failed)[:_MAX_ROWS]:
        # A note's path is made of its title, which is content.
        why = (
            result.detail
            if result.failed or result.kind in (ResultKind.SKIPPED, ResultKind.DEFERRED)
            else ""
        )
        cells = (
            _as_code(redacted(result.name, 100)),
            result.id,
            result.kind,
            _as_code(redacted(why)),
        )
        rows.append(f"| {' | '.join(cells)} |")
    more = f"\n\nAnd {len(results) - _MAX_ROWS} more." if results[_MAX_ROWS:] else ""
    return "\n".join(rows) + more


def _as_code(text: str) -> str:
    """The UI makes a link of any address outside a code span, escaped or not."""
    return f"`{text.replace('|', '¦')}`" if text else ""
