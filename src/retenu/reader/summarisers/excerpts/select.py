"""Summarise a source in its own words, in the shape that fits its kind."""

import re
from collections.abc import Collection
from dataclasses import replace
from itertools import accumulate

from retenu.reader.language import detect
from retenu.reader.summarisers.excerpts import choose, unquotable
from retenu.reader.summarisers.excerpts.body import MIN_SENTENCES, body_of, without_captions
from retenu.reader.summarisers.excerpts.fact_check import Verdict, find_verdict
from retenu.reader.summarisers.excerpts.instructions import find_instructions
from retenu.reader.summarisers.excerpts.keywords import choose_tags
from retenu.reader.summarisers.excerpts.overview import overview_sections
from retenu.reader.summarisers.excerpts.score import Candidate, score_sentences
from retenu.reader.summarisers.excerpts.surnames import with_full_name
from retenu.reader.summarisers.excerpts.thread import Post, find_posts, thread_parts
from retenu.reader.summarisers.sentences import Sentence, split_sentences
from retenu.reader.summarisers.stop_words import without_fillers
from retenu.spool.card import Document, Part, Point, Synthesis
from retenu.text.markdown import plain

_POINTS_BESIDE_PARTS = 3  # the parts already cover the source

# Lengths, in characters.
_ALWAYS_WHOLE_LENGTH = 400  # a text this short is as quick to read as its excerpts
_MAX_WHOLE_LENGTH = 1_000  # the same limit, for a text with too few full sentences to choose from
_MIN_SENTENCE_LENGTH = 25  # a shorter sentence does not count as a full one
_MAX_SUMMARY_LENGTH = 5_000  # the card's limit
_MIN_WRAP_WIDTH = 50  # a shorter line was ended by its author
_INTRODUCTION_LENGTH = 1_200
_LONG_POST = 1_500  # an opening post of this length is an article, and gets key points

_NEW_BLOCK = re.compile(r"\n(?=[ \t]*+(?:\n|[|#]|[-+*] |\d++[.)] ))")


def summarise(document: Document, captions: Collection[str] = ()) -> Synthesis:
    """`captions` are those of the source's pictures, which mean little without them."""
    if document.lang is None:
        document = document.model_copy(update={"lang": detect(document.text)})
    sentences = split_sentences(document)
    body = body_of(without_captions(sentences, captions), document.title)
    if posts := find_posts(document.text):
        synthesis = _of_thread(document, posts, body)
    elif verdict := find_verdict(document, sentences):
        synthesis = _of_fact_check(document, verdict, body)
    elif parts := find_instructions(document):
        synthesis = _of_instructions(document, parts, body)
    elif (whole := _whole_text(document.text, body)) is not None:
        synthesis = Synthesis(method="whole", summary=whole)
    elif titles := unquotable.link_titles(body):
        synthesis = _excerpts(_opening(" · ".join(titles)), [])
    elif unquotable.is_story(body):
        synthesis = _excerpts(_first_sentences(unquotable.from_start_of_story(body)), [])
    else:
        synthesis = _of_prose(document, body)
    points = _readable_points(document, synthesis)
    tags = choose_tags(document, body)
    return synthesis.model_copy(update={"points": points, "tags": tags, "lang": document.lang})


def _readable_points(document: Document, synthesis: Synthesis) -> tuple[Point, ...]:
    """Only the text that is shown changes. The quote stays word for word."""
    shown, points = f"{document.title} {synthesis.summary}", []
    for point in synthesis.points:
        fluent = without_fillers(point.text, document.lang)
        text = with_full_name(fluent, document.text, point.offset, shown)
        points.append(point.model_copy(update={"text": text}))
        shown += f" {text}"
    return tuple(points)


def _of_prose(document: Document, body: list[Sentence]) -> Synthesis:
    candidates = score_sentences(document, body)
    sections = overview_sections(document)
    pool = choose.about_the_whole(candidates, sections) if sections else candidates
    summary = choose.summary(pool)
    by_section = choose.one_per_section(candidates, summary, sections)
    if len(by_section) < MIN_SENTENCES:
        # With nothing worth quoting, as in a form, the opening at least says what it is.
        text = _joined(summary, document.lang) or _opening(document.text)
        return _excerpts(text, choose.points(candidates, summary))
    items = tuple(_point(candidate, title) for title, candidate in by_section)
    taken = [*summary, *(candidate for _, candidate in by_section)]
    points = choose.points(candidates, taken, _POINTS_BESIDE_PARTS)
    return _excerpts(_joined(summary, document.lang), points, Part(kind="overview", items=items))


def _of_fact_check(document: Document, verdict: Verdict, body: list[Sentence]) -> Synthesis:
    rest = [sentence for sentence in body if sentence.offset not in verdict.offsets]
    candidates = score_sentences(document, rest, verdict.claim)
    summary = choose.summary(candidates, 1)
    text = f"{verdict.opening} {_joined(summary, document.lang)}".strip()
    return _excerpts(text, choose.points(candidates, summary))


