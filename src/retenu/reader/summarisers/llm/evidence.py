"""Find the sentences that support a model's point.

A small model cites the wrong number for about one point in three, so the number only breaks ties
and lowers the bar nearby. What counts is the share of the point's terms that a passage holds,
rare terms weighing most. This finds where a point comes from; it cannot tell that it is true.
"""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from retenu.reader.summarisers.llm.reply import Claim
from retenu.reader.summarisers.llm.terms import terms
from retenu.reader.summarisers.sentences import MAX_QUOTE_LENGTH, Sentence

_MIN_SHARE = 0.45
_MIN_SHARE_NEAR_CITED = 0.3  # lower, since the number is a second sign
_MIN_SHARED_TERMS = 2  # one word in common is a topic, not a statement
_MIN_COPIED_SHARE = 0.7  # a model copies with small changes

# A translation shares only names, figures and cognates with its source.
_MIN_TRANSLATED_SHARE, _MIN_TRANSLATED_SHARE_NEAR_CITED = 0.25, 0.15

_BONUS_BY_DISTANCE: dict[float, float] = {0: 0.08, 1: 0.04}  # from the cited sentence
_ABSENT_TERM_FREQUENCY = 3  # a term that the source lacks is often a mere rewording
_MAX_SENTENCES = 3
_EXTRA_SENTENCE_COST = 0.12  # a longer quote must hold this much more of the point


class Evidence:
    """The sentences that a model saw in one request, ready to be searched."""

    def __init__(self, text: str, sentences: Sequence[Sentence], stop_words: frozenset[str]):
        self._stop_words = stop_words
        self._terms = [terms(sentence.text, stop_words) for sentence in sentences]
        self._frequency = Counter(term for found in self._terms for term in found)
        self._passages = {
            span: set[str]().union(*self._terms[span.start : span.stop])
            for start in range(len(sentences))
            for stop in range(start + 1, min(start + _MAX_SENTENCES, len(sentences)) + 1)
            if _can_be_quoted(text, sentences[start:stop])
            for span in [range(start, stop)]
        }

    def find(self, claim: Claim, *, translated: bool) -> range | None:
        """The indexes of the consecutive sentences that support the claim, if any do."""
        stated, copied = (terms(words, self._stop_words) for words in (claim.text, claim.quote))
        if not translated:
            copied = set()  # the point's own words are better evidence than any real quote

        def distance(span: range) -> float:
            if claim.sentence is None:
                return math.inf
            return min(abs(index + 1 - claim.sentence) for index in span)

        def supports(span: range) -> bool:
            if len(copied) >= _MIN_SHARED_TERMS and self._share(copied, span) >= _MIN_COPIED_SHARE:
                return True
            near_cited = distance(span) <= 1
            needed = 1 if near_cited and len(stated) == 1 else _MIN_SHARED_TERMS
            if len(stated & self._passages[span]) < needed:
                return False
            return self._share(stated, span) >= _min_share(translated, near_cited)

        def score(span: range) -> float:
            bonus = _BONUS_BY_DISTANCE.get(distance(span), 0)
            shares = self._share(stated, span) + self._share(copied, span)
            return shares + bonus - _EXTRA_SENTENCE_COST * (len(span) - 1)

        return max(filter(supports, self._passages), key=score, default=None)

    def _share(self, wanted: set[str], span: range) -> float:
        found = sum(map(self._weight, wanted & self._passages[span]))
        return found / sum(map(self._weight, wanted)) if found else 0

    def _weight(self, term: str) -> float:
        return math.log(1 + len(self._terms) / (self._frequency[term] or _ABSENT_TERM_FREQUENCY))


def _min_share(translated: bool, near_cited: bool) -> float:
    if translated:
        return _MIN_TRANSLATED_SHARE_NEAR_CITED if near_cited else _MIN_TRANSLATED_SHARE
    return _MIN_SHARE_NEAR_CITED if near_cited else _MIN_SHARE


def _can_be_quoted(text: str, run: Sequence[Sentence]) -> bool:
    """A quote must not span the marks of a list or a table."""
    # A heading states nothing, unless it is an article's lead sentence set as one.
    if any(sentence.is_heading and not sentence.text.endswith(".") for sentence in run):
        return False
    return len(run) == 1 or (
        run[-1].end - run[0].offset <= MAX_QUOTE_LENGTH
        and not any(text[one.end : other.offset].strip() for one, other in pairwise(run))
        and not any(sentence.quote.startswith("|") for sentence in run)
    )
