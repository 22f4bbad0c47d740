"""Decode a recording's sound a few minutes at a time, so that its length costs no memory."""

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
_TENTH = RATE // 10
_SLICE, _SHORTEST_SILENCE = 10, 5  # seconds
# Before version 19, which has no such option, PyAV raises on a tag that is not UTF-8.
_ANY_TAGS: dict[str, Any] = (
    {"metadata_errors": "ignore"} if int(av.__version__.partition(".")[0]) < 19 else {}
)

Samples = NDArray[np.float32]


class Sound:
    def __init__(self, file: BinaryIO) -> None:
        file.seek(0)
        try:
            # Some containers name other files or addresses; none may be opened.
            self._container = av.open(
                file, "r", options={"protocol_whitelist": "none"}, **_ANY_TAGS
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
        """Each window and the second at which it starts, cut where no word is spoken."""
        pieces: list[Samples] = []
        start = held = 0
        for piece in self._pieces():
            pieces.append(piece)
            held += len(piece)
            if held >= WINDOW * RATE:
                samples = np.concatenate(pieces)
                cut = _quietest(samples)
                yield start / RATE, samples[:cut]
                pieces, start, held = [samples[cut:]], start + cut, held - cut
        if held:
            yield start / RATE, np.concatenate(pieces)
        elif self.is_damaged:
            raise Failure(Code.CORRUPT, "none of the recording's sound can be decoded")

    def _pieces(self) -> Iterator[Samples]:
        resampler, setup = None, None
        for frame in self._frames():
            # Recordings that were joined end to end change format along the way.
            now = frame.format.name, frame.layout.name, frame.sample_rate
            if resampler is None or now != setup:
                resampler, setup = av.AudioResampler("s16", "mono", RATE), now
            frame.pts = None
            for mono in resampler.resample(frame):
                yield (mono.to_ndarray()[0] / 32_768).astype(np.float32)

    def _frames(self) -> Iterator[av.AudioFrame]:
        stream, lost = self._container.streams.audio[0], 0
        try:
            for packet in self._container.demux(stream):
                try:
                    yield from stream.decode(packet)
                except av.InvalidDataError:
                    lost += 1
                    self.is_damaged = lost > 3  # tags often pass for a packet or two
        except av.FFmpegError:
            self.is_damaged = True


def spoken_stretches(samples: Samples) -> list[float]:
    """The second at which each stretch of speech starts, then the one at which it ends."""
    from faster_whisper.vad import get_speech_timestamps  # type: ignore[import-untyped]

    bounds: list[float] = []
    # Slice by slice, because after a long silence the detector misses speech.
    for offset in range(0, len(samples), _SLICE * RATE):
        for found in get_speech_timestamps(samples[offset : offset + _SLICE * RATE]):
            start, end = (offset + found["start"]) / RATE, (offset + found["end"]) / RATE
            if bounds and start - bounds[-1] < _SHORTEST_SILENCE:
                bounds[-1] = end
            else:
                bounds += (start, end)
    return bounds


def _quietest(samples: Samples) -> int:
    """The middle of the quietest half second near the end."""
    tenths = len(samples) // _TENTH // 10
    first = len(samples) - tenths * _TENTH
    loudness = np.abs(samples[first:]).reshape(tenths, _TENTH).mean(axis=1)
    return first + (int(np.convolve(loudness, np.ones(5), "valid").argmin()) + 2) * _TENTH
