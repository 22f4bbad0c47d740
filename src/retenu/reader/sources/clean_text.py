"""Clean extracted text: NFC, no control characters, no accidental Markdown."""

import re
import unicodedata

# Controls but tab and newline, soft hyphens, invisible spaces, direction overrides, non-characters.
_INVISIBLE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\xad\u200b\u202a-\u202e\u2060\u2066-\u2069"
    "\ud800-\udfff\ufeff\ufffe\uffff]"
)
_BLOCK_MARK = re.compile(r"^(?=#{1,6}(?: |$)|>|```|~~~|[-=_]{3,}$)", re.M)
_TAG = re.compile(r"<(?=[a-zA-Z/!])")
MAX_FIELD = 300


def clean(text: str) -> str:
    return unicodedata.normalize("NFC", _INVISIBLE.sub("", text))


def collapse_spaces(text: str) -> str:
    """Clean the text and turn each run of white space, line breaks included, into one space."""
    line = " ".join(text.split())
    if line.isprintable():  # nearly always, and then `clean` has nothing to remove
        return unicodedata.normalize("NFC", line)
    return " ".join(clean(line).split())


def field(text: str) -> str:
    """Clean a title or a name, and cut it to `MAX_FIELD` characters."""
    text = collapse_spaces(text)
    return text if len(text) <= MAX_FIELD else text[: MAX_FIELD - 1].rstrip() + "…"


def escape(text: str) -> str:
    """Keep plain text from being read as a heading, a fence or a tag.

    This is for fidelity, not security: the filer does its own escaping.
    """
    if "\n" in text or _BLOCK_MARK.match(text):
        text = _BLOCK_MARK.sub(r"\\", text)
    return _TAG.sub(r"\\<", text) if "<" in text else text
