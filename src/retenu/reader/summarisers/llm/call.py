"""Send one request to a model's server, and turn each way it can go wrong into an error."""

import json
import re
import ssl
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any, NamedTuple, TypeVar

import httpx
from pydantic import BaseModel, ValidationError

from retenu.reader.summarisers.llm.reply import PointList, schema
from retenu.system.errors import Code, Failure
from retenu.system.text import one_line

Answer = TypeVar("Answer", bound=BaseModel)

_TIMEOUT = httpx.Timeout(600, connect=10)  # of silence: a local model takes minutes to read
_MAX_REPLY_BYTES = 4_000_000
_MAX_MESSAGE_LENGTH = 500
_MAX_WAIT_SECONDS = 3_600
_BETWEEN_OBJECTS = re.compile(rb"(?<=\})\s*\n(?=\{)")
_OVERFLOW = re.compile(r"context[ _](?:length|size|window)|prompt is too long", re.I)


@dataclass(frozen=True)
class Model:
    """`language` is the one to write in, if not the source's. `context` is in tokens."""

    provider: str
    url: str
    name: str
    key: str | None = field(repr=False)
    language: str | None
    context: int


class Prompt(NamedTuple):
    """With no `lists`, no points are asked for."""

    instructions: str
    text: str
    lists: Sequence[PointList] = ()
    with_quotes: bool = False

    def schema(self, *, bounded: bool = True) -> dict[str, Any]:
        return schema(self.lists, self.with_quotes, bounded=bounded)


class HttpFailure(Failure):
    """The server answered with an error status."""

    status: int


class TooLong(Exception):
    """The prompt did not fit the model's context. The caller can retry with a shorter one."""


def failure(model: Model, message: str) -> Failure:
    return Failure(Code.MODEL_FAILED, _describe(model, message), temporary=True)


def _describe(model: Model, message: str) -> str:
    """Leave out the key, which some servers repeat in their error message."""
    if key := (model.key or "").strip():
        message = message.replace(key, "[key]")
    return one_line(f"{model.provider}/{model.name}: {message}", _MAX_MESSAGE_LENGTH)


def post(
    model: Model, url: str, headers: dict[str, str], body: dict[str, Any], answer_type: type[Answer]
) -> Answer:
    return _validate(model, _successful_body(model, url, headers, body), answer_type)


def post_for_stream(
    model: Model, url: str, headers: dict[str, str], body: dict[str, Any], answer_type: type[Answer]
) -> list[Answer]:
    """For an answer that comes as one JSON object a line. There is at least one."""
    content = _successful_body(model, url, headers, body).strip()
    pieces = _BETWEEN_OBJECTS.split(content)
    return [_validate(model, piece, answer_type) for piece in pieces]


def _validate(model: Model, content: bytes, answer_type: type[Answer]) -> Answer:
    try:
        return answer_type.model_validate_json(content)
    except ValidationError:
        raise failure(model, f"unexpected answer: {_server_message(content)}") from None


def _successful_body(
    model: Model, url: str, headers: dict[str, str], body: dict[str, Any]
) -> bytes:
    if not all(value.isascii() and value.isprintable() for value in headers.values()):
        raise failure(model, "LLM_KEY holds a character that no key has")
    try:
        response, content = _send(url, {k: v.strip() for k, v in headers.items()}, body)
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise failure(model, f"no answer: {str(error) or type(error).__name__}") from None
    if len(content) > _MAX_REPLY_BYTES:
        raise failure(model, "the reply is far too large to be a summary")
    if response.is_success:
        return content
    message = f"HTTP {response.status_code}: {_server_message(content) or response.reason_phrase}"
    if response.status_code == 413 or _OVERFLOW.search(message):
        raise TooLong(message)
    wait = response.headers.get("retry-after", "")
    seconds = float(wait) if re.fullmatch(r"[0-9]+(\.[0-9]+)?", wait) else 0
    rejection = HttpFailure(
        Code.MODEL_FAILED,
        _describe(model, message),
        temporary=True,
        retry_after=min(seconds, _MAX_WAIT_SECONDS),
    )
    rejection.status = response.status_code
    raise rejection


def check_all_read(prompt: Prompt, tokens_read: int) -> None:
    """Raise if the server cut the prompt.

    Ollama does so silently, and only its token count shows it.
    """
    whole = f"{prompt.instructions} {prompt.text}"
    fills_a_window = tokens_read % 1_024 == 0 and tokens_read < len(whole.encode()) / 2
    # No context is under 1,000 tokens. A lower count omits cached tokens, or is not reported.
    if tokens_read >= 1_000 and (fills_a_window or tokens_read < len(whole.split())):
        raise TooLong(f"the server read only {tokens_read} tokens of the prompt")


def root(url: str) -> str:
    return url.rstrip("/").removesuffix("/v1")


def bearer(model: Model) -> dict[str, str]:
    return {"authorization": f"Bearer {model.key.strip()}"} if model.key else {}


def messages(prompt: Prompt) -> list[dict[str, str]]:
    return [
        {"role": "system", "content": prompt.instructions},
        {"role": "user", "content": prompt.text},
    ]


def _send(url: str, headers: dict[str, str], body: dict[str, Any]) -> tuple[httpx.Response, bytes]:
    """No proxy and no redirect: the text and the key go to this address alone."""
    ssl_context = _ssl_context(httpx.URL(url).scheme)
    with (
        httpx.Client(trust_env=False, verify=ssl_context, timeout=_TIMEOUT) as client,
        client.stream("POST", url, headers=headers, json=body, follow_redirects=False) as response,
    ):
        content = bytearray()
        for chunk in response.iter_bytes():
            content += chunk
            if len(content) > _MAX_REPLY_BYTES:
                break
    return response, bytes(content)


@cache
def _ssl_context(scheme: str) -> ssl.SSLContext:
    """Load the certificate authorities only for HTTPS, since that is slow."""
    if scheme == "https":
        return httpx.create_ssl_context()
    return ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)


def _server_message(content: bytes) -> str:
    """The server's error message, taken from its JSON if possible."""
    text = content.decode(errors="replace")
    try:
        found = json.loads(text)
    except (ValueError, RecursionError):
        return text
    for name in ("error", "message", "detail"):
        if isinstance(found, dict) and found.get(name):
            found = found[name]
    return found if isinstance(found, str) else text
