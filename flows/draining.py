"""The body of both flows: drain a lane, and tell Prefect what happened."""

import contextlib
import sys
from collections import Counter
from collections.abc import Callable

from prefect.artifacts import create_markdown_artifact
from prefect.client.schemas.objects import State
from prefect.states import Completed, Failed

from retenu.flows.news import News
from retenu.spool.drain import Busy, drain
from retenu.spool.lane import Lane, Result
from retenu.system.errors import ADVICE, Failure, as_failure
from retenu.system.text import one_line
from retenu.tasks.attempt import Attempt, retrier
from retenu.tasks.display import shown

_MOST_ROWS, _MOST_ALERTED = 100, 10


def drain_and_report(make: Callable[[], Lane], attempt: Attempt, by_hand: bool) -> State[None]:
    results: list[Result] = []
    news, untold = [], None
    try:
        lane = make()
        untold = News(lane)
        for result in drain(lane, by_hand=by_hand, retrier=retrier(attempt)):
            results.append(result)
            if result.news:
                untold.add(f"{shown(result.name, 100)} is {result.kind}. {shown(result.detail)}")
            if result.kind != "read":
                _tell_owner(f"{result.kind:9} {one_line(f'{result.name}: {result.detail}')}")
    except Busy:
        return Completed(name="TurnedAway", message="Another writer is at work, and will do it.")
    except (Failure, OSError) as error:  # the whole side is stopped, not one deposit
        failure = as_failure(error)
        news.append(shown(f"{failure}. {ADVICE.get(failure.code, '')}"))
        _tell_owner(f"stopped   {one_line(str(failure))}")
    if results:
        create_markdown_artifact(_table(results), description=_counts(results))
    news += untold.take() if untold else []
    if news[_MOST_ALERTED:]:
        news[_MOST_ALERTED:] = [f"And {len(news) - _MOST_ALERTED} more."]
    return Failed(message="\n".join(news)) if news else Completed(message=_counts(results))


def _tell_owner(line: str) -> None:
    with contextlib.suppress(OSError):  # nobody is listening
        sys.stdout.write(line + "\n")


def _counts(results: list[Result]) -> str:
    counts = Counter(result.kind for result in results)
    return ", ".join(f"{count} {kind}" for kind, count in counts.items()) or "Nothing was due."


def _table(results: list[Result]) -> str:
    rows = ["| Deposit | Id | Result | Why |", "|---|---|---|---|"]
    for result in sorted(results, key=lambda result: not result.failed)[:_MOST_ROWS]:
        # A note's path is made of its title, which is content.
        why = result.detail if result.failed or result.kind in ("skipped", "deferred") else ""
        cells = (_as_code(shown(result.name, 100)), result.id, result.kind, _as_code(shown(why)))
        rows.append(f"| {' | '.join(cells)} |")
    more = f"\n\nAnd {len(results) - _MOST_ROWS} more." if results[_MOST_ROWS:] else ""
    return "\n".join(rows) + more


def _as_code(text: str) -> str:
    """The UI makes a link of any address outside a code span, escaped or not."""
    return f"`{text.replace('|', '¦')}`" if text else ""
