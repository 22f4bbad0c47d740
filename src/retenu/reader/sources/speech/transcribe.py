"""Transcribe an audio or video file with Whisper."""

from collections import Counter
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from retenu.reader.detour import Detour, Need, takes_long
from retenu.reader.sources.input import Raw
from retenu.reader.sources.speech.transcript import Segment, transcript
from retenu.spool.card import Document
from retenu.system.errors import Code, Failure
from retenu.system.extras import install_command

MAX_HOURS = 6
MODEL_FILES = ("model.bin", "tokenizer.json")
# A language detected with this probability is kept for the rest of the recording.
_SURE_LANGUAGE_PROBABILITY = 0.8


def require_whisper() -> None:
    if find_spec("faster_whisper") is None:
        raise Failure(
            Code.MISSING_TOOL, f"speech needs faster-whisper: {install_command('speech')}"
        )


def check_duration(seconds: float) -> None:
    if seconds > MAX_HOURS * 3600:
        raise Failure(Code.TOO_LARGE, f"the recording lasts more than {MAX_HOURS} hours")


def read_speech(raw: Raw) -> Document | Detour:
    require_whisper()
    from retenu.reader.sources.speech.sound import Sound

    with Sound(raw.file) as sound:
        check_duration(sound.seconds)
        if not raw.may_take_long:
            return takes_long("transcribing speech")
        if raw.speech_model is None:
            return Detour(need=Need.SPEECH_MODEL)
        characters_by_language: Counter[str] = Counter()
        lang = raw.video.lang if raw.video else None
        segments = list(
            _transcribe(_load(raw.speech_model), sound.windows(), lang, characters_by_language)
        )
        document = transcript(
            segments,
            raw.video,
            max(characters_by_language, key=characters_by_language.__getitem__, default=None),
        )
        return document.model_copy(
            update={
                "title": document.title or sound.tag("title"),
                "author": document.author or sound.tag("artist") or None,
                "unread": document.unread
                + (("damaged parts of the recording",) if sound.is_damaged else ()),
            }
        )


def _load(folder: str) -> Any:
    from faster_whisper import WhisperModel  # type: ignore[import-untyped]

    # Without these files, the library would turn to the network.
    for name in MODEL_FILES:
        if not Path(folder, name).is_file():
            raise Failure(Code.BAD_SETTING, f"WHISPER_MODEL: there is no {name} in {folder}")
    try:
        return WhisperModel(folder, device="cpu", compute_type="int8")
    except (RuntimeError, ValueError) as error:
        raise Failure(Code.BAD_SETTING, f"WHISPER_MODEL: {folder} did not load: {error}") from error


def _transcribe(
    model: Any,
    windows: Iterator[tuple[float, Any]],
    lang: str | None,
    characters_by_language: Counter[str],
) -> Iterator[Segment]:
    from retenu.reader.sources.speech.sound import spoken_stretches

    lang = lang if lang in model.supported_languages else None
    for start, samples in windows:
        check_duration(start)  # a file need not declare its length
        # Whisper invents words over silence, so it gets only speech. It gets no previous text
        # either, which can make it repeat itself.
        if not (stretches := spoken_stretches(samples)):
            continue
        segments, info = model.transcribe(
            samples, language=lang, clip_timestamps=stretches, condition_on_previous_text=False
        )
        for segment in segments:
            characters_by_language[info.language] += len(segment.text)
            yield Segment(start + segment.start, start + segment.end, segment.text)
            lang = info.language if info.language_probability > _SURE_LANGUAGE_PROBABILITY else lang
