"""Whether two texts resemble each other, by the runs of five words that they share."""

import heapq
import zlib
from collections.abc import Iterator

from retenu.text.word_diff import visible_lines, words

_RUN, _SHARE, _ANCHORS = 5, 0.5, 12


def resemble(one: str, other: str) -> bool:
    ours, theirs = ({hash(run) for run in _runs(text)} for text in (one, other))
    return len(ours & theirs) >= _SHARE * max(len(ours), len(theirs))


def anchors(text: str) -> list[int]:
    """A sample of the runs that two such texts all but surely share in part: the ledger's index.

    A change to these needs a new format of the ledger, which then indexes its texts again.
    """
    return heapq.nsmallest(_ANCHORS, {zlib.crc32(run.encode()) for run in _runs(text)})


def _runs(text: str) -> Iterator[str]:
    found = words("\n".join(visible_lines(text))) or [text.strip()]
    return (" ".join(found[n : n + _RUN]) for n in range(max(1, len(found) - _RUN + 1)))
