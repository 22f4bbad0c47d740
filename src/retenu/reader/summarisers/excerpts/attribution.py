"""Tell the author's own words from those that the author quotes, reports or refutes."""

import re
from collections import Counter
from itertools import groupby, pairwise

from retenu.reader.summarisers.excerpts import claim_phrases, phrases
from retenu.reader.summarisers.sentences import Sentence

# A straight quotation mark opens after a space, and closes anywhere else.
_QUOTATION_MARK = re.compile(r"(?P<opens>[“«]|(?<![^\s(\[:—])\"(?=\S)|^‘)|[”»\"]|(?<=[.,!?])’")
_OPENING_MARK = re.compile(r"[“«\"‘]")
_CLOSING_MARKS = ('"', "”", "»", '".', "”.", "».")
_MAX_INTERJECTION_LENGTH = 12  # a listener's "Yeah." does not end what the speaker is saying
_MAX_REFUTED_SENTENCES = 3
_MIN_TURNS, _MIN_TURN_SHARE = 4, 0.3  # of the paragraphs, for a text to be a dialogue


def unattributed(sentences: list[Sentence]) -> set[int]:
    """The offsets of the sentences that, alone, would wrongly pass for the author's view."""
    claim_sections = {
        path
        for path in {sentence.section for sentence in sentences}
        if path and claim_phrases.CLAIM_HEADING.match(phrases.fold(path[-1]))
    }
    # Some sites set a whole article as a block quote.
    quotes_are_borrowed = 3 * sum(s.in_block_quote for s in sentences) < 2 * len(sentences)
    found: list[Sentence] = []
    previous: list[Sentence] = []
    for _, group in groupby(sentences, lambda sentence: sentence.paragraph):
        paragraph = list(group)
        first = paragraph[0]
        if (
            first.section in claim_sections
            or (first.in_block_quote and quotes_are_borrowed)
            or claim_phrases.CLAIM_LABEL.match(phrases.fold(first.text))
            or (previous and _introduces_a_quotation(previous[-1]))
        ):
            found += paragraph
        else:
            found += _inside_quotation_marks(paragraph)
        found += _reported_or_refuted(paragraph, previous)
        previous = paragraph
    return {sentence.offset for sentence in [*found, *_inside_letters(sentences)]} | _not_asserted(
        sentences
    )


def _not_asserted(sentences: list[Sentence]) -> set[int]:
    """A supposition with what follows from it, and a quotation that the author then remarks on."""
    found = set()
    spoken = [s for s in sentences if len(s.text.rpartition(": ")[2]) > _MAX_INTERJECTION_LENGTH]
    for sentence, following in pairwise(spoken):
        if phrases.SUPPOSITION.match(_opening_words(sentence)):
            found |= {sentence.offset, following.offset}
        elif sentence.text.endswith(_CLOSING_MARKS) and phrases.REMARK.match(
            _opening_words(following)
        ):
            found.add(sentence.offset)
    return found


def _opening_words(sentence: Sentence) -> str:
    return phrases.fold(sentence.text[:40])


def _inside_letters(sentences: list[Sentence]) -> list[Sentence]:
    """In a column of letters, only a sentence with its salutation says which one it is from."""
    openings = {s.offset for s in sentences if phrases.SALUTATION.match(_opening_words(s))}
    if len(openings) < _MIN_TURNS:
        return []
    start = min(openings)
    return [s for s in sentences if s.offset > start and s.offset not in openings]


def speakers(sentences: list[Sentence]) -> dict[int, str]:
    """Who says each sentence of a dialogue, by offset. Empty for any other text."""
    openings = {s.paragraph: s for s in reversed(sentences)}.values()
    turns = {s.offset: turn[1] for s in openings if (turn := phrases.SPEAKER.match(s.text))}
    turns = {
        at: name for at, name in turns.items() if not phrases.SALUTATION.match(f"{name.lower()}:")
    }
    is_dialogue = len(turns) >= max(_MIN_TURNS, _MIN_TURN_SHARE * len(openings))
    if not is_dialogue or max(Counter(turns.values()).values()) < 2:
        return {}
    found, speaker = {}, ""
    for sentence in sentences:
        if speaker := turns.get(sentence.offset, speaker):
            found[sentence.offset] = speaker
    return found


def _introduces_a_quotation(sentence: Sentence) -> bool:
    return sentence.text.endswith(":") and bool(
        claim_phrases.REPORTING.search(phrases.fold(sentence.text))
    )


def _inside_quotation_marks(paragraph: list[Sentence]) -> list[Sentence]:
    """The sentences that are mostly a quotation and do not say whose it is."""
    found = []
    is_open = False
    for sentence in paragraph:
        text, began_inside = sentence.text, is_open
        if not is_open and not _OPENING_MARK.search(text):
            continue
        outside, start = "", 0
        for mark in _QUOTATION_MARK.finditer(text):
            outside += "" if is_open else text[start : mark.start()]
            is_open, start = bool(mark["opens"]), mark.end()
        outside += "" if is_open else text[start:]
        is_mostly_quoted = 3 * len(outside) < len(text)
        if began_inside or (is_mostly_quoted and not _names_a_speaker(outside)):
            found.append(sentence)
    return found


def _names_a_speaker(words: str) -> bool:
    has_name = any(word[0].isupper() for word in words.split() if word not in ("He", "She", "I"))
    return has_name and bool(claim_phrases.REPORTING.search(phrases.fold(words)))


def _reported_or_refuted(paragraph: list[Sentence], previous: list[Sentence]) -> list[Sentence]:
    """What comes before "That is false", and between "Critics say…" and the author's "But"."""
    found = []
    is_reporting = False
    for index, sentence in enumerate(paragraph):
        folded = phrases.fold(sentence.text)
        if claim_phrases.REFUTATION.match(folded):
            found += (paragraph[:index] or previous)[-_MAX_REFUTED_SENTENCES:]
            is_reporting = False
        elif is_reporting and claim_phrases.CONTRAST.match(folded):
            is_reporting = False
        elif is_reporting:
            found.append(sentence)
        elif index + 1 < len(paragraph):
            is_reporting = bool(claim_phrases.OTHERS_VIEW.match(folded))
    return found
