"""Compares two texts word by word, whatever their format, in time linear in their length."""

import re
import sys
import unicodedata
from array import array
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain
from typing import NamedTuple

from retenu.text.markdown import plain

# Finer than the fingerprint's words: `.5` is not `5`, and `1.500` is not `1,500`.
_WORD = re.compile(
    r"""(?!\ )                                        # only for speed: no word starts at a space
    (?: [^\W\d_]+
      | (?<![\w%)])-(?=[$€£¥]?\.?\d)                  # a minus sign
      | (?:(?<![\w.])\.)?\d+(?:[.,:/]\d+)*            # a figure
      | \((?=[$€£¥]?\d[\d.,]{0,20}\))                 # a loss in accounts: (500)
      | (?<=\d)\*(?=\d)                               # a product
      | (?<=\d)\^                                     # an exponent
      | (?<!~)~~(?!~)                                 # the edge of struck-out text
      | [^\w\s!-\#&-*,-/:;?\[-`{-~«»\u00ad\u2000-\u206f]  # a symbol, but no punctuation
    )""",
    re.X,
)
_RAISED_DIGITS = re.compile(r"[⁻⁰¹²³⁴-⁹](?<=[0-9].)")
_LAYOUT = re.compile(r"\[\^\w{1,20}\]:?|^=+$", re.M)  # footnote marks and underlines
_WORDS_TO_REALIGN = 4
_LONGEST_UNIT = 3  # letters


def visible_lines(markdown: str) -> list[str]:
    text = _RAISED_DIGITS.sub(r"^\g<0>", _LAYOUT.sub("", markdown))
    lines = unicodedata.normalize("NFKC", text).splitlines()
    return [line for line in map(plain, filter(None, lines)) if line]


def words(text: str) -> list[str]:
    # Line by line and interned, so that a long text holds each distinct word once.
    found = chain.from_iterable(map(_WORD.findall, _with_plain_dashes(text).split("\n")))
    return list(map(sys.intern, map(str.casefold, found)))


def cased_words(text: str) -> list[str]:
    """Like `words`, but keeps the case where it has a meaning: `5 mW` is not `5 MW`."""
    found: list[str] = []
    for match in _find_words(text):
        word = match[0]
        is_unit = len(word) <= _LONGEST_UNIT and bool(found) and found[-1][-1].isdigit()
        is_mixed = not (word.islower() or word.isupper() or word.istitle())
        found.append(sys.intern(word if is_unit or is_mixed else word.casefold()))
    return found


def _find_words(text: str) -> Iterator[re.Match[str]]:
    return _WORD.finditer(_with_plain_dashes(text))


def _with_plain_dashes(text: str) -> str:
    return text.replace("−", "-").replace("–", "-")


class Text:
    """Lines as words, which can be turned back into the passage that they came from."""

    def __init__(self, lines: list[str]) -> None:
        self.whole = "\n".join(lines)
        self.words = cased_words(self.whole)

    def passage(self, span: range, context: int = 0) -> str:
        start, stop = max(0, span.start - context), min(len(self.words), span.stop + context)
        if start >= stop:
            return ""
        return self.whole[self._offsets[start] : self._offsets[stop]].strip()

    @cached_property
    def _offsets(self) -> Sequence[int]:
        offsets = array("q", (word.start() for word in _find_words(self.whole)))
        offsets.append(len(self.whole))
        return offsets


class Difference(NamedTuple):
    """The positions of some words of the old text, and of those that replace them."""

    old: range
    new: range


def differences(old: list[str], new: list[str]) -> Iterator[Difference]:
    """The differences may not be minimal. difflib's are smaller, but take quadratic time."""
    i = j = 0
    while i < len(old) or j < len(new):
        if i < len(old) and j < len(new) and old[i] == new[j]:
            i, j = i + 1, j + 1
            continue
        old_stop, new_stop = _realign(old, new, i, j)
        while old_stop > i and new_stop > j and old[old_stop - 1] == new[new_stop - 1]:
            old_stop, new_stop = old_stop - 1, new_stop - 1
        yield Difference(range(i, old_stop), range(j, new_stop))
        i, j = old_stop, new_stop


def _realign(old: list[str], new: list[str], i: int, j: int) -> tuple[int, int]:
    """The nearest positions, from `i` and `j` on, where the texts agree again; or their ends."""
    old_seen: dict[tuple[str, ...], int] = {}
    new_seen: dict[tuple[str, ...], int] = {}
    for step in range(max(len(old) - i, len(new) - j)):
        old_run = tuple(old[i + step : i + step + _WORDS_TO_REALIGN])
        new_run = tuple(new[j + step : j + step + _WORDS_TO_REALIGN])
        old_seen.setdefault(old_run, i + step)
        new_seen.setdefault(new_run, j + step)
        for run in (old_run, new_run):
            if run and run in old_seen and run in new_seen:
                return old_seen[run], new_seen[run]
    return len(old), len(new)
