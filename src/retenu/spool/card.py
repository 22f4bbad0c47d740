"""The card: the reader's answer to one deposit, and the only thing it hands the filer."""

from datetime import date
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, ValidationError

Line = Annotated[str, StringConstraints(max_length=2_000)]
Passage = Annotated[str, StringConstraints(max_length=5_000)]
Language = Annotated[str, StringConstraints(pattern=r"^[a-z]{2,3}$")]
Count = Annotated[int, Field(ge=0, lt=2**31)]

MAX_ATTACHMENTS = 200


class Strict(BaseModel):
    model_config = ConfigDict(
        frozen=True, extra="forbid", ser_json_bytes="base64", val_json_bytes="base64"
    )


class Mark(Strict):
    """From this offset in the text on, we are on that page or slide, or at that second."""

    offset: Count
    unit: Literal["page", "slide", "second"]
    value: Count


class Document(Strict):
    """A source as text. `text` is Markdown; page numbers and times stand apart, in `marks`."""

    kind: Literal["page", "document", "recording"]
    text: str
    title: Line = ""
    author: Line | None = None
    published: date | None = None
    lang: Language | None = None
    marks: tuple[Mark, ...] = ()
    unread: Annotated[tuple[Line, ...], Field(max_length=50)] = ()
    attachments: Annotated[tuple[Line, ...], Field(max_length=MAX_ATTACHMENTS)] = ()  # by name


class Point(Strict):
    """A key point. `quote` is the document's text from `offset` on, character for character."""

    text: Passage
    quote: Annotated[Passage, StringConstraints(min_length=1)]
    offset: Count
    unsourced_figure: bool = False


class Synthesis(Strict):
    """`method` is `whole` for a source so short that the summary is all of it."""

    method: Literal["excerpts", "whole", "model"]
    summary: Passage
    points: Annotated[tuple[Point, ...], Field(max_length=8)] = ()
    tags: Annotated[tuple[Line, ...], Field(max_length=8)] = ()
    lang: Language | None = None
    model: Line | None = None
    dropped_points: Count = 0
    model_error: Line | None = None


class Download(Strict):
    """What a link gave: the address after redirects, and the bytes."""

    url: Annotated[str, StringConstraints(pattern=r"^https?://", max_length=10_000)]
    suffix: Annotated[str, StringConstraints(pattern=r"^\.[a-z0-9]{1,5}$")]
    content: bytes


class Card(Strict):
    """`entry` names the inbox entry that was read, and `sha256` its bytes if it is a file."""

    format: Literal[1]
    deposit: Annotated[str, StringConstraints(pattern=r"^[0-9a-f]{12}$")]
    entry: Annotated[str, StringConstraints(pattern=r"^[0-9a-f]{12}$")]
    sha256: Annotated[str, StringConstraints(pattern=r"^[0-9a-f]{64}$")] | None
    document: Document
    synthesis: Synthesis
    download: Download | None = None


def first_complaint(error: ValidationError) -> str:
    """Without the value at fault, which may be a source's content."""
    complaint = error.errors()[0]
    where = ".".join(str(part)[:40] for part in complaint["loc"])
    return f"{where}: {complaint['msg']}" if where else complaint["msg"]
