"""The arguments of each tool. Their descriptions are written for the assistant's model."""

from typing import Annotated

from pydantic import AfterValidator, BaseModel, BeforeValidator, Field, StringConstraints

from retenu.text import point_in_time
from retenu.text.tags import typed_tags

MAX_RESULTS = 50


def _a_moment(text: str) -> str:
    if text:
        point_in_time.parse(text)
    return text


def _a_tag(text: str) -> str:
    if text and not typed_tags([text]):
        raise ValueError("give a tag, such as ai or ai/agents")
    return text


def _not_boolean(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("give a whole number")
    return value


_Short = Annotated[str, StringConstraints(max_length=200)]


class RecentArguments(BaseModel, frozen=True, extra="forbid"):
    since: Annotated[_Short, AfterValidator(_a_moment)] = Field(
        "", description=f"Only what was deposited since then: {point_in_time.FORMS}"
    )
    tag: Annotated[_Short, AfterValidator(_a_tag)] = Field(
        "", description="Only notes with this tag, or with one nested under it"
    )
    limit: Annotated[int, Field(ge=1), BeforeValidator(_not_boolean)] = Field(
        10, description=f"How many notes. At most {MAX_RESULTS} are returned"
    )


class SearchArguments(RecentArguments, frozen=True):
    query: Annotated[str, StringConstraints(strip_whitespace=True)] = Field(
        min_length=1, max_length=1_000, description="A few words, a name or a question"
    )


class ReadArguments(BaseModel, frozen=True, extra="forbid"):
    id: _Short = Field(description="A note's id, from search or recent")
    offset: Annotated[int, Field(ge=0), BeforeValidator(_not_boolean)] = Field(
        0, description="Where to start in the text: 0, then the next_offset of the last reply"
    )
