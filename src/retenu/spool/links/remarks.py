"""Tells a title or a remark beside a link from prose that mentions it, in English and French.

Each test checks the length first, so that no pattern here ever sees a long text.
"""

import re
from collections.abc import Iterable

from retenu.spool.links.recognise_url import WEB

_LONGEST_TITLE = 160
_LONGEST_REMARK = 300
_MOST_WORDS_IN_SEVERAL_SENTENCES = 8
_MOST_WORDS_IN_A_REMINDER = 4
_SEPARATORS = "|–—-:,;→"

_PREPOSITIONS = """at|on|in|to|from|via|is|and|or|under|of|with|about|for|by|like|than|the|into
    |was|are|à|sur|dans|de|est|et|ou|chez|depuis|pour|par|vers|comme|avec|sous"""
_POINTING_WORDS = "see|here|visit|read|try|use|check|voir|ici|lire"
_NOT_A_TITLE = re.compile(
    rf"""\w{{3}}[.!?]\s+\w.*\w{{3}}[.!?,] | \w{{4}}\.\s+\w | [.,]$
      | \b(?:{_PREPOSITIONS}|{_POINTING_WORDS})\s*:?$""",
    re.X | re.I,
)
_ENDS_IN_PREPOSITION = re.compile(rf"\b(?:{_PREPOSITIONS})\s*:?$", re.X | re.I)
_ENDS_BY_POINTING = re.compile(rf"\b(?:{_POINTING_WORDS})$", re.I)
_SENTENCE_BREAK = re.compile(r"\w{3} ?[.!?]\s+\w")
_SUBJECT = re.compile(r"\b(?:(?:I|we|he|she|they|je|nous|il|elle|ils|elles)\b|j['’])", re.I)
# After a link and in lower case, these make the link a part of the sentence.
_CONTINUES_A_SENTENCE = re.compile(
    r"""(?:is|was|are|were|has|had|will|would|can|does|did|says|said|shows|showed|claims|argues
      |explains|describes|reports|gives|lists|contains|seems|went|and|or|but|which|where|who
      |est|était|sont|sera|a\s\w+é|dit|montre|affirme|explique|décrit|indique|donne|contient
      |semble|propose|présente|publie|et|ou|mais|qui|que|dont|où)(?![\w-])""",
    re.X,
)
_HASHTAG = re.compile(r"#(?!\d+\W*$|https?:)[^\s#]\S*")


def is_title(text: str) -> bool:
    return len(text) <= _LONGEST_TITLE and not WEB.search(text) and not _NOT_A_TITLE.search(text)


def is_remark(text: str) -> bool:
    """One sentence, or a few words."""
    if len(text) > _LONGEST_REMARK or WEB.search(text):
        return False
    words = split_hashtags(text)[0]
    is_brief = len(words.split()) <= _MOST_WORDS_IN_SEVERAL_SENTENCES
    return is_brief or not _SENTENCE_BREAK.search(words)


def is_remark_before(text: str) -> bool:
    """True for "To read:". False for "The figures are at", a sentence that the link completes."""
    if not is_remark(text) or _ENDS_IN_PREPOSITION.search(text):
        return False
    if _ENDS_BY_POINTING.search(text):
        return len(text.split()) <= _MOST_WORDS_IN_A_REMINDER and not _SUBJECT.search(text)
    return True


def are_remarks_around(before: str, after: str) -> bool:
    """Whether the words around a link are remarks, and not a sentence that includes it."""
    if not (is_remark_before(before) and is_remark(after)) or _CONTINUES_A_SENTENCE.match(after):
        return False
    if before and after[:1].islower():  # "We found LINK very useful."
        return not (after.endswith(".") or _SUBJECT.search(before))
    return True


def are_hashtags(text: str) -> bool:
    return all(map(_HASHTAG.fullmatch, text.split()))


def split_hashtags(text: str) -> tuple[str, list[str]]:
    """The words, without the signs that set them off from the link, and the trailing hashtags."""
    words, hashtags = text.split(), []
    while words and len(words[-1]) <= _LONGEST_TITLE and _HASHTAG.fullmatch(words[-1]):
        hashtags.append(words.pop())
    if words and not words[0].strip(_SEPARATORS + "#"):
        del words[0]
    if words and not words[-1].strip(_SEPARATORS):
        del words[-1]
    return " ".join(words).rstrip(":,"), hashtags[::-1]


def join_reasons(reasons: Iterable[str]) -> str:
    return " — ".join(dict.fromkeys(filter(None, reasons)))
