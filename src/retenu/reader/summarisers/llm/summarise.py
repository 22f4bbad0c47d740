"""Summarise with a language model. It cites sentences by number, and we copy the quotes."""

import re
from collections.abc import Callable
from itertools import zip_longest

from retenu.reader.language import detect
from retenu.reader.summarisers.excerpts import select
from retenu.reader.summarisers.llm import anthropic, ollama, openai, prompts
from retenu.reader.summarisers.llm.call import Model, Prompt, TooLong, failure
from retenu.reader.summarisers.llm.chunks import in_chunks
from retenu.reader.summarisers.llm.reply import Reply, parse
from retenu.reader.summarisers.llm.unsourced_numbers import numbers_in, source_numbers
from retenu.reader.summarisers.sentences import Sentence, split_everything
from retenu.spool.card import Document, Point, Synthesis
from retenu.system.errors import Code, Failure

__all__ = ["PROVIDERS", "Model", "summarise"]

PROVIDERS: dict[str, Callable[[Model, Prompt], str]] = {
    "ollama": ollama.ask,
    "openai": openai.ask,
    "anthropic": anthropic.ask,
}

_MAX_POINTS, _MAX_TAGS, _MAX_TAG_LENGTH = 8, 5, 40
_LANGUAGE_CODE = re.compile(r"([a-z]{2,3})(?:[-_]\w+)*")


def summarise(document: Document, model: Model) -> Synthesis:
    if model.provider not in PROVIDERS:
        raise Failure(Code.BAD_SETTING, f"LLM_PROVIDER must be one of {', '.join(PROVIDERS)}")
    without_model = select.summarise(document)
    if without_model.method == "whole":
        return without_model
    language = model.language or without_model.lang
    sentences = split_everything(document)
    try:
        chunks = _summarise_chunks(model, document.title, language, sentences)
        points, dropped = _cited_points(chunks, sentences, document.title)
        if not points:
            raise failure(model, "no point of the reply cites a sentence of the source")
        whole = _merge(model, document.title, language, [reply for _, reply in chunks])
    except TooLong as error:
        raise failure(model, f"{error}; check LLM_CONTEXT ({model.context})") from None
    tags = dict.fromkeys(tag.lower() for tag in whole.tags if 0 < len(tag) <= _MAX_TAG_LENGTH)
    return Synthesis(
        method="model",
        summary=whole.summary,
        points=tuple(sorted(_spread(points), key=lambda point: point.offset)),
        tags=tuple(tags)[:_MAX_TAGS] or without_model.tags,
        lang=_language_code(language) or detect(whole.summary),
        model=f"{model.provider}/{model.name}",
        dropped_points=dropped,
    )


def _ask(model: Model, prompt: Prompt) -> Reply:
    content = PROVIDERS[model.provider](model, prompt)
    try:
        return parse(content)
    except ValueError as error:
        raise failure(model, str(error)) from None


def _summarise_chunks(
    model: Model, title: str, language: str | None, sentences: list[Sentence]
) -> list[tuple[range, Reply]]:
    """Summarise each chunk. Its sentences are numbered from 1, since short numbers cost less."""

    def ask(chunk: range) -> tuple[range, Reply]:
        lines = {n: prompts.line(n, sentences[index]) for n, index in enumerate(chunk, 1)}
        return chunk, _ask(model, prompts.for_chunk(title, language, lines))

    return in_chunks([prompts.line(999, sentence) for sentence in sentences], model.context, ask)


def _merge(model: Model, title: str, language: str | None, replies: list[Reply]) -> Reply:
    """Merge the chunks' summaries into one, in several rounds if they do not fit together."""
    if len(replies) == 1:
        return replies[0]
    summaries = [reply.summary for reply in replies]

    def ask(chunk: range) -> Reply:
        if len(chunk) == 1:
            return replies[chunk.start]
        return _ask(model, prompts.for_merge(title, language, summaries[chunk.start : chunk.stop]))

    merged = in_chunks(summaries, model.context, ask)
    if len(merged) == len(replies):
        raise TooLong("no two summaries of the parts fit the context together")
    return _merge(model, title, language, merged)


def _cited_points(
    chunks: list[tuple[range, Reply]], sentences: list[Sentence], title: str
) -> tuple[list[list[Point]], int]:
    """Each chunk's points, and the number dropped for citing no sentence of their chunk."""
    known = source_numbers("\n".join([title, *(sentence.text for sentence in sentences)]))
    kept, dropped = [], 0
    for chunk, reply in chunks:
        points: dict[str, Point] = {}
        for claim in reply.points:
            if not claim.sentence or claim.sentence > len(chunk):
                dropped += 1
                continue
            cited = sentences[chunk[claim.sentence - 1]]
            text = claim.text or cited.text
            is_unsourced = not numbers_in(text) <= known
            point = Point(
                text=text, quote=cited.quote, offset=cited.offset, unsourced_figure=is_unsourced
            )
            points.setdefault(text, point)
        if points:
            kept.append(list(points.values()))
    return kept, dropped


def _spread(chunks: list[list[Point]]) -> list[Point]:
    """Take each chunk's best point, then its second best, since a model favours the start."""
    if len(chunks) > _MAX_POINTS:
        step = (len(chunks) - 1) / (_MAX_POINTS - 1)
        chunks = [chunks[round(n * step)] for n in range(_MAX_POINTS)]
    return [point for rank in zip_longest(*chunks) for point in rank if point][:_MAX_POINTS]


def _language_code(language: str | None) -> str | None:
    """The language code for "fr", "fr-CA" or "French"."""
    wanted = (language or "").strip().lower()
    if code := _LANGUAGE_CODE.fullmatch(wanted):
        return code[1]
    return next((c for c, name in prompts.LANGUAGES.items() if name.lower() == wanted), None)
