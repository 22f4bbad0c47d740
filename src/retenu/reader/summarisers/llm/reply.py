"""The JSON schema of a model's reply, and the parsing of that reply."""

import json
import re
from collections.abc import Sequence
from typing import Annotated, Any, NamedTuple

from pydantic import AfterValidator, BaseModel, Field, ValidationError, field_validator

from retenu.system.text import one_line
from retenu.text.markdown import plain

THIRDS = ("beginning", "middle", "end")
_MAX_ENUM_SIZE = 250  # servers limit the size of an enum
_NUMBER = re.compile(r"\[?([0-9]{1,9})\]?")
_OBJECT = re.compile(r'\{\s*"')


def _plain_line(words: str) -> str:
    return plain(one_line(words))


PlainText = Annotated[str, Field(max_length=5_000), AfterValidator(_plain_line)]


class PointList(NamedTuple):
    """A list of points to ask for: its key in the reply, the sentences to cite, and its size."""

    name: str
    numbers: range
    least: int
    most: int


class Claim(BaseModel):
    """A point as the model gave it. `quote` and `sentence` are only hints of where it is from."""

    text: PlainText
    quote: str = ""
    sentence: int | None = None

    @field_validator("quote", mode="before")
    @classmethod
    def _text_or_nothing(cls, quote: object) -> str:
        return quote if isinstance(quote, str) else ""

    @field_validator("sentence", mode="before")
    @classmethod
    def _number_or_nothing(cls, cited: object) -> int | None:
        """Turn a bad citation into None, so that it does not cost the whole reply."""
        number = _NUMBER.fullmatch(str(cited))
        return int(number[1]) if number else None


class Reply(BaseModel):
    summary: Annotated[PlainText, Field(min_length=1)]
    points: list[Claim] = []
    beginning: list[Claim] = []
    middle: list[Claim] = []
    end: list[Claim] = []
    tags: list[PlainText] = []

    @property
    def claims(self) -> list[Claim]:
        return [*self.points, *self.beginning, *self.middle, *self.end]


def schema(
    lists: Sequence[PointList], with_quotes: bool, *, bounded: bool = True
) -> dict[str, Any]:
    """No `maxLength`: a server that enforces one cuts the text mid-sentence."""
    text = {"type": "string"}
    quote = {"quote": text} if with_quotes else {}
    has_enums = bounded and sum(len(each.numbers) for each in lists) <= _MAX_ENUM_SIZE
    points = {}
    for each in lists:
        number = {"type": "integer"} | ({"enum": list(each.numbers)} if has_enums else {})
        bounds = {"minItems": each.least, "maxItems": each.most} if bounded else {}
        # The number is last: some models end a list early when its items end in free text.
        point = _object(**quote, text=text, sentence=number)
        points[each.name] = {"type": "array", "items": point, **bounds}
    tags = {"type": "array", "items": text} | ({"maxItems": 5} if bounded else {})
    return _object(summary=text, **points, tags=tags)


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
