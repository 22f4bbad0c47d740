"""Whether two texts resemble each other, by the runs of five words that they share."""

import functools
import heapq
import zlib
from array import array
from collections.abc import Iterator, Sequence
from itertools import islice

from retenu.text.word_diff import visible_lines, words

_WORDS_IN_A_RUN = 5
_MIN_SHARED_FRACTION = 0.5
_ANCHORS_PER_TEXT = 12
_MAX_SHORT_TEXT_LENGTH = 50_000


def resemble(one: str, other: str) -> bool:
    ours, theirs = _hashes(one), _hashes(other)
    shared = set(ours).intersection(theirs)
    return len(shared) >= _MIN_SHARED_FRACTION * max(len(ours), len(theirs))


def anchors(text: str) -> list[int]:
    """The smallest hashes of the text's runs (MinHash), by which the ledger finds similar texts.

    Changing them needs a new ledger format, so that old texts are indexed again.
    """
    return heapq.nsmallest(_ANCHORS_PER_TEXT, _hashes(text))


def _hashes(text: str) -> Sequence[int]:
    """Cached, since finding a text's words is the slowest part of filing it.

    A new text is compared with several others, which were often filed in the same batch.
    """
    is_short = len(text) <= _MAX_SHORT_TEXT_LENGTH
    return _hashes_of_short_text(text) if is_short else _hashes_of_long_text(text)


def _hash_distinct_runs(text: str) -> Sequence[int]:
    return array("I", set(map(zlib.crc32, map(str.encode, _runs(text)))))


_hashes_of_short_text = functools.lru_cache(maxsize=1_000)(_hash_distinct_runs)
_hashes_of_long_text = functools.lru_cache(maxsize=2)(_hash_distinct_runs)


def _runs(text: str) -> Iterator[str]:
    found = words("\n".join(visible_lines(text))) or [text.strip()]
    shifted = (islice(found, n, None) for n in range(min(len(found), _WORDS_IN_A_RUN)))
    return map(" ".join, zip(*shifted, strict=False))
