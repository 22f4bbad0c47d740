"""File names that are legal on every system, and that break no link in a vault."""

import itertools
import os
import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path

from retenu.system.text import one_line

_MAX_BYTES = 120  # leaves room for a number and a suffix, even where names are encrypted
# Characters that a file system refuses, that are invisible, or that are syntax in Obsidian.
_ILLEGAL = re.compile(r'[/\\:?*"<>|#^\[\]`\u200b\u200e\u200f]|%(?=%)')
_TITLE_SEPARATOR = re.compile(r" ?(: | \| )")
# Windows reserves these names, with or without a suffix.
_WINDOWS_DEVICE = re.compile(
    r"(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[\d¹²³])(?= *(\.|$))", re.I
)


def legal_name(title: str) -> str:
    name = _TITLE_SEPARATOR.sub(" - ", unicodedata.normalize("NFC", one_line(title)))
    name = " ".join(_ILLEGAL.sub(" ", name).split()).lstrip(". ~-")
    if len(name.encode()) > _MAX_BYTES:
        name = name.encode()[:_MAX_BYTES].decode(errors="ignore")
        if " " in name[len(name) // 2 :]:  # end on a whole word, unless that loses half the name
            name = name.rpartition(" ")[0]
    name = name.rstrip(". -") or "Untitled"
    return f"_{name}" if _WINDOWS_DEVICE.match(name) else name


def numbered(name: str) -> Iterator[str]:
    """`name`, then `name (2)`, `name (3)` and so on."""
    yield name
    yield from (f"{name} ({number})" for number in itertools.count(2))


def folded(name: str) -> str:
    """A key for comparing names as a file system that ignores case and Unicode form does."""
    return name.lower() if name.isascii() else unicodedata.normalize("NFC", name).casefold()


def possible_clashes(folder: Path, name: str) -> set[str]:
    """The folded names in `folder`, leaving out most of those that cannot start with `name`."""
    # Folding every name of a large vault takes as long as listing it. Two ASCII characters at the
    # start of a name fix its folded initial, since no accent can then combine with the first.
    initial = folded(name)[0]
    initials = (initial, initial.upper())
    return {
        folded(other)
        for other in os.listdir(folder)
        if other[0] in initials or not other[:2].isascii()
    }
