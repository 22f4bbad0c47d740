"""OpenAI's chat completions, and the many servers that copy that route."""

import re
from typing import Annotated, Any
from urllib.parse import urlsplit

from pydantic import BaseModel, Field

from retenu.reader.summarisers.llm import call
from retenu.reader.summarisers.llm.reply import schema
from retenu.system.errors import Failure

_VERSIONED = re.compile(r"/v\d")
_NO_SCHEMAS = re.compile(r"HTTP 4(?:00|22): .*(?:response_format|json_schema)")


class _Message(BaseModel):
    content: str | None = None
    refusal: str | None = None


class _Choice(BaseModel):
    message: _Message
    finish_reason: str | None = None


class _Usage(BaseModel):
    prompt_tokens: int | None = None


class _Answer(BaseModel):
    choices: Annotated[list[_Choice], Field(min_length=1)]
    usage: _Usage | None = None


def ask(model: call.Model, prompt: call.Prompt) -> str:
    # Send no temperature and no token limit: some models reject every spelling of them.
    body = {"model": model.name, "messages": call.messages(prompt), "stream": False}
    strict = {"name": "synthesis", "strict": True, "schema": schema(prompt.numbers)}
    structured = {"response_format": {"type": "json_schema", "json_schema": strict}}
    try:
        answer = _post(model, body | structured)
    except Failure as refusal:
        if not _NO_SCHEMAS.search(refusal.message):
            raise
        answer = _post(model, body)  # the instructions give the shape too
    if answer.usage:
        call.check_all_read(prompt, answer.usage.prompt_tokens or 0)
    choice = answer.choices[0]
    if choice.message.refusal or choice.finish_reason == "content_filter":
        raise call.failure(model, f"refused: {choice.message.refusal or choice.finish_reason}")
    if choice.finish_reason not in ("stop", "eos", None):
        raise call.failure(model, f"the reply was cut off ({choice.finish_reason})")
    return choice.message.content or ""


def _post(model: call.Model, body: dict[str, Any]) -> _Answer:
    base = model.url.rstrip("/")
    if not _VERSIONED.search(urlsplit(base).path):
        base += "/v1"
    return call.post(model, f"{base}/chat/completions", call.bearer(model), body, _Answer)
