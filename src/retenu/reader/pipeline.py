"""One source's way through the reader's stages: fetch, read (or transcribe), summarise."""

import contextlib
import os
import tempfile
from collections.abc import Collection
from pathlib import Path
from typing import BinaryIO, NamedTuple

from retenu.home import Home
from retenu.reader import run_steps
from retenu.reader.confined_steps import ParseOptions
from retenu.reader.detour import Detour, Need
from retenu.reader.earlier_reading import EarlierReading
from retenu.reader.figures.keep import Holder, keep_figures
from retenu.reader.results import KeptResults, Reading
from retenu.reader.run_steps import Parsed
from retenu.reader.video.links import is_video_link
from retenu.settings import Settings
from retenu.spool.card import Download, Synthesis
from retenu.spool.drain.retries import StageRunner, retried_however_long, retried_if_brief
from retenu.spool.reader_lanes import ReaderLane
from retenu.spool.size_limit import MAX_FILE_BYTES
from retenu.system.errors import Code, Failure
from retenu.system.text import one_line

_MAX_KEPT_BYTES = 200 << 20
_MAX_HEADER_LENGTH = 500
# After these the download is sound, and only this machine needs mending.
_NOT_THE_DOWNLOADS_FAULT = (Code.MISSING_TOOL, Code.BAD_SETTING, Code.CRASHED)


class Source(NamedTuple):
    """A link to fetch, or an open file. With a file, `url` is where it was saved from."""

    url: str | None = None
    file: BinaryIO | None = None
    name: str = ""
    sha256: str | None = None
    known_fingerprint: str | None = None  # the fingerprint that it had when it was last filed
    earlier: EarlierReading | None = None  # for a redo


class Handover(NamedTuple):
    """The next stage belongs to another lane."""

    lane: ReaderLane
    why: str


