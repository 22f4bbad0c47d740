"""Snowball stems, in French for a French note and in English for any other."""

from functools import lru_cache

import Stemmer  # type: ignore[import-not-found]

from retenu.owner.recall.tokenise import folded, words

# Words that say nothing of a subject. Those that do in the other language (car, son, thé) are kept.
_FUNCTION_WORDS = """
    a about after all also am an and any are as at be been being but by can could did do does for
    from had has have he her him his how i if in into is it its many me much my no not of on or our
    s she so some such t than that the their them then there these they this those to us was we were
    what when where which who whom whose why will with would you your
    à au aux avec c ce ces cet cette combien comme comment d dans de des donc dont du elle elles en
    est et étaient était été être eu fut il ils j je l la le les leur leurs lui m mais mes n ne nos
    notre nous ont ou où par pas pour pourquoi qu quand que quel quelle quelles quels qui quoi sa se
    ses sont sur un une vos votre vous y
"""
STOP_WORDS = frozenset(_FUNCTION_WORDS.split())


@lru_cache(maxsize=100_000)
def stem(written: str, lang: str | None) -> str:
    """The French rules need a word's accents, so they are removed only afterwards."""
    # A stemmer is cheap to make, and may not be shared between threads.
    stemmer = Stemmer.Stemmer("french" if lang == "fr" else "english", 0)
    return "".join(filter(str.isalnum, folded(stemmer.stemWord(written))))


@lru_cache(maxsize=100_000)
def spelling(written: str) -> str:
    """The word as an exact search sees it."""
    return " ".join(words(written))