def _of_instructions(
    document: Document, parts: tuple[Part, ...], body: list[Sentence]
) -> Synthesis:
    """The summary comes from the introduction, since a step out of its order would mislead."""
    start = min(_INTRODUCTION_LENGTH, *(part.items[0].offset for part in parts))
    introduction = [c for c in score_sentences(document, body) if c.sentence.offset < start]
    summary = _joined(choose.summary(introduction, 2), document.lang)
    return _excerpts(summary or document.title, [], *parts)


def _of_thread(document: Document, posts: list[Post], body: list[Sentence]) -> Synthesis:
    opening = posts[0]
    parts = thread_parts(document, posts, body)
    own = [sentence for sentence in body if opening.start <= sentence.offset < opening.end]
    candidates = score_sentences(document, own)
    is_long = opening.end - opening.start > _LONG_POST
    summary = choose.summary(candidates, 2 if is_long else 1)
    points = choose.points(candidates, summary, _POINTS_BESIDE_PARTS) if is_long else []
    voices = [replace(candidate, speaker=opening.author) for candidate in summary]
    for best in (part.items[0] for part in parts if part.kind == "answers"):
        answer = [s for s in body if 0 <= s.offset - best.offset < len(best.quote)]
        # Only the first sentence is sure to be the answer, and not a remark on it.
        first = score_sentences(document, answer[:1])
        voices += [replace(candidate, speaker=best.label or "") for candidate in first]
    return _excerpts(_joined(voices, document.lang) or document.title, points, *parts)


def _excerpts(summary: str, points: list[Candidate], *parts: Part) -> Synthesis:
    return Synthesis(
        method="excerpts",
        summary=summary[:_MAX_SUMMARY_LENGTH],
        points=tuple(_point(candidate, candidate.speaker) for candidate in points),
        parts=parts,
    )


def _point(candidate: Candidate, label: str) -> Point:
    sentence = candidate.sentence
    if candidate.speaker not in label:
        label = f"{label}, {candidate.speaker}"
    return Point(
        text=sentence.text,
        quote=sentence.quote,
        offset=sentence.offset,
        label=label[:_MAX_WHOLE_LENGTH] or None,
    )


def _joined(summary: list[Candidate], lang: str | None) -> str:
    """Each excerpt gets a final mark, so that they do not run into one another."""
    pieces, speaker = [], ""
    for candidate in summary:
        if candidate.speaker != speaker:
            speaker = candidate.speaker
            pieces.append(f"{speaker}:")
        text = without_fillers(candidate.sentence.text, lang)
        final_mark = "." if candidate.sentence.is_heading else "…"
        pieces.append(text + final_mark if text[-1].isalnum() else text)
    return " ".join(pieces)


def _first_sentences(body: list[Sentence]) -> str:
    """Whole sentences, for as long as they are quick to read."""
    lengths = accumulate(len(sentence.text) for sentence in body)
    count = max(1, sum(length <= _ALWAYS_WHOLE_LENGTH for length in lengths))
    return " ".join(sentence.text for sentence in body[:count]) + " […]"


def _opening(text: str) -> str:
    words = _plain_lines(text[:_MAX_WHOLE_LENGTH]) or text.strip()
    return re.sub(r"[\s\d.,]*\s\S*$", "", words[:_ALWAYS_WHOLE_LENGTH]) + "…"


def _whole_text(text: str, body: list[Sentence]) -> str | None:
    """The whole text if excerpts would be no quicker to read, otherwise None."""
    # Making a text plain is slow, so rule out first those that are clearly too long.
    is_long = (
        len(text) > 10 * _MAX_WHOLE_LENGTH
        or sum(len(sentence.text) for sentence in body) > 2 * _MAX_WHOLE_LENGTH
    )
    if len(body) >= MIN_SENTENCES and is_long:
        return None
    words = _plain_lines(text, keep_breaks=True) or text.strip()
    if len(body) < MIN_SENTENCES:
        return words[: 5 * _MAX_WHOLE_LENGTH]
    full_sentences = sum(len(sentence.text) >= _MIN_SENTENCE_LENGTH for sentence in body)
    longest = _MAX_WHOLE_LENGTH if full_sentences <= MIN_SENTENCES else _ALWAYS_WHOLE_LENGTH
    return words if len(words) <= longest else None


def _plain_lines(text: str, keep_breaks: bool = False) -> str:
    """Plain text with a line for each paragraph, item or row, so that lists stay readable."""
    blocks = _NEW_BLOCK.split(text)
    if keep_breaks:
        blocks = [line for block in blocks for line in _authors_lines(block)]
    lines = (plain(block).strip("| ") for block in blocks)
    return "\n".join(line for line in lines if line.strip("|-: "))


def _authors_lines(block: str) -> list[str]:
    """A list with no bullets keeps its lines. Those of a wrapped paragraph are joined."""
    lines = block.strip("\n").split("\n")
    is_wrapped = all(len(line) >= _MIN_WRAP_WIDTH for line in lines[:-1]) and any(
        line.lstrip()[:1].islower() for line in lines[1:]
    )
    return [block] if is_wrapped or "```" in block else lines
