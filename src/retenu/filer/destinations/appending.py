"""What is added to a note that the owner has edited."""

import codecs
import contextlib
import os
from pathlib import Path

from retenu.system import untrusted_files

_UTF_16 = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}
_MIN_PARTIAL_BYTES = 4  # a note may end in fewer of a section's first bytes by chance


def missing_part(content: bytes, section: str, key: str) -> bytes:
    """The bytes to add, in the note's own encoding and line ends. Empty if `key` was added.

    The marker comes last, so a section that a full disk cut short is completed.
    """
    encoding = _UTF_16.get(content[:2], "utf-8")
    marker = f"<!-- retenu {key} -->"
    if marker.encode(encoding) in content:
        return b""
    text = f"\n\n{section.strip()}\n\n{marker}\n"
    if "\r\n".encode(encoding) in content:
        text = text.replace("\n", "\r\n")
    newline = ("\r\n" if text.endswith("\r\n") else "\n").encode(encoding)
    addition = text.encode(encoding, "replace")
    start = content.rfind(addition[: len(newline) * 2 + _MIN_PARTIAL_BYTES])
    while start >= 0 and len(content) - start < len(addition):
        if addition.startswith(content[start:]):
            return addition[len(content) - start :]
        start = content.rfind(addition[: len(newline) * 2 + _MIN_PARTIAL_BYTES], 0, start)
    return addition.removeprefix(newline) if content.endswith(newline) else addition


def append_bytes(path: Path, addition: bytes) -> None:
    """With O_APPEND, nothing that another program writes meanwhile is overwritten.

    The file is flushed even if `addition` is empty, since an interrupted attempt may not have.
    """
    descriptor = os.open(path, os.O_WRONLY | os.O_APPEND | os.O_NOFOLLOW | os.O_NONBLOCK)
    try:
        while addition:
            addition = addition[os.write(descriptor, addition) :]
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def read_if_present(path: Path) -> bytes | None:
    with contextlib.suppress(FileNotFoundError), untrusted_files.open_regular(path) as file:
        return file.read()
    return None
