"""Choose tags: the nouns that the title and the text repeat, each in its usual phrase."""

import math
import re
from collections import Counter, defaultdict
from dataclasses import dataclass

from retenu.reader.summarisers.excerpts.phrases import SPEAKER
from retenu.reader.summarisers.sentences import Sentence
from retenu.reader.summarisers.stop_words import (
    BEFORE_NOUN,
    UNSPACED,
    singular,
    stop_words,
    word_set,
)
from retenu.spool.card import Document
from retenu.text.markdown import FORMULA

_MAX_TAGS = 5
_MAX_CANDIDATES = 30
_MAX_TAG_LENGTH = 40
_MAX_TAG_WORDS = 4
_SHORT_TEXT = 150  # tokens; in a longer text, a word that occurs once is not the subject

# A word's score.
_FREQUENCY_EXPONENT = 0.7  # under 1, so that frequency alone does not decide
_EARLY_BONUS, _EARLY_HALVED_AT = 2, 60  # a text names its subject in its first tokens
_IN_TITLE = 2  # the title names the subject
_PROPER_NAME = 1.2  # a name makes a more specific tag than a common noun
_NEVER_SEEN_AS_NOUN = 0.3  # with no article or preposition before it, it may be a verb
_MIN_USES_IF_NEVER_NOUN = 3

# The share of a word's occurrences that must be in a phrase for the tag to be that phrase.
_NAME_SHARE = 0.3  # low, since a name is given in full once and in part from then on
_PHRASE_SHARE = 0.4
_JOINED_PHRASE_SHARE = 0.6  # high, since "of" also joins words that form no set phrase

# A token is a word, or a punctuation mark that no phrase may cross.
_TOKEN = re.compile(r"\w+(?:-\w+)*|[^\w\s'’]")
_WORD = re.compile(r"[^\W\d]+")
_URL = re.compile(r"https?://\S+")
_TEX = re.compile(rf"\\[A-Za-z]+|{FORMULA.pattern}")
_COMPANY_SUFFIXES = word_set("inc ltd llc corp co plc gmbh sarl")
# Frequent in any text, and the subject of none.
_TOO_GENERAL = word_set("""
    guy guys stuff folks man woman person bit course fact case part point place end side example
    number kind type idea reason result problem question issue version article post page paper
    section chapter step help inside outside month hour minute today tonight world life work
    cnn afp reuters ap photo image video
    gens type mec monsieur madame personne personnes point question problème version article page
    chapitre étape fait monde temps moment place sorte manière résultat résultats minutes
""")
_JOINERS = frozenset({"de", "du", "of"})
_PADDING = ["."] * 2  # lets a phrase look two tokens past either end of the text


@dataclass(frozen=True)
class _Text:
    """The tokens as written, in lower case, and as keys to compare by.

    The key is empty for a token that cannot begin or end a tag, such as a stop word.
    """

    tokens: list[str]
    lower: list[str]
    keys: list[str]
    title_end: int

    def is_name(self, index: int) -> bool:
        return index >= self.title_end and self.tokens[index][0].isupper()


def choose_tags(document: Document, sentences: list[Sentence]) -> tuple[str, ...]:
    text = _tokenise(document, sentences)
    positions: dict[str, list[int]] = defaultdict(list)
    for index, key in enumerate(text.keys):
        if key:
            positions[key].append(index)
    is_short = len(text.tokens) <= _SHORT_TEXT
    scores = {
        key: score
        for key, found in positions.items()
        if (len(found) > 1 or is_short or found[0] < text.title_end)
        and (score := _score(text, found))
    }
    tags: list[str] = []
    used: set[str] = set()
    for key in sorted(scores, key=lambda key: -scores[key])[:_MAX_CANDIDATES]:
        if len(tags) == _MAX_TAGS:
            break
        if key in used or _completes_a_name(text, positions[key], used):
            continue
        starts, length = _usual_phrase(text, positions[key], used)
        tag = Counter(" ".join(text.lower[index : index + length]) for index in starts).most_common(
            1
        )[0][0]
        if len(tag) <= _MAX_TAG_LENGTH and not {tag, singular(tag)} & _TOO_GENERAL:
            tags.append(tag)
            used.update(text.keys[starts[0] : starts[0] + length])
    return tuple(tags)


