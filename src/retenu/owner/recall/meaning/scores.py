"""Adds meaning to the scores by words. The figures were tuned for the default model.

Scores are added, not ranks: across languages, a stray word match ranks as high as a real one.
"""

import math

from retenu.owner.recall.meaning.similarity import Meaning
from retenu.owner.recall.results import Score
from retenu.owner.recall.scope import Scope

# What a point of BM25 is worth in cosine. Within one note, words tell more.
_WORDS_IN_NOTE_SCORE = 0.004
_WORDS_IN_PASSAGE_SCORE = 0.015
# The best of many passages is high by chance. This much comes off for each e-fold in their number,
# up to the length of a long article, so that a book can still be found.
_CHANCE_PER_LOG_LENGTH = 0.02
_LONG_NOTE_PASSAGES = 40
# A note that shares no word with the query must come this close to it,
_LEAST_COSINE = 0.65
# and not this far behind the nearest note.
_MAX_BEHIND_NEAREST = 0.1


def with_meaning(
    meaning: Meaning, by_words: dict[str, Score], query: str, scope: Scope
) -> dict[str, Score]:
    """The notes found by words keep their order in the result. Raises Unavailable."""
    cosines, with_gibberish = meaning.compare(query, scope, by_words)
    nearest = max(map(max, cosines.values()), default=0)
    # Gibberish is fairly near to every text. The more a query resembles it, the higher the bar.
    bar = max(_LEAST_COSINE, (_LEAST_COSINE + with_gibberish) / 2, nearest - _MAX_BEHIND_NEAREST)
    found = by_words | {
        id: Score(0, {})
        for id, values in cosines.items()
        if id not in by_words and max(values) >= bar
    }
    # A note that was filed a moment ago may have no vectors yet.
    return {id: _add(score, cosines.get(id, [_LEAST_COSINE])) for id, score in found.items()}


def _add(words: Score, cosines: list[float]) -> Score:
    chance = _CHANCE_PER_LOG_LENGTH * math.log(min(len(cosines), _LONG_NOTE_PASSAGES))
    passages = {
        number: cosine + _WORDS_IN_PASSAGE_SCORE * words.passages.get(number, 0)
        for number, cosine in enumerate(cosines[1:])
    }
    note = max(cosines) - chance + _WORDS_IN_NOTE_SCORE * words.note
    return Score(note, passages or words.passages, words.is_exact, words.stems)
