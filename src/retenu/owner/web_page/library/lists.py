"""The list of notes and the results of a search, as data. All of it is shown as text."""

import contextlib
import threading
from collections.abc import Iterator, Mapping
from typing import Any

from retenu.home import Home
from retenu.owner.recall import search
from retenu.owner.recall.facets import kind_of, site_of
from retenu.owner.recall.meaning.similarity import Meaning
from retenu.owner.recall.results import Hit, Match
from retenu.owner.recall.scope import Scope
from retenu.owner.web_page.french import explain_notice
from retenu.owner.web_page.library.catalog import Catalog
from retenu.owner.web_page.library.excerpt import excerpt, marked_title
from retenu.owner.web_page.library.selection import GROUPS, Selection, entry_of, required_by
from retenu.records.history import History
from retenu.records.outcome import Outcome
from retenu.spool.result_kinds import OutcomeKind
from retenu.system.errors import Code, Failure
from retenu.system.text import one_line


class Library:
    """`offered` says how many filters of each group to return."""

    def __init__(self, home: Home, meaning: Meaning | None) -> None:
        self._home, self._meaning = home, meaning
        self._catalog, self._lock = Catalog(), threading.Lock()

    def version(self) -> str:
        with self._current() as (catalog, _):
            return catalog.version

    def notes(
        self, scope: Scope, count: int, after: str | None, offered: Mapping[str, int]
    ) -> dict[str, Any]:
        """Newest first, from the note that follows the one whose id is `after`."""
        with self._current() as (catalog, history):
            if after and after not in catalog.entries:
                raise Failure(Code.UNKNOWN_ID, "no note has this id")
            selection = catalog.select(required_by(scope))
            entries = selection.newest(count + 1, catalog.entries[after] if after else None)
            notes = (history.get(entry.id) for entry in entries[:count])
            return {
                "notes": [_row(note) for note in notes if note and note.has_own_note],
                "hasMore": len(entries) > count,
                "total": len(selection.entries),
                "filters": _filters(catalog, selection, scope, offered),
                "version": catalog.version,
            }

    def found(
        self, query: str, scope: Scope, count: int, offered: Mapping[str, int]
    ) -> dict[str, Any]:
        """The best results. A search does not count the others, so filters describe only these."""
        version = self.version()  # read first, so that a change during the search is noticed
        results = search(self._home, query, scope, count + 1, meaning=self._meaning)
        hits, has_more = results.hits[:count], len(results.hits) > count
        with self._current() as (catalog, _):
            selection = Selection(entry_of(hit.outcome) for hit in hits)
            filters = _filters(catalog, selection, scope, offered)
        return {
            "notes": [_hit_row(hit, query) for hit in hits],
            "hasMore": has_more,
            "total": None if has_more else len(hits),
            "filters": filters,
            "version": version,
            "notices": [explain_notice(notice) for notice in results.notices],
        }

    @contextlib.contextmanager
    def _current(self) -> Iterator[tuple[Catalog, History]]:
        with self._lock, History.open(self._home) as history:
            self._catalog.update(history)
            yield self._catalog, history


def _filters(
    catalog: Catalog, selection: Selection, scope: Scope, offered: Mapping[str, int]
) -> dict[str, Any]:
    required, filters = required_by(scope), {}
    for group in GROUPS:
        commonest = selection.commonest(group, offered[group])
        values = [
            {"value": catalog.spellings.get(facet, facet.key), "count": count}
            for facet, count in commonest
            if facet not in required
        ]
        filters[group] = {"values": values, "more": selection.count_facets(group) - len(commonest)}
    return filters


def _row(note: Outcome) -> dict[str, Any]:
    return {
        "id": note.id,
        "title": one_line(note.title, 200),
        "summary": one_line(note.summary, 300),
        "why": one_line(note.why, 200),
        "at": note.at,
        "kind": kind_of(note),
        "site": site_of(note),
        "tags": note.tags,
        "isRevision": note.kind == OutcomeKind.REVISION,
    }


def _hit_row(hit: Hit, query: str) -> dict[str, Any]:
    row = _row(hit.outcome)
    about_match = {"title": marked_title(row["title"], hit, query), **excerpt(hit, query)}
    return row | {"match": about_match | {"isClose": hit.match is Match.CLOSE}}
