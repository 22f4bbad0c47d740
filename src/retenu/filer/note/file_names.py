"""File names that are legal on every system, and that break no link in a vault."""

import itertools
import re
import unicodedata
from collections.abc import Iterator

from retenu.system.text import one_line

_MOST_BYTES = 120  # leaves room for a number and a suffix, even where names are encrypted
_ILLEGAL = re.compile(r'[/\\:?*"<>|#^\[\]`\u200b\u200e\u200f]|%(?=%)')
_DEVICE = re.compile(r"(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[\d¹²³])(?= *(\.|$))", re.I)


def legal_name(title: str) -> str:
    name = re.sub(r" ?(: | \| )", " - ", unicodedata.normalize("NFC", one_line(title)))
    name = " ".join(_ILLEGAL.sub(" ", name).split()).lstrip(". ~-")
    if len(name.encode()) > _MOST_BYTES:
        name = name.encode()[:_MOST_BYTES].decode(errors="ignore")
        name = name.rpartition(" ")[0] if " " in name[len(name) // 2 :] else name
    name = name.rstrip(". -") or "Untitled"
    return f"_{name}" if _DEVICE.match(name) else name


def numbered(name: str) -> Iterator[str]:
    yield name
    yield from (f"{name} ({number})" for number in itertools.count(2))


def folded(name: str) -> str:
    """The same for two names that some file system would take for one."""
    return name.lower() if name.isascii() else unicodedata.normalize("NFC", name).casefold()
