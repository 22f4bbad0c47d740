"""Reads a note and its source's text from the archive, never from the owner's own notes."""

import io
import re
from collections.abc import Iterator
from pathlib import Path

from retenu.home import Home
from retenu.records.outcome import NOTE_FILE, Outcome
from retenu.system import untrusted_files

_FRONT_MATTER = re.compile(r"\A---\n.*?\n---\n", re.S)


def current_path(home: Home, outcome: Outcome, name: str) -> Path:
    """Where a note's newest card, text or Markdown lies."""
    return home.archive / outcome.archive / outcome.current_file(name)


def lines(home: Home, outcome: Outcome, name: str) -> Iterator[str]:
    """The lines of an archived file. A missing file has none; `retenu verify` reports it."""
    try:
        file = untrusted_files.open_regular(current_path(home, outcome, name))
    except (FileNotFoundError, untrusted_files.NotRegular):
        return
    with io.TextIOWrapper(file, "utf-8", "replace") as text:
        yield from text


def note_body(home: Home, outcome: Outcome) -> str:
    return _FRONT_MATTER.sub("", "".join(lines(home, outcome, NOTE_FILE)))
