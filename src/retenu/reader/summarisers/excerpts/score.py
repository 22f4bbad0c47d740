"""Score each sentence: is it on the subject, does the author stress it, can it stand alone?

The base of a score is the sentence's centrality, from 0 to 1. The weights below are on that scale.
"""

import math
import re
from collections import Counter
from dataclasses import dataclass, replace
from typing import NamedTuple

from retenu.reader.summarisers.excerpts import (
    attribution,
    claim_phrases,
    penalties,
    phrases,
    standalone,
)
from retenu.reader.summarisers.sentences import MAX_QUOTE_LENGTH, Sentence
from retenu.reader.summarisers.stop_words import stop_words, terms_of, words_of
from retenu.spool.card import Document
from retenu.text.markdown import plain

_LEAD_IN = re.compile(r"\*\*([^*]{2,120}?)(?:[.!?:]\*\*|\*\* ?[:.—–])")

# Added to the score, for both the summary and the points.
_TITLE_OVERLAP = 0.3  # the title names the subject
_HEADING_OVERLAP = 0.1  # a heading names only a part of the subject
_OPENS_SECTION = 0.12  # authors often state a section's point first
_OPENS_PARAGRAPH = 0.03  # the same habit, but so weak a signal that it only breaks ties
_STATES_FINDING = 0.3  # "we show that" introduces what a reader wants to recall
_BOLD_LEAD_IN = 0.5  # the author marked it as a key point
_IN_CONCLUSION = 0.3  # a conclusion restates what matters
_IN_BACKGROUND = -0.2  # related work and appendices are not the author's point

# Added for the summary only, which should say what the whole text is about.
_STATES_THESIS = 1  # after "TL;DR:" comes the author's own summary
_IN_ABSTRACT = 0.9  # so does an abstract, over several sentences
_STATES_PURPOSE = 0.55  # "this paper presents" describes the whole text
_SUMS_UP = 0.55  # "in short," describes the whole text too
_JUDGES_A_CLAIM = 0.7  # a summary that reports a claim must not omit that it is false
_NEAR_START = 0.4  # texts introduce their subject early
_NEAR_START_HALVED_AT = 8  # sentences from the start
_OPENS_SHORT_TEXT = 0.4  # the first sentence of a news article tends to tell the story
_SHORT_TEXT_HALVED_AT = 4_000  # characters; longer texts often open with an anecdote
_SUMMARY_MIN_WORDS, _PER_MISSING_WORD = 16, 0.015  # a short sentence cannot cover a whole text
_EXTRA_CONTEXT_PENALTY = 0.5  # a share of that penalty again, since the summary is read first

# One defect of form is tolerated. Two make a sentence unfit to quote.
_UNFIT_PENALTY = 0.6
_MIN_SPOKEN_TERMS = 7  # with the speaker's name; fewer make a remark such as "I'll put that there"
_RESTATES_CLAIM = 0.6  # the share of a refuted claim's terms in a sentence that repeats it

# Centrality.
_RARITY_EXPONENT = 0.4  # under 1: a term found everywhere is the subject, and keeps some weight
_LENGTH_EXPONENT = 0.8  # under 1: a longer sentence keeps a small advantage
_LENGTH_PADDING = 3  # terms; keeps a sentence of one frequent term from winning


@dataclass(frozen=True, slots=True)
class Candidate:
    """A scored sentence. The best of an ordinary text scores about 1, and a poor one under 0."""

    sentence: Sentence
    terms: frozenset[str]
    score: float
    summary_bonus: float
    is_lead_in: bool
    speaker: str  # in a dialogue


class _Section(NamedTuple):
    terms: frozenset[str]
    score: float
    is_abstract: bool


