"""Penalties for what keeps a sentence from being understood on its own.

They are subtracted from its score, which is about 1 for the best sentence of an ordinary text.
"""

import re
from itertools import pairwise

from retenu.reader.language import COMMON_WORDS
from retenu.reader.summarisers.excerpts import phrases

# A sentence of few words says little, and one of many is slow to read.
_MIN_WORDS, _PER_MISSING_WORD = 8, 0.1
_MAX_WORDS, _PER_EXTRA_WORD = 38, 0.015
# Prose has few digits and symbols. More of them suggest a formula, code or a citation.
_MAX_SYMBOL_SHARE, _PER_EXCESS_SYMBOL_SHARE = 0.04, 4
# Prose has stop words between its terms. A list of names or keywords has hardly any.
_MAX_TERM_SHARE, _PER_EXCESS_TERM_SHARE = 0.7, 2

_FRAGMENT = 0.4  # no final mark, no capital or an unclosed bracket: it was cut from a longer one
_QUESTION = 0.4  # it raises a point without making it
_QUOTATION = 0.2  # someone else's words, often without the speaker's name
_MERGED_HEADING = 0.4  # it would be shown with a heading stuck to its front
_REPEATS_TITLE = 0.4  # the note already shows the title
_SHORT_TITLE_LENGTH = 25  # a title this short is a topic, which good sentences name too

_PER_HESITATION = 0.06  # small, since even the best sentence of a talk has an "um" or two
_CROSS_REFERENCE = 0.6  # the note does not hold the figure or the section that it mentions
_CITATION = 0.3  # it is about other people's work
_SOUND_LABEL = 0.3  # "[applause]" is not the speaker's
_PER_STUTTER = 0.2  # "the the" marks a sentence that the speaker was still looking for
_PER_RESTART = 0.3  # so does "what if what if"
_OTHER_LANGUAGE = 0.5  # a summary should not switch languages

_CONNECTIVE = 0.1  # it began with "However", so it goes on with a point more than it makes one
_BACK_REFERENCE = 0.1  # "these results" were given in another sentence
_ADDITION = 0.1  # "also" implies an earlier point, but the sentence is still understood

_FINAL_MARK = re.compile(r"[.!?…。！？।؟][\s\"'”’»)\]」\d\[]{0,8}$")
_SYMBOL = re.compile(r"[\d=<>|{}\[\]()/\\_@+*^#©\u0370-\u03ff\u2190-\u22ff]")
# A capitalised opener in mid-sentence: a heading or a page header ran into the text after it.
_OPENER_IN_MID_SENTENCE = re.compile(
    r" (?<=[a-zé\d] )(?:The|This|We|In|Our|Nous|Dans|Les|Une|Cette|L['’]) ?[a-zé]"
)
_LIKELY_SECOND_LANGUAGE = {"en": "fr", "fr": "en"}


def has_final_mark(text: str) -> bool:
    return bool(_FINAL_MARK.search(text[-12:]))


def for_form(text: str, words: list[str], term_count: int, expects_punctuation: bool) -> float:
    """Penalise length, symbols and punctuation. Automatic captions have no punctuation at all."""
    is_unbalanced = text.count('"') % 2 or any(
        text.count(opening) != text.count(closing) for opening, closing in ("«»", "“”", "()")
    )
    symbol_share = len(_SYMBOL.findall(text)) / len(text)
    term_share = term_count / (len(words) or 1)
    return (
        _PER_MISSING_WORD * max(0, _MIN_WORDS - len(words))
        + _PER_EXTRA_WORD * max(0, len(words) - _MAX_WORDS)
        + _PER_EXCESS_SYMBOL_SHARE * max(0, symbol_share - _MAX_SYMBOL_SHARE)
        + _PER_EXCESS_TERM_SHARE * max(0, term_share - _MAX_TERM_SHARE)
        + _FRAGMENT * (expects_punctuation and not has_final_mark(text))
        + _FRAGMENT * (expects_punctuation and phrases.SPEAKER.sub("", text)[:1].islower())
        + _QUESTION * ("?" in text[-3:])
        + _FRAGMENT * is_unbalanced
        + _QUOTATION * text.startswith(('"', "“", "«"))
        + _MERGED_HEADING * bool(_OPENER_IN_MID_SENTENCE.search(text))
    )


def for_wording(folded: str, words: list[str], lang: str | None) -> float:
    return (
        _PER_HESITATION * sum(map(phrases.HESITATIONS.__contains__, words))
        + _CROSS_REFERENCE * bool(phrases.CROSS_REFERENCE.search(folded))
        + _CITATION * bool(phrases.CITATION.search(folded))
        + _SOUND_LABEL * bool(phrases.SOUND_LABEL.search(folded))
        + _PER_STUTTER * sum(map(str.__eq__, words, words[1:]))
        + _OTHER_LANGUAGE * _is_in_other_language(words, lang or "")
    )


def for_restarts(words: list[str]) -> float:
    """Penalise a spoken sentence that was abandoned and begun again."""
    fluent = [word for word in words if word not in phrases.HESITATIONS]
    pairs = list(pairwise(fluent))
    return _PER_RESTART * sum(pair in pairs[n + 2 : n + 5] for n, pair in enumerate(pairs))


def for_needing_context(words: list[str], had_connective: bool, states_purpose: bool) -> float:
    """Penalise a sentence that is understood alone, but better after the one before it."""
    points_back = not states_purpose and not phrases.BACK_REFERENCE.isdisjoint(words)
    return (
        _CONNECTIVE * had_connective
        + _BACK_REFERENCE * points_back
        + _ADDITION * (not phrases.ADDITION.isdisjoint(words))
    )


def for_repeating_title(text: str, title: str) -> float:
    return _REPEATS_TITLE * (len(title) > _SHORT_TITLE_LENGTH and title in text)


def _is_in_other_language(words: list[str], lang: str) -> bool:
    """True for a sentence of the English abstract of a French paper, for example."""
    if lang not in _LIKELY_SECOND_LANGUAGE:
        return False
    own = COMMON_WORDS[lang].intersection(words)
    other = COMMON_WORDS[_LIKELY_SECOND_LANGUAGE[lang]].intersection(words)
    return len(other) > len(own) + 2
