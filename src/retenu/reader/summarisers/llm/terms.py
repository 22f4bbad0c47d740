"""The terms by which a model's point is compared with a sentence: word stems and figures."""

import re

from retenu.reader.summarisers.llm.unsourced_numbers import source_numbers
from retenu.reader.summarisers.stop_words import UNSPACED, singular, words_of

_STEM_LENGTH = 5  # short enough for "economy", "économique" and "economía" to be one term
_ENDING = re.compile(r"(?<=...)(?:ing|ed|e)$")
_DOUBLED = re.compile(r"(.)\1")
# Related languages spell the same root in these different ways.
_SPELLINGS = (("ph", "f"), ("th", "t"), ("qu", "c"), ("k", "c"), ("y", "i"))
_UNSPACED_PAIR = re.compile(f"(?=({UNSPACED.pattern}{{2}}))")


def terms(text: str, stop_words: frozenset[str]) -> set[str]:
    """A script with no spaces gives each pair of adjacent characters in place of words."""
    words = words_of(UNSPACED.sub(" ", text))
    stems = {_stem(word) for word in words if len(word) > 1 and word not in stop_words}
    return stems | source_numbers(text) | set(_UNSPACED_PAIR.findall(text))


def _stem(word: str) -> str:
    word = _ENDING.sub("", singular(word))
    for spelling, common in _SPELLINGS:
        word = word.replace(spelling, common)
    return _DOUBLED.sub(r"\1", word)[:_STEM_LENGTH]
