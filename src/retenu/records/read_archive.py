"""Reads a note and its source's text from the archive, never from the owner's own notes."""

import io
import re
from collections.abc import Iterator

from retenu.home import Home
from retenu.records.outcome import NOTE, Outcome
from retenu.system import untrusted_files

_PROPERTIES = re.compile(r"\A---\n.*?\n---\n", re.S)


def lines(home: Home, outcome: Outcome, name: str) -> Iterator[str]:
    """None if the owner has taken the file away, which `retenu verify` reports."""
    try:
        file = untrusted_files.open_regular(home.archive / outcome.archive / name)
    except (FileNotFoundError, untrusted_files.NotRegular):
        return
    with io.TextIOWrapper(file, "utf-8", "replace") as text:
        yield from text


def note_body(home: Home, outcome: Outcome) -> str:
    return _PROPERTIES.sub("", "".join(lines(home, outcome, NOTE)))
