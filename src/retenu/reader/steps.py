"""The reader's steps, as they run in their child processes. Only these see outside content."""

import os
from datetime import datetime
from typing import Any

from retenu.reader import fetch as fetching
from retenu.reader import sources
from retenu.reader.sources.input import Raw, Video
from retenu.reader.summarisers.excerpts import select
from retenu.spool.card import Document
from retenu.text.fingerprint import fingerprint


def warm_up() -> None:
    sources.warm_up()
    datetime.strptime("2026-01-01", "%Y-%m-%d")  # it imports and compiles on first use
    fetching.trusted_roots()
    text = "# Bees\n\n" + "".join(f"Bees dance {n} times to show the way. " for n in range(60))
    select.summarise(Document(kind="document", text=text)).model_dump(mode="json")
    os.nice(10)  # several of these run at once, and must starve neither the filer nor the owner


def fetch(out: int, *, url: str, may_take_long: bool) -> object:
    with open(out, "wb") as file:
        return fetching.download(file, url, may_take_long)


def fetch_video(out: int, *, url: str, may_take_long: bool) -> object:
    from retenu.reader.video import site

    with open(out, "wb") as file:
        return site.fetch_video(file, url, audio=may_take_long).model_dump(mode="json")


def fetch_speech_model(*, name: str, folder: str) -> object:
    from retenu.reader.sources.speech.whisper_download import download_model

    return download_model(name, folder)


def parse(source: int, *, video: object = None, known_text: str | None, **about: Any) -> object:
    with open(source, "rb") as file:
        raw = Raw(file, video=Video.model_validate(video) if video else None, **about)
        document, suffix = sources.read(raw)
    return {
        "document": document.model_dump(mode="json"),
        "synthesis": select.summarise(document).model_dump(mode="json"),
        "suffix": suffix,
        "is_known": bool(known_text) and fingerprint(document.text) == known_text,
    }


def ask_model(*, document: object, model: dict[str, Any]) -> object:
    from retenu.reader.summarisers.llm.summarise import Model, summarise

    return summarise(Document.model_validate(document), Model(**model)).model_dump(mode="json")
