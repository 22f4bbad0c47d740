"""Recognise the texts whose sentences say nothing once they are picked out: stories and lists."""

import re

from retenu.reader.summarisers.excerpts import penalties
from retenu.reader.summarisers.sentences import Sentence
from retenu.reader.summarisers.stop_words import words_of
from retenu.text.markdown import LINK, plain

_MIN_STORY_SENTENCES = 40
# A report names its people and gives figures. A story says "he" and "she", in short sentences.
_PRONOUNS = frozenset({"he", "she", "his", "her", "him", "il", "elle", "lui"})
_MIN_PRONOUN_SHARE, _MAX_FIGURE_SHARE = 0.25, 0.04  # of the sentences
_MIN_DIALOGUE_SHARE = 0.15
_DIALOGUE_MARKS = ("“", '"', "«", "—", "–", "‘")
_LITERARY_PAST = re.compile(r"\w{2}(?:ait|aient|èrent)\b")
_MIN_LITERARY_PAST_SHARE = 0.4
_MAX_MEAN_WORDS = 16
_PLAIN_RUN = 5  # sentences with no figure, which show that the story has begun
_MAX_PROSE_SHARE, _MIN_LINKED_SHARE = 0.1, 0.25  # of a list's sentences; of its visible text


def is_story(sentences: list[Sentence]) -> bool:
    if len(sentences) < _MIN_STORY_SENTENCES:
        return False
    sentences = sentences[len(sentences) // 2 :]  # past a book's title page and list of works
    words = [words_of(sentence.text) for sentence in sentences]
    count = len(sentences)
    with_pronoun = sum(not _PRONOUNS.isdisjoint(each) for each in words)
    with_figure = sum(bool(re.search(r"\d", s.text)) for s in sentences)
    if (
        with_pronoun < _MIN_PRONOUN_SHARE * count
        or with_figure > _MAX_FIGURE_SHARE * count
        or sum(map(len, words)) > _MAX_MEAN_WORDS * count
    ):
        return False
    in_dialogue = sum(s.text.startswith(_DIALOGUE_MARKS) for s in sentences)
    in_the_past = sum(bool(_LITERARY_PAST.search(s.text)) for s in sentences)
    return (
        in_dialogue >= _MIN_DIALOGUE_SHARE * count
        or in_the_past >= _MIN_LITERARY_PAST_SHARE * count
    )


def from_start_of_story(sentences: list[Sentence]) -> list[Sentence]:
    """Skip the front matter, which is titles, or is thick with dates and numbers."""
    for index, first in enumerate(sentences):
        run = " ".join(sentence.text for sentence in sentences[index : index + _PLAIN_RUN])
        is_whole = penalties.has_final_mark(first.text) and not first.text[0].islower()
        if is_whole and not re.search(r"\d", run):
            return sentences[index:]
    return sentences


def link_titles(sentences: list[Sentence]) -> list[str]:
    """The titles of the links, if the text is a list of them. Otherwise it is empty."""
    prose = sum(penalties.has_final_mark(s.text) and not LINK.fullmatch(s.quote) for s in sentences)
    if prose > _MAX_PROSE_SHARE * len(sentences):
        return []
    titles = [plain(link[0]) for s in sentences for link in LINK.finditer(s.quote)]
    is_list = sum(map(len, titles)) >= _MIN_LINKED_SHARE * sum(len(s.text) for s in sentences)
    return list(dict.fromkeys(filter(None, titles))) if is_list else []
