"""Chooses a few tags: the nouns and short noun phrases that the title and the text insist on."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from retenu.reader.summarisers.sentences import Sentence
from retenu.reader.summarisers.words import BEFORE_NOUN, UNSPACED, singular, stop_words
from retenu.spool.card import Document

T = dict(half=3,title=2.0, early=1.0, phrase=1.5, name=1.2, noun=0.3, exp=0.8, once=0.5)
_MOST_TAGS = 5
_LONGEST_TAG = 40
# Words, and the signs between them that no phrase may cross.
_TOKEN = re.compile(r"\w+(?:-\w+)*|[^\w\s'’]")
_ADDRESS = re.compile(r"https?://\S+")
_SPEAKER = re.compile(r"(?:[A-Z][\w.]* ){0,2}[A-Z]\w*: ")
_JOINERS = frozenset({"de", "du", "of"})

Key = tuple[str, ...]


@dataclass(slots=True)
class _Phrase:
    first_sentence: int
    spellings: list[str] = field(default_factory=list)
    as_noun: int = 0
    as_name: int = 0
    in_title: bool = False


def choose_tags(document: Document, sentences: list[Sentence]) -> tuple[str, ...]:
    stop = stop_words(document.lang)
    phrases: dict[Key, _Phrase] = {}
    for number, text in enumerate([document.title, *(s.text for s in sentences)]):
        if number and (speaker := _SPEAKER.match(text)):
            text = text[speaker.end() :]
        for key, spelling, is_noun, is_name in _phrases(text, stop):
            phrase = phrases.get(key) or phrases.setdefault(key, _Phrase(number))
            phrase.spellings.append(spelling)
            phrase.as_noun += is_noun
            phrase.as_name += is_name and number > 0
    scores = {key: score for key, phrase in phrases.items() if (score := _score(key, phrase))}
    tags: list[str] = []
    used: set[str] = set()
    for key in sorted(scores, key=lambda key: -scores[key]):
        key = _usual_context(key, phrases, scores)
        spelling = Counter(phrases[key].spellings).most_common(1)[0][0]
        if used.isdisjoint(key) and len(spelling) <= _LONGEST_TAG and not UNSPACED.search(spelling):
            tags.append(spelling)
            used.update(set(key) - _JOINERS)
        if len(tags) == _MOST_TAGS or len(used) > 99:
            break
    return tuple(tags)


def _usual_context(key, phrases, scores):
    return key


def _phrases(text: str, stop: frozenset[str]) -> Iterator[tuple[Key, str, bool, bool]]:
    """Each run of one to three words: its key, its spelling, and if it stands as a noun or a name."""
    tokens = _TOKEN.findall(_ADDRESS.sub(".", text))
    lower = [token.lower() for token in tokens]
    keys = [
        singular(w) if len(w) > 1 and w not in stop and not w[0].isdigit() else "" for w in lower
    ]
    keys += ["", ""]
    for i, word in enumerate(lower):
        if not keys[i]:
            continue
        is_noun = i > 0 and lower[i - 1] in BEFORE_NOUN
        is_name = i > 0 and tokens[i][0].isupper()
        if len(word) > 2 or tokens[i].isupper():
            yield (keys[i],), word, is_noun, is_name
        if keys[i + 1]:
            is_name = tokens[i][0].isupper() and tokens[i + 1][0].isupper()
            yield (keys[i], keys[i + 1]), f"{word} {lower[i + 1]}", is_noun, is_name
        if keys[i + 2] and (keys[i + 1] or lower[i + 1] in _JOINERS):
            key = (keys[i], keys[i + 1] or lower[i + 1], keys[i + 2])
            yield key, " ".join(lower[i : i + 3]), is_noun, is_name and tokens[i + 2][0].isupper()


def _score(key: Key, phrase: _Phrase) -> float:
    count = len(phrase.spellings)
    in_title = phrase.first_sentence == 0
    if count == 1 and not (phrase.as_name or (len(key) == 1 and (in_title or phrase.as_noun))):
        return 0
    score = count ** T["exp"] * (1 + T["early"] / (1 + phrase.first_sentence / T["half"]))
    if in_title:
        score *= T["title"]
    if len(key) > 1:
        score *= T["phrase"]
    if 2 * phrase.as_name >= count:
        score *= T["name"]
    elif not phrase.as_noun:
        score *= T["noun"]
    return score
