"""Restore the line breaks of Markdown that was flattened into one line. No word changes."""

import re
from collections.abc import Callable

from retenu.reader.language import COMMON_WORDS

_HEADING_MARK = re.compile(r"#{1,6} (?=\S)")
_INNER_HEADING = re.compile(r"(?<=\s)#{2,6} (?=\S)")
_SENTENCE_END = r"(?:(?<=[.!?…:])|(?<=[.!?…][»”\")*])|(?<=[.!?…] »))"
_LEAD_IN = re.compile(_SENTENCE_END + r" (?=\*\*[^*]{2,200}(?:[.!?:]\*\*|\*\* ?:))")
_BULLET = re.compile(r" (?=[-*] [^\s\d])")
_FIRST_BULLET = re.compile(_SENTENCE_END + _BULLET.pattern)
_FIELD = re.compile(r"\w+ ?: ")
_MIN_LINE_LENGTH = 200
_MAX_HEADING_WORDS = 16
# When capitalised, one of these words can only be the start of a sentence.
_OPENERS = frozenset().union(
    *(COMMON_WORDS[lang] for lang in ("en", "fr", "es", "de", "it", "pt")),
    ("there", "these", "if", "when", "our", "each", "every", "si", "ces", "chaque", "quand"),
)
_NEVER_ENDS_HEADING = frozenset(
    """the a an of to in for with and or by on at from why how what
    le la les un une de du des à au aux en et ou pour par sur avec dans - – —""".split()  # noqa: SIM905
)


def restore_breaks(text: str) -> str:
    """Markdown that already has line breaks is returned unchanged."""
    line = text.strip()
    if "\n" in line or len(line) < _MIN_LINE_LENGTH:
        return text
    if not line.startswith("# ") and len(_INNER_HEADING.findall(line)) < 2:
        return text
    starts = [0, *(mark.start() for mark in _INNER_HEADING.finditer(line))]
    blocks = []
    for start, end in zip(starts, [*starts[1:], len(line)], strict=True):
        blocks += _section(line[start:end].strip())
    return "\n\n".join(block for block in blocks if block)


def _section(section: str) -> list[str]:
    if not _HEADING_MARK.match(section):
        return _paragraphs(section)
    mark, *words = section.split()
    length = _heading_length(words)
    heading, words = " ".join([mark, *words[:length]]), words[length:]
    # Under a title, fields such as "Author: Ann" have no full stop either.
    has_fields = mark == "#" and _FIELD.match(" ".join(words[:3]))
    length = (_next_beginning(words, _opens_sentence) or 0) if has_fields else 0
    return [heading, " ".join(words[:length]), *_paragraphs(" ".join(words[length:]))]


def _heading_length(words: list[str]) -> int:
    """How many of the words are the heading.

    It has no full stop, so look for the start of what follows, trying the most reliable signal
    first.
    """
    if length := _next_beginning(words, _opens_block):
        return length
    if len(words) <= _MAX_HEADING_WORDS and not any(word.endswith(".") for word in words[1:]):
        return len(words)
    return _next_beginning(words, _is_capitalised) or _next_beginning(words, _names_field) or 1


def _next_beginning(words: list[str], begins: Callable[[str, str, str], bool]) -> int | None:
    """The index of the first word that `begins` something, before any full stop."""
    head = [*words[: _MAX_HEADING_WORDS + 2], ""]
    for index in range(1, len(head) - 1):
        before, word, after = head[index - 1 : index + 2]
        if before.endswith(".") and index > 1:
            break
        unfinished = before.lower() in _NEVER_ENDS_HEADING or before.endswith((":", ",", "."))
        if not unfinished and begins(before, word, after):
            return index
    return None


def _opens_block(before: str, word: str, after: str) -> bool:
    if before.endswith(("?", "!")) or word.startswith("**") or word == "*":
        return True
    is_field = word[0].isupper() and (after == ":" or word.endswith(":")) and before.islower()
    return is_field or _opens_sentence(before, word, after)


def _opens_sentence(before: str, word: str, after: str) -> bool:
    stem = re.split("['’,]", word.lower())[0]
    return word[0].isupper() and stem in _OPENERS and not after[:1].isupper()


def _is_capitalised(before: str, word: str, after: str) -> bool:
    return word[0].isupper() or word == "-"


def _names_field(before: str, word: str, after: str) -> bool:
    return after == ":" or (word.endswith(":") and word != ":")


def _paragraphs(body: str) -> list[str]:
    paragraphs = []
    for paragraph in _LEAD_IN.split(body):
        if paragraph.startswith(("- ", "* ")) or _FIRST_BULLET.search(paragraph):
            paragraph = _BULLET.sub("\n", paragraph)
        paragraphs.append(paragraph)
    return paragraphs
