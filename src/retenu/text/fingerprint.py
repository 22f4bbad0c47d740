"""A hash of a text's words, which is the same in any format or layout."""

import hashlib
import re
import unicodedata

from retenu.text.markdown import without_link_targets

FEW_WORDS = 50
# Words, the sign of a number, and symbols that carry meaning; no punctuation or Markdown.
_TOKEN = re.compile(
    r"(?! )"  # only for speed: it rules out the spaces at once
    r"(?:[^\W_]+|(?<!\w)[-−](?=\d)[^\W_]+|[^\w\s!-#&-*,-/:;?\[-`{-~«»\u00ad\u2000-\u206f])"
)
_LINE_MARKS = re.compile(r"^[ \t]*(?:>+|\+[ \t]|=+$)", re.M)


def words(text: str) -> list[str]:
    return _TOKEN.findall(_LINE_MARKS.sub("", unicodedata.normalize("NFKC", text).casefold()))


def fingerprint(text: str) -> str:
    # Only some formats keep link targets, so they count only in a short text.
    shown = words(without_link_targets(text))
    found = shown if len(shown) >= FEW_WORDS else words(text)
    return hashlib.sha256((" ".join(found) or text.strip()).encode()).hexdigest()
