"""Write paragraphs as Markdown, with words whole and a mark where each page begins."""

import re
from itertools import groupby, pairwise

from retenu.reader.sources.clean_text import escape
from retenu.reader.sources.pdf.paragraphs import BULLET, Paragraph
from retenu.spool.card import Mark

_WORD = re.compile(r"\w+(?:-\w+)*")
_CUT_WORD = re.compile(r"(?:\w+-)+$")
_LETTERS = re.compile(r"\w+")
_NO_SPACES = re.compile("[\u3000-\u9fff\uff00-\uffef]{2}")
# Hyphens that belong to the word, though the text may have it nowhere else.
_COMPOUND = re.compile(
    r"(?:self|well|non|peut|celui|celle|ceux|celles|lui|elle|eux|au|quelques)-"
    r"(?:\w{5,}|être|ci|là|même|delà|uns|unes)|\w+-(?:nous|vous|ils?|elles?|là|mêmes?|based)|est-ce"
)
_MOST_NAMED = 100


def to_markdown(paragraphs: list[Paragraph]) -> tuple[str, tuple[Mark, ...]]:
    lines = (line.text.lower() for paragraph in paragraphs for line in paragraph.lines)
    words = {word for line in lines for word in _WORD.findall(line)}
    parts: list[str] = []
    marks: list[Mark] = []
    offset = 0
    for paragraph in paragraphs:
        for page, part in zip(paragraph.pages, _parts(paragraph, words), strict=True):
            if not marks or page > marks[-1].value:
                marks.append(Mark(offset=offset, unit="page", value=page))
            parts.append(part)
            offset += len(part)
    return "".join(parts).rstrip(), tuple(marks)


def name_pages(numbers: list[int]) -> str:
    """Such as "pages 2, 5-7"."""
    runs = [list(run) for _, run in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0])]
    names = [f"{run[0][1]}-{run[-1][1]}" if run[1:] else f"{run[0][1]}" for run in runs]
    listed = ", ".join(names[:_MOST_NAMED]) + (" and others" if names[_MOST_NAMED:] else "")
    return f"pages {listed}" if numbers[1:] else f"page {listed}"


def _parts(paragraph: Paragraph, words: set[str]) -> list[str]:
    """Each line, with what joins it to the next."""
    texts = [line.text for line in paragraph.lines]
    parts = [_joined(text, after, words) for text, after in pairwise(texts)]
    parts = [escape(part) for part in (*parts, texts[-1] + "\n\n")]
    if paragraph.level:
        parts[0] = f"{'#' * paragraph.level} {parts[0]}"
    elif bullet := BULLET.match(parts[0]):
        parts[0] = "- " + parts[0][bullet.end() :]
    return parts


def _joined(text: str, after: str, words: set[str]) -> str:
    if _NO_SPACES.match(text[-1] + after[0]):
        return text
    cut = _CUT_WORD.search(text[-60:]) if text.endswith("-") else None
    rest = _LETTERS.match(after)
    if not cut or not rest:
        return text + " "
    return text if _keeps_hyphen(cut[0][:-1], rest[0], words) else text[:-1]


def _keeps_hyphen(start: str, rest: str, words: set[str]) -> bool:
    """The text's other words are the best dictionary at hand."""
    whole, compound = (start + rest).lower(), f"{start}-{rest}".lower()
    if not start[-1].isalpha() or not rest[0].isalpha():
        return True
    if whole in words or compound in words:
        return whole not in words
    if start.isupper() != rest[0].isupper() and (rest[0].isupper() or len(start) > 1):
        return True  # Jean-Pierre, GPU-bound
    return bool(_COMPOUND.fullmatch(compound)) or ("-" in start and rest.lower() in words)
