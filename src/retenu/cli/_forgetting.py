"""What `forget` and `restore` share."""

from collections.abc import Callable

from retenu.cli._output import warn_of_failure
from retenu.home import Home
from retenu.owner.forgetting.requests import Asked
from retenu.records.outcome import Outcome
from retenu.system.errors import Code, Failure


def ask_for_each(
    home: Home,
    typed_ids: list[str],
    find: Callable[[Home, str], Outcome],
    ask: Callable[[Home, Outcome], Asked],
    refusal: str,
) -> tuple[list[Asked], bool]:
    """Return what was asked, and whether all was. A bad id does not stop the others."""
    # All are looked up first: once a note is forgotten, its link may lead to an earlier note.
    outcomes: dict[str, Outcome] = {}
    asked, refused = [], []
    for typed in typed_ids:
        try:
            outcome = find(home, typed)
            outcomes[outcome.id] = outcome
        except Failure as failure:
            refused.append((typed, failure))
    for outcome in outcomes.values():
        try:
            asked.append(ask(home, outcome))
        except Failure as failure:
            refused.append((outcome.id, failure))
    for typed, error in refused:
        warn_of_failure(error, f"{refusal}: {typed}", advise=error.code == Code.UNKNOWN_ID)
    return asked, not refused
