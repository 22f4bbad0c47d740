"""Fetch, parse, summarise: calls the confined steps in turn, and checks what each returns."""

import contextlib
import os
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, BinaryIO

from pydantic import ValidationError

from retenu.reader import permissions, steps
from retenu.sandbox.step import Step, call
from retenu.settings import Settings
from retenu.spool.card import Document, Download, Synthesis, first_complaint
from retenu.spool.drain.attempt import QUICK_DELAYS, is_transient
from retenu.spool.size_limit import MAX_FILE_BYTES
from retenu.system.errors import Code, Failure

_MAX_KEPT_BYTES = 200 << 20
_cores = threading.Semaphore(os.cpu_count() or 1)


@dataclass(frozen=True)
class Reading:
    document: Document
    synthesis: Synthesis
    suffix: str
    is_known: bool  # its text is what the owner's ledger already holds
    download: Download | None = None


@dataclass(frozen=True)
class Pipeline:
    """Raises a Failure with the code `slow` for work of many minutes, unless `may_take_long`."""

    settings: Settings
    may_take_long: bool
    known_text: str | None = None

    def read_file(self, file: BinaryIO, name: str, url: str | None = None) -> Reading:
        if os.fstat(file.fileno()).st_size > MAX_FILE_BYTES:
            raise Failure(Code.TOO_LARGE, f"the file is over {MAX_FILE_BYTES >> 30} GB")
        with _invalid_reply_as_failure():
            return self._with_model(self._parse(file, name=name, url=url))

    def read_link(self, url: str) -> Reading:
        with _invalid_reply_as_failure():
            return self._with_model(self._follow(url))

    def _follow(self, url: str) -> Reading:
        from retenu.reader.video.links import is_video_link

        if is_video_link(url):
            return self._video(url)
        with tempfile.TemporaryFile(dir=self._scratch_folder(), buffering=0) as file:
            got = self._fetch(steps.fetch, file, url)
            about = {key: got[key] for key in ("url", "name", "content_type")}
            try:
                return self._parse_download(file, may_be_video=True, **about)
            except Failure as failure:
                if failure.code != Code.VIDEO:
                    raise
            try:
                return self._video(about["url"])
            except Failure as refusal:
                if refusal.code != Code.UNSUPPORTED:
                    raise
            return self._parse_download(file, **about)

    def _video(self, url: str) -> Reading:
        with tempfile.TemporaryFile(dir=self._scratch_folder(), buffering=0) as file:
            return self._parse_download(
                file, url=url, video=self._fetch(steps.fetch_video, file, url)
            )

    def _scratch_folder(self) -> Path | None:
        """On disk if there is a home: the system's temporary folder may be in memory."""
        folder = permissions.speech_models(self.settings).parent
        return folder if os.access(folder, os.W_OK) else None

    def _fetch(self, function: Callable[..., object], file: BinaryIO, url: str) -> Any:
        step = permissions.fetch(self.settings, self.may_take_long)
        return _call(step, function, {"url": url, "may_take_long": self.may_take_long}, file)

    def _parse_download(self, file: BinaryIO, url: str, **about: Any) -> Reading:
        # Read now: the parser gets a descriptor through which it could write.
        size = os.fstat(file.fileno()).st_size
        content = os.pread(file.fileno(), size, 0) if size <= _MAX_KEPT_BYTES else None
        reading = self._parse(file, url=url, **about)
        is_sound = reading.document.kind == "recording" and reading.suffix not in (".vtt", ".srt")
        if content is None or is_sound:  # of hours of sound, the transcript is what is kept
            content, reading = reading.document.text.encode(), replace(reading, suffix=".txt")
        return replace(reading, download=Download(url=url, suffix=reading.suffix, content=content))

    def _parse(self, file: BinaryIO, model: Path | None = None, **about: object) -> Reading:
        arguments = about | {"may_take_long": self.may_take_long, "known_text": self.known_text}
        step = permissions.parse(self.settings, self.may_take_long, model)
        try:
            with _cpu_slot():
                got = _call(
                    step, steps.parse, arguments | {"speech_model": model and str(model)}, file
                )
        except Failure as failure:
            if failure.code != Code.NEEDS_MODEL or model:
                raise
            return self._parse(file, self._speech_model(), **about)
        document = Document.model_validate(got["document"])
        synthesis = Synthesis.model_validate(got["synthesis"])
        return Reading(document, synthesis, str(got["suffix"]), got["is_known"] is True)

    def _speech_model(self) -> Path:
        name = self.settings.whisper_model
        if name.startswith(("/", "~", ".")):
            if ((folder := Path(name).expanduser()) / "model.bin").is_file():
                return folder
            raise Failure(Code.MISSING_TOOL, f"WHISPER_MODEL: there is no model.bin in {name}")
        cache = permissions.speech_models(self.settings)
        cache.mkdir(parents=True, exist_ok=True)
        step = permissions.fetch_speech_model(self.settings)
        model = Path(
            _call(step, steps.fetch_speech_model, {"name": name, "folder": str(cache)})
        ).resolve()
        if not model.is_relative_to(cache.resolve()):
            raise ValueError("a model outside its folder")
        return model

    def _with_model(self, reading: Reading) -> Reading:
        settings = self.settings
        if not settings.llm_provider or reading.is_known or reading.synthesis.method == "whole":
            return reading
        model = {
            "provider": settings.llm_provider,
            "url": permissions.model_url(settings),
            "name": settings.llm_model,
            "key": settings.llm_key,
            "language": settings.llm_language,
            "context": settings.llm_context,
        }
        arguments = {"document": reading.document.model_dump(mode="json"), "model": model}
        step, falls_back = permissions.ask_model(settings), settings.llm_fallback == "excerpts"
        try:
            answer = (
                _insist(step, arguments) if falls_back else _call(step, steps.ask_model, arguments)
            )
            synthesis = Synthesis.model_validate(answer)
        except Failure as failure:
            if failure.code != Code.MODEL_FAILED or not falls_back:
                raise
            synthesis = reading.synthesis.model_copy(update={"model_error": failure.message})
        return replace(reading, synthesis=synthesis)


def _insist(step: Step, arguments: dict[str, Any]) -> Any:
    """A note of excerpts is for good, so a hiccup must not be enough to cause one."""
    for delay in QUICK_DELAYS:
        began = time.monotonic()
        try:
            return _call(step, steps.ask_model, arguments)
        except Failure as failure:
            if not is_transient(failure, time.monotonic() - began):
                raise
            time.sleep(max(delay, failure.retry_after))
    return _call(step, steps.ask_model, arguments)


def _call(
    step: Step, function: Callable[..., object], arguments: dict[str, Any], *files: BinaryIO
) -> Any:
    return call(
        permissions.server(), step, function, *(file.fileno() for file in files), **arguments
    )


@contextlib.contextmanager
def _cpu_slot() -> Iterator[None]:
    """Short parses end sooner in turns than all at once. A long one is not waited for."""
    has_one = _cores.acquire(timeout=0.3)
    try:
        yield
    finally:
        if has_one:
            _cores.release()


@contextlib.contextmanager
def _invalid_reply_as_failure() -> Iterator[None]:
    try:
        yield
    except (ValueError, TypeError, KeyError) as error:
        why = first_complaint(error) if isinstance(error, ValidationError) else repr(error)
        raise Failure(Code.CRASHED, f"its process answered nonsense: {why}") from None
