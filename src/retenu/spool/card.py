"""The card: the reader's answer to one deposit, and the only thing it hands the filer."""

import hashlib
import re
from datetime import date
from typing import Annotated, Final, Literal

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, ValidationError

Line = Annotated[str, StringConstraints(max_length=2_000)]
Passage = Annotated[str, StringConstraints(max_length=5_000)]
Language = Annotated[str, StringConstraints(pattern=r"^[a-z]{2,3}$")]
Count = Annotated[int, Field(ge=0, lt=2**31)]
Id = Annotated[str, StringConstraints(pattern=r"^[0-9a-f]{12}$")]
Sha256 = Annotated[str, StringConstraints(pattern=r"^[0-9a-f]{64}$")]

# ASCII only, with no user name before the host, and nothing that could end a link or a tag.
ADDRESS_PATTERN = (
    r"^https?://[a-z0-9][a-z0-9._-]{0,252}(?::[0-9]{1,5})?"
    r"(?:[/?#][A-Za-z0-9._~:/?#@!$&'()*+,;=%-]*)?$"
)
MAX_ADDRESS_LENGTH = 2_000
Address = Annotated[str, StringConstraints(pattern=ADDRESS_PATTERN, max_length=MAX_ADDRESS_LENGTH)]
MAX_TAGS, MAX_TAG_LENGTH = 30, 100
Tag = Annotated[str, StringConstraints(max_length=MAX_TAG_LENGTH)]

FORMAT: Final = 2
MANIFEST_FILE, TEXT_FILE, DOWNLOAD_FILE = "card.json", "text.txt", "download"
MAX_ATTACHMENTS, MAX_UNREAD = 200, 50

MAX_FIGURES, MAX_FIGURE_BYTES, MAX_ALL_FIGURES_BYTES = 60, 4 << 20, 40 << 20
FIGURE_SIGNATURES = {"png": b"\x89PNG\r\n\x1a\n", "jpg": b"\xff\xd8\xff"}  # by suffix
_FIGURE_NAME = r"figure-[1-9][0-9]?\.(?:png|jpg)"
FIGURE_NAME = re.compile(_FIGURE_NAME)
FigureName = Annotated[str, StringConstraints(pattern=f"^{_FIGURE_NAME}$")]

PartKind = Literal["ingredients", "steps", "question", "answers", "overview"]
MAX_PARTS, MAX_PART_ITEMS = 5, 60


class Strict(BaseModel):
    model_config = ConfigDict(
        frozen=True, extra="forbid", ser_json_bytes="base64", val_json_bytes="base64"
    )


class Mark(Strict):
    """The page, slide or second that begins at this offset in the text."""

    offset: Count
    unit: Literal["page", "slide", "second"]
    value: Count


class Figure(Strict):
    """A picture that stands before this offset in the text: a line's start, or the text's end."""

    offset: Count
    file: FigureName  # beside the manifest, and in `Card.pictures`
    caption: Line = ""  # or else its alternative text; plain text, not Markdown
    # Its web address, or its place in the source's file. It names the picture, and is never shown.
    origin: Line = ""


class DocumentDetails(Strict):
    """All that is known of a source besides its text."""

    kind: Literal["page", "document", "recording"]
    title: Line = ""
    author: Line | None = None
    published: date | None = None
    lang: Language | None = None
    marks: tuple[Mark, ...] = ()
    figures: Annotated[tuple[Figure, ...], Field(max_length=MAX_FIGURES)] = ()  # in order
    unread: Annotated[tuple[Line, ...], Field(max_length=MAX_UNREAD)] = ()
    unread_picture_lines: Count = 0  # how many lines, at the end of `unread`, are failed figures
    attachments: Annotated[tuple[Line, ...], Field(max_length=MAX_ATTACHMENTS)] = ()  # by name
    mail_key: Line | None = None  # a hash of an e-mail's sender, recipients and time
    # Any file can claim any address, so this is only shown: it never identifies a source.
    saved_from: Address | None = None
    tags: Annotated[tuple[Tag, ...], Field(max_length=MAX_TAGS)] = ()  # from its front matter


