"""What a redo brings besides the original: the card that was first made of it."""

import hashlib
import json
from pathlib import Path, PurePosixPath
from typing import NamedTuple
from urllib.parse import urlsplit

from retenu.reader.results import Fetched
from retenu.spool.card import MANIFEST_FILE, TEXT_FILE, Card, Document, DownloadDetails, Manifest
from retenu.system import untrusted_files
from retenu.system.errors import Code, Failure

# Older cards do not say what the site called its bytes, but their suffix says how they were read.
_CONTENT_TYPES = {".html": "text/html", ".txt": "text/plain"}


class EarlierReading(NamedTuple):
    document: Document
    fetched: Fetched | None  # if the original is a download
    pictures: dict[str, bytes]  # by origin

    def is_all_there_is(self, original_sha256: str | None) -> bool:
        """Whether the original lacks what the document has: a video's details, or the marks."""
        if not self.fetched:
            return False
        is_only_text = hashlib.sha256(self.document.text.encode()).hexdigest() == original_sha256
        return self.document.kind == "recording" or (is_only_text and bool(self.document.marks))


def read_earlier(deposit_folder: Path) -> EarlierReading:
    def read(name: str) -> bytes:
        with untrusted_files.open_regular(deposit_folder / name) as file:
            return file.read()

    try:
        data = read(MANIFEST_FILE)
        if json.loads(data)["format"] == 1:
            card = Card.model_validate_json(data)
            return EarlierReading(card.document, _fetched(card.download, card.document), {})
        manifest = Manifest.model_validate_json(data)
        document = Document(**dict(manifest.document), text=read(TEXT_FILE).decode())
        pictures = {figure.origin: read(figure.file) for figure in document.figures}
    except (FileNotFoundError, ValueError, TypeError, KeyError) as error:
        message = f"the archived card that came with it cannot be read ({type(error).__name__})"
        raise Failure(Code.CORRUPT, message) from None
    return EarlierReading(document, _fetched(manifest.download, document), pictures)


def _fetched(download: DownloadDetails | None, document: Document) -> Fetched | None:
    if not download:
        return None
    if download.content_type or download.name:
        return Fetched(url=download.url, name=download.name, content_type=download.content_type)
    # A text with no title was named after its file, so its title stands in for that name.
    suffix = PurePosixPath(urlsplit(download.url).path).suffix or download.suffix
    content_type = _CONTENT_TYPES.get(download.suffix)
    return Fetched(url=download.url, name=document.title + suffix, content_type=content_type)
