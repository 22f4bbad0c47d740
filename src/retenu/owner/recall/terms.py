"""Turns a query into the terms of a close search, forgiving a slip or an unfinished word."""

import re
from collections.abc import Iterator
from itertools import islice
from string import ascii_lowercase
from typing import NamedTuple

from retenu.owner.recall.lookup import Lookup
from retenu.owner.recall.stems import STOP_WORDS, spelling, stem
from retenu.owner.recall.tokenise import MAX_QUERY_WORDS, folded, words, written_words

# Almost any shorter run of letters is one slip away from some word.
_CORRECTED_LENGTHS = range(5, 31)
_MIN_COMPLETED_LENGTH = 3
_MAX_COMPLETIONS = 12
_GUESS_WEIGHT = 0.7  # a corrected or completed word counts less than one that was typed
_UNLIKELY_GUESS_WEIGHT = 0.3  # the last word is a word already, but may still be unfinished

# Most notes have these parts of an address, so a search for one site would find them all.
_COMMON_ADDRESS_PARTS = re.compile(r"\bhttps?://|\bwww\.|(?<=\w)\.(?:com|org|fr|html?)\b", re.I)


class Term(NamedTuple):
    stems: frozenset[str]  # any of them counts
    notes: int  # how many have it; at least one
    weight: float


def terms_of(query: str, lookup: Lookup) -> list[Term]:
    typed = written_words(_COMMON_ADDRESS_PARTS.sub(" ", query))[:MAX_QUERY_WORDS]
    terms: dict[frozenset[str], Term] = {}

    def add(stems: set[str], weight: float) -> bool:
        notes = lookup.count_with(stems) if stems else 0
        if notes:
            terms.setdefault(frozenset(stems), Term(frozenset(stems), notes, weight))
        return notes > 0

    for word in dict.fromkeys(word for word in typed if word not in STOP_WORDS):
        # The notes tell the stem of a French word that was typed without its accents.
        stems = {stem(word, "en"), stem(word, "fr"), *lookup.stems_of([spelling(word)])} - {""}
        is_known = add(stems, 1)
        if not word.isalpha():  # a number that is nearly the same is another number
            continue
        guesses = set()
        if not is_known and len(word) in _CORRECTED_LENGTHS:
            guesses |= lookup.stems_of(words(" ".join(_one_slip_from(folded(word)))))
        if word == typed[-1] and len(word) >= _MIN_COMPLETED_LENGTH + is_known:
            guesses |= set(islice(lookup.stems_of_completions(folded(word)), _MAX_COMPLETIONS))
        add(guesses - stems, _UNLIKELY_GUESS_WEIGHT if is_known else _GUESS_WEIGHT)
    return list(terms.values())


def _one_slip_from(word: str) -> Iterator[str]:
    """With a letter dropped, swapped with the next, added or replaced."""
    for position in range(len(word) + 1):
        before, after = word[:position], word[position:]
        yield before + after[1:]
        yield before + after[1:2] + after[:1] + after[2:]
        for letter in {*ascii_lowercase, *word}:
            yield before + letter + after
            yield before + letter + after[1:]
