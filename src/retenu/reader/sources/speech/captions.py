"""Read WebVTT and SubRip captions."""

import html
import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from retenu.reader.sources.charset import decode
from retenu.reader.sources.input import Raw, check_length
from retenu.reader.sources.speech.transcript import Cue, transcript
from retenu.spool.card import Document
from retenu.system.errors import Code, Failure

_TIME = r"(?:\d{1,4}:)?\d{1,3}:\d\d?(?:[.,:]\d{1,6})?"
_TIMING = re.compile(rf"^[ \t]*+({_TIME})[ \t]*+-->[ \t]*+({_TIME}).*", re.M)
_NOT_SPEECH = re.compile(r"(?:\n\n(?:NOTE|STYLE|REGION)|\nWEBVTT)(?!\S)(?:(?!\n\n).)*+", re.S)
_IDENTIFIER = re.compile(r"\n[ \t]*+\n.++\n\Z")
_COUNTER = re.compile(r"\n[ \t]*+\d++\s*+\Z")
_VOICE = re.compile(r"<v(?:\.[^\s<>]*+)?[ \t]++([^<>]++)>")
_WORD_TIME = re.compile(r"<\d[\d:.]++>")
_MARKUP = re.compile(r"<rt>[^<]*+|</?[a-zA-Z][^<>]*+>|<\d[\d:.]++>|\{\\[^{}]*+\}|\{[yY]:\w++\}")
_LANGUAGE = re.compile(r"^lang(?:uage)?: *([a-z]{2,3})\b", re.I | re.M)


class _Shown(NamedTuple):
    start: float
    end: float
    lines: list[str]
    voice: str


def read_captions(raw: Raw) -> Document:
    text = decode(raw.read())
    preamble, *pieces = _TIMING.split(text)
    if not pieces and "-->" in text:
        raise Failure(Code.CORRUPT, "the captions have no readable timings")
    shown = list(_parse(pieces, is_numbered=bool(_COUNTER.search(f"\n{preamble}"))))
    check_length(sum(len(line) for cue in shown for line in cue.lines) // 3)
    shown.sort(key=lambda cue: cue.start)
    repeats = sum(bool(_repeated(one.lines, two.lines)) for one, two in pairwise(shown))
    is_rolling = bool(_WORD_TIME.search(text)) or (repeats > 1 and repeats > len(shown) / 3)
    declared = _LANGUAGE.search(preamble)
    return transcript(
        _cues(shown, is_rolling), raw.video, declared[1].lower() if declared else None
    )


def _parse(pieces: list[str], is_numbered: bool) -> Iterator[_Shown]:
    """A cue runs to the next timing, since real files have blank lines in all the wrong places."""
    for index in range(0, len(pieces), 3):
        start, end, body = pieces[index : index + 3]
        if index + 3 < len(pieces):
            body, found = _COUNTER.subn("", body) if is_numbered else (body, 0)
            body = body if found else _IDENTIFIER.sub("", body)
        body = _NOT_SPEECH.sub("", body)
        # A cue may hold several voices; each but the first is named in place.
        voice = _VOICE.match(body.lstrip())
        body = _VOICE.sub(r" \1: ", body.lstrip()[voice.end() if voice else 0 :])
        words = html.unescape(_MARKUP.sub("", re.sub(r"\\[Nn]|<br ?/?>", "\n", body)))
        lines = [" ".join(line.split()) for line in words.split("\n") if line.strip()]
        name = html.unescape(voice[1]).strip() if voice else ""
        yield _Shown(_seconds(start), _seconds(end), lines, name)


def _cues(shown: list[_Shown], is_rolling: bool) -> Iterator[Cue]:
    last, speaker = _Shown(-1, -1, [], ""), ""
    for cue in shown:
        # A stream repeats the cue that straddles two of its segments.
        seen = _repeated(last.lines, cue.lines) if is_rolling or cue == last else 0
        text, last = " ".join(cue.lines)[seen:].strip(), cue
        if not text:
            continue
        if cue.voice and cue.voice != speaker:
            speaker = cue.voice
            yield Cue(cue.start, cue.end, f"{speaker}: {text}", new_speaker=True)
        else:  # broadcast captions show a new speaker as >>
            yield Cue(cue.start, cue.end, text.removeprefix(">>"), text.startswith(">>"))


def _repeated(before: list[str], now: list[str]) -> int:
    """How many characters at the start of a cue were the last lines of the one before."""
    text = " ".join(now) + " "
    for first in range(max(0, len(before) - 5), len(before)):
        if text.startswith(tail := " ".join(before[first:]) + " "):
            return len(tail)
    return 0


def _seconds(time: str) -> float:
    if time.count(":") == 3:
        time = ".".join(time.rsplit(":", 1))
    parts = reversed(time.replace(",", ".").split(":"))
    return float(sum(float(part) * 60**power for power, part in enumerate(parts)))
