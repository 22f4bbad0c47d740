"""Text as search sees it: words with no accent, case, ligature or plural ending."""

import re
import unicodedata

# These scripts put no space between words: each character counts as a word.
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
_IGNORED_MARKS = "\u0300-\u036f\u00ad\u200c\u200d"  # accents, the soft hyphen, joiners
_WORD = re.compile(f"[{_UNSPACED}]|[^\\W_{_UNSPACED}]+")
_WRITTEN_WORD = re.compile(f"[{_UNSPACED}]|(?:[^\\W_{_UNSPACED}]|[{_IGNORED_MARKS}])+")
_IGNORED_MARK = re.compile(f"[{_IGNORED_MARKS}]")
_EXPONENT = re.compile("(?<=[0-9])(?=[⁰¹²³⁴-⁹])")  # 10⁶ is not 106
_PLURAL = re.compile(r"(?:s(?<=[a-z]{2}[a-rt-z]s)|x(?<=[a-z][aeo]ux))\b")
_PLAIN_SPELLING = {"œ": "oe", "æ": "ae", "ø": "o", "ł": "l", "đ": "d", "ı": "i", "ʼ": "'"}
_QUOTED_OR_NOT = re.compile(r'["“«]([^"“”«»]*)["”»]|([^\s"“”«»]+)')
_ELIDED = re.compile(r"^(?:[cdjlmnst]|qu)['’](?=\w)|(?<=\w)['’]s$", re.I)
MAX_QUERY_WORDS = 32
_CONTEXT_BEFORE = 60
_EXTRACT_LENGTH = 200


def words(text: str) -> list[str]:
    return _WORD.findall(_PLURAL.sub("", folded(text)))


def written_words(text: str) -> list[str]:
    """In lower case, but with their accents and endings."""
    text = unicodedata.normalize("NFKC", _EXPONENT.sub(" ", text)).casefold()
    return _WORD.findall(_IGNORED_MARK.sub("", text))


def folded(text: str) -> str:
    text = _IGNORED_MARK.sub("", unicodedata.normalize("NFKD", _EXPONENT.sub(" ", text)).casefold())
    for letter, plain in _PLAIN_SPELLING.items():
        text = text.replace(letter, plain)
    return text


def phrases(query: str) -> list[str]:
    """The phrases that must all be found. Quotes group words; other punctuation is ignored."""
    found, words_left = [], MAX_QUERY_WORDS
    for quoted, bare in _QUOTED_OR_NOT.findall(query):
        if phrase := words(quoted or _ELIDED.sub("", bare))[:words_left]:
            found.append(" ".join(phrase))
            words_left -= len(phrase)
    return list(dict.fromkeys(found))


def count_in(text: str, wanted: list[str]) -> int:
    normalised = f" {' '.join(words(text))} "
    return sum(f" {phrase} " in normalised for phrase in wanted)


def around(text: str, wanted: list[str]) -> str:
    """A short extract of `text`, as it is spelt, around the longest wanted phrase in it."""
    offset = _first_offset(text, wanted)
    start = 0
    if offset > _CONTEXT_BEFORE:
        earliest = offset - _CONTEXT_BEFORE
        space = text.find(" ", earliest, offset)
        start = space + 1 if space >= 0 else earliest
    extract = text[start : start + _EXTRACT_LENGTH]
    if start + _EXTRACT_LENGTH < len(text):
        # End after a whole word, if there is a space in the last 20 characters.
        extract = extract[:-20] + extract[-20:].rsplit(" ", 1)[0] + "…"
    return f"…{extract}" if start else extract


def located_words(text: str) -> list[tuple[str, int, int]]:
    """Each of the `words`, with where it starts and ends in `text`."""
    written = _WRITTEN_WORD.finditer(text)
    return [(word, *match.span()) for match in written for word in words(match[0])]


def _first_offset(text: str, wanted: list[str]) -> int:
    """Where the longest of the wanted phrases that `text` has first starts, or else 0."""
    tokens = located_words(text)
    normalised = f" {' '.join(word for word, _, _ in tokens)} "
    for phrase in sorted(wanted, key=len, reverse=True):
        position = normalised.find(f" {phrase} ")
        if position >= 0:
            words_before = normalised.count(" ", 0, position)
            return tokens[words_before][1]
    return 0
