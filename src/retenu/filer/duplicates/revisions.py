"""What changed between two readings of one address, as short passages before and after."""

import html
import re
import unicodedata
from collections.abc import Callable
from functools import cache
from itertools import islice

from retenu.filer.duplicates.page_counters import without_counters
from retenu.system.text import one_line
from retenu.text.word_diff import Difference, Text, differences, visible_lines, words

MOST_SHOWN = 5
_MOST_CHECKED = 200  # each check searches the whole of the earlier page
_CONTEXT_WORDS = 5
_PASSAGE_LETTERS = 200
_SCRIPT = re.compile(r"<(script|style|template)\b.*?(?:</\1|\Z)", re.I | re.S)
_SUPERSCRIPT = re.compile(r"<sup\b[^<>]*+>", re.I)
_BLOCK_END = re.compile(r"</(?:p|div|li|td|th|h[1-6]|figcaption)>|<br\b[^<>]*+>", re.I)
_TAG = re.compile(r"<[^<>]*+>")


def changes(before: str, after: str, earlier_html: Callable[[], str]) -> list[list[str]]:
    """One more than a note shows, at most, so that it can say that there are others."""
    old, new = (Text(without_counters(visible_lines(text))) for text in (before, after))
    earlier_page = cache(lambda: _all_words_of(earlier_html()))
    real = (
        difference
        for number, difference in enumerate(differences(old.words, new.words))
        if number >= _MOST_CHECKED or not _was_there(difference, old, new, earlier_page())
    )
    return [_quote(difference, old, new) for difference in islice(real, MOST_SHOWN + 1)]


def _was_there(difference: Difference, old: Text, new: Text, earlier_page: str) -> bool:
    """Whether the page had these words already, and an older parser left them out."""
    removed, added = _joined(old.passage(difference.old)), _joined(new.passage(difference.new))
    letters = iter(added)
    if not added or not all(letter in letters for letter in removed):  # it must only add
        return False
    if _joined(new.passage(difference.new, context=2)) in earlier_page:
        return True
    # A caption or a footnote may stand elsewhere in the page. A word or two could be anywhere.
    lines = new.passage(difference.new).splitlines()[:_MOST_CHECKED]
    is_long = len(difference.new) >= _CONTEXT_WORDS
    return is_long and all(_joined(line) in earlier_page for line in lines)


def _all_words_of(page: str) -> str:
    """Twice, because a superscript may be read as an exponent or as ordinary text."""
    page = _SCRIPT.sub("", page)
    readings = (page, _SUPERSCRIPT.sub("^", page))
    texts = (html.unescape(_TAG.sub("", _BLOCK_END.sub(" ", each))) for each in readings)
    return " ".join(_joined(unicodedata.normalize("NFKC", text)) for text in texts)


def _joined(text: str) -> str:
    return "".join(words(text))


def _quote(difference: Difference, old: Text, new: Text) -> list[str]:
    sizes = sorted(map(len, difference))
    stands_alone = sizes[0] == 0 and sizes[1] >= _CONTEXT_WORDS
    context = 0 if stands_alone else _CONTEXT_WORDS
    passages = (old.passage(difference.old, context), new.passage(difference.new, context))
    return [one_line(passage, _PASSAGE_LETTERS) for passage in passages]
