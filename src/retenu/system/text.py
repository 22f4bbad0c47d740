"""Decodes outside text, and removes the control codes that could drive a terminal."""

import re

# Control codes, direction overrides, lone surrogates and non-characters.
_UNPRINTABLE = re.compile(
    r"[\x00-\x08\x0e-\x1f\x7f-\x84\x86-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufeff\ufffe\uffff]"
)


def one_line(text: str, limit: int | None = None) -> str:
    """Remove the control codes, collapse all white space, and cut to `limit` characters."""
    line = " ".join((text if text.isprintable() else _UNPRINTABLE.sub("", text)).split())
    return line if limit is None or len(line) <= limit else line[: limit - 1].rstrip() + "…"


def strip_controls(text: str) -> str:
    """Remove the control codes, and keep the line breaks and spaces."""
    return "\n".join(_UNPRINTABLE.sub("", line) for line in text.splitlines())


def decode_saved_file(data: bytes) -> str:
    """A file that the owner wrote, whatever encoding and line ends their editor gave it."""
    try:
        text = data.decode("utf-16" if data[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig")
    except UnicodeDecodeError:
        text = data.decode("cp1252")
    return re.sub(r"\r\n?", "\n", text)
