"""The notes that pass some filters, in order, with the count of each further filter."""

import bisect
import heapq
from collections import Counter
from collections.abc import Iterable
from itertools import chain
from typing import NamedTuple

from retenu.owner.recall.facets import kind_of, site_of
from retenu.owner.recall.scope import Scope, deposited_at, tags_by_key
from retenu.records.outcome import Outcome

GROUPS = ("kind", "tag", "site")
USUAL_OFFERED = 10  # filters in each group


class Facet(NamedTuple):
    group: str
    key: str


class Entry(NamedTuple):
    at: float
    id: str
    facets: tuple[Facet, ...]


def facets_of(note: Outcome) -> dict[Facet, str]:
    """Each with its spelling. As in a search, a tag also counts for its parents."""
    tags = tags_by_key(note.tags_and_keywords)
    others = {"kind": kind_of(note).value, "site": site_of(note)}
    return {Facet("tag", key): name for key, name in tags.items()} | {
        Facet(group, value): value for group, value in others.items() if value
    }


def entry_of(note: Outcome) -> Entry:
    return Entry(deposited_at(note), note.id, tuple(facets_of(note)))


def required_by(scope: Scope) -> frozenset[Facet]:
    others = (Facet("kind", scope.kind), Facet("site", scope.site))
    tags = (Facet("tag", key) for key in scope.required_keys)
    return frozenset([*tags, *(facet for facet in others if facet.key)])


class Selection:
    def __init__(self, entries: Iterable[Entry]) -> None:
        self.entries = sorted(entries)  # oldest first
        self._counts: dict[str, dict[Facet, int]] = {group: {} for group in GROUPS}
        counts = Counter(chain.from_iterable(entry.facets for entry in self.entries))
        for facet, count in counts.items():
            self._counts[facet.group][facet] = count
        # Kept, because a large library has tens of thousands of tags to choose among.
        self._commonest: dict[str, list[Facet]] = {}

    def add(self, entry: Entry) -> None:
        bisect.insort(self.entries, entry)
        for facet in entry.facets:
            counts = self._counts[facet.group]
            counts[facet] = counts.get(facet, 0) + 1
        for group, commonest in self._commonest.items():
            rivals = {*commonest, *(facet for facet in entry.facets if facet.group == group)}
            commonest[:] = self._rank(rivals, USUAL_OFFERED)

    def remove(self, entry: Entry) -> None:
        del self.entries[bisect.bisect_left(self.entries, entry)]
        for facet in entry.facets:
            counts = self._counts[facet.group]
            counts[facet] -= 1
            if not counts[facet]:
                del counts[facet]
            if facet in self._commonest.get(facet.group, ()):
                del self._commonest[facet.group]

    def newest(self, count: int, older_than: Entry | None) -> list[Entry]:
        end = bisect.bisect_left(self.entries, older_than) if older_than else len(self.entries)
        return self.entries[max(0, end - count) : end][::-1]

    def commonest(self, group: str, count: int) -> list[tuple[Facet, int]]:
        counts = self._counts[group]
        if count > USUAL_OFFERED:
            return [(facet, counts[facet]) for facet in self._rank(counts, count)]
        if group not in self._commonest:
            self._commonest[group] = self._rank(counts, USUAL_OFFERED)
        return [(facet, counts[facet]) for facet in self._commonest[group][:count]]

    def count_facets(self, group: str) -> int:
        return len(self._counts[group])

    def _rank(self, facets: Iterable[Facet], count: int) -> list[Facet]:
        counts = self._counts
        return heapq.nsmallest(count, facets, key=lambda each: (-counts[each.group][each], each))
