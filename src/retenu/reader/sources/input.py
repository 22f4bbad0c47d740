"""What a source reader is given."""

from dataclasses import dataclass, field
from datetime import date
from typing import BinaryIO

from retenu.reader.sources.pictures import Picture
from retenu.spool.card import Count, Language, Line, Strict
from retenu.system.errors import Code, Failure

MAX_TEXT = 20_000_000  # characters


class Chapter(Strict):
    second: Count
    title: Line


class Video(Strict):
    """A video's metadata, from its site."""

    url: str
    title: Line = ""
    author: Line | None = None
    published: date | None = None
    lang: Language | None = None
    chapters: tuple[Chapter, ...] = ()
    captions_withheld: bool = False  # it has some, but the site gave only the sound


@dataclass(frozen=True)
class Raw:
    """The bytes of a source, as an open file with no path: readers run confined."""

    file: BinaryIO
    name: str = ""
    url: str | None = None
    content_type: str | None = None
    video: Video | None = None  # the bytes are this video's captions, or its sound
    may_take_long: bool = False  # if not, a reader returns a Detour instead of doing slow work
    speech_model: str | None = None  # the folder of the Whisper model
    # If the page is mostly a player, the reader may ask for its video instead.
    may_be_video: bool = False
    wants_pictures: bool = False  # if not, a reader need not look for them
    pictures: list[Picture] = field(default_factory=list)  # the reader adds those that it finds

    def read(self, size: int = -1) -> bytes:
        """The first `size` bytes, or all of them."""
        self.file.seek(0)
        return self.file.read(size)


def check_length(characters: int) -> None:
    if characters > MAX_TEXT:
        raise Failure(Code.TOO_LARGE, f"it has more than {MAX_TEXT:,} characters of text")
