"""Chooses what to show of a note that was found."""

from itertools import pairwise

from retenu.owner.recall.entry import paragraphs, synthesis_lines
from retenu.owner.recall.memory import Memory
from retenu.owner.recall.passages import Span, cut
from retenu.owner.recall.results import Hit, Match, Score
from retenu.owner.recall.stems import STOP_WORDS, spelling, stem
from retenu.owner.recall.tokenise import around, count_in, phrases, written_words
from retenu.system.text import one_line
from retenu.text.markdown import plain

_MAX_PASSAGES_READ = 100  # a book that matches by its title is not read to its end
_STOP_PHRASES = frozenset(map(spelling, STOP_WORDS))


def hit_of(memory: Memory, score: Score, query: str) -> Hit:
    wanted, spans = telling_phrases(query), cut(memory.text)
    numbers = sorted(range(len(spans)), key=lambda number: -score.passages.get(number, 0))
    best_first = [spans[number] for number in numbers[:_MAX_PASSAGES_READ]] or [Span(0, 0)]
    best_first = [*_highlighted(memory, spans, wanted), *best_first]
    start, end = _with_most(memory.text, best_first, wanted) if score.is_exact else best_first[0]
    start = _first_page_with_words(memory, Span(start, end), query)
    passage = memory.text[start:end]
    locator = memory.locator().place(start).label if passage else ""
    match = Match.EXACT if score.is_exact else Match.CLOSE
    snippet = _snippet(memory, passage, wanted, match)
    return Hit(memory.outcome, match, passage, locator, snippet, start, score.stems)


def telling_phrases(query: str) -> list[str]:
    """Without lone stop words, unless the query has nothing else."""
    wanted = phrases(query)
    return [phrase for phrase in wanted if phrase not in _STOP_PHRASES] or wanted


def _highlighted(memory: Memory, spans: list[Span], wanted: list[str]) -> list[Span]:
    """The passages that overlap a highlight which has all the wanted phrases."""
    return [
        span
        for each in memory.outcome.highlights
        if wanted and each.offset is not None and count_in(plain(each.text), wanted) == len(wanted)
        for span in spans
        if span.start < each.offset + len(each.text) and each.offset < span.end
        if count_in(plain(memory.text[span.start : span.end]), wanted)
    ]


def _with_most(text: str, spans: list[Span], wanted: list[str]) -> Span:
    """The first of the passages that have the most wanted phrases."""
    best, best_count = spans[0], 0
    for span in spans:
        if best_count == len(wanted):
            break
        if (count := count_in(plain(text[span.start : span.end]), wanted)) > best_count:
            best, best_count = span, count
    return best


def _first_page_with_words(memory: Memory, span: Span, query: str) -> int:
    """A passage may cover several pages, slides or times, and only its first one is named."""
    marks = sorted(mark.offset for mark in memory.document.marks)
    inside = [offset for offset in marks if span.start < offset < span.end]
    wanted = _forms(query, memory.document.lang)
    for start, end in pairwise([span.start, *inside, span.end]):
        if wanted & _forms(plain(memory.text[start:end]), memory.document.lang):
            return start
    return span.start


def _forms(text: str, lang: str | None) -> set[str]:
    """The spellings and stems of its words."""
    kept = set(written_words(text)) - STOP_WORDS
    return {form for word in kept for form in (spelling(word), stem(word, lang))}


def _snippet(memory: Memory, passage: str, wanted: list[str], match: Match) -> str:
    """An extract of the paragraph with the most wanted phrases, or else of the summary."""
    outcome = memory.outcome
    lines = [line for line in paragraphs(passage) if line and line != outcome.title]
    if match is Match.EXACT:
        highlights = [plain(each.text) for each in outcome.highlights]
        lines = [*highlights, *lines, *outcome.all_reasons, *synthesis_lines(memory)]
    best = max(lines, key=lambda line: count_in(line, wanted), default=outcome.summary)
    if match is Match.EXACT and not count_in(best, wanted):
        best = outcome.summary
    return one_line(around(best, wanted))
