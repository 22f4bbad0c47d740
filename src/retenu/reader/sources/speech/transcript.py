"""Lay timed speech out as paragraphs under its chapters, with a mark for each second."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from retenu.reader.language import detect
from retenu.reader.sources.clean_text import collapse_spaces, escape
from retenu.reader.sources.input import Video
from retenu.reader.sources.markdown_builder import MarkdownBuilder
from retenu.spool.card import Document
from retenu.system.errors import Code, Failure

_SENTENCE_END = re.compile(r"[.!?…。！？][\s\"'»”)]*$")
_SOUND_LABEL = re.compile(r"\[[^\[\]]*\]|\([^()]*\)")
_PAUSE_SECONDS = 2
_PARAGRAPH_LENGTH = 500  # characters
_SENTENCE_DELAY = 5  # seconds for which a chapter's heading waits for a sentence to end
_WITHHELD_CAPTIONS = "the captions, which the site withheld; the sound was transcribed instead"


class Segment(NamedTuple):
    """Timed words, from a caption's cue or from Whisper. Times are in seconds."""

    start: float
    end: float
    text: str
    new_speaker: bool = False


def transcript(segments: Iterable[Segment], video: Video | None, lang: str | None) -> Document:
    video = video or Video(url="")
    chapters = sorted(video.chapters, key=lambda chapter: -chapter.second)
    builder = MarkdownBuilder()
    last = Segment(0, 0, ".")  # the first segment is treated as following a full stop
    paragraph_start = 0
    has_words = False  # besides labels such as "[music]"
    is_punctuated = False  # automatic captions often are not
    for segment in segments:
        if not (text := collapse_spaces(segment.text)):
            continue
        sentence_ended = bool(_SENTENCE_END.search(last.text))
        length = builder.size - paragraph_start
        paused = segment.start - last.end >= _PAUSE_SECONDS
        starts_paragraph = segment.new_speaker or _is_paragraph_over(
            length, sentence_ended, paused, is_punctuated
        )
        delay = _SENTENCE_DELAY if is_punctuated and not sentence_ended else 0
        while chapters and chapters[-1].second + delay <= segment.start + 0.5:
            builder.mark("second", int(segment.start))
            builder.heading(chapters.pop().title, 2)
            starts_paragraph = True
        paragraph_start = builder.size if starts_paragraph else paragraph_start
        builder.mark("second", int(segment.start))
        builder.add(escape(text), "\n\n" if starts_paragraph else " ")
        has_words = has_words or any(map(str.isalnum, _SOUND_LABEL.sub("", text)))
        is_punctuated = is_punctuated or bool(_SENTENCE_END.search(text))
        last = segment
    if not has_words:
        raise Failure(Code.EMPTY, "nothing is said in the recording")
    document = builder.document(video.title, video.author, video.published, kind="recording")
    unread = (_WITHHELD_CAPTIONS,) if video.captions_withheld else ()
    lang = video.lang or lang or detect(document.text)
    return document.model_copy(update={"lang": lang, "unread": unread})


def _is_paragraph_over(
    length: int, sentence_ended: bool, paused: bool, is_punctuated: bool
) -> bool:
    """Break after a sentence or a pause if possible, and anywhere in a very long paragraph."""
    if is_punctuated and not sentence_ended:
        return length > 3 * _PARAGRAPH_LENGTH
    if paused:
        return length > _PARAGRAPH_LENGTH / 3
    return length > (_PARAGRAPH_LENGTH if sentence_ended else 2 * _PARAGRAPH_LENGTH)
