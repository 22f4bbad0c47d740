"""Get a video's captions from its site, or else its sound, through yt-dlp."""

import io
from datetime import date
from importlib.util import find_spec
from typing import Any, BinaryIO

from retenu.reader.detour import Detour, takes_long
from retenu.reader.sources.clean_text import field
from retenu.reader.sources.input import Chapter, Video
from retenu.reader.sources.speech.transcribe import check_duration, require_whisper
from retenu.reader.video.links import address_for_yt_dlp
from retenu.reader.video.tracks import Info, best_captions, smallest_sound, spoken_language
from retenu.system.errors import Code, Failure
from retenu.system.extras import install_command

MAX_CAPTIONS = 200_000_000
MAX_SOUND = 2_000_000_000
_MAX_CHAPTERS = 500


def fetch_video(out: BinaryIO, url: str, *, audio: bool) -> Video | Detour:
    """Write the captions to `out`. With none, write the sound if `audio`, or ask for more time."""
    if find_spec("yt_dlp") is None:
        raise Failure(Code.MISSING_TOOL, f"a video link needs yt-dlp: {install_command('video')}")
    from yt_dlp.utils import YoutubeDLError  # type: ignore[import-untyped]

    from retenu.reader.video.download import download
    from retenu.reader.video.failures import Log, explain
    from retenu.reader.video.transport import Downloader

    log = Log()
    try:
        with Downloader(log) as downloader:
            info = _one_video(downloader.extract_info(address_for_yt_dlp(url), download=False))
            if captions := best_captions(info):
                track = {"http_headers": info.get("http_headers"), **captions.track}
                download(data := io.BytesIO(), downloader, track, MAX_CAPTIONS)
                out.write(_as_vtt_or_srt(data.getvalue(), track["ext"]))
            elif (refusal := log.withheld_captions()) and not log.captions_need_a_token():
                raise refusal
            elif sound := smallest_sound(info):
                check_duration(info.get("duration") or 0)
                if not audio:
                    return takes_long("transcribing a video that gives no captions")
                require_whisper()
                download(out, downloader, sound, MAX_SOUND)
            else:
                raise log.withheld_video()
    except YoutubeDLError as error:
        raise explain(error, log) from error
    out.flush()
    if captions:
        return _metadata(info, url, captions.lang)
    video = _metadata(info, url, spoken_language(info))
    return video.model_copy(update={"captions_withheld": log.captions_need_a_token()})


def _one_video(found: Any) -> Info:
    while found and "entries" in found:
        entries = list(found["entries"])
        if len(entries) > 1:
            raise Failure(Code.UNSUPPORTED, "the link leads to several videos; deposit each one")
        found = entries[0] if entries else None
    if not found:
        raise Failure(Code.UNSUPPORTED, "no video was found on the page")
    if found.get("live_status") in ("is_live", "is_upcoming"):
        raise Failure(
            Code.FETCH_FAILED, "the broadcast is not over", temporary=True, retry_after=3600
        )
    return dict(found)


def _as_vtt_or_srt(data: bytes, extension: str) -> bytes:
    """Return the captions as WebVTT or SubRip, converting them from TTML if needed."""
    from yt_dlp.utils import dfxp2srt

    if extension not in ("vtt", "srt") and b"<!ENTITY" not in data:
        try:
            return str(dfxp2srt(data)).encode()
        except (ValueError, SyntaxError) as error:
            raise Failure(Code.CORRUPT, f"the site's captions are unreadable: {error}") from error
    plain = data.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \r\n")
    if plain.startswith(b"<") or not (b"-->" in plain or plain.startswith(b"WEBVTT")):
        raise Failure(Code.BLOCKED, "the site lists captions for the video, but did not send them")
    return data


def _metadata(info: Info, url: str, lang: str | None) -> Video:
    try:
        published = date.fromisoformat(info.get("release_date") or info.get("upload_date") or "")
    except ValueError:
        published = None
    title = info.get("title") or ""
    # This extractor adds a number to the title, even when the page has only one player.
    if info.get("extractor") == "html5":
        title = title.removesuffix(" (1)")
    return Video(
        url=info.get("webpage_url") or url,
        title=field(title),
        author=field(info.get("channel") or info.get("uploader") or "") or None,
        published=published,
        lang=lang,
        chapters=tuple(
            Chapter(
                second=max(0, int(chapter.get("start_time") or 0)), title=field(chapter["title"])
            )
            for chapter in (info.get("chapters") or [])[:_MAX_CHAPTERS]
            if chapter.get("title") and not chapter["title"].startswith("<Untitled")
        ),
    )
