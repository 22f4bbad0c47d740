"""Removes the characters by which a source could say something that the owner cannot see."""

import re
import unicodedata

# Controls, format characters (zero widths, directions, tags), surrogates, private use, unassigned.
_HIDDEN_CATEGORIES = frozenset(("Cc", "Cf", "Cs", "Co", "Cn"))
# Letters, marks and signs that draw nothing: fillers, variation selectors, the blank of Braille.
_BLANK = re.compile(
    r"[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u2800\u3164\ufe00-\ufe0f\uffa0\ufffc"
    r"\U000e0100-\U000e01ef]"
)
_LINE_BREAK = re.compile(r"\r\n?|[\v\f\x85\u2028\u2029]")


def visible(text: str, limit: int) -> str:
    """Also cuts it to `limit` characters."""
    kept = "".join(
        character
        for character in _BLANK.sub("", _LINE_BREAK.sub("\n", text))
        if character in "\n\t" or unicodedata.category(character) not in _HIDDEN_CATEGORIES
    )
    return kept if len(kept) <= limit else kept[: limit - 1] + "…"