def _tokenise(document: Document, sentences: list[Sentence]) -> _Text:
    stop = stop_words(document.lang)
    title = _PADDING + _TOKEN.findall(document.title) + _PADDING
    lines = " .\n".join(sentence.text for sentence in sentences if not _is_byline(sentence.text))
    body = _URL.sub(".", SPEAKER.sub("", lines))
    if "$" in body or "\\" in body:
        body = _TEX.sub(".", body)
    tokens = title + _TOKEN.findall(body) + _PADDING
    lower = list(map(str.lower, tokens))
    keys = {
        word: singular(word)
        for word in set(lower) - stop - _COMPANY_SUFFIXES
        if len(word) > 1 and word[0].isalpha() and "_" not in word and not UNSPACED.search(word)
    }
    return _Text(tokens, lower, [keys.get(word, "") for word in lower], len(title))


def _is_byline(text: str) -> bool:
    """Detect a list of authors, whose early, capitalised names would otherwise become tags."""
    if text.count(",") < 3:
        return False
    words = _WORD.findall(text)
    return sum(word[0].isupper() for word in words) > 0.85 * len(words) > 6


def _score(text: _Text, positions: list[int]) -> float:
    first = positions[0]
    if len(text.tokens[first]) < 3 and not text.tokens[first].isupper():
        return 0
    as_noun = sum(text.lower[index - 1] in BEFORE_NOUN for index in positions)
    as_name = sum(text.is_name(index) and text.tokens[index - 1] != "." for index in positions)
    score = math.pow(len(positions), _FREQUENCY_EXPONENT) * (
        1 + _EARLY_BONUS / (1 + first / _EARLY_HALVED_AT)
    )
    if first < text.title_end:
        score *= _IN_TITLE
    if 2 * as_name >= len(positions):
        return _PROPER_NAME * score
    if not as_noun and len(positions) < _MIN_USES_IF_NEVER_NOUN:
        return 0
    return score * min(1, _NEVER_SEEN_AS_NOUN + as_noun / len(positions))


def _completes_a_name(text: _Text, positions: list[int], used: set[str]) -> bool:
    """Whether the word mostly precedes a name that is already a tag, as a first name does."""
    before_it = sum(text.keys[index + 1] in used and text.is_name(index + 1) for index in positions)
    return 2 * before_it >= len(positions)


def _usual_phrase(text: _Text, starts: list[int], used: set[str]) -> tuple[list[int], int]:
    """Extend a word to the phrase that it usually occurs in.

    Return the positions where that phrase starts, and its length.
    """
    length = 1
    while length < _MAX_TAG_WORDS:
        longer: dict[tuple[int, int, str], list[int]] = defaultdict(list)
        for start in starts:
            for edge, direction in ((start, -1), (start + length - 1, 1)):
                step = 2 if text.lower[edge + direction] in _JOINERS else 1
                key = text.keys[edge + direction * step]
                if key and key not in used:
                    longer[direction, step, key].append(min(start, start + direction * step))
        usual = [
            (found, length + step)
            for (_, step, _), found in longer.items()
            if _is_usual(text, found, length + step, len(starts), joined=step > 1)
        ]
        if not usual:
            break
        starts, length = max(usual, key=lambda phrase: len(phrase[0]))
    return starts, length


def _is_usual(text: _Text, starts: list[int], length: int, total: int, joined: bool) -> bool:
    share = len(starts) / total
    is_name = any(text.is_name(index) and text.is_name(index + length - 1) for index in starts)
    if is_name and not joined and length < _MAX_TAG_WORDS:
        return share >= _NAME_SHARE
    return len(starts) > 1 and share >= (_JOINED_PHRASE_SHARE if joined else _PHRASE_SHARE)
