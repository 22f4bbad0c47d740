"""What changed between two readings of one address, as short passages before and after."""

import html
import re
import unicodedata
from collections.abc import Callable
from functools import cache
from itertools import islice

from retenu.filer.duplicates.same_format import exact_words
from retenu.filer.duplicates.volatile_text import lines_without_counters
from retenu.system.text import one_line
from retenu.text.word_diff import Difference, Text, differences, words

MOST_SHOWN = 5
_MAX_CHECKED = 200  # each check searches the whole of the earlier page
_CONTEXT_WORDS = 5
_MAX_PASSAGE_LENGTH = 200
_SCRIPT = re.compile(r"<(script|style|template)\b.*?(?:</\1|\Z)", re.I | re.S)
_SUPERSCRIPT = re.compile(r"<sup\b[^<>]*+>", re.I)
_STRUCK_OUT = re.compile(r"</?(?:s|del|strike)\b[^<>]*+>", re.I)
_BLOCK_END = re.compile(r"</(?:p|div|li|td|th|h[1-6]|figcaption)>|<br\b[^<>]*+>", re.I)
_TAG = re.compile(r"<[^<>]*+>")


def changes(before: str, after: str, earlier_html: Callable[[], str]) -> list[list[str]]:
    """Up to one more change than a note shows, so that the note can say that there are others."""
    old, new = (Text(lines_without_counters(text)) for text in (before, after))
    earlier_page = cache(lambda: _all_words_of(earlier_html()))
    real = (
        difference
        for number, difference in enumerate(differences(old.words, new.words))
        if number >= _MAX_CHECKED or not _was_in_earlier_html(difference, old, new, earlier_page())
    )
    return [_quote(difference, old, new) for difference in islice(real, MOST_SHOWN + 1)]


def exact_changes(before: str, after: str) -> list[list[str]]:
    """Changes of case or punctuation too, for a download such as a CSV file."""
    old, new = (exact_words("\n".join(lines_without_counters(text))) for text in (before, after))
    return [
        [_excerpt(old, difference.old), _excerpt(new, difference.new)]
        for difference in islice(differences(old, new), MOST_SHOWN + 1)
    ]


def _excerpt(all_words: list[str], span: range) -> str:
    shown = all_words[max(0, span.start - _CONTEXT_WORDS) : span.stop + _CONTEXT_WORDS]
    return one_line(" ".join(shown), _MAX_PASSAGE_LENGTH)


def _was_in_earlier_html(difference: Difference, old: Text, new: Text, earlier_page: str) -> bool:
    """Whether the page had these words already, and an older parser left them out."""
    removed = "".join(old.words[number] for number in difference.old)
    added = "".join(new.words[number] for number in difference.new)
    if not added or not _is_subsequence(removed, added):  # a better parser only adds
        return False
    if _joined(new.passage(difference.new, context=2)) in earlier_page:
        return True
    # A caption or a footnote may stand elsewhere in the page. A word or two could be anywhere.
    lines = new.passage(difference.new).splitlines()[:_MAX_CHECKED]
    is_long = len(difference.new) >= _CONTEXT_WORDS
    return is_long and all(_joined(line) in earlier_page for line in lines)


def _is_subsequence(short: str, long: str) -> bool:
    remaining = iter(long)
    return all(letter in remaining for letter in short)


def _all_words_of(page: str) -> str:
    """The page's words twice over: with exponents and deletions marked, and as ordinary text."""
    page = _SCRIPT.sub("", page)
    readings = (page, _STRUCK_OUT.sub("~~", _SUPERSCRIPT.sub("^", page)))
    texts = (html.unescape(_TAG.sub("", _BLOCK_END.sub(" ", each))) for each in readings)
    return " ".join(_joined(unicodedata.normalize("NFKC", text)) for text in texts)


def _joined(text: str) -> str:
    return "".join(words(text))


def _quote(difference: Difference, old: Text, new: Text) -> list[str]:
    shorter, longer = sorted(map(len, difference))
    # A whole passage that was added or removed is understood without the words around it.
    context = 0 if shorter == 0 and longer >= _CONTEXT_WORDS else _CONTEXT_WORDS
    passages = (old.passage(difference.old, context), new.passage(difference.new, context))
    return [one_line(passage, _MAX_PASSAGE_LENGTH) for passage in passages]