class Document(DocumentDetails):
    """A source as text. `text` is Markdown; page numbers and times stand apart, in `marks`."""

    text: str


class Point(Strict):
    """A key point. `quote` is the document's text from `offset` on, character for character."""

    text: Passage
    quote: Annotated[Passage, StringConstraints(min_length=1)]
    offset: Count
    unsourced_figure: bool = False
    unsupported: bool = False  # the quote is only the sentence that a model cited
    label: Line | None = None  # who posted it, or the title of its section


class Part(Strict):
    """What one kind of source needs besides key points, such as a recipe's ingredients."""

    kind: PartKind
    items: Annotated[tuple[Point, ...], Field(min_length=1, max_length=MAX_PART_ITEMS)]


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
    awaits_model: bool = False  # these excerpts stand in until a `SynthesisCard` comes
    parts: Annotated[tuple[Part, ...], Field(max_length=MAX_PARTS)] = ()

    def all_points(self) -> list[Point]:
        """The items of the parts, then the key points."""
        return [*(item for part in self.parts for item in part.items), *self.points]


class DownloadDetails(Strict):
    """The address after redirects, and the suffix under which to archive the bytes."""

    url: Annotated[str, StringConstraints(pattern=r"^https?://", max_length=10_000)]
    suffix: Annotated[str, StringConstraints(pattern=r"^\.[a-z0-9]{1,5}$")]
    # What the site called it and said that it was. A redo reads the bytes with these.
    name: Line = ""
    content_type: Line | None = None


class Download(DownloadDetails):
    """What a link gave."""

    content: bytes


class Card(Strict):
    """A whole card in memory. On disk, format 1 was this model as one JSON file."""

    format: Literal[1, 2]
    deposit: Id
    entry: Id  # a hash of the name of the inbox entry that was read
    source: Line | None = None  # the deposit's name, for messages; format 1 has none
    sha256: Sha256 | None  # of the deposit, if it is a file
    document: Document
    synthesis: Synthesis
    download: Download | None = None
    pictures: dict[FigureName, bytes] = {}  # the bytes of each of the document's figures
    is_redo: bool = False


class Manifest(Strict):
    """`card.json` in format 2: a card less its text, download and pictures, kept beside it."""

    format: Literal[2]
    deposit: Id
    entry: Id
    source: Line
    sha256: Sha256 | None
    document: DocumentDetails
    synthesis: Synthesis
    download: DownloadDetails | None
    files: dict[Literal["text.txt", "download"] | FigureName, Sha256]
    is_redo: bool = False


class SynthesisCard(Strict):
    """A second card, with `LLM_WHEN = "after"`. Its folder holds only this, as `card.json`."""

    format: Literal[2]
    completes: Id  # the deposit whose note awaits it
    synthesis: Synthesis | None = None  # none if it was called off, so that the excerpts stay
    text_sha256: Sha256 | None = None  # of the text that it sums up


def card_files(card: Card) -> dict[str, bytes]:
    """The contents of a card's folder, by file name."""
    files = {TEXT_FILE: card.document.text.encode(), **card.pictures}
    if card.download:
        files[DOWNLOAD_FILE] = card.download.content
    fields = card.model_dump(
        exclude={"document": {"text"}, "download": {"content"}, "pictures": True}
    )
    hashes = {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}
    manifest = Manifest.model_validate(fields | {"files": hashes})
    return files | {MANIFEST_FILE: manifest.model_dump_json().encode()}


def first_complaint(error: ValidationError) -> str:
    """The first validation error, without the invalid value, which may be a source's content."""
    complaint = error.errors()[0]
    where = ".".join(str(part)[:40] for part in complaint["loc"])
    return f"{where}: {complaint['msg']}" if where else complaint["msg"]