class Pipeline(contextlib.ExitStack):
    """Runs the stages that belong to `lanes`, starting after those whose result is in `kept`."""

    def __init__(
        self,
        settings: Settings,
        source: Source,
        lanes: Collection[ReaderLane],
        kept: KeptResults | None = None,
    ) -> None:
        super().__init__()
        self._settings, self._source, self._kept = settings, source, kept
        self._may_take_long = ReaderLane.SLOW in lanes
        self._may_ask_model = ReaderLane.MODEL in lanes
        self._file = source.file  # for a link, the download once there is one
        self._fetched = kept.fetched() if kept and not source.file else None
        if kept and self._fetched:
            self._file = self.enter_context(kept.open_download())
        reading = kept.reading() if kept and self._file else None
        self._reading = reading if reading and reading.sha256 == source.sha256 else None

    def run(self, run_stage: StageRunner, *, model_follows: bool = False) -> Reading | Handover:
        """`run_stage` runs each stage: as a Prefect task, or plainly.

        With `model_follows` the model is not asked, so the reading may still await it.
        """
        if not self._file and (detour := run_stage(Pipeline.fetch, self)):
            return Handover(ReaderLane.SLOW, detour.why)
        read = Pipeline.transcribe if self._may_take_long else Pipeline.read
        if not self._reading and (detour := run_stage(read, self)):
            return Handover(ReaderLane.SLOW, detour.why)
        assert self._reading
        if self._reading.awaits_model and self._settings.llm_provider and not model_follows:
            if not self._may_ask_model:
                return Handover(ReaderLane.MODEL, "to be summarised by the model")
            self._summarise_or_fall_back(run_stage)
        return self._reading

    def summarise_only(self, reading: Reading, run_stage: StageRunner) -> Synthesis:
        self._reading = reading
        self._summarise_or_fall_back(run_stage)
        return self._reading.synthesis

    @retried_if_brief
    def fetch(self) -> Detour | None:
        assert self._source.url
        return self._download(self._source.url, is_video=is_video_link(self._source.url))

    @retried_if_brief
    def read(self) -> Detour | None:
        return self._read()

    @retried_however_long
    def transcribe(self) -> Detour | None:
        """The same as `read`, with the time for a recording or a long scan."""
        return self._read()

    @retried_however_long
    def summarise(self) -> None:
        assert self._reading
        self._finish_with(run_steps.ask_model(self._settings, self._reading.document))

    def download(self) -> Download | None:
        """What the card carries of a link."""
        if not self._fetched:
            return None
        assert self._reading
        assert self._file
        document, suffix = self._reading.document, self._reading.suffix
        size = os.fstat(self._file.fileno()).st_size
        is_sound = document.kind == "recording" and suffix not in (".vtt", ".srt")
        if is_sound or size > _MAX_KEPT_BYTES:  # too large for the archive, so keep only the text
            content, suffix = document.text.encode(), ".txt"
        else:
            content = os.pread(self._file.fileno(), size, 0)
        with run_steps.invalid_reply_as_failure():
            return Download(
                url=self._fetched.url,
                suffix=suffix,
                content=content,
                name=one_line(self._fetched.name, _MAX_HEADER_LENGTH),
                content_type=one_line(self._fetched.content_type or "", _MAX_HEADER_LENGTH) or None,
            )

    def _scratch_folder(self) -> Path | None:
        """On disk if there is a home: the system's temporary folder may be in memory."""
        state = Home.of(self._settings).state("reader")
        return state if os.access(state, os.W_OK) else None

    def _download(self, url: str, *, is_video: bool) -> Detour | None:
        folder = self._scratch_folder()
        with contextlib.ExitStack() as scratch:
            file = scratch.enter_context(tempfile.TemporaryFile(dir=folder, buffering=0))
            fetched = run_steps.fetch(
                self._settings, file, url, is_video=is_video, may_take_long=self._may_take_long
            )
            if isinstance(fetched, Detour):
                return fetched
            if self._kept:
                self._kept.save_download(file, fetched)
                # The parser gets a read-only descriptor, so it cannot alter what is archived.
                self._file = self.enter_context(self._kept.open_download())
            else:
                self._file = file
                self.enter_context(scratch.pop_all())
        self._fetched = fetched
        return None

    def _read(self) -> Detour | None:
        try:
            parsed = self._parse_following_detours()
        except Failure as failure:
            # A blocked page must not be kept, or a retry would never ask the site again.
            if self._kept and not (failure.temporary or failure.code in _NOT_THE_DOWNLOADS_FAULT):
                self._kept.discard()
            raise
        if isinstance(parsed, Detour):
            return parsed
        is_worth_a_model = not parsed.is_known and parsed.synthesis.method != "whole"
        assert self._file
        holder = Holder(self._file, self._fetched, self._scratch_folder(), self._source.earlier)
        document, pictures = keep_figures(self._settings, parsed.document, parsed.pictures, holder)
        self._reading = Reading(
            document=document,
            pictures=pictures,
            synthesis=parsed.synthesis,
            suffix=parsed.suffix,
            awaits_model=is_worth_a_model and bool(self._settings.llm_provider),
            sha256=self._source.sha256,
        )
        # After a quick read with no model, the card follows at once and is itself the result.
        if self._kept and (self._reading.awaits_model or self._may_take_long):
            self._kept.save_reading(self._reading)
        return None

    def _parse_following_detours(self) -> Parsed | Detour:
        """Gets the video or the speech model if asked. Returns a detour only for the slow lane."""
        earlier = self._source.earlier
        if earlier and earlier.is_all_there_is(self._source.sha256):
            return run_steps.choose_excerpts(self._settings, earlier.document)
        parsed = self._parse(may_be_video=bool(self._fetched and not self._fetched.video))
        if isinstance(parsed, Detour) and parsed.need is Need.VIDEO and self._fetched:
            parsed = self._download_video(self._fetched.url) or self._parse()
        if isinstance(parsed, Detour) and parsed.need is Need.SPEECH_MODEL:
            parsed = self._parse(with_speech_model=True)
        if isinstance(parsed, Detour) and (parsed.need is not Need.TIME or self._may_take_long):
            raise Failure(Code.CRASHED, f"its process asked again for {parsed.need}")
        return parsed

    def _download_video(self, url: str) -> Detour | None:
        try:
            return self._download(url, is_video=True)
        except Failure as failure:
            if failure.code != Code.UNSUPPORTED:
                raise
        return None  # yt-dlp knows no video there, so the page itself is read

    def _parse(
        self, *, may_be_video: bool = False, with_speech_model: bool = False
    ) -> Parsed | Detour:
        assert self._file
        if os.fstat(self._file.fileno()).st_size > MAX_FILE_BYTES:
            raise Failure(Code.TOO_LARGE, f"the file is over {MAX_FILE_BYTES >> 30} GB")
        source = self._source
        fetched = source.earlier.fetched if source.earlier else self._fetched
        options = ParseOptions(
            name=fetched.name if fetched else source.name,
            url=fetched.url if fetched else source.url,
            content_type=fetched.content_type if fetched else None,
            video=fetched.video.model_dump(mode="json") if fetched and fetched.video else None,
            may_take_long=self._may_take_long,
            may_be_video=may_be_video,
            wants_pictures=self._settings.figures == "keep",
        )
        model = run_steps.speech_model(self._settings) if with_speech_model else None
        return run_steps.parse(self._settings, self._file, options, source.known_fingerprint, model)

    def _summarise_or_fall_back(self, run_stage: StageRunner) -> None:
        try:
            run_stage(Pipeline.summarise, self)
        except Failure as failure:
            # In a redo, excerpts might take the place of a good synthesis.
            may_fall_back = self._settings.llm_fallback == "excerpts" and not self._source.earlier
            if failure.code != Code.MODEL_FAILED or not may_fall_back:
                raise
            assert self._reading
            excerpts = self._reading.synthesis
            self._finish_with(excerpts.model_copy(update={"model_error": failure.message}))

    def _finish_with(self, synthesis: Synthesis) -> None:
        assert self._reading
        self._reading = self._reading.model_copy(
            update={"synthesis": synthesis, "awaits_model": False}
        )
        if self._kept:
            self._kept.save_reading(self._reading)
