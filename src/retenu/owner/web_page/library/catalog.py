"""Every note's time, tags, kind and site, kept in memory and brought up to date from the ledger.

The search index is not used: after a `forget` it is remade, which takes minutes in a large home.
"""

from collections import defaultdict

from retenu.owner.recall.scope import deposited_at
from retenu.owner.web_page.library.selection import (
    GROUPS,
    USUAL_OFFERED,
    Entry,
    Facet,
    Selection,
    facets_of,
)
from retenu.records.history import History
from retenu.records.outcome import Outcome
from retenu.records.schema import RowState

_BATCH_SIZE = 500
_MAX_SELECTIONS = 64


class Catalog:
    """Not for several threads at once."""

    def __init__(self) -> None:
        self._clear()

    def _clear(self) -> None:
        self.entries: dict[str, Entry] = {}
        self.spellings: dict[Facet, str] = {}
        self._having: defaultdict[Facet, set[str]] = defaultdict(set)  # ids
        self._everything = Selection([])
        self._selections: dict[frozenset[Facet], Selection] = {}  # the last used comes last
        self._forgetting_version: int | None = None  # None until the ledger has been read
        self._versions_checksum = 0
        self._later_versions: dict[str, int] = {}
        self._last: tuple[int, str] | None = None  # the newest note's row number and id
        self._pending: list[int] = []  # the row numbers of filings in progress

    @property
    def version(self) -> str:
        """Differs after any change to the notes."""
        return f"{self._forgetting_version}-{self._versions_checksum}-{len(self.entries)}"

    def update(self, history: History) -> None:
        try:
            if self._can_follow(history):
                self._read_changed(history)
                self._read_new(history)
            else:
                self._read_all(history)
        except BaseException:
            self._clear()  # half an update would leave wrong counts
            raise

    def select(self, required: frozenset[Facet]) -> Selection:
        if not required:
            return self._everything
        selection = self._selections.pop(required, None)
        if not selection:
            ids = set.intersection(*(self._having.get(facet, set()) for facet in required))
            selection = Selection(self.entries[id] for id in ids)
        self._selections[required] = selection
        if len(self._selections) > _MAX_SELECTIONS:
            del self._selections[next(iter(self._selections))]
        return selection

    def _can_follow(self, history: History) -> bool:
        """False after a `forget` or a `restore`, and if the ledger was rebuilt."""
        if history.forgetting_version() != self._forgetting_version:
            return False
        if not self._last:
            return True
        rows = history.notes_from(self._last[0], 1)
        return [(number, note.id) for number, _, note in rows] == [self._last]

    def _read_all(self, history: History) -> None:
        self._clear()
        self._forgetting_version = history.forgetting_version()
        self._versions_checksum = history.versions_checksum()
        self._later_versions = history.later_versions()
        self._read_new(history)
        # The filters that are offered first have the most notes to count, so they are counted now.
        for group in GROUPS:
            for facet, _ in self._everything.commonest(group, USUAL_OFFERED):
                for further in GROUPS:
                    self.select(frozenset([facet])).commonest(further, USUAL_OFFERED)

    def _read_changed(self, history: History) -> None:
        checksum = history.versions_checksum()
        if checksum == self._versions_checksum:
            return
        versions = history.later_versions()
        for id, _ in versions.items() ^ self._later_versions.items():
            if id in self.entries and (note := history.get(id)):
                self._put(note)
        self._versions_checksum, self._later_versions = checksum, versions

    def _read_new(self, history: History) -> None:
        pending, self._pending = self._pending, []
        for number in pending:
            self._take([row for row in history.notes_from(number, 1) if row[0] == number])
        start = self._last[0] + 1 if self._last else 0
        while rows := history.notes_from(start, _BATCH_SIZE):
            self._take(rows)
            start = rows[-1][0] + 1

    def _take(self, rows: list[tuple[int, RowState, Outcome]]) -> None:
        for number, state, note in rows:
            if state is not RowState.PENDING:
                self._put(note)
                self._last = max(self._last or (0, ""), (number, note.id))
            elif number not in self._pending:
                self._pending.append(number)

    def _put(self, note: Outcome) -> None:
        if old := self.entries.get(note.id):
            for facet in old.facets:
                self._having[facet].discard(note.id)
            for selection in self._selections_with(old):
                selection.remove(old)
        spellings = facets_of(note)
        self.spellings |= spellings
        entry = self.entries[note.id] = Entry(deposited_at(note), note.id, tuple(spellings))
        for facet in entry.facets:
            self._having[facet].add(note.id)
        for selection in self._selections_with(entry):
            selection.add(entry)

    def _selections_with(self, entry: Entry) -> list[Selection]:
        kept = self._selections.items()
        return [self._everything, *(each for needs, each in kept if needs.issubset(entry.facets))]
