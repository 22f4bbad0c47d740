"""What the reader's stages produce, and how it is kept so that a retry resumes where it failed."""

import contextlib
import os
from collections.abc import Callable, Container
from pathlib import Path
from typing import BinaryIO, TypeVar

from pydantic import Field, ValidationError

from retenu.reader.sources.input import Video
from retenu.spool.card import Document, FigureName, Strict, Synthesis
from retenu.system import durable, untrusted_files

_DOWNLOAD, _FETCHED, _READING = "download", "fetched.json", "reading.json"


class Fetched(Strict):
    """What is known of a download besides its bytes."""

    url: str  # after redirects
    address: str | None = None  # the IP address that `url` was fetched from
    name: str = ""
    content_type: str | None = None
    video: Video | None = None  # the bytes are this video's captions, or its sound


class Reading(Strict):
    document: Document
    synthesis: Synthesis  # excerpts, until the model has written its own
    suffix: str  # under which to keep the source's bytes
    awaits_model: bool
    sha256: str | None = None  # of the file that was read; none for a link
    pictures: dict[FigureName, bytes] = Field(default_factory=dict)  # of the document's figures


Result = TypeVar("Result", Fetched, Reading)


class KeptResults:
    """One deposit's folder under `state/reader/stages`. It is scratch, and goes with its card."""

    def __init__(self, stages_folder: Path, id: str) -> None:
        self._folder = stages_folder / id

    def save_download(self, file: BinaryIO, fetched: Fetched) -> None:
        """The description is written last: without it, the bytes count for nothing."""
        self.discard()
        self._make_folder()
        file.seek(0)
        durable.write(self._folder / _DOWNLOAD, file)
        self._save(_FETCHED, fetched)

    def fetched(self) -> Fetched | None:
        return self._load(_FETCHED, Fetched) if (self._folder / _DOWNLOAD).exists() else None

    def open_download(self) -> BinaryIO:
        return untrusted_files.open_regular(self._folder / _DOWNLOAD)

    def save_reading(self, reading: Reading) -> None:
        self._make_folder()
        self._save(_READING, reading)

    def reading(self) -> Reading | None:
        return self._load(_READING, Reading)

    def discard(self) -> None:
        if self._folder.exists():
            with contextlib.suppress(FileNotFoundError):  # another lane was quicker
                (self._folder / _FETCHED).unlink(missing_ok=True)
                durable.discard(self._folder)

    def _make_folder(self) -> None:
        for folder in (self._folder.parent, self._folder):
            if not folder.is_dir():
                durable.make_folder(folder)

    def _save(self, name: str, result: Strict) -> None:
        content = result.model_dump_json().encode()
        durable.publish(self._folder / name, content, key=name, replace=True)

    def _load(self, name: str, kind: type[Result]) -> Result | None:
        """A result that cannot be read counts as none, and its stage runs again."""
        try:
            return kind.model_validate_json((self._folder / name).read_bytes())
        except (FileNotFoundError, ValidationError):
            return None


def discard_abandoned(stages_folder: Path, in_progress: Callable[[], Container[str]]) -> None:
    """`in_progress` is asked after the listing, so that a folder made meanwhile is safe."""
    with contextlib.suppress(OSError):
        ids = os.listdir(stages_folder)
        wanted = in_progress() if ids else ()
        for id in ids:
            if id not in wanted:
                KeptResults(stages_folder, id).discard()
