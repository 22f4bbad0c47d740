"""The link in a shortcut file: macOS's .webloc, Windows's .url or a .desktop entry."""

import io
import itertools
import re

_MAX_WEBLOC_BYTES = 64 << 10  # real ones have a few hundred bytes
_SECTION = re.compile(r"\[(InternetShortcut|Desktop Entry)\]", re.I)
_TARGET = re.compile(r"URL(?:\[[^\]]*\])?\s*=\s*(\S+(?:\s+[^\s#;]\S*)*)", re.I)
_INI_LINE = re.compile(r"[#;].*|\[.*\]|[^\s=]+\s*=.*")
_XML_DECLARATION = re.compile(rb"<!(?:ENTITY|ATTLIST)")


class _ReadTwiceAtMost(io.BytesIO):
    """The objects of a binary plist may overlap, so that a small file holds a great many bytes."""

    def __init__(self, data: bytes) -> None:
        super().__init__(data)
        self._allowance = 2 * len(data) + 100  # the header is read twice

    def read(self, size: int | None = -1) -> bytes:
        data = super().read(size)
        self._allowance -= len(data)
        if self._allowance < 0:
            raise ValueError("its objects overlap")
        return data


def is_plist(data: bytes) -> bool:
    return data.startswith(b"bplist") or b"<plist" in data[:300]


def webloc_target(data: bytes) -> str | None:
    import plistlib

    # Entities and default attributes multiply a document's size. The zeros are those of UTF-16.
    if len(data) > _MAX_WEBLOC_BYTES or _XML_DECLARATION.search(data.replace(b"\0", b"")):
        return None
    try:
        target = plistlib.load(_ReadTwiceAtMost(data))["URL"]
    except Exception:  # plistlib raises many kinds; any of them means "not a shortcut"
        return None
    if isinstance(target, list | dict):  # printing nested, shared arrays takes exponential time
        return None
    return str(target).strip().replace(" ", "%20")


def ini_target(lines: list[str]) -> str | None:
    """Other sections may come first, such as the frames of the page."""
    settings = itertools.takewhile(_INI_LINE.fullmatch, filter(None, map(str.strip, lines)))
    section = itertools.dropwhile(lambda line: not _SECTION.fullmatch(line), settings)
    target = next(filter(None, map(_TARGET.match, section)), None)
    return target[1].strip("\"'").replace(" ", "%20") if target else None
