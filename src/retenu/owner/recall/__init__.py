"""Ranked search over what was deposited: the archive's copy of each note, and the kept text."""

from retenu.home import Home
from retenu.owner.private_folder import private_folder
from retenu.owner.recall.index import NAME, Index
from retenu.owner.recall.memory import load
from retenu.owner.recall.passages import Span, cut
from retenu.owner.recall.results import Hit, Match, Results
from retenu.owner.recall.scope import EVERYTHING, Scope
from retenu.owner.recall.snippets import snippet
from retenu.owner.recall.tokenise import count_in, phrases
from retenu.records.history import History
from retenu.records.open_ledger import sqlite_errors_as_failures
from retenu.records.outcome import Outcome
from retenu.system.errors import Code, Failure

_OLDER_INDEX = "search-1.sqlite"


def search(
    home: Home, query: str, scope: Scope = EVERYTHING, limit: int = 20, *, close: bool = True
) -> Results:
    """An empty query lists the newest notes; one with only punctuation finds nothing."""
    wanted = phrases(query)
    path = private_folder(home) / NAME
    if query.strip() and not wanted:
        return Results([])
    if not path.exists():
        path.with_name(_OLDER_INDEX).unlink(missing_ok=True)

    def best_ids(history: History) -> list[str]:
        with Index.open(path) as index:
            index.update(home, history)
            return index.best(wanted, scope, limit)

    with History.open(home) as history:
        try:
            with sqlite_errors_as_failures(path):
                ids = best_ids(history)
        except Failure as failure:
            if failure.code != Code.LEDGER_DAMAGED:
                raise
            # The damage may be in the index. If a new index fails too, it is in the ledger.
            drop_index(home)
            ids = best_ids(history)
        outcomes = list(filter(None, map(history.get, ids)))
    return Results([_hit(home, outcome, wanted) for outcome in outcomes])


def recent(home: Home, scope: Scope = EVERYTHING, limit: int = 20) -> list[Outcome]:
    """The newest notes first."""
    return [hit.outcome for hit in search(home, "", scope, limit).hits]


def _hit(home: Home, outcome: Outcome, wanted: list[str]) -> Hit:
    memory = load(home, outcome)
    text = memory.text
    start, end = max(
        cut(text), key=lambda span: count_in(text[slice(*span)], wanted), default=Span(0, 0)
    )
    place = memory.locator().place(start).label
    return Hit(outcome, Match.EXACT, text[start:end], place, snippet(home, outcome, wanted))


def drop_index(home: Home) -> None:
    for name in (f"{NAME}-journal", NAME):
        (private_folder(home) / name).unlink(missing_ok=True)
