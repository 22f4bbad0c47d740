"""Text as search sees it: words with no accent, case, ligature or plural ending."""

import re
import unicodedata

# These scripts put no space between words: each sign is a word, and a typed run a phrase.
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
_UNSEEN = "\u0300-\u036f\u00ad\u200c\u200d"  # accents, the soft hyphen, joiners
_WORD = re.compile(f"[{_UNSPACED}]|[^\\W_{_UNSPACED}]+")
_WRITTEN_WORD = re.compile(f"[{_UNSPACED}]|(?:[^\\W_{_UNSPACED}]|[{_UNSEEN}])+")
_DROPPED = re.compile(f"[{_UNSEEN}]")
_PLURAL = re.compile(r"(?:s(?<=[a-z]{2}[a-rt-z]s)|x(?<=[a-z][aeo]ux))\b")
_LETTERS = {"œ": "oe", "æ": "ae", "ø": "o", "ł": "l", "đ": "d", "ı": "i", "ʼ": "'"}
_QUOTED_OR_NOT = re.compile(r'["“«]([^"“”«»]*)["”»]|([^\s"“”«»]+)')
_ELIDED = re.compile(r"^(?:[cdjlmnst]|qu)['’](?=\w)|(?<=\w)['’]s$", re.I)
_MOST_WORDS = 32
_BEFORE, _LENGTH = 60, 200


def words(text: str) -> list[str]:
    text = _DROPPED.sub("", unicodedata.normalize("NFKD", text).casefold())
    for letter, plain in _LETTERS.items():
        text = text.replace(letter, plain)
    return _WORD.findall(_PLURAL.sub("", text))


def phrases(query: str) -> list[str]:
    """All that must be found. Quotes keep words together; no other sign means anything."""
    found, room = [], _MOST_WORDS
    for quoted, bare in _QUOTED_OR_NOT.findall(query):
        if phrase := words(quoted or _ELIDED.sub("", bare))[:room]:
            found.append(" ".join(phrase))
            room -= len(phrase)
    return list(dict.fromkeys(found))


def count_in(text: str, wanted: list[str]) -> int:
    seen = f" {' '.join(words(text))} "
    return sum(f" {phrase} " in seen for phrase in wanted)


def around(text: str, wanted: list[str]) -> str:
    """A short piece of `text`, as it is spelt, where the longest phrase first stands."""
    spans = [(x, match.start()) for match in _WRITTEN_WORD.finditer(text) for x in words(match[0])]
    seen = f" {' '.join(word for word, _ in spans)} "
    places = (seen.find(f" {phrase} ") for phrase in sorted(wanted, key=len, reverse=True))
    at = next((spans[seen.count(" ", 0, place)][1] for place in places if place >= 0), 0)
    start = 0 if at <= _BEFORE else text.find(" ", at - _BEFORE, at) + 1 or at - _BEFORE
    piece = text[start : start + _LENGTH]
    if start + _LENGTH < len(text):
        piece = piece[:-20] + piece[-20:].rsplit(" ", 1)[0] + "…"
    return f"…{piece}" if start else piece
