"""OpenAI's chat completions, and the many servers that copy that route."""

import re
from http import HTTPStatus
from typing import Annotated, Any
from urllib.parse import urlsplit

from pydantic import BaseModel, Field

from retenu.reader.summarisers.llm import call

_VERSIONED = re.compile(r"/v\d")
_NO_SCHEMAS = re.compile(r"HTTP 4(?:00|22): .*(?:response_format|json_schema)")


class _Chunk(BaseModel):
    type: str
    text: str = ""


class _Message(BaseModel):
    content: str | list[_Chunk] | None = None  # Mistral's reasoning models send chunks
    refusal: str | None = None

    @property
    def text(self) -> str:
        if isinstance(self.content, list):
            return "".join(chunk.text for chunk in self.content if chunk.type == "text")
        return self.content or ""


class _Choice(BaseModel):
    message: _Message
    finish_reason: str | None = None


class _Usage(BaseModel):
    prompt_tokens: int | None = None


class _Answer(BaseModel):
    choices: Annotated[list[_Choice], Field(min_length=1)]
    usage: _Usage | None = None


def ask(model: call.Model, prompt: call.Prompt) -> str:
    answer = _post_with_best_schema(model, prompt)
    if answer.usage:
        call.check_all_read(prompt, answer.usage.prompt_tokens or 0)
    choice = answer.choices[0]
    if choice.message.refusal or choice.finish_reason == "content_filter":
        raise call.failure(model, f"refused: {choice.message.refusal or choice.finish_reason}")
    if choice.finish_reason not in ("stop", "eos", None):
        raise call.failure(model, f"the reply was cut off ({choice.finish_reason})")
    return choice.message.text


def _post_with_best_schema(model: call.Model, prompt: call.Prompt) -> _Answer:
    """Try the whole schema, then one without bounds, which Gemini may need, then none."""
    try:
        return _post(model, prompt, prompt.schema())
    except call.HttpFailure as error:
        if _NO_SCHEMAS.search(error.message):
            return _post(model, prompt, None)  # the instructions give the shape too
        if error.status != HTTPStatus.BAD_REQUEST:
            raise
    try:
        return _post(model, prompt, prompt.schema(bounded=False))
    except call.HttpFailure as error:
        if not _NO_SCHEMAS.search(error.message):
            raise
    return _post(model, prompt, None)


def _post(model: call.Model, prompt: call.Prompt, schema: dict[str, Any] | None) -> _Answer:
    # Send no temperature and no token limit: some models reject every spelling of them.
    body: dict[str, Any] = {"model": model.name, "messages": call.messages(prompt), "stream": False}
    if schema:
        strict = {"name": "synthesis", "strict": True, "schema": schema}
        body["response_format"] = {"type": "json_schema", "json_schema": strict}
    base = model.url.rstrip("/")
    if not _VERSIONED.search(urlsplit(base).path):
        base += "/v1"
    return call.post(model, f"{base}/chat/completions", call.bearer(model), body, _Answer)
