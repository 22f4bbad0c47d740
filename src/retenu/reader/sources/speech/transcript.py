"""Lay timed speech out as paragraphs under its chapters, with a mark for each second."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from retenu.reader.language import detect
from retenu.reader.sources.clean_text import escape, one_line
from retenu.reader.sources.input import Video
from retenu.reader.sources.markdown_builder import Draft
from retenu.spool.card import Document
from retenu.system.errors import Code, Failure

_SENTENCE_END = re.compile(r"[.!?…。！？][\s\"'»”)]*$")
_SOUND_LABEL = re.compile(r"\[[^\[\]]*\]|\([^()]*\)")
_PAUSE = 2  # seconds
_PARAGRAPH = 500  # characters
_SENTENCE_DELAY = 5  # seconds for which a chapter's heading waits for a sentence to end


class Cue(NamedTuple):
    start: float
    end: float
    text: str
    new_speaker: bool = False


def transcript(cues: Iterable[Cue], video: Video | None, lang: str | None) -> Document:
    video = video or Video(url="")
    chapters = sorted(video.chapters, key=lambda chapter: -chapter.second)
    draft, last, opened, has_words = Draft(), Cue(0, 0, "."), 0, False
    is_punctuated = False
    for cue in cues:
        if not (text := one_line(cue.text)):
            continue
        ended = bool(_SENTENCE_END.search(last.text))
        length = draft.size - opened
        paused = cue.start - last.end >= _PAUSE
        breaks = cue.new_speaker or length > 3 * _PARAGRAPH
        if ended or not is_punctuated:
            breaks |= length > _PARAGRAPH * (1 if ended else 2) or (
                paused and length > _PARAGRAPH / 3
            )
        delay = _SENTENCE_DELAY if is_punctuated and not ended else 0
        while chapters and chapters[-1].second + delay <= cue.start + 0.5:
            draft.mark("second", int(cue.start))
            draft.heading(chapters.pop().title, 2)
            breaks = True
        opened = draft.size if breaks else opened
        draft.mark("second", int(cue.start))
        draft.add(escape(text), "\n\n" if breaks else " ")
        has_words = has_words or any(map(str.isalnum, _SOUND_LABEL.sub("", text)))
        is_punctuated = is_punctuated or bool(_SENTENCE_END.search(text))
        last = cue
    if not has_words:
        raise Failure(Code.EMPTY, "nothing is said in the recording")
    document = draft.document(video.title, video.author, video.published, kind="recording")
    return document.model_copy(update={"lang": video.lang or lang or detect(document.text)})
