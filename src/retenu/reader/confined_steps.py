"""The reader's steps, as they run in their child processes. Only these see outside content.

The parent imports this module to name a step, so the parsers are imported inside the functions.
"""

import base64
import io
import os
from datetime import datetime
from typing import TYPE_CHECKING, Any, TypedDict

from retenu.reader.detour import Detour
from retenu.spool.card import Document
from retenu.system.errors import Code, Failure

if TYPE_CHECKING:
    from retenu.reader.sources.input import Raw

# Python rewrites a function's code for speed after this many calls. Each child would do it again.
_CALLS_TO_SPECIALISE = 8
_SAMPLE_ARTICLE = "<html><title>Bees</title><nav><a href=/>Home</a></nav><h2>Bees</h2>" + "".join(
    f"<p class=text>The bees of Paris, said Ann, dance {times} times to show <a href=/way>the way"
    "</a> to “the flowers” in the garden. They fly at dawn, and come home at night.</p>"
    for times in range(8)
)


class ParseOptions(TypedDict):
    """What the parser is told of its file. `sources/input.py` says what each field means."""

    name: str
    url: str | None
    content_type: str | None
    video: dict[str, Any] | None
    may_take_long: bool
    may_be_video: bool
    wants_pictures: bool


def warm_up() -> None:
    """Run once in the process from which the steps are forked."""
    # httpx and the resolver would otherwise import these two for each download.
    import encodings.idna  # noqa: F401

    import httpcore  # noqa: F401
    from PIL import Image

    import retenu.reader.fetch.picture
    import retenu.reader.figures.extract  # noqa: F401
    from retenu.reader import sources
    from retenu.reader.fetch.download import trusted_roots
    from retenu.reader.sources.input import Raw

    sources.warm_up()
    datetime.strptime("2026-01-01", "%Y-%m-%d")  # it imports and compiles on first use
    trusted_roots()
    Image.preinit()
    for _ in range(_CALLS_TO_SPECIALISE):
        _read_and_excerpt(Raw(io.BytesIO(_SAMPLE_ARTICLE.encode()), wants_pictures=True), None)
    os.nice(10)  # several of these run at once, and must starve neither the filer nor the owner


def fetch(out: int, *, url: str, may_take_long: bool, contact: str | None) -> object:
    from retenu.reader.fetch.download import download

    with open(out, "wb") as file:
        found = download(file, url, may_take_long, contact)
    return found.model_dump() if isinstance(found, Detour) else found


def fetch_video(out: int, *, url: str, may_take_long: bool) -> object:
    from retenu.reader.video import site

    with open(out, "wb") as file:
        found = site.fetch_video(file, url, audio=may_take_long)
    if isinstance(found, Detour):
        return found.model_dump()
    return {"url": url, "video": found.model_dump(mode="json")}


def fetch_speech_model(*, name: str, folder: str) -> object:
    from retenu.reader.sources.speech.whisper_download import download_model

    return download_model(name, folder)


def parse(
    source: int, *, options: ParseOptions, known_fingerprint: str | None, speech_model: str | None
) -> object:
    from retenu.reader.sources.input import Raw, Video

    video = Video.model_validate(options["video"]) if options["video"] else None
    fields: dict[str, Any] = {**options, "video": video, "speech_model": speech_model}
    with open(source, "rb") as file:
        return _read_and_excerpt(Raw(file, **fields), known_fingerprint)


def _read_and_excerpt(raw: "Raw", known_fingerprint: str | None) -> object:
    from retenu.reader import sources
    from retenu.reader.summarisers.excerpts import select
    from retenu.text.fingerprint import fingerprint

    found = sources.read(raw)
    if isinstance(found, Detour):
        return found.model_dump()
    document, suffix = found
    captions = [picture.caption for picture in raw.pictures]
    return {
        "document": document.model_dump(mode="json"),
        "synthesis": select.summarise(document, captions).model_dump(mode="json"),
        "suffix": suffix,
        "pictures": [picture.model_dump() for picture in raw.pictures],
        "is_known": bool(known_fingerprint) and fingerprint(document.text) == known_fingerprint,
    }


def choose_excerpts(*, document: object) -> object:
    from retenu.reader.summarisers.excerpts import select

    return select.summarise(Document.model_validate(document)).model_dump(mode="json")


def fetch_picture(out: int, *, url: str, contact: str | None) -> None:
    from retenu.reader.fetch.picture import download_picture

    with open(out, "wb") as file:
        download_picture(file, url, contact)


def encode_picture(holder: int, *, picture: object) -> str | None:
    """The picture in base64, or None if it is too small to be a figure."""
    from retenu.reader.figures.encode import encode
    from retenu.reader.figures.extract import extract
    from retenu.reader.figures.shared_file import SharedFile
    from retenu.reader.sources.pictures import Picture

    file = io.BufferedReader(SharedFile(holder))
    try:
        content = encode(extract(file, Picture.model_validate(picture)))
    except (OSError, SyntaxError, ValueError, EOFError) as error:
        raise Failure(Code.CORRUPT, f"it is damaged ({error})") from error
    return base64.b64encode(content).decode() if content else None


def ask_model(*, document: object, model: dict[str, Any]) -> object:
    from retenu.reader.summarisers.llm.summarise import Model, summarise

    return summarise(Document.model_validate(document), Model(**model)).model_dump(mode="json")
