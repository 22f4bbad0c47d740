"""Compares two texts of one format, where case and punctuation are the author's own."""

import re
import unicodedata

from retenu.text.markdown import LINK

_QUOTE_MARKS = re.compile(r"^[> ]+", re.M)  # repeated on each line when a quotation is wrapped
# A line may be wrapped after a hyphen. A tab is kept, because it may separate two columns.
_TOKEN = re.compile(r"[^\s-]+|[-\t]")


def exact_words(text: str) -> list[str]:
    """The words with their case and punctuation, without wrapping or link targets."""
    text = LINK.sub(lambda link: link[2], unicodedata.normalize("NFC", text))
    lines = (line.rstrip() for line in text.splitlines())
    return _TOKEN.findall(_QUOTE_MARKS.sub("", "\n".join(lines)))
