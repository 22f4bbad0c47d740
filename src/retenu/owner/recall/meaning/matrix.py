"""All the vectors in memory, and the notes that are nearest to a query or to another note."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Mask = NDArray[np.bool_]

# Beyond this many vectors, a first pass on their signs alone picks those to compare exactly.
_MAX_COMPARED = 2000
_MAX_NEAREST = 100


class Matrix:
    """Notes are known by their position. Each has a vector for the whole, then its passages'."""

    def __init__(self, notes: list[bytes], dimensions: int) -> None:
        self._rows = np.frombuffer(b"".join(notes), np.int8).reshape(-1, dimensions)
        self._counts = np.array([len(vectors) // dimensions for vectors in notes])
        self._starts = np.cumsum(self._counts) - self._counts
        self._note_of_row = np.repeat(np.arange(len(notes)), self._counts)
        # All vectors lean the same way, so signs tell more once the typical one is taken off.
        sample = self._rows[:: 1 + len(self._rows) // _MAX_COMPARED]
        self._centre = np.median(sample, axis=0).astype(np.int8)
        self._signs = np.ascontiguousarray(self._sign_words(self._rows).T)

    def nearest(self, query: bytes, allowed: Mask) -> list[int]:
        """The allowed notes with the vectors that are nearest to the query's, the best first."""
        rows = np.flatnonzero(np.repeat(allowed, self._counts))
        if len(rows) > _MAX_COMPARED:
            distances = np.zeros(len(self._rows), np.uint16)
            wanted = self._sign_words(np.frombuffer(query, np.int8)[None])[0]
            for column, word in zip(self._signs, wanted, strict=True):
                distances += np.bitwise_count(column ^ word)
            rows = rows[np.argpartition(distances[rows], _MAX_COMPARED)[:_MAX_COMPARED]]
        best_rows = rows[np.argsort(-_cosines(self._rows[rows], query))]
        return list(dict.fromkeys(self._note_of_row[best_rows].tolist()))[:_MAX_NEAREST]

    def cosines(self, query: bytes, notes: Iterable[int]) -> dict[int, list[float]]:
        return {note: _cosines(self._vectors(note), query).tolist() for note in notes}

    def similar(self, note: int, allowed: Mask, least: float) -> list[int]:
        """The other allowed notes whose cosine with this one is at least `least`, best first."""
        others = np.flatnonzero(allowed)
        whole = self._vectors(note)[0].tobytes()
        cosines = _cosines(self._rows[self._starts[others]], whole)
        order = np.argsort(-cosines)[: np.count_nonzero(cosines >= least)]
        return [other for other in others[order].tolist() if other != note]

    def _vectors(self, note: int) -> NDArray[np.int8]:
        return self._rows[self._starts[note] : self._starts[note] + self._counts[note]]

    def _sign_words(self, rows: NDArray[np.int8]) -> NDArray[np.uint64]:
        packed = np.packbits(rows > self._centre, axis=1)
        return np.pad(packed, ((0, 0), (0, -packed.shape[1] % 8))).view(np.uint64)


def cosine_with_mean(vector: bytes, others: bytes) -> float:
    mean = np.frombuffer(others, np.int8).reshape(-1, len(vector)).mean(axis=0)
    return float(_cosines(np.rint(mean).astype(np.int8)[None], vector)[0])


def _cosines(rows: NDArray[np.int8], query: bytes) -> Floats:
    vectors, wanted = rows.astype(np.float32), np.frombuffer(query, np.int8).astype(np.float32)
    # einsum stays in this thread, where BLAS would wake one for each core.
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors) * np.einsum("i,i", wanted, wanted))
    cosines: Floats = np.einsum("ij,j->i", vectors, wanted) / np.maximum(lengths, 1)
    return cosines
