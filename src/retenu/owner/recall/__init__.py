"""Finds what was deposited: exact matches first, then close ones."""

from collections.abc import Callable
from typing import TypeVar

from retenu.home import Home
from retenu.owner.private_folder import index_folder, private_folder
from retenu.owner.recall.hits import hit_of
from retenu.owner.recall.index import NAME, Index
from retenu.owner.recall.lookup import Lookup
from retenu.owner.recall.meaning import store
from retenu.owner.recall.meaning.scores import with_meaning
from retenu.owner.recall.meaning.similarity import Meaning, NotTurnedOn, Unavailable
from retenu.owner.recall.memory import load
from retenu.owner.recall.note_places import CACHE_NAME
from retenu.owner.recall.results import Results, Score
from retenu.owner.recall.scope import EVERYTHING, Scope
from retenu.owner.recall.tokenise import phrases
from retenu.owner.recall.word_scores import word_scores
from retenu.records.history import History
from retenu.records.open_ledger import sqlite_errors_as_failures
from retenu.records.outcome import Outcome
from retenu.system.errors import Code, Failure

T = TypeVar("T")


def search(
    home: Home,
    query: str,
    scope: Scope = EVERYTHING,
    limit: int = 20,
    *,
    close: bool = True,
    meaning: Meaning | None = None,
) -> Results:
    """An empty query lists the newest notes; one with only punctuation finds nothing."""
    if not query.strip():
        newest = recent(home, scope, limit)
        return Results([hit_of(load(home, each), Score(0, {}, True), "") for each in newest])
    if not phrases(query):
        return Results([])
    scores = _ask_index(home, scope, lambda lookup: word_scores(lookup, query, limit, close=close))
    notices = []
    exact = sum(score.is_exact for score in scores.values())
    if meaning and close and exact < limit:
        try:
            scores = with_meaning(meaning, scores, query, scope)
        except NotTurnedOn as hint:
            notices += [] if exact else [str(hint)]
        except Unavailable as reason:
            notices.append(str(reason))
    outcomes = _outcomes(home, _ranked(scores)[:limit], scope)
    return Results([hit_of(load(home, each), scores[each.id], query) for each in outcomes], notices)


def recent(home: Home, scope: Scope = EVERYTHING, limit: int = 20) -> list[Outcome]:
    """The newest notes first."""
    return _outcomes(home, _ask_index(home, scope, lambda lookup: lookup.newest(limit)), scope)


def drop_index(home: Home) -> None:
    """Remove the index by words, its earlier versions and the cache of moved notes."""
    for folder in (index_folder(home), private_folder(home)):
        for path in sorted(folder.glob("search-*"), reverse=True):  # journals first
            path.unlink(missing_ok=True)


def drop_forgotten(home: Home, ids: set[str]) -> None:
    """Leave nothing of these notes in the indexes, nor in the cache of moved notes."""
    _drop_earlier_indexes(home)
    for path in private_folder(home).glob(f"{CACHE_NAME}*"):
        path.unlink(missing_ok=True)
    words = index_folder(home) / NAME
    with History.open(home) as history:
        try:
            if words.exists():
                with sqlite_errors_as_failures(words), Index.open(words) as index:
                    index.drop_forgotten(history)
            store.drop_notes(home, ids)
        except Failure as failure:
            if failure.code != Code.LEDGER_DAMAGED:
                raise
            drop_index(home)
            store.drop_store(home)


def _drop_earlier_indexes(home: Home) -> None:
    # Earlier versions kept their index in the private folder.
    for older in private_folder(home).glob("search-*.sqlite*"):
        older.unlink(missing_ok=True)
    for older in index_folder(home).glob("search-*.sqlite*"):
        if not older.name.startswith(NAME):
            older.unlink(missing_ok=True)


def _ranked(scores: dict[str, Score]) -> list[str]:
    exact = [id for id, score in scores.items() if score.is_exact]
    close = [id for id, score in scores.items() if not score.is_exact]
    return exact + sorted(close, key=lambda id: -scores[id].note)


def _outcomes(home: Home, ids: list[str], scope: Scope) -> list[Outcome]:
    """The ledger has the last word on the scope, in case the index is behind."""
    with History.open(home) as history:
        notes = (outcome for outcome in map(history.get, ids) if outcome and outcome.has_own_note)
        return list(filter(scope.allows, notes))


def _ask_index(home: Home, scope: Scope, question: Callable[[Lookup], T]) -> T:
    path = index_folder(home) / NAME
    _drop_earlier_indexes(home)

    def ask(history: History) -> T:
        with Index.open(path) as index:
            index.update(home, history)
            index.database.execute("BEGIN")  # all the queries of one search see the same notes
            return question(Lookup(index.database, scope))

    with History.open(home) as history:
        try:
            with sqlite_errors_as_failures(path):
                return ask(history)
        except Failure as failure:
            if failure.code != Code.LEDGER_DAMAGED:
                raise
        # The damage may be in the index. If a new index fails too, it is in the ledger.
        drop_index(home)
        return ask(history)
