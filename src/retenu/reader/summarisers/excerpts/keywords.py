"""Chooses a few tags: the nouns that the title and the text insist on, in their usual phrase."""

import math
import re
from collections import Counter, defaultdict
from dataclasses import dataclass

from retenu.reader.summarisers.excerpts.phrases import SPEAKER
from retenu.reader.summarisers.sentences import Sentence
from retenu.reader.summarisers.stop_words import BEFORE_NOUN, UNSPACED, singular, stop_words
from retenu.spool.card import Document

_MOST_TAGS = 5
_MOST_TRIED = 30
_LONGEST_TAG = 40
_MOST_WORDS = 4
_OPENING = 60  # tokens
# Words, and the signs between them that no phrase may cross.
_TOKEN = re.compile(r"\w+(?:-\w+)*|[^\w\s'’]")
_ADDRESS = re.compile(r"https?://\S+")
_JOINERS = frozenset({"de", "du", "of"})
_MARGIN = ["."] * 2


@dataclass(frozen=True)
class _Text:
    """Three spellings of each token. `keys` is empty for one that no tag may begin or end with."""

    tokens: list[str]
    lower: list[str]
    keys: list[str]
    title_end: int

    def is_name(self, at: int) -> bool:
        return at >= self.title_end and self.tokens[at][0].isupper()


def choose_tags(document: Document, sentences: list[Sentence]) -> tuple[str, ...]:
    text = _tokenise(document, sentences)
    places: dict[str, list[int]] = defaultdict(list)
    for at, key in enumerate(text.keys):
        if key:
            places[key].append(at)
    scores = {key: score for key, found in places.items() if (score := _score(text, found))}
    tags: list[str] = []
    used: set[str] = set()
    for key in sorted(scores, key=lambda key: -scores[key])[:_MOST_TRIED]:
        if len(tags) == _MOST_TAGS:
            break
        if key in used or _completes_a_name(text, places[key], used):
            continue
        starts, length = _usual_phrase(text, places[key], used)
        tag = Counter(" ".join(text.lower[at : at + length]) for at in starts).most_common(1)[0][0]
        if len(tag) <= _LONGEST_TAG:
            tags.append(tag)
            used.update(text.keys[starts[0] : starts[0] + length])
    return tuple(tags)


def _tokenise(document: Document, sentences: list[Sentence]) -> _Text:
    stop = stop_words(document.lang)
    title = _MARGIN + _TOKEN.findall(document.title) + _MARGIN
    lines = " .\n".join(sentence.text for sentence in sentences if not _is_byline(sentence.text))
    body = _ADDRESS.sub(".", SPEAKER.sub("", lines))
    tokens = title + _TOKEN.findall(body) + _MARGIN
    lower = list(map(str.lower, tokens))
    keys = {
        word: singular(word)
        for word in set(lower) - stop
        if len(word) > 1 and word[0].isalpha() and "_" not in word and not UNSPACED.search(word)
    }
    return _Text(tokens, lower, [keys.get(word, "") for word in lower], len(title))


def _is_byline(text: str) -> bool:
    """A paper's authors stand first and in capitals, as its subject would."""
    words = re.findall(r"[^\W\d]+", text)
    return text.count(",") >= 3 and sum(word[0].isupper() for word in words) > 0.85 * len(words) > 6


def _score(text: _Text, places: list[int]) -> float:
    first = places[0]
    if len(text.tokens[first]) < 3 and not text.tokens[first].isupper():
        return 0
    as_noun = sum(text.lower[at - 1] in BEFORE_NOUN for at in places)
    as_name = sum(text.is_name(at) and text.tokens[at - 1] != "." for at in places)
    score = math.pow(len(places), 0.7) * (1 + 2 / (1 + first / _OPENING))
    if first < text.title_end:
        score *= 2
    if 2 * as_name >= len(places):
        return 1.2 * score
    return score * min(1, 0.3 + as_noun / len(places))


def _completes_a_name(text: _Text, places: list[int], used: set[str]) -> bool:
    """A first name says nothing more once the surname is a tag."""
    before_it = sum(text.keys[at + 1] in used and text.is_name(at + 1) for at in places)
    return 2 * before_it >= len(places)


def _usual_phrase(text: _Text, starts: list[int], used: set[str]) -> tuple[list[int], int]:
    """Grows a word into the phrase that it mostly stands in: where that starts, and its length."""
    length = 1
    while length < _MOST_WORDS:
        longer: dict[tuple[int, int, str], list[int]] = defaultdict(list)
        for start in starts:
            for edge, way in ((start, -1), (start + length - 1, 1)):
                step = 2 if text.lower[edge + way] in _JOINERS else 1
                key = text.keys[edge + way * step]
                if key and key not in used:
                    longer[way, step, key].append(min(start, start + way * step))
        usual = [
            (found, length + step)
            for (_, step, _), found in longer.items()
            if _is_usual(text, found, length + step, len(starts), joined=step > 1)
        ]
        if not usual:
            break
        starts, length = max(usual, key=lambda phrase: len(phrase[0]))
    return starts, length


def _is_usual(text: _Text, starts: list[int], length: int, among: int, joined: bool) -> bool:
    share = len(starts) / among
    is_name = any(text.is_name(at) and text.is_name(at + length - 1) for at in starts)
    if is_name and not joined and length < _MOST_WORDS:
        return share >= 0.3  # a name is given in full once, and in part from then on
    return len(starts) > 1 and share >= (0.6 if joined else 0.4)
