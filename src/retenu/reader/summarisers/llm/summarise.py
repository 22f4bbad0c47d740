"""The summariser that asks a language model. The model writes words; code copies the quotes."""

import re
from collections.abc import Callable
from itertools import zip_longest

from retenu.reader.language import detect
from retenu.reader.summarisers.excerpts import select
from retenu.reader.summarisers.llm import anthropic, ollama, openai, prompts
from retenu.reader.summarisers.llm.call import Model, Prompt, TooLong, failure
from retenu.reader.summarisers.llm.chunks import in_parts
from retenu.reader.summarisers.llm.reply import Reply, parse
from retenu.reader.summarisers.llm.unsourced_numbers import figures, known_figures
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
_CODE = re.compile(r"([a-z]{2,3})(?:[-_]\w+)*")


def summarise(document: Document, model: Model) -> Synthesis:
    if model.provider not in PROVIDERS:
        raise Failure(Code.BAD_SETTING, f"LLM_PROVIDER must be one of {', '.join(PROVIDERS)}")
    without_model = select.summarise(document)
    if without_model.method == "whole":
        return without_model
    language = model.language or without_model.lang
    sentences = split_everything(document)
    try:
        parts = _read(model, document.title, language, sentences)
        points, dropped = _cited_points(parts, sentences, document.title)
        if not points:
            raise failure(model, "no point of the reply cites a sentence of the source")
        whole = _merge(model, document.title, language, [reply for _, reply in parts])
    except TooLong as error:
        raise failure(model, f"{error}; check LLM_CONTEXT ({model.context})") from None
    tags = dict.fromkeys(tag.lower() for tag in whole.tags if 0 < len(tag) <= _MAX_TAG_LENGTH)
    return Synthesis(
        method="model",
        summary=whole.summary,
        points=tuple(sorted(_spread(points), key=lambda point: point.offset)),
        tags=tuple(tags)[:_MAX_TAGS] or without_model.tags,
        lang=_code(language) or detect(whole.summary),
        model=f"{model.provider}/{model.name}",
        dropped_points=dropped,
    )


def _ask(model: Model, prompt: Prompt) -> Reply:
    content = PROVIDERS[model.provider](model, prompt)
    try:
        return parse(content)
    except ValueError as error:
        raise failure(model, str(error)) from None


def _read(
    model: Model, title: str, language: str | None, sentences: list[Sentence]
) -> list[tuple[range, Reply]]:
    """Sentences are numbered from one in each part: short numbers cost fewer tokens."""

    def ask(part: range) -> tuple[range, Reply]:
        lines = {n: prompts.line(n, sentences[index]) for n, index in enumerate(part, 1)}
        return part, _ask(model, prompts.for_part(title, language, lines))

    return in_parts([prompts.line(999, sentence) for sentence in sentences], model.context, ask)


def _merge(model: Model, title: str, language: str | None, replies: list[Reply]) -> Reply:
    """One summary from those of the parts, in several rounds if they do not fit either."""
    if len(replies) == 1:
        return replies[0]
    summaries = [reply.summary for reply in replies]

    def ask(part: range) -> Reply:
        if len(part) == 1:
            return replies[part.start]
        return _ask(model, prompts.for_merge(title, language, summaries[part.start : part.stop]))

    merged = in_parts(summaries, model.context, ask)
    if len(merged) == len(replies):
        raise TooLong("no two summaries of the parts fit the context together")
    return _merge(model, title, language, merged)


def _cited_points(
    parts: list[tuple[range, Reply]], sentences: list[Sentence], title: str
) -> tuple[list[list[Point]], int]:
    """The points of each part that has some, and how many cited nothing that the model saw."""
    known = known_figures("\n".join([title, *(sentence.text for sentence in sentences)]))
    kept, dropped = [], 0
    for part, reply in parts:
        points: dict[str, Point] = {}
        for claim in reply.points:
            if not claim.sentence or claim.sentence > len(part):
                dropped += 1
                continue
            cited = sentences[part[claim.sentence - 1]]
            text = claim.text or cited.text
            invented = not figures(text) <= known
            point = Point(
                text=text, quote=cited.quote, offset=cited.offset, unsourced_figure=invented
            )
            points.setdefault(text, point)
        if points:
            kept.append(list(points.values()))
    return kept, dropped


def _spread(parts: list[list[Point]]) -> list[Point]:
    """Each part's best point, then its second best. Left to choose, a model favours the start."""
    if len(parts) > _MAX_POINTS:
        step = (len(parts) - 1) / (_MAX_POINTS - 1)
        parts = [parts[round(n * step)] for n in range(_MAX_POINTS)]
    return [point for rank in zip_longest(*parts) for point in rank if point][:_MAX_POINTS]


def _code(language: str | None) -> str | None:
    """From "fr", "fr-CA" or "French"."""
    wanted = (language or "").strip().lower()
    if code := _CODE.fullmatch(wanted):
        return code[1]
    return next((c for c, name in prompts.LANGUAGES.items() if name.lower() == wanted), None)
