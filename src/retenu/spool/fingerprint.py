"""What makes two texts the same, whatever their format or layout."""

import hashlib
import re
import unicodedata

# Words, the sign of a number, and symbols that carry meaning; no punctuation or Markdown.
_TOKEN = re.compile(
    r"(?:(?<!\w)[-−](?=\d))?[^\W_]+|[^\w\s!-#&-*,-/:;?\[-`{-~«»\u00ad\u2000-\u206f]"
)
_LINE_MARKS = re.compile(r"^[ \t]*(?:>+|\+[ \t]|=+$)", re.M)


def words(text: str) -> list[str]:
    return _TOKEN.findall(_LINE_MARKS.sub("", unicodedata.normalize("NFKC", text).casefold()))


def fingerprint(text: str) -> str:
    return hashlib.sha256((" ".join(words(text)) or text.strip()).encode()).hexdigest()
