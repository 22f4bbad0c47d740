"""Rates each sentence: is it about the subject, does the author stress it, can it stand alone."""

import math
import re
from collections import Counter
from dataclasses import dataclass, replace
from typing import NamedTuple

from retenu.reader.summarisers.excerpts import penalties, phrases
from retenu.reader.summarisers.sentences import LONGEST_QUOTE, Sentence
from retenu.reader.summarisers.stop_words import stop_words, terms_of, words_of
from retenu.spool.card import Document
from retenu.text.markdown import plain

_LEAD_IN = re.compile(r"\*\*([^*]{2,120}?)(?:[.!?:]\*\*|\*\* ?[:.—–])")
_ARTICLE = 4_000  # characters. Up to about this, the first sentence tends to tell the story.
_UNFIT = 0.6


@dataclass(frozen=True, slots=True)
class Candidate:
    """`merit` is about 1 for the best sentence of an ordinary text, and under 0 for a poor one."""

    sentence: Sentence
    terms: frozenset[str]
    merit: float
    summary_bonus: float
    is_lead_in: bool
    is_fit: bool


class _Section(NamedTuple):
    terms: frozenset[str]
    merit: float
    is_abstract: bool


def rate(document: Document, sentences: list[Sentence]) -> list[Candidate]:
    stop = stop_words(document.lang)
    sentences = _join_lead_ins(document.text, sentences)
    words = [words_of(sentence.text) for sentence in sentences]
    terms = [frozenset(terms_of(some, stop)) for some in words]
    title = frozenset(terms_of(words_of(document.title), stop))
    centrality = _centrality(terms)
    sections = {path: _section(path, document, stop) for path in {s.section for s in sentences}}
    finished = sum(bool(penalties.FINISHED.search(sentence.text[-12:])) for sentence in sentences)
    punctuated = 3 * finished > len(sentences)
    brevity = 1 / (1 + (len(document.text) / _ARTICLE) ** 2)
    candidates = []
    rank = 0  # among the sentences that are fit, so that a byline does not count as the opening
    for index, sentence in enumerate(sentences):
        before = sentences[index - 1] if index else None
        section = sections[sentence.section]
        folded = phrases.fold(sentence.text)
        thesis = bool(phrases.THESIS.match(folded))
        lead_in = _is_lead_in(sentence)
        leaning = penalties.leaning_back(folded) if before else 0
        needs_full_stop = punctuated and not thesis
        flaw = (
            leaning
            + penalties.of_form(sentence.text, words[index], len(terms[index]), needs_full_stop)
            + penalties.of_wording(folded, words[index], document.lang)
            + 0.4 * (len(document.title) > 25 and document.title in sentence.text)
        )
        merit = (
            centrality[index]
            + 0.3 * _share(title, terms[index])
            + 0.1 * _share(section.terms, terms[index])
            + 0.12 * (not before or before.section != sentence.section)
            + 0.03 * (not before or before.paragraph != sentence.paragraph)
            + 0.3 * bool(phrases.FINDING.search(folded))
            + 0.5 * lead_in
            + section.merit
            - flaw
        )
        bonus = (
            thesis
            + 0.55 * bool(phrases.PURPOSE.search(folded))
            + 0.55 * bool(phrases.SUMS_UP.match(folded))
            + 0.9 * section.is_abstract
            + 0.4 / (1 + rank / 8)
            + 0.4 * brevity * (rank == 0)
            - 0.015 * max(0, 16 - len(words[index]))
            - 0.5 * leaning
        )
        fit = flaw < _UNFIT
        rank += fit
        candidates.append(Candidate(sentence, terms[index], merit, bonus, lead_in, fit))
    return candidates


def _section(path: tuple[str, ...], document: Document, stop: frozenset[str]) -> _Section:
    headings = [phrases.fold(heading) for heading in path if heading != document.title]
    concludes = any(map(phrases.CONCLUSION.search, headings))
    is_background = any(map(phrases.BACKGROUND.search, headings))
    is_disowned = any(map(phrases.DISOWNED.match, headings))
    return _Section(
        terms=frozenset(terms_of(words_of("".join(headings[-1:])), stop)),
        merit=0.3 * concludes - 0.2 * is_background - 2 * is_disowned,
        is_abstract=any(map(phrases.ABSTRACT.match, headings)),
    )


def _is_lead_in(sentence: Sentence) -> bool:
    bold = _LEAD_IN.match(sentence.quote)
    return bold is not None and " " in bold[1] and bold.end() < len(sentence.quote)


def _join_lead_ins(text: str, sentences: list[Sentence]) -> list[Sentence]:
    """A bold lead-in names a point and the next sentence makes it, so they go together."""
    joined: list[Sentence] = []
    for sentence in sentences:
        last = joined[-1] if joined else None
        follows = last and last.paragraph == sentence.paragraph and _LEAD_IN.fullmatch(last.quote)
        if last and follows and sentence.end - last.offset <= LONGEST_QUOTE:
            quote = text[last.offset : sentence.end]
            joined[-1] = replace(last, quote=quote, text=plain(quote) or last.text)
        else:
            joined.append(sentence)
    return joined


def _centrality(terms: list[frozenset[str]]) -> list[float]:
    """How much of what the text keeps coming back to each sentence holds, from 0 to 1."""
    counts = Counter(term for some in terms for term in some)
    weight = {t: math.log(n) * math.log(1 + len(terms) / n) ** 0.4 for t, n in counts.items()}
    scores = [math.fsum(map(weight.__getitem__, some)) / (len(some) + 3) ** 0.8 for some in terms]
    best = max(scores, default=0) or 1
    return [score / best for score in scores]


def _share(wanted: frozenset[str], terms: frozenset[str]) -> float:
    return len(wanted & terms) / max(2, len(wanted))
