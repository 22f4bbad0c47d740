"""Ranked search over what was deposited: the archive's copy of each note, and the kept text."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from retenu.home import Home
from retenu.owner.private_folder import private_folder
from retenu.owner.search.index import NAME, Index
from retenu.owner.search.passages import snippet
from retenu.owner.search.tokenise import phrases
from retenu.records.history import History
from retenu.records.open_ledger import sqlite_errors_as_failures
from retenu.records.outcome import Outcome
from retenu.system.errors import Code, Failure

_OLDER_INDEX = "search-1.sqlite"


class Hit(NamedTuple):
    outcome: Outcome
    snippet: str


def search(
    home: Home,
    query: str,
    tags: Sequence[str] = (),
    since: float = 0,
    before: float = math.inf,
    limit: int = 20,
) -> list[Hit]:
    """An empty query lists the newest notes; one with only punctuation finds nothing."""
    wanted = phrases(query)
    path = private_folder(home) / NAME
    if query.strip() and not wanted:
        return []
    if not path.exists():
        path.with_name(_OLDER_INDEX).unlink(missing_ok=True)

    def best_ids(history: History) -> list[str]:
        with Index.open(path) as index:
            index.update(home, history)
            return index.best(wanted, tags, since, before, limit)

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
    return [Hit(outcome, snippet(home, outcome, wanted)) for outcome in outcomes]


def drop_index(home: Home) -> None:
    for name in (f"{NAME}-journal", NAME):
        (private_folder(home) / name).unlink(missing_ok=True)
