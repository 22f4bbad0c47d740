"""The syntax of NOTE_FOLDER: folder names, parted by `/`, with fields such as `{year}`."""

import re

FIELDS = ("year", "month", "day", "tag", "site", "kind")
FIELD = re.compile(rf"\{{({'|'.join(FIELDS)})\}}")
SOURCES = "sources"  # the folder of the kept copies
_MAX_DEPTH = 8
_ILLEGAL = re.compile(r'[{}\\:?*"<>|#^\[\]`%\x00-\x1f]')


def parse_pattern(pattern: str) -> tuple[str, ...]:
    """The pattern of each level. A ValueError has the words that follow "NOTE_FOLDER must be"."""
    levels = tuple(level.strip() for level in pattern.removesuffix("/").split("/"))
    if any(not level or level.startswith((".", "~")) for level in levels):
        raise ValueError(
            "a path inside the vault, with no name that is empty or starts with . or ~"
        )
    if illegal := _ILLEGAL.search(FIELD.sub("", pattern)):
        if illegal[0] in "{}":
            fields = ", ".join(f"{{{field}}}" for field in FIELDS)
            raise ValueError(f"a pattern such as {{year}}/{{tag}}, whose fields are among {fields}")
        raise ValueError(f"free of {illegal[0]!r}, which breaks links or file names")
    if levels[0].casefold() == SOURCES:
        raise ValueError(f"outside {SOURCES}/, which holds the kept copies")
    if len(levels) > _MAX_DEPTH:
        raise ValueError(f"at most {_MAX_DEPTH} folders deep")
    return levels
