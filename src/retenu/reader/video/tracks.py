"""Choose among the captions and the sound tracks that a site offers."""

import re
from typing import Any, NamedTuple

from retenu.reader.language import detect

Info = dict[str, Any]  # as yt-dlp describes a video, or one of its tracks

CAPTION_FORMATS = ("vtt", "srt", "ttml", "dfxp", "tt")
_PROTOCOLS = ("https", "http", "http_dash_segments", "m3u8_native", "m3u8")
_NOT_SPEECH = re.compile("chat|danmaku|comments|forced", re.I)
_MIN_BITRATE = 30  # kbit/s, under which words blur
_TWO_LETTERS = {"eng": "en", "fra": "fr", "fre": "fr", "deu": "de", "spa": "es", "heb": "he"}
_WITHDRAWN = {"iw": "he", "in": "id", "ji": "yi"}  # from ISO 639, but sites still use them


class Captions(NamedTuple):
    lang: str | None
    track: Info


def spoken_language(info: Info) -> str | None:
    originals = [name for name in info.get("automatic_captions") or () if name.endswith("-orig")]
    return _language(info.get("language") or "") or _language("".join(originals[:1]))


def best_captions(info: Info) -> Captions | None:
    """Prefer the spoken language, the author's before automatic ones, then other languages."""
    authors = _readable(info.get("subtitles") or {})
    automatic = _readable(info.get("automatic_captions") or {})
    originals = {name: captions for name, captions in automatic.items() if name.endswith("-orig")}
    spoken = spoken_language(info)
    likely = spoken or detect(f"{info.get('title') or ''}. {info.get('description') or ''}")
    untranslated = [
        captions for captions in (originals or automatic).values() if "tlang=" not in _url(captions)
    ]
    choices = [
        *(captions for captions in authors.values() if captions.lang == likely),
        *(captions for captions in untranslated if captions.lang == spoken),
        *authors.values(),
        *(
            captions
            for captions in untranslated
            if captions.lang == likely or len(untranslated) == 1
        ),
    ]
    return next(iter(choices), None)


def smallest_sound(info: Info) -> Info | None:
    def rank(track: Info) -> tuple[float, ...]:
        bitrate = track.get("abr") or track.get("tbr")
        return (
            # Prefer, in order: the original language, not known to be broken, sound only, a bitrate
            # high enough for speech, a plain download, the smallest.
            -(track.get("language_preference") or -1),
            (track.get("preference") or 0) < -1,
            track.get("vcodec") != "none",
            (bitrate or _MIN_BITRATE) < _MIN_BITRATE,
            not track["protocol"].startswith("http"),
            track.get("tbr") or bitrate or float("inf"),
        )

    usable = [
        track
        for track in info.get("formats") or ([info] if info.get("url") else [])
        if track.get("acodec") != "none"
        and track.get("protocol") in _PROTOCOLS
        and track.get("has_drm") is not True
    ]
    return min(usable, key=rank, default=None)  # on a tie, yt-dlp lists the smallest first


def _readable(offered: dict[str, list[Info]]) -> dict[str, Captions]:
    found = {}
    for name, tracks in offered.items():
        usable = [track for track in tracks if track.get("ext") in CAPTION_FORMATS]
        if usable and not _NOT_SPEECH.search(name):
            best = min(usable, key=lambda track: CAPTION_FORMATS.index(track["ext"]))
            found[name] = Captions(_language(name), best)
    return found


def _url(captions: Captions) -> str:
    return str(captions.track.get("url"))


def _language(name: str) -> str | None:
    """`en` for `en-US`, `en_GB` or `en-orig`."""
    match = re.match(r"([a-z]{2,3})(?![a-z])", name.lower())
    code = match[1] if match and match[1] not in ("und", "mul", "zxx") else None
    return (_TWO_LETTERS | _WITHDRAWN).get(code or "", code)
