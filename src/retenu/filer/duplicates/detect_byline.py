"""Recognises a line that says only who published a page, and when, in English and French."""

import re

from retenu.text.word_diff import words

_PUBLISHING_VERB = re.compile(
    r"\W*(?:last |first |dernière )?(?:posted|published|updated|edited|modified|written|submitted"
    r"|asked|answered|publiée?|postée?|modifiée?|modification|écrit|mise? à jour)\b",
    re.I,
)
_AUTHOR = re.compile(r"\b(?:by|par)(?: [^\W\d][\w.'’-]*){1,4}", re.I)
_SECTION = re.compile(r"\b(?:in|under|dans)(?: [A-ZÀ-Ý][\w'’-]*){1,3}")
# "By Ann Lee, staff writer", but not the sentence "By Friday, bring the money."
_STARTS_WITH_AUTHOR = re.compile(r"(?i:by|par) [A-ZÀ-Ý](?!.*\b[a-zà-ÿ]+\.$)")
_LABEL_WORDS = """
    posted published updated update edited modified written submitted asked answered last first
    this article page post story has have had been was so far total on at and of the ago min minute
    minutes read reading time times share comment reply like am pm utc gmt cet cest bst est edt
    pst pdt st nd rd th t z h er
    publié publiée posté postée modifié modifiée modification écrit mis mise à jour dernière ce cet
    cette billet a été le et de lecture temps fois partager
    monday tuesday wednesday thursday friday saturday sunday mon tue wed thu fri sat sun
    lundi mardi mercredi jeudi vendredi samedi dimanche
    january february march april may june july august september october november december
    jan feb mar apr jun jul aug sep sept oct nov dec
    janvier février mars avril mai juin juillet août septembre octobre novembre décembre
"""
_LABEL_VOCABULARY = frozenset(_LABEL_WORDS.split())
_LONGEST_BYLINE = 200  # characters


def is_byline(line: str) -> bool:
    """As in "By Ann Lee" or "Updated on 3 May", but not in "Updated date: 3 May, hall 4"."""
    if len(line) > _LONGEST_BYLINE:
        return False
    if _STARTS_WITH_AUTHOR.match(line):
        return True
    return bool(_PUBLISHING_VERB.match(line)) and has_only_label_words(_SECTION.sub("", line))


def has_only_label_words(text: str) -> bool:
    """Whether it has nothing but an author, a date and words such as "posted" or "min read"."""
    remaining = words(_AUTHOR.sub("", text))
    return all(word in _LABEL_VOCABULARY or not word.isalpha() for word in remaining)
