"""The notes and their vectors at one moment, by id and within a scope."""

from collections.abc import Iterable

import numpy as np

from retenu.owner.recall.meaning.indexer import Incomplete, Note
from retenu.owner.recall.meaning.matrix import Mask, Matrix
from retenu.owner.recall.meaning.model import Model
from retenu.owner.recall.meaning.store import Store
from retenu.owner.recall.scope import Scope
from retenu.records.outcome import Outcome

# With the default model, notes on different subjects seldom come this close.
_RELATED_COSINE = 0.71


class Snapshot:
    def __init__(self, outcomes: list[Outcome], matrix: Matrix) -> None:
        self._outcomes, self._matrix = outcomes, matrix
        self._positions = {outcome.id: position for position, outcome in enumerate(outcomes)}
        self._last_scope: tuple[Scope, Mask] | None = None

    @classmethod
    def read(cls, model: Model, notes: dict[str, Note]) -> "Snapshot":
        dimensions = model.manifest().dimensions
        with Store.open(model.home) as store:
            stored = {
                id: vectors
                for id, stamp, vectors in store.vectors()
                if id in notes and stamp == notes[id].stamp
            }
        if len(stored) < len(notes):
            raise Incomplete(len(stored), len(notes))
        return cls([notes[id].outcome for id in stored], Matrix(list(stored.values()), dimensions))

    def cosines(self, query: bytes, scope: Scope, ids: Iterable[str]) -> dict[str, list[float]]:
        given = [self._positions[id] for id in ids if id in self._positions]
        nearest = self._matrix.nearest(query, self._allowed(scope))
        cosines = self._matrix.cosines(query, dict.fromkeys([*given, *nearest]))
        return {self._outcomes[position].id: values for position, values in cosines.items()}

    def related(self, id: str, scope: Scope) -> list[Outcome]:
        position, allowed = self._positions.get(id), self._allowed(scope)
        if position is None or not allowed[position]:
            return []
        similar = self._matrix.similar(position, allowed, _RELATED_COSINE)
        return [self._outcomes[other] for other in similar]

    def _allowed(self, scope: Scope) -> Mask:
        if not self._last_scope or self._last_scope[0] != scope:
            self._last_scope = scope, np.array([scope.allows(each) for each in self._outcomes])
        return self._last_scope[1]
