"""The JSON schema of a model's reply, and the parsing of that reply."""

import json
import re
from collections.abc import Sequence
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, Field, ValidationError, field_validator

from retenu.system.text import one_line
from retenu.text.markdown import plain

_MAX_ENUM_SIZE = 250  # servers limit the size of an enum
_NUMBER = re.compile(r"\[?([0-9]{1,9})\]?")
_OBJECT = re.compile(r'\{\s*"')


def _plain_line(words: str) -> str:
    return plain(one_line(words))


PlainText = Annotated[str, Field(max_length=5_000), AfterValidator(_plain_line)]


class Claim(BaseModel):
    text: PlainText
    sentence: int | None = None

    @field_validator("sentence", mode="before")
    @classmethod
    def _number_or_nothing(cls, cited: object) -> int | None:
        """Turn a bad citation into None, so that only its point is dropped, not the reply."""
        number = _NUMBER.fullmatch(str(cited))
        return int(number[1]) if number else None


class Reply(BaseModel):
    summary: Annotated[PlainText, Field(min_length=1)]
    points: list[Claim] = []
    tags: list[PlainText] = []


def schema(numbers: Sequence[int], *, bounded: bool = True) -> dict[str, Any]:
    """No `maxLength`: a server that enforces one cuts the text mid-sentence."""
    text = {"type": "string"}
    number: dict[str, Any] = {"type": "integer"}
    points: dict[str, Any] = {"type": "array", "items": _object(sentence=number, text=text)}
    tags: dict[str, Any] = {"type": "array", "items": text}
    if bounded:
        points |= {"minItems": min(3, len(numbers)), "maxItems": 8}
        tags |= {"maxItems": 5}
        if len(numbers) <= _MAX_ENUM_SIZE:
            number["enum"] = list(numbers)
    if not numbers:
        return _object(summary=text, tags=tags)
    return _object(summary=text, points=points, tags=tags)


def parse(content: str) -> Reply:
    """Raises ValueError, saying what is wrong."""
    answer = content.lstrip()
    if not answer.startswith(("{", "```")):  # some templates open the think block themselves
        answer = answer.split("</think>", 1)[-1]
    start = _OBJECT.search(answer)
    if not start or answer.startswith("<think>"):
        raise ValueError(f"the reply holds no JSON: {content.strip() or 'it is empty'}")
    try:
        found, _ = json.JSONDecoder(strict=False).raw_decode(answer, start.start())
        return Reply.model_validate(found)
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"]))
        raise ValueError(f"the reply has the wrong shape: {where}: {first['msg']}") from None
    except (ValueError, RecursionError) as error:
        raise ValueError(f"the reply is not whole JSON: {error}") from None


def _object(**properties: object) -> dict[str, Any]:
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }
