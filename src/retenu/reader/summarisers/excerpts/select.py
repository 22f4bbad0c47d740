"""The summariser that needs no model: it chooses among the author's own sentences."""

import math
import re
from collections.abc import Callable

from retenu.reader.language import detect
from retenu.reader.summarisers.excerpts import phrases
from retenu.reader.summarisers.excerpts.keywords import choose_tags
from retenu.reader.summarisers.excerpts.score import Candidate, rate
from retenu.reader.summarisers.sentences import Sentence, split_sentences
from retenu.reader.summarisers.stop_words import without_fillers
from retenu.spool.card import Document, Point, Synthesis
from retenu.text.markdown import plain

_FEWEST_POINTS, _MOST_POINTS = 3, 8
_ENOUGH_SENTENCES = 1 + _FEWEST_POINTS
_ALWAYS_WHOLE, _LONGEST_WHOLE = 400, 1_000
_SCRAP = 25  # characters
_LONG_SUMMARY = 520
_SAME_AGAIN = 0.8
_NEW_BLOCK = re.compile(r"\n(?=[ \t]*+(?:\n|[|#]|[-+*] |\d++[.)] ))")


def summarise(document: Document) -> Synthesis:
    if document.lang is None:
        document = document.model_copy(update={"lang": detect(document.text)})
    sentences = split_sentences(document)
    body = _body(sentences, document.title)
    tags = choose_tags(document, body)
    if (whole := _whole(document.text, body)) is not None:
        return Synthesis(method="whole", summary=whole, tags=tags, lang=document.lang)
    candidates = rate(document, body)
    lead_ins = _lead_ins(candidates)
    summary = _summary(candidates, lead_ins)
    points = [point.sentence for point in _points(candidates, summary, lead_ins)]
    return Synthesis(
        method="excerpts",
        summary=" ".join(_as_sentence(chosen.sentence, document.lang) for chosen in summary),
        points=tuple(Point(text=s.text, quote=s.quote, offset=s.offset) for s in points),
        tags=tags,
        lang=document.lang,
    )


def _body(sentences: list[Sentence], title: str) -> list[Sentence]:
    """What the author has to say, each thing once; everything, if that leaves too little."""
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
    return list(body.values()) if len(body) >= _FEWEST_POINTS else sentences


def _whole(text: str, body: list[Sentence]) -> str | None:
    """All the text, when excerpts would be no quicker to read."""
    if len(body) >= _FEWEST_POINTS and len(text) > 10 * _LONGEST_WHOLE:
        return None
    words = _plain_lines(text) or text.strip()
    if len(body) < _FEWEST_POINTS:
        return words[: 5 * _LONGEST_WHOLE]
    full = sum(len(sentence.text) >= _SCRAP for sentence in body)
    longest = _LONGEST_WHOLE if full < _ENOUGH_SENTENCES else _ALWAYS_WHOLE
    return words if len(words) <= longest else None


def _plain_lines(text: str) -> str:
    """A line for each paragraph, item or row: run together, a list or a table is unreadable."""
    lines = (plain(block).strip("| ") for block in _NEW_BLOCK.split(text))
    return "\n".join(line for line in lines if line.strip("|-: "))


def _lead_ins(candidates: list[Candidate]) -> list[Candidate]:
    """The points that the author set in bold, when a note has room for them all."""
    found = [c for c in candidates if c.is_lead_in and c.merit > 0.3]
    if not _FEWEST_POINTS <= len(found) <= min(_MOST_POINTS, len(candidates) - 2):
        return []
    # A list in one corner of a long text must not crowd out the rest.
    span = found[-1].sentence.end - found[0].sentence.offset
    return found if 4 * span > candidates[-1].sentence.end else []


def _summary(candidates: list[Candidate], lead_ins: list[Candidate]) -> list[Candidate]:
    """Two or three sentences; one, if the points would otherwise be left with scraps."""
    pool = [c for c in candidates if not (lead_ins and c.is_lead_in)] or candidates
    most = min(3, max(1, sum(c.is_fit for c in candidates) - _FEWEST_POINTS))
    chosen: list[Candidate] = []
    while len(chosen) < most and (best := _best(pool, chosen, lambda c: c.merit + c.summary_bonus)):
        if len(chosen) == 2 and sum(len(c.sentence.text) for c in [*chosen, best]) > _LONG_SUMMARY:
            break
        chosen.append(best)
    return sorted(chosen, key=_offset)


def _points(
    candidates: list[Candidate], summary: list[Candidate], lead_ins: list[Candidate]
) -> list[Candidate]:
    """The best sentence of each stretch of the source, so that all of it is covered."""
    taken = set(map(_offset, summary))
    pool = [c for c in candidates if _offset(c) not in taken]
    wanted = min(_MOST_POINTS, max(_FEWEST_POINTS, round(0.8 * math.sqrt(len(pool)))))
    points = list(lead_ins)
    for stretch in _stretches(pool, wanted):
        if len(points) == _MOST_POINTS or any(c in stretch for c in lead_ins):
            continue
        best = _best(stretch, summary + points)
        if best and best.merit > 0.1 and _repetition(best, summary + points) < _SAME_AGAIN:
            points.append(best)
    while len(points) < _FEWEST_POINTS:
        if not (best := _best(pool, summary + points) or _best(summary, points)):
            break
        points.append(best)
    return sorted(points, key=_offset)


def _stretches(pool: list[Candidate], count: int) -> list[list[Candidate]]:
    """Consecutive runs that hold about as much text each."""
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
    worth: Callable[[Candidate], float] = lambda candidate: candidate.merit,
) -> Candidate | None:
    taken = set(map(_offset, chosen))
    free = (candidate for candidate in pool if _offset(candidate) not in taken)
    return max(free, key=lambda c: worth(c) - _repetition(c, chosen), default=None)


def _repetition(candidate: Candidate, chosen: list[Candidate]) -> float:
    """Sharing the subject's words costs little; saying the same thing again costs much."""
    shared = max((len(candidate.terms & other.terms) for other in chosen), default=0)
    return 1.6 * (shared / (len(candidate.terms) or 1)) ** 2


def _offset(candidate: Candidate) -> int:
    return candidate.sentence.offset


def _as_sentence(sentence: Sentence, lang: str | None) -> str:
    """Excerpts with no final mark would run into one another."""
    text = without_fillers(sentence.text, lang)
    if not text[-1].isalnum():
        return text
    return text + ("." if sentence.is_heading else "…")
