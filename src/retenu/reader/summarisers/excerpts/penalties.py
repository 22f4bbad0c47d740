"""What keeps a sentence from standing alone. A flaw of 1 sinks the best sentence of a text."""

import re

from retenu.reader.language import COMMON_WORDS
from retenu.reader.summarisers.excerpts import phrases

FINISHED = re.compile(r"[.!?…。！？।؟][\s\"'”’»)\]」\d\[]{0,8}$")
_SYMBOL = re.compile(r"[\d=<>|{}\[\]()/\\_@+*^#©\u0370-\u03ff\u2190-\u22ff]")
# A heading or a page's header that ran into the sentence after it.
_GLUED = re.compile(r" (?<=[a-zé\d] )(?:The|This|We|In|Our|Nous|Dans|Les|Une|Cette|L['’]) ?[a-zé]")
_OTHER_LANGUAGE = {"en": "fr", "fr": "en"}


def of_form(text: str, words: list[str], terms: int, punctuated: bool) -> float:
    """`punctuated` is false where no sentence has a capital or a full stop, as in captions."""
    unbalanced = text.count('"') % 2 or any(
        text.count(a) != text.count(b) for a, b in ("«»", "“”", "()")
    )
    too_short = 0.1 * max(0, 8 - len(words))
    too_long = 0.015 * max(0, len(words) - 38)
    formula = 4 * max(0, len(_SYMBOL.findall(text)) / len(text) - 0.04)
    list_of_names = 2 * max(0, terms / (len(words) or 1) - 0.7)
    return (
        too_short
        + too_long
        + formula
        + list_of_names
        + 0.4 * (punctuated and not FINISHED.search(text[-12:]))
        + 0.4 * (punctuated and phrases.SPEAKER.sub("", text)[:1].islower())
        + 0.4 * ("?" in text[-3:])
        + 0.4 * unbalanced
        + 0.2 * text.startswith(('"', "“", "«"))
        + 0.4 * bool(_GLUED.search(text))
    )


def of_wording(folded: str, words: list[str], lang: str | None) -> float:
    return (
        0.06 * sum(map(phrases.HESITATIONS.__contains__, words))
        + 0.3 * bool(phrases.POINTS_ELSEWHERE.search(folded))
        + 0.3 * bool(phrases.SOUND_LABEL.search(folded))
        + 0.8 * bool(phrases.BOILERPLATE.search(folded))
        + 0.5 * _is_foreign(words, lang or "")
    )


def leaning_back(folded: str) -> float:
    """How much the sentence needs the one before it. "This paper…" needs none."""
    dangles = phrases.DANGLING.match(folded) and not phrases.PURPOSE.match(folded)
    return 0.3 * bool(dangles) + 0.1 * bool(phrases.ADDS_TO.search(folded))


def _is_foreign(words: list[str], lang: str) -> bool:
    """Such as the English abstract of a French paper."""
    if lang not in _OTHER_LANGUAGE:
        return False
    own, other = (COMMON_WORDS[code].intersection(words) for code in (lang, _OTHER_LANGUAGE[lang]))
    return len(other) > len(own) + 2
