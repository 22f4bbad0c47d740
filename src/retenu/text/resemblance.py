"""Whether two texts resemble each other, by the runs of five words that they share."""

import heapq
import zlib
from collections.abc import Iterator

from retenu.text.word_diff import visible_lines, words

_WORDS_IN_A_RUN = 5
_MIN_SHARED_FRACTION = 0.5
_ANCHORS_PER_TEXT = 12


def resemble(one: str, other: str) -> bool:
    ours, theirs = ({hash(run) for run in _runs(text)} for text in (one, other))
    return len(ours & theirs) >= _MIN_SHARED_FRACTION * max(len(ours), len(theirs))


def anchors(text: str) -> list[int]:
    """The smallest hashes of the text's runs (MinHash), by which the ledger finds similar texts.

    Changing them needs a new ledger format, so that old texts are indexed again.
    """
    return heapq.nsmallest(_ANCHORS_PER_TEXT, {zlib.crc32(run.encode()) for run in _runs(text)})


def _runs(text: str) -> Iterator[str]:
    found = words("\n".join(visible_lines(text))) or [text.strip()]
    return (
        " ".join(found[n : n + _WORDS_IN_A_RUN])
        for n in range(max(1, len(found) - _WORDS_IN_A_RUN + 1))
    )
