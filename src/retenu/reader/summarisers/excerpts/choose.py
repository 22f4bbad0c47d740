"""Choose among scored sentences: the summary, the key points, and one for each section."""

import math
from collections.abc import Callable

from retenu.reader.summarisers.excerpts.overview import Section
from retenu.reader.summarisers.excerpts.penalties import has_final_mark
from retenu.reader.summarisers.excerpts.score import Candidate

_USUAL_MIN_POINTS, _MAX_POINTS = 3, 8
_MAX_SUMMARY_SENTENCES = 3
_MAX_SUMMARY_LENGTH = 520  # characters; a third sentence is added only if it stays within this

_MIN_LEAD_IN_SCORE = 0.3  # under it, the bold words are a label such as "Photo credit:"
_MIN_POINT_SCORE = 0.1  # better no point from a stretch of text than a poor one
_POINTS_PER_ROOT = 0.9  # times the square root of the candidates' count: 8 points for 70
_REPETITION_WEIGHT = 1.6  # above any ordinary score, so that an exact repeat loses
_MAX_REPETITION = 0.8  # the penalty for sharing about 70 % of one's terms with a chosen sentence
_OPENS_OVERVIEW_SECTION = 0.5  # a section's first sentences say what it is about
_OPENING_SENTENCES = 10
_SUMS_UP_BONUS = 0.5  # only wording such as "this report" or "in short" earns more
_OPENING_HALVED_AT = 300  # characters from the section's heading


def summary(candidates: list[Candidate], most: int = _MAX_SUMMARY_SENTENCES) -> list[Candidate]:
    """Up to `most` sentences, or only one if too few would be left for the points."""
    lead_ins = _lead_ins(candidates)
    pool = [c for c in candidates if not (lead_ins and c.is_lead_in)]
    most = min(most, max(1, len(candidates) - _USUAL_MIN_POINTS))
    chosen: list[Candidate] = []
    while len(chosen) < most and (best := _best(pool, chosen, lambda c: c.score + c.summary_bonus)):
        length = sum(len(c.sentence.text) for c in [*chosen, best])
        if len(chosen) == 2 and length > _MAX_SUMMARY_LENGTH:
            break
        chosen.append(best)
    return sorted(chosen, key=_offset)


def about_the_whole(candidates: list[Candidate], sections: list[Section]) -> list[Candidate]:
    """In a text of many sections, most sentences speak only for their own."""
    summing_up = (c for c in candidates[_OPENING_SENTENCES:] if c.summary_bonus > _SUMS_UP_BONUS)
    opening = candidates[:_OPENING_SENTENCES]
    introduction = [
        c for c in opening if _offset(c) < sections[0].start and has_final_mark(c.sentence.text)
    ]
    return [*(introduction if len(introduction) > 1 else opening), *summing_up]


def points(
    candidates: list[Candidate], taken: list[Candidate], most: int = _MAX_POINTS
) -> list[Candidate]:
    """The best sentence of each stretch of the source. A stretch with no good one gives none."""
    offsets = set(map(_offset, taken))
    pool = [c for c in candidates if _offset(c) not in offsets]
    lead_ins = [c for c in _lead_ins(candidates) if _offset(c) not in offsets][:most]
    wanted = round(_POINTS_PER_ROOT * math.sqrt(len(pool)))
    chosen = list(lead_ins)
    for stretch in _stretches(pool, min(most, max(_USUAL_MIN_POINTS, wanted))):
        if len(chosen) < most and not any(c in stretch for c in lead_ins):
            chosen += _good(stretch, taken + chosen)
    while len(chosen) < min(most, _USUAL_MIN_POINTS) and (more := _good(pool, taken + chosen)):
        chosen += more
    return sorted(chosen, key=_offset)


def one_per_section(
    candidates: list[Candidate], taken: list[Candidate], sections: list[Section]
) -> list[tuple[str, Candidate]]:
    """Each section's title with its best sentence. A section with none is left out."""
    found = []
    for title, start, end in sections:

        def score_of(candidate: Candidate, start: int = start) -> float:
            distance = (_offset(candidate) - start) / _OPENING_HALVED_AT
            return candidate.score + _OPENS_OVERVIEW_SECTION / (1 + distance)

        pool = [c for c in candidates if start <= _offset(c) < end]
        if best := _best(pool, taken, score_of):
            found.append((title, best))
    return found


def _good(pool: list[Candidate], chosen: list[Candidate]) -> list[Candidate]:
    """The best candidate, if it is worth a point."""
    best = _best(pool, chosen)
    if not best or best.score <= _MIN_POINT_SCORE:
        return []
    return [best] if _repetition_penalty(best, chosen) < _MAX_REPETITION else []


def _lead_ins(candidates: list[Candidate]) -> list[Candidate]:
    """The points that the author set in bold, when a note has room for them all."""
    found = [c for c in candidates if c.is_lead_in and c.score > _MIN_LEAD_IN_SCORE]
    if not _USUAL_MIN_POINTS <= len(found) <= min(_MAX_POINTS, len(candidates) - 2):
        return []
    # A list in one corner of a long text must not crowd out the rest.
    span = found[-1].sentence.end - found[0].sentence.offset
    return found if 4 * span > candidates[-1].sentence.end else []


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
