"""Gives back its line breaks to Markdown that was flattened into one line. No word changes."""

import re

from retenu.reader.language import COMMON_WORDS

_HEADING_MARK = re.compile(r"(?<!\S)#{1,6} (?=\S)")
_INNER_HEADING = re.compile(r"(?<=\s)#{2,6} (?=\S)")
_SENTENCE_END = r"(?:(?<=[.!?…:])|(?<=[.!?…][»”\")*])|(?<=[.!?…] »))"
_LEAD_IN = re.compile(_SENTENCE_END + r" (?=\*\*[^*]{2,200}(?:[.!?:]\*\*|\*\* ?:))")
_BULLET = re.compile(r" (?=[-*] [^\s\d])")
_FIRST_BULLET = re.compile(_SENTENCE_END + _BULLET.pattern)
_FIELD = re.compile(r" (?=[^\W\d_]\w{1,30} ?: \S)")
_SHORTEST_LINE = 200
_LONGEST_HEADING = 16
_FUNCTION_WORDS = COMMON_WORDS["en"] | COMMON_WORDS["fr"] | COMMON_WORDS["es"]
_OPENERS = _FUNCTION_WORDS | COMMON_WORDS["de"] | {"there", "these", "if", "when", "our", "si"}
_NEVER_LAST = frozenset(
    "the a an of to in for with and or by on at from le la les un une de du des à au aux en et ou "
    "pour par sur avec dans : - – —".split()
)


def restore_breaks(text: str) -> str:
    """Markdown that has lines of its own comes back as it is."""
    line = text.strip()
    if "\n" in line or len(line) < _SHORTEST_LINE:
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
    mark, *words = section.split(" ")
    length = _heading_length(words[: _LONGEST_HEADING + 2])
    return [" ".join([mark, *words[:length]]), *_paragraphs(" ".join(words[length:]))]


def _heading_length(words: list[str]) -> int:
    """A heading has no full stop, so it ends where something else visibly begins."""
    capitals = []
    for index in range(1, len(words)):
        before, word, after = words[index - 1], words[index], words[index + 1 : index + 2]
        if before.endswith(".") and index > 1:
            break
        if before.lower() in _NEVER_LAST or before.endswith((":", ",", ".")):
            continue
        if before.endswith(("?", "!")) or word.startswith("**") or word in ("-", "*"):
            return index
        if word[:1].isupper():
            stem = re.split("['’,]", word.lower())[0]
            if stem in _OPENERS and (stem != "i" or index > 1):
                return index
            if not (after and after[0][:1].isupper()):
                capitals.append(index)
        elif after == [":"] and index > 1:  # the name of a field, unless a capital came first
            capitals.append(index)
        if capitals and not before[:1].isupper() and index == capitals[0] and after == [":"]:
            return index
    else:
        if len(words) <= _LONGEST_HEADING and not words[-1].endswith("."):
            return len(words)
    return capitals[0] if capitals else 1


def _paragraphs(body: str) -> list[str]:
    paragraphs = []
    for paragraph in _LEAD_IN.split(body):
        if paragraph.startswith(("- ", "* ")) or _FIRST_BULLET.search(paragraph):
            paragraph = _BULLET.sub("\n", paragraph)
        paragraphs.append(paragraph)
    return paragraphs
