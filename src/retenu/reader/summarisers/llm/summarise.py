"""Summarise with a language model. It writes the points, and code finds and copies the quotes."""

import re

from retenu.reader.language import detect
from retenu.reader.summarisers.excerpts import select
from retenu.reader.summarisers.llm import prompts
from retenu.reader.summarisers.llm.call import Model, TooLong, failure
from retenu.reader.summarisers.llm.chunks import in_chunks
from retenu.reader.summarisers.llm.conversation import PROVIDERS, Conversation
from retenu.reader.summarisers.llm.points import Points
from retenu.reader.summarisers.llm.reply import Reply
from retenu.reader.summarisers.llm.thirds import thirds
from retenu.reader.summarisers.sentences import Sentence, split_everything
from retenu.spool.card import Document, Synthesis
from retenu.system.errors import Code, Failure

__all__ = ["PROVIDERS", "Model", "summarise"]

_MAX_TAGS, _MAX_TAG_LENGTH = 5, 40
_KEPT_PARTS = ("ingredients", "steps")  # needed word for word, so no summary can replace them
_LANGUAGE_CODE = re.compile(r"([a-z]{2,3})(?:[-_]\w+)*")


def summarise(document: Document, model: Model) -> Synthesis:
    if model.provider not in PROVIDERS:
        raise Failure(Code.BAD_SETTING, f"LLM_PROVIDER must be one of {', '.join(PROVIDERS)}")
    without_model = select.summarise(document)
    if without_model.method == "whole":
        return without_model
    language = model.language or without_model.lang
    sentences = split_everything(document)
    target = _language_code(language) or language
    points = Points(document, sentences, without_model.lang, target)
    topic = prompts.Topic(document.title, language, translated=target != without_model.lang)
    conversation = Conversation(model)
    try:
        replies = _read(conversation, topic, sentences, points)
        if not (chosen := points.choose()):
            raise failure(model, "no point of the reply rests on a sentence of the source")
        whole = _merge(conversation, topic, replies)
    except TooLong as error:
        raise failure(model, f"{error}; check LLM_CONTEXT ({model.context})") from None
    tags = dict.fromkeys(tag.lower() for tag in whole.tags if 0 < len(tag) <= _MAX_TAG_LENGTH)
    return Synthesis(
        method="model",
        summary=whole.summary,
        points=chosen,
        tags=tuple(tags)[:_MAX_TAGS] or without_model.tags,
        lang=_language_code(language) or detect(whole.summary),
        model=f"{model.provider}/{model.name}",
        dropped_points=points.dropped(),
        parts=tuple(part for part in without_model.parts if part.kind in _KEPT_PARTS),
    )


def _read(
    conversation: Conversation, topic: prompts.Topic, sentences: list[Sentence], points: Points
) -> list[Reply]:
    """Have the model read the source, and add its claims to `points`. One reply for each chunk."""

    def ask_about(span: range, make_prompt: prompts.MakePrompt) -> list[Reply]:
        def ask(lines: range) -> Reply:
            chunk = span[lines.start : lines.stop]
            reply = conversation.ask(make_prompt(topic, sentences[chunk.start : chunk.stop]))
            points.add(chunk, reply.claims)
            return reply

        lines = [prompts.line(999, sentences[index]) for index in span]
        return in_chunks(lines, conversation.model.context, ask)

    everything = range(len(sentences))
    replies = ask_about(everything, prompts.for_chunk)
    for third in thirds(sentences, everything):
        if third != everything and not points.covers(third):
            ask_about(third, prompts.for_missed_third)
    return replies


def _merge(conversation: Conversation, topic: prompts.Topic, replies: list[Reply]) -> Reply:
    """Merge the chunks' summaries into one, in several rounds if they do not fit together."""
    if len(replies) == 1:
        return replies[0]
    summaries = [reply.summary for reply in replies]

    def ask(chunk: range) -> Reply:
        if len(chunk) == 1:
            return replies[chunk.start]
        return conversation.ask(prompts.for_merge(topic, summaries[chunk.start : chunk.stop]))

    merged = in_chunks(summaries, conversation.model.context, ask)
    if len(merged) == len(replies):
        raise TooLong("no two summaries of the parts fit the context together")
    return _merge(conversation, topic, merged)


def _language_code(language: str | None) -> str | None:
    """The language code for "fr", "fr-CA" or "French"."""
    wanted = (language or "").strip().lower()
    if code := _LANGUAGE_CODE.fullmatch(wanted):
        return code[1]
    return next((c for c, name in prompts.LANGUAGES.items() if name.lower() == wanted), None)
