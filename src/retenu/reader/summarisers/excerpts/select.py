"""Choose the summary and the key points among the author's own sentences."""

import math
import re
from collections.abc import Callable

from retenu.reader.language import detect
from retenu.reader.summarisers.excerpts import phrases
from retenu.reader.summarisers.excerpts.keywords import choose_tags
from retenu.reader.summarisers.excerpts.score import Candidate, score_sentences
from retenu.reader.summarisers.sentences import Sentence, split_sentences
from retenu.reader.summarisers.stop_words import without_fillers
from retenu.spool.card import Document, Point, Synthesis
from retenu.text.markdown import plain

_MIN_POINTS, _MAX_POINTS = 3, 8
_ENOUGH_SENTENCES = 1 + _MIN_POINTS
_MAX_SUMMARY_SENTENCES = 3

# Lengths, in characters.
_ALWAYS_WHOLE_LENGTH = 400  # a text this short is as quick to read as its excerpts
_MAX_WHOLE_LENGTH = 1_000  # the same limit, for a text with too few full sentences to choose from
_MIN_SENTENCE_LENGTH = 25  # a shorter sentence does not count as a full one
_MAX_SUMMARY_LENGTH = 520  # a third sentence is added only if the summary stays within this

_MIN_LEAD_IN_SCORE = 0.3  # under it, the bold words are a label such as "Photo credit:"
_MIN_POINT_SCORE = 0.1  # better no point from a stretch of text than a poor one
_POINTS_PER_ROOT = 0.8  # times the square root of the sentence count: 8 points for 100 sentences
_REPETITION_WEIGHT = 1.6  # above any ordinary score, so that an exact repeat loses
_MAX_REPETITION = 0.8  # the penalty for sharing about 70 % of one's terms with a chosen sentence

_NEW_BLOCK = re.compile(r"\n(?=[ \t]*+(?:\n|[|#]|[-+*] |\d++[.)] ))")


def summarise(document: Document) -> Synthesis:
    if document.lang is None:
        document = document.model_copy(update={"lang": detect(document.text)})
    sentences = split_sentences(document)
    body = _body(sentences, document.title)
    tags = choose_tags(document, body)
    if (whole := _whole_text(document.text, body)) is not None:
        return Synthesis(method="whole", summary=whole, tags=tags, lang=document.lang)
    candidates = score_sentences(document, body)
    lead_ins = _lead_ins(candidates)
    summary = _choose_summary(candidates, lead_ins)
    points = [point.sentence for point in _choose_points(candidates, summary, lead_ins)]
    return Synthesis(
        method="excerpts",
        summary=" ".join(_as_sentence(chosen.sentence, document.lang) for chosen in summary),
        points=tuple(Point(text=s.text, quote=s.quote, offset=s.offset) for s in points),
        tags=tags,
        lang=document.lang,
    )


def _body(sentences: list[Sentence], title: str) -> list[Sentence]:
    """Drop headings, back matter and repeated sentences, unless that leaves too few."""
    sections = {sentence.section for sentence in sentences}
    skipped = {
        s for s in sections if any(phrases.BACK_MATTER.match(phrases.fold(h)) for h in s[-2:])
    }
    body: dict[str, Sentence] = {}
    for sentence in sentences:
        says_something = not sentence.is_heading or phrases.THESIS.match(
            phrases.fold(sentence.text)
        )
        if says_something and sentence.section not in skipped and sentence.text != title:
            body.setdefault(sentence.text, sentence)
    return list(body.values()) if len(body) >= _MIN_POINTS else sentences


def _whole_text(text: str, body: list[Sentence]) -> str | None:
    """The whole text if excerpts would be no quicker to read, otherwise None."""
    if len(body) >= _MIN_POINTS and len(text) > 10 * _MAX_WHOLE_LENGTH:
        return None
    words = _plain_lines(text) or text.strip()
    if len(body) < _MIN_POINTS:
        return words[: 5 * _MAX_WHOLE_LENGTH]
    full_sentences = sum(len(sentence.text) >= _MIN_SENTENCE_LENGTH for sentence in body)
    longest = _MAX_WHOLE_LENGTH if full_sentences < _ENOUGH_SENTENCES else _ALWAYS_WHOLE_LENGTH
    return words if len(words) <= longest else None


