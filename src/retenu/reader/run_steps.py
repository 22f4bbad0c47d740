"""Starts each of the reader's confined steps, and checks what it returns."""

import base64
import contextlib
import os
import threading
from collections.abc import Iterator
from ipaddress import ip_address
from pathlib import Path
from typing import Any, BinaryIO

from pydantic import ValidationError

from retenu.reader import confined_steps, sandbox_rights
from retenu.reader.detour import Detour
from retenu.reader.results import Fetched
from retenu.reader.sources.pictures import Picture
from retenu.sandbox.network_gate import endpoint
from retenu.sandbox.step import call
from retenu.settings import Settings
from retenu.spool.card import Document, Strict, Synthesis, first_complaint
from retenu.system.errors import Code, Failure

_CPU_WAIT_SECONDS = 0.3
_LOCAL_ENDINGS = (".local", ".lan", ".home", ".internal", ".home.arpa", ".localhost")
_cpu_slots = threading.Semaphore(os.cpu_count() or 1)
_local_model = threading.Lock()


class Parsed(Strict):
    document: Document
    synthesis: Synthesis
    suffix: str
    pictures: tuple[Picture, ...] = ()
    is_known: bool  # its text is what the owner's ledger already holds


def fetch(
    settings: Settings, out: BinaryIO, url: str, *, is_video: bool, may_take_long: bool
) -> Fetched | Detour:
    connected: dict[tuple[str, int], str] = {}
    step = sandbox_rights.fetch(settings, may_take_long, connected)
    server, file = sandbox_rights.server(), out.fileno()
    if is_video:
        reply = call(
            server, step, confined_steps.fetch_video, file, url=url, may_take_long=may_take_long
        )
    else:
        reply = call(
            server,
            step,
            confined_steps.fetch,
            file,
            url=url,
            may_take_long=may_take_long,
            contact=settings.contact,
        )
    with invalid_reply_as_failure():
        if detour := _detour(reply):
            return detour
        fetched = Fetched.model_validate(reply)
        return fetched.model_copy(update={"address": connected.get(endpoint(fetched.url))})


def parse(
    settings: Settings,
    file: BinaryIO,
    options: confined_steps.ParseOptions,
    known_fingerprint: str | None,
    speech_model: Path | None = None,
) -> Parsed | Detour:
    with _cpu_slot():
        reply = call(
            sandbox_rights.server(),
            sandbox_rights.parse(settings, options["may_take_long"], speech_model),
            confined_steps.parse,
            file.fileno(),
            options=options,
            known_fingerprint=known_fingerprint,
            speech_model=str(speech_model) if speech_model else None,
        )
    with invalid_reply_as_failure():
        return _detour(reply) or Parsed.model_validate(reply)


def choose_excerpts(settings: Settings, document: Document) -> Parsed:
    """For a text that has no original to parse."""
    server, step = sandbox_rights.server(), sandbox_rights.parse(settings, slow=False)
    with _cpu_slot():
        reply = call(
            server, step, confined_steps.choose_excerpts, document=document.model_dump(mode="json")
        )
    with invalid_reply_as_failure():
        synthesis = Synthesis.model_validate(reply)
    return Parsed(document=document, synthesis=synthesis, suffix=".txt", is_known=False)


def fetch_picture(settings: Settings, out: BinaryIO, url: str, page: Fetched) -> None:
    server, step = sandbox_rights.server(), sandbox_rights.fetch_picture(settings, page)
    call(
        server, step, confined_steps.fetch_picture, out.fileno(), url=url, contact=settings.contact
    )


def encode_picture(holder: BinaryIO, picture: Picture) -> bytes | None:
    server, step = sandbox_rights.server(), sandbox_rights.encode_picture()
    reply = call(
        server, step, confined_steps.encode_picture, holder.fileno(), picture=picture.model_dump()
    )
    with invalid_reply_as_failure():
        return None if reply is None else base64.b64decode(reply)


def speech_model(settings: Settings) -> Path:
    """The model's folder. It is downloaded the first time."""
    name = settings.whisper_model
    if name.startswith(("/", "~", ".")):
        if ((folder := Path(name).expanduser()) / "model.bin").is_file():
            return folder
        raise Failure(Code.MISSING_TOOL, f"WHISPER_MODEL: there is no model.bin in {name}")
    cache = sandbox_rights.speech_models(settings)
    cache.mkdir(parents=True, exist_ok=True)
    step = sandbox_rights.fetch_speech_model(settings)
    reply = call(
        sandbox_rights.server(),
        step,
        confined_steps.fetch_speech_model,
        name=name,
        folder=str(cache),
    )
    with invalid_reply_as_failure():
        model = Path(reply).resolve()
        if not model.is_relative_to(cache.resolve()):
            raise ValueError("a model outside its folder")
    return model


def ask_model(settings: Settings, document: Document) -> Synthesis:
    model = {
        "provider": settings.llm_provider,
        "url": sandbox_rights.model_url(settings),
        "name": settings.llm_model,
        "key": settings.llm_key,
        "language": settings.llm_language,
        "context": settings.llm_context,
    }
    with _local_model if model_is_local(settings) else contextlib.nullcontext():
        reply = call(
            sandbox_rights.server(),
            sandbox_rights.ask_model(settings),
            confined_steps.ask_model,
            document=document.model_dump(mode="json"),
            model=model,
        )
    with invalid_reply_as_failure():
        return Synthesis.model_validate(reply)


def model_is_local(settings: Settings) -> bool:
    """Such a server answers one request at a time, and the others would time out waiting."""
    host, _ = endpoint(sandbox_rights.model_url(settings))
    if settings.llm_provider == "ollama":
        return True
    try:
        return not ip_address(host).is_global
    except ValueError:
        return "." not in host or host.endswith(_LOCAL_ENDINGS)


@contextlib.contextmanager
def invalid_reply_as_failure() -> Iterator[None]:
    try:
        yield
    except (ValueError, TypeError, KeyError) as error:
        why = first_complaint(error) if isinstance(error, ValidationError) else repr(error)
        raise Failure(Code.CRASHED, f"its process returned an invalid result: {why}") from None


def _detour(reply: Any) -> Detour | None:
    return Detour.model_validate(reply) if "need" in reply else None


@contextlib.contextmanager
def _cpu_slot() -> Iterator[None]:
    """Short parses finish sooner one per core than all at once. A long one is not waited for."""
    has_slot = _cpu_slots.acquire(timeout=_CPU_WAIT_SECONDS)
    try:
        yield
    finally:
        if has_slot:
            _cpu_slots.release()
