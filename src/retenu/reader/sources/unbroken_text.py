"""Cut a transcript that has no blank lines into paragraphs. Only white space changes."""

import re

from retenu.reader.language import COMMON_WORDS

_MIN_LENGTH = 2_000  # characters; a shorter block is only a long paragraph
_PARAGRAPH_LENGTH = 600
_MAX_WRAP_WIDTH = 160  # a longer line was ended by its author
_MIN_COMMON_WORD_SHARE = 0.15  # prose has more; logs, data and code have fewer
_SAMPLE_WORDS = 500
_STRUCTURE = re.compile(r"^(?:[ \t]|[-+*>|] |\d+[.)] )", re.M)
_SPEAKER = re.compile(r"(?:[\[(]?\d[\d:.]+[\])]? )?[A-ZÀ-Ý][\w.'’-]*+(?: [\w.'’-]++){0,2} ?: ")
# Four letters or more, so that the full stop is not that of "Mr." or of an initial.
_SENTENCE_END = re.compile(r"(?:[^\W\dA-Z]{4}\.|[!?…])[\"”’)]?$")
_GAP = re.compile(r"[ \n]+")
_GAP_BETWEEN_WORDS = re.compile(r"(?<![\d ])[ \n]++(?!\d)")  # a number keeps its neighbours


def with_paragraphs(text: str) -> str:
    """A text that is already in paragraphs, or is not prose, is returned unchanged."""
    blocks = text.split("\n\n")
    longest = max(blocks, key=len)
    if len(longest) < max(_MIN_LENGTH, len(text) / 2) or "```" in text or not _is_prose(longest):
        return text
    return "\n\n".join(_cut(block) if block is longest else block for block in blocks)


def _is_prose(block: str) -> bool:
    words = block.lower().split(maxsplit=_SAMPLE_WORDS)[:_SAMPLE_WORDS]
    common = max(sum(map(known.__contains__, words)) for known in COMMON_WORDS.values())
    return common > _MIN_COMMON_WORD_SHARE * len(words) and not _STRUCTURE.search(block)


def _cut(block: str) -> str:
    paragraphs, start = [], 0
    while (gap := _next_break(block, start)) and gap.end() < len(block):
        paragraphs.append(block[start : gap.start()])
        start = gap.end()
    return "\n\n".join([*paragraphs, block[start:]])


def _next_break(block: str, start: int) -> re.Match[str] | None:
    """The next change of speaker; or else a sentence's end; or else, without any, a word's."""
    line_start, target = start, start + _PARAGRAPH_LENGTH
    while (line_end := block.find("\n", line_start, target)) >= 0:
        is_long = line_end - line_start > _MAX_WRAP_WIDTH
        if _SPEAKER.match(block, line_end + 1) or (is_long and _ends_sentence(block, line_end)):
            return _GAP.match(block, line_end)
        line_start = line_end + 1
    for gap in _GAP.finditer(block, target, target + _PARAGRAPH_LENGTH):
        starts_turn = "\n" in gap[0] and _SPEAKER.match(block, gap.end())
        if starts_turn or (
            _ends_sentence(block, gap.start()) and not block.startswith("»", gap.end())
        ):
            return gap
    if len(block) < target + _PARAGRAPH_LENGTH:
        return None
    return _GAP_BETWEEN_WORDS.search(block, target)


def _ends_sentence(block: str, position: int) -> bool:
    return bool(_SENTENCE_END.search(block, max(0, position - 6), position))