def _plain_lines(text: str) -> str:
    """Plain text with a line for each paragraph, item or row, so that lists stay readable."""
    lines = (plain(block).strip("| ") for block in _NEW_BLOCK.split(text))
    return "\n".join(line for line in lines if line.strip("|-: "))


def _lead_ins(candidates: list[Candidate]) -> list[Candidate]:
    """The points that the author set in bold, when a note has room for them all."""
    found = [c for c in candidates if c.is_lead_in and c.score > _MIN_LEAD_IN_SCORE]
    if not _MIN_POINTS <= len(found) <= min(_MAX_POINTS, len(candidates) - 2):
        return []
    # A list in one corner of a long text must not crowd out the rest.
    span = found[-1].sentence.end - found[0].sentence.offset
    return found if 4 * span > candidates[-1].sentence.end else []


def _choose_summary(candidates: list[Candidate], lead_ins: list[Candidate]) -> list[Candidate]:
    """Choose two or three sentences, or only one if too few would be left for the points."""
    pool = [c for c in candidates if not (lead_ins and c.is_lead_in)] or candidates
    max_sentences = min(
        _MAX_SUMMARY_SENTENCES, max(1, sum(c.is_fit for c in candidates) - _MIN_POINTS)
    )
    chosen: list[Candidate] = []
    while len(chosen) < max_sentences and (
        best := _best(pool, chosen, lambda c: c.score + c.summary_bonus)
    ):
        if (
            len(chosen) == 2
            and sum(len(c.sentence.text) for c in [*chosen, best]) > _MAX_SUMMARY_LENGTH
        ):
            break
        chosen.append(best)
    return sorted(chosen, key=_offset)


def _choose_points(
    candidates: list[Candidate], summary: list[Candidate], lead_ins: list[Candidate]
) -> list[Candidate]:
    """The best sentence of each stretch of the source, so that all of it is covered."""
    taken = set(map(_offset, summary))
    pool = [c for c in candidates if _offset(c) not in taken]
    wanted = min(_MAX_POINTS, max(_MIN_POINTS, round(_POINTS_PER_ROOT * math.sqrt(len(pool)))))
    points = list(lead_ins)
    for stretch in _stretches(pool, wanted):
        if len(points) == _MAX_POINTS or any(c in stretch for c in lead_ins):
            continue
        best = _best(stretch, summary + points)
        if (
            best
            and best.score > _MIN_POINT_SCORE
            and _repetition_penalty(best, summary + points) < _MAX_REPETITION
        ):
            points.append(best)
    while len(points) < _MIN_POINTS:
        if not (best := _best(pool, summary + points) or _best(summary, points)):
            break
        points.append(best)
    return sorted(points, key=_offset)


def _stretches(pool: list[Candidate], count: int) -> list[list[Candidate]]:
    """Split the candidates into `count` consecutive runs of about equal length."""
    total = sum(len(c.sentence.text) for c in pool)
    stretches: list[list[Candidate]] = [[] for _ in range(count)]
    passed = 0
    for candidate in pool:
        stretches[passed * count // total].append(candidate)
        passed += len(candidate.sentence.text)
    return stretches


def _best(
    pool: list[Candidate],
    chosen: list[Candidate],
    score_of: Callable[[Candidate], float] = lambda candidate: candidate.score,
) -> Candidate | None:
    taken = set(map(_offset, chosen))
    remaining = (candidate for candidate in pool if _offset(candidate) not in taken)
    return max(remaining, key=lambda c: score_of(c) - _repetition_penalty(c, chosen), default=None)


def _repetition_penalty(candidate: Candidate, chosen: list[Candidate]) -> float:
    """The penalty for repeating a chosen sentence.

    It is squared, so that sharing only the subject's words costs little.
    """
    shared = max((len(candidate.terms & other.terms) for other in chosen), default=0)
    return _REPETITION_WEIGHT * (shared / (len(candidate.terms) or 1)) ** 2


def _offset(candidate: Candidate) -> int:
    return candidate.sentence.offset


def _as_sentence(sentence: Sentence, lang: str | None) -> str:
    """The text with a final mark, so that joined excerpts do not run into one another."""
    text = without_fillers(sentence.text, lang)
    if not text[-1].isalnum():
        return text
    return text + ("." if sentence.is_heading else "…")
