"""Decode a recording a few minutes at a time, so that memory does not grow with its length."""

import contextlib
from collections.abc import Iterator
from typing import Any, BinaryIO, Self

import av
import numpy as np
from numpy.typing import NDArray

from retenu.reader.sources.clean_text import field
from retenu.system.errors import Code, Failure

RATE = 16_000  # samples a second, as Whisper wants them
WINDOW = 600  # seconds
_TENTH_OF_SECOND = RATE // 10
_SLICE_SECONDS, _MIN_SILENCE_SECONDS = 10, 5  # seconds
# Before version 19, which has no such option, PyAV raises on a tag that is not UTF-8.
_IGNORE_BAD_TAGS: dict[str, Any] = (
    {"metadata_errors": "ignore"} if int(av.__version__.partition(".")[0]) < 19 else {}
)

Samples = NDArray[np.float32]


class Sound:
    def __init__(self, file: BinaryIO) -> None:
        file.seek(0)
        try:
            # Some containers name other files or addresses; none may be opened.
            self._container = av.open(
                file, "r", options={"protocol_whitelist": "none"}, **_IGNORE_BAD_TAGS
            )
        except av.FFmpegError as error:
            raise Failure(
                Code.CORRUPT, f"the recording cannot be opened: {error.strerror}"
            ) from error
        if not self._container.streams.audio:
            self._container.close()
            raise Failure(Code.EMPTY, "the video has no sound track")
        self.seconds = (self._container.duration or 0) / av.time_base
        self.is_damaged = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._container.close()

    def tag(self, name: str) -> str:
        tags = self._container.metadata.items()
        text = next((value for key, value in tags if key.lower() == name), "")
        text = text.encode(errors="ignore").decode()  # later versions keep bad bytes as surrogates
        # Taggers write UTF-8 and call it Latin-1, sometimes twice over.
        with contextlib.suppress(UnicodeError):
            for _ in range(2):
                text = text.encode("latin-1").decode()
        return field(text)

    def windows(self) -> Iterator[tuple[float, Samples]]:
        """Yield each window's start, in seconds, and its samples. Cuts fall at quiet moments."""
        pieces: list[Samples] = []
        start = buffered = 0
        for piece in self._pieces():
            pieces.append(piece)
            buffered += len(piece)
            if buffered >= WINDOW * RATE:
                samples = np.concatenate(pieces)
                cut = _quietest(samples)
                yield start / RATE, samples[:cut]
                pieces, start, buffered = [samples[cut:]], start + cut, buffered - cut
        if buffered:
            yield start / RATE, np.concatenate(pieces)
        elif self.is_damaged:
            raise Failure(Code.CORRUPT, "none of the recording's sound can be decoded")

    def _pieces(self) -> Iterator[Samples]:
        resampler, previous_format = None, None
        for frame in self._frames():
            # Recordings that were joined end to end change format along the way.
            frame_format = frame.format.name, frame.layout.name, frame.sample_rate
            if resampler is None or frame_format != previous_format:
                resampler, previous_format = av.AudioResampler("s16", "mono", RATE), frame_format
            frame.pts = None
            for mono in resampler.resample(frame):
                yield (mono.to_ndarray()[0] / 32_768).astype(np.float32)

    def _frames(self) -> Iterator[av.AudioFrame]:
        stream, bad_packets = self._container.streams.audio[0], 0
        try:
            for packet in self._container.demux(stream):
                try:
                    yield from stream.decode(packet)
                except av.InvalidDataError:
                    bad_packets += 1
                    # Tags are often mistaken for a bad packet or two.
                    self.is_damaged = bad_packets > 3
        except av.FFmpegError:
            self.is_damaged = True


def spoken_stretches(samples: Samples) -> list[float]:
    """The start and end of each stretch of speech, in seconds, as one flat list."""
    from faster_whisper.vad import get_speech_timestamps  # type: ignore[import-untyped]

    bounds: list[float] = []
    # Slice by slice, because after a long silence the detector misses speech.
    for offset in range(0, len(samples), _SLICE_SECONDS * RATE):
        for found in get_speech_timestamps(samples[offset : offset + _SLICE_SECONDS * RATE]):
            start, end = (offset + found["start"]) / RATE, (offset + found["end"]) / RATE
            if bounds and start - bounds[-1] < _MIN_SILENCE_SECONDS:
                bounds[-1] = end
            else:
                bounds += (start, end)
    return bounds


def _quietest(samples: Samples) -> int:
    """The middle of the quietest half second near the end."""
    tenths = len(samples) // _TENTH_OF_SECOND // 10
    first = len(samples) - tenths * _TENTH_OF_SECOND
    loudness = np.abs(samples[first:]).reshape(tenths, _TENTH_OF_SECOND).mean(axis=1)
    return first + (int(np.convolve(loudness, np.ones(5), "valid").argmin()) + 2) * _TENTH_OF_SECOND