def score_sentences(
    document: Document, sentences: list[Sentence], refuted_claim: str = ""
) -> list[Candidate]:
    """Score the sentences that can be quoted alone without misleading. The others are left out."""
    stop = stop_words(document.lang)
    sentences = _join_lead_ins(document.text, sentences)
    borrowed = attribution.unattributed(sentences)
    speakers = attribution.speakers(sentences)
    claim = frozenset(terms_of(words_of(refuted_claim), stop))
    words = [words_of(sentence.text) for sentence in sentences]
    terms = [frozenset(terms_of(sentence_words, stop)) for sentence_words in words]
    title = frozenset(terms_of(words_of(document.title), stop))
    centrality = _centrality(terms)
    sections = {path: _section(path, document, stop) for path in {s.section for s in sentences}}
    with_final_mark = sum(penalties.has_final_mark(sentence.text) for sentence in sentences)
    is_punctuated = 3 * with_final_mark > len(sentences)
    shortness = 1 / (1 + (len(document.text) / _SHORT_TEXT_HALVED_AT) ** 2)
    candidates: list[Candidate] = []
    for index, whole in enumerate(sentences):
        if whole.offset in borrowed or (whole.is_piece and is_punctuated):
            continue
        previous = sentences[index - 1] if index else None
        speaker = speakers.get(whole.offset, "")
        spoken = standalone.without_speaker(whole, speaker) if speaker else whole
        sentence = standalone.without_connective(spoken)
        folded = phrases.fold(sentence.text)
        # Pieces of unpunctuated speech all begin in mid-flow, and a first sentence follows none.
        if previous and not whole.is_piece and standalone.leans_on_another(folded):
            continue
        if previous and standalone.is_speech_tag(folded, previous):
            continue
        if speaker and len(terms[index]) < _MIN_SPOKEN_TERMS and not phrases.PURPOSE.search(folded):
            continue
        if claim and _restates(claim, terms[index], folded):
            continue
        section = sections[sentence.section]
        is_thesis = bool(phrases.THESIS.match(folded))
        states_purpose = bool(phrases.PURPOSE.search(folded))
        is_lead_in = _is_lead_in(sentence)
        context_penalty = penalties.for_needing_context(
            words[index], sentence is not spoken, states_purpose
        )
        expects_punctuation = is_punctuated and not is_thesis
        penalty = (
            context_penalty
            + penalties.for_form(
                sentence.text, words[index], len(terms[index]), expects_punctuation
            )
            + penalties.for_wording(folded, words[index], document.lang)
            + (penalties.for_restarts(words[index]) if speaker else 0)
            + penalties.for_repeating_title(sentence.text, document.title)
        )
        if penalty >= _UNFIT_PENALTY or phrases.BOILERPLATE.search(folded):
            continue
        score = (
            centrality[index]
            + _TITLE_OVERLAP * _overlap(title, terms[index])
            + _HEADING_OVERLAP * _overlap(section.terms, terms[index])
            + _OPENS_SECTION * (not previous or previous.section != sentence.section)
            + _OPENS_PARAGRAPH * (not previous or previous.paragraph != sentence.paragraph)
            + _STATES_FINDING * bool(phrases.FINDING.search(folded))
            + _BOLD_LEAD_IN * is_lead_in
            + section.score
            - penalty
        )
        position = len(candidates)  # so a byline is not taken for the opening
        summary_bonus = (
            _STATES_THESIS * is_thesis
            + _STATES_PURPOSE * states_purpose
            + _JUDGES_A_CLAIM * claim_phrases.judges_a_claim(folded)
            + _SUMS_UP * bool(phrases.SUMS_UP.match(folded))
            + _IN_ABSTRACT * section.is_abstract
            + _NEAR_START / (1 + position / _NEAR_START_HALVED_AT)
            + _OPENS_SHORT_TEXT * shortness * (position == 0)
            - _PER_MISSING_WORD * max(0, _SUMMARY_MIN_WORDS - len(words[index]))
            - _EXTRA_CONTEXT_PENALTY * context_penalty
        )
        candidates.append(
            Candidate(sentence, terms[index], score, summary_bonus, is_lead_in, speaker)
        )
    return candidates


def _restates(claim: frozenset[str], terms: frozenset[str], folded: str) -> bool:
    """Whether the sentence repeats a refuted claim without judging it."""
    return _overlap(claim, terms) >= _RESTATES_CLAIM and not claim_phrases.VERDICT.search(folded)


def _section(path: tuple[str, ...], document: Document, stop: frozenset[str]) -> _Section:
    headings = [phrases.fold(heading) for heading in path if heading != document.title]
    concludes = any(map(phrases.CONCLUSION.search, headings))
    is_background = any(map(phrases.BACKGROUND.search, headings))
    return _Section(
        terms=frozenset(terms_of(words_of("".join(headings[-1:])), stop)),
        score=_IN_CONCLUSION * concludes + _IN_BACKGROUND * is_background,
        is_abstract=any(map(phrases.ABSTRACT.match, headings)),
    )


def _is_lead_in(sentence: Sentence) -> bool:
    bold = _LEAD_IN.match(sentence.quote)
    return bold is not None and " " in bold[1] and bold.end() < len(sentence.quote)


def _join_lead_ins(text: str, sentences: list[Sentence]) -> list[Sentence]:
    """Join each bold lead-in to the next sentence: one names a point, the other makes it."""
    joined: list[Sentence] = []
    for sentence in sentences:
        last = joined[-1] if joined else None
        follows = last and last.paragraph == sentence.paragraph and _LEAD_IN.fullmatch(last.quote)
        if last and follows and sentence.end - last.offset <= MAX_QUOTE_LENGTH:
            quote = text[last.offset : sentence.end]
            joined[-1] = replace(last, quote=quote, text=plain(quote) or last.text)
        else:
            joined.append(sentence)
    return joined


def _centrality(terms: list[frozenset[str]]) -> list[float]:
    """For each sentence, from 0 to 1, how many of the text's recurring terms it contains."""
    counts = Counter(term for sentence_terms in terms for term in sentence_terms)
    weights = {
        term: math.log(count) * math.log(1 + len(terms) / count) ** _RARITY_EXPONENT
        for term, count in counts.items()
    }
    scores = [
        math.fsum(weights[term] for term in sentence_terms)
        / (len(sentence_terms) + _LENGTH_PADDING) ** _LENGTH_EXPONENT
        for sentence_terms in terms
    ]
    best = max(scores, default=0) or 1
    return [score / best for score in scores]


def _overlap(wanted: frozenset[str], terms: frozenset[str]) -> float:
    return len(wanted & terms) / max(2, len(wanted))
