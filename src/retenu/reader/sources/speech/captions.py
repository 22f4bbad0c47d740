"""Read WebVTT and SubRip captions."""

import html
import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from retenu.reader.sources.charset import decode
from retenu.reader.sources.input import Raw, check_length
from retenu.reader.sources.speech.transcript import Segment, transcript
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


class _Cue(NamedTuple):
    start: float
    end: float
    lines: list[str]
    voice: str


def read_captions(raw: Raw) -> Document:
    text = decode(raw.read())
    preamble, *pieces = _TIMING.split(text)
    if not pieces and "-->" in text:
        raise Failure(Code.CORRUPT, "the captions have no readable timings")
    cues = list(_parse(pieces, is_numbered=bool(_COUNTER.search(f"\n{preamble}"))))
    check_length(sum(len(line) for cue in cues for line in cue.lines) // 3)
    cues.sort(key=lambda cue: cue.start)
    repeats = sum(
        bool(_repeated_length(previous.lines, current.lines))
        for previous, current in pairwise(cues)
    )
    is_rolling = bool(_WORD_TIME.search(text)) or (repeats > 1 and repeats > len(cues) / 3)
    declared = _LANGUAGE.search(preamble)
    return transcript(
        _segments(cues, is_rolling), raw.video, declared[1].lower() if declared else None
    )


def _parse(pieces: list[str], is_numbered: bool) -> Iterator[_Cue]:
    """Each cue runs to the next timing, since real files have misplaced blank lines."""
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
        yield _Cue(_seconds(start), _seconds(end), lines, name)


def _segments(cues: list[_Cue], is_rolling: bool) -> Iterator[Segment]:
    """Yield the new words of each cue. Rolling captions repeat the previous cue's last lines."""
    last, speaker = _Cue(-1, -1, [], ""), ""
    for cue in cues:
        # A stream repeats the cue that straddles two of its segments.
        repeated = _repeated_length(last.lines, cue.lines) if is_rolling or cue == last else 0
        text, last = " ".join(cue.lines)[repeated:].strip(), cue
        if not text:
            continue
        if cue.voice and cue.voice != speaker:
            speaker = cue.voice
            yield Segment(cue.start, cue.end, f"{speaker}: {text}", new_speaker=True)
        else:  # broadcast captions show a new speaker as >>
            yield Segment(cue.start, cue.end, text.removeprefix(">>"), text.startswith(">>"))


def _repeated_length(previous: list[str], current: list[str]) -> int:
    """How many characters at the start of a cue were the last lines of the one before."""
    text = " ".join(current) + " "
    for first in range(max(0, len(previous) - 5), len(previous)):
        if text.startswith(tail := " ".join(previous[first:]) + " "):
            return len(tail)
    return 0


def _seconds(time: str) -> float:
    if time.count(":") == 3:
        time = ".".join(time.rsplit(":", 1))
    parts = reversed(time.replace(",", ".").split(":"))
    return float(sum(float(part) * 60**power for power, part in enumerate(parts)))
