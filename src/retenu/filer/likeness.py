"""Whether two texts are nearly the same: nine in ten five-word runs of each are in the other."""

import heapq
import zlib
from collections.abc import Iterator

from retenu.spool.fingerprint import words

_RUN, _SHARE, _ANCHORS = 5, 0.9, 12


def nearly_the_same(one: str, other: str) -> bool:
    ours, theirs = ({hash(run) for run in _runs(text)} for text in (one, other))
    return len(ours & theirs) >= _SHARE * max(len(ours), len(theirs))


def anchors(text: str) -> list[int]:
    """A sample of the runs that two such texts all but surely share in part: the ledger's index."""
    return heapq.nsmallest(_ANCHORS, {zlib.crc32(run.encode()) for run in _runs(text)})


def _runs(text: str) -> Iterator[str]:
    found = words(text)
    return (" ".join(found[n : n + _RUN]) for n in range(max(1, len(found) - _RUN + 1)))
