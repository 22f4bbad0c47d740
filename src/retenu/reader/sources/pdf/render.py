"""Write paragraphs as Markdown, rejoining hyphenated words and marking where pages begin."""

import re
from itertools import pairwise

from retenu.reader.sources.clean_text import escape
from retenu.reader.sources.pdf.paragraphs import BULLET, Paragraph
from retenu.spool.card import Mark

_WORD = re.compile(r"\w+(?:-\w+)*")
_CUT_WORD = re.compile(r"(?:\w+-)+$")
_CUT_RANGE = re.compile(r"[\d%][-–‑‒/]\d")
_LETTERS = re.compile(r"\w+")
_NO_SPACES = re.compile("[\u3000-\u9fff\uff00-\uffef]{2}")
# Compounds that keep their hyphen, even if they occur nowhere else in the text.
_COMPOUND = re.compile(
    r"(?:self|well|non|peut|celui|celle|ceux|celles|lui|elle|eux|au|quelques)-"
    r"(?:\w{5,}|être|ci|là|même|delà|uns|unes)|\w+-(?:nous|vous|ils?|elles?|là|mêmes?|based)|est-ce"
)
_MAX_LISTED_RANGES = 100


def to_markdown(
    paragraphs: list[Paragraph], starts: list[int] | None = None
) -> tuple[str, tuple[Mark, ...]]:
    """`starts` is given the offset of each paragraph."""
    lines = (line.text.lower() for paragraph in paragraphs for line in paragraph.lines)
    words = {word for line in lines for word in _WORD.findall(line)}
    parts: list[str] = []
    marks: list[Mark] = []
    offset = 0
    for paragraph in paragraphs:
        if starts is not None:
            starts.append(offset)
        for page, part in zip(paragraph.pages, _parts(paragraph, words), strict=True):
            if not marks or page > marks[-1].value:
                marks.append(Mark(offset=offset, unit="page", value=page))
            parts.append(part)
            offset += len(part)
    return "".join(parts).rstrip(), tuple(marks)


def format_page_numbers(numbers: list[int]) -> str:
    """Format page numbers as in "pages 2, 5-7"."""
    runs: list[list[int]] = []
    for number in numbers:
        if runs and number == runs[-1][-1] + 1:
            runs[-1].append(number)
        else:
            runs.append([number])
    names = [f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs]
    listed = ", ".join(names[:_MAX_LISTED_RANGES]) + (
        " and others" if len(names) > _MAX_LISTED_RANGES else ""
    )
    return f"pages {listed}" if len(numbers) > 1 else f"page {listed}"


def _parts(paragraph: Paragraph, words: set[str]) -> list[str]:
    """Each line, with what joins it to the next."""
    if paragraph.lines[0].rows:
        return _table_parts(paragraph)
    texts = [line.text for line in paragraph.lines]
    for number in range(1, len(texts)):
        if texts[number - 1].endswith("~~") and re.match("~~[^~]", texts[number]):
            texts[number - 1], texts[number] = texts[number - 1][:-2] or " ", texts[number][2:]
    parts = [_joined(text, next_line, words) for text, next_line in pairwise(texts)]
    parts = [escape(part) for part in (*parts, texts[-1] + "\n\n")]
    if paragraph.level:
        parts[0] = f"{'#' * paragraph.level} {parts[0]}"
    elif bullet := BULLET.match(parts[0]):
        parts[0] = "- " + parts[0][bullet.end() :]
    return parts


def _table_parts(paragraph: Paragraph) -> list[str]:
    """The rows on each of the table's pages."""
    tables = [line.rows or [] for line in paragraph.lines]
    header = tables[0][0]
    tables[0] = [header, ["---"] * len(header), *tables[0][1:]]
    parts = [escape("".join(map(_table_row, rows))) for rows in tables]
    return [*parts[:-1], parts[-1] + "\n"]


def _table_row(cells: list[str]) -> str:
    return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |\n"


def _joined(text: str, next_line: str, words: set[str]) -> str:
    if _CUT_RANGE.fullmatch(text[-2:] + next_line[0]):
        return text
    if _NO_SPACES.match(text[-1] + next_line[0]):
        return text
    cut = _CUT_WORD.search(text[-60:]) if text.endswith("-") else None
    rest = _LETTERS.match(next_line)
    if not cut or not rest:
        return text + " "
    return text if _keeps_hyphen(cut[0][:-1], rest[0], words) else text[:-1]


def _keeps_hyphen(start: str, rest: str, words: set[str]) -> bool:
    """Whether a hyphen at a line's end belongs to the word, going by the text's other words."""
    whole, compound = (start + rest).lower(), f"{start}-{rest}".lower()
    if not start[-1].isalpha() or not rest[0].isalpha():
        return True
    if whole in words or compound in words:
        return whole not in words
    if start.isupper() != rest[0].isupper() and (rest[0].isupper() or len(start) > 1):
        return True  # Jean-Pierre, GPU-bound
    return bool(_COMPOUND.fullmatch(compound)) or ("-" in start and rest.lower() in words)
