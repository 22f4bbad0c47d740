"""Scores notes and their passages by the words of a query, with BM25."""

import math
from collections.abc import Sequence

from retenu.owner.recall.entry import Stems
from retenu.owner.recall.lookup import Lookup
from retenu.owner.recall.results import Score
from retenu.owner.recall.terms import Term, terms_of
from retenu.owner.recall.tokenise import phrases

_MIN_CANDIDATES = 100
_MAX_MATCHES_RANKED = 2000  # bounds the time of a query in a large memory

# BM25's usual constants: how soon repeats stop counting, and how much a long text is discounted.
_SATURATION = 1.2
_LENGTH_DISCOUNT = 0.75
# In characters of stems. They are fixed, so that notes out of scope do not change a score.
_USUAL_PASSAGE_LENGTH = 400
_USUAL_NOTE_LENGTH = 6000
_HEADING_REPEATS = 3  # a word of the title counts as this many in the text
# Added for a word among the owner's. No number of repeats in a source is worth as much.
_OWNERS_BONUS = _SATURATION + 1
_SPREAD_FLOOR = 0.3  # what a word that is in every passage still counts in choosing one
_WHOLE_NOTE_SHARE = 0.3  # the rest of a note's score is that of its best passage


def word_scores(lookup: Lookup, query: str, limit: int, *, close: bool) -> dict[str, Score]:
    """By note id. The exact matches come first, in their final order."""
    exact = lookup.with_all_phrases(phrases(query), limit)
    terms = terms_of(query, lookup)
    candidates = _candidates(lookup, terms, limit) if close and len(exact) < limit else []
    total = lookup.count_notes() if terms else 0
    weights = [term.weight * _rarity(term.notes, total) for term in terms]
    exact_ids = set(exact)
    return {
        id: _score(lookup.stems_in(id), terms, weights, id in exact_ids)
        for id in dict.fromkeys(exact + candidates)
    }


def _candidates(lookup: Lookup, terms: list[Term], limit: int) -> list[str]:
    """The notes that are worth scoring in full, found by the rarest terms."""
    stems: set[str] = set()
    matches = 0
    for term in sorted(terms, key=lambda term: term.notes):
        if matches >= limit and matches + term.notes > _MAX_MATCHES_RANKED:
            break
        stems |= term.stems
        matches += term.notes
    wanted = max(2 * limit, _MIN_CANDIDATES)
    return lookup.with_any_stem(stems, wanted, _MAX_MATCHES_RANKED) if stems else []


def _score(stems: Stems, terms: list[Term], weights: list[float], is_exact: bool) -> Score:
    whole = stems.joined()
    note = bonus = 0.0
    with_heading = [0.0] * len(stems.passages)
    passages: dict[int, float] = {}
    matched: set[str] = set()
    for term, weight in zip(terms, weights, strict=True):
        keys = [key for stem in term.stems if (key := f" {stem} ") in whole]
        if not keys:
            continue
        matched.update(map(str.strip, keys))
        if _count(keys, stems.owners):
            bonus += weight * _OWNERS_BONUS
        in_heading = _count(keys, stems.heading)
        in_note = _count(keys, whole) + (_HEADING_REPEATS - 1) * in_heading
        note += weight * _frequency(in_note, len(whole) / _USUAL_NOTE_LENGTH)
        counts = [_count(keys, passage) for passage in stems.passages]
        # A word that is all over the note does not tell which of its passages answers.
        spread = sum(map(bool, counts))
        local_rarity = _rarity(spread, len(counts)) / _rarity(1, len(counts)) if spread else 0
        passage_weight = weight * (_SPREAD_FLOOR + (1 - _SPREAD_FLOOR) * local_rarity)
        for number, count in enumerate(counts):
            if count or in_heading:
                # A passage is never favoured for being short: that one is often just a heading.
                length = max(1, len(stems.passages[number]) / _USUAL_PASSAGE_LENGTH)
                with_heading[number] += weight * _frequency(count + in_heading, length)
                if count:
                    score = passage_weight * _frequency(count, length)
                    passages[number] = passages.get(number, 0) + score
    best_passage = max(with_heading, default=0)
    combined = _WHOLE_NOTE_SHARE * note + (1 - _WHOLE_NOTE_SHARE) * best_passage
    return Score(combined + bonus, passages, is_exact, frozenset(matched))


def _count(keys: Sequence[str], text: str) -> int:
    return sum(map(text.count, keys))


def _rarity(having: int, total: int) -> float:
    return math.log(1 + (total - having + 0.5) / (having + 0.5))


def _frequency(count: int, relative_length: float) -> float:
    discount = 1 - _LENGTH_DISCOUNT + _LENGTH_DISCOUNT * relative_length
    return count * (_SATURATION + 1) / (count + _SATURATION * discount)
