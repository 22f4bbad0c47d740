"""Tells which of an assistant's queries may hold a word of a forgotten deposit."""

import json
from collections.abc import Iterator
from pathlib import Path

from retenu.home import Home
from retenu.owner.assistant.read_log import Read
from retenu.owner.recall.stems import STOP_WORDS
from retenu.owner.recall.tokenise import words
from retenu.records.outcome import Outcome
from retenu.system import untrusted_files

_TEXT_SUFFIXES = (".txt", ".md", ".json")


class ForgottenWords:
    def __init__(self, home: Home, tombstones: list[Outcome]) -> None:
        self._words: set[str] = set()
        self._unknown_until = 0.0
        for id, at in {(each.forgotten_with or each.id, each.forgotten_at) for each in tombstones}:
            if found := _words_under(home.forgotten / id):
                self._words |= found
            else:  # its folder is deleted already, so any earlier query may have its words
                self._unknown_until = max(self._unknown_until, at / 1e9)
        self._words -= set(words(" ".join(STOP_WORDS)))

    def may_be_in(self, read: Read) -> bool:
        is_unknown = read.at.timestamp() <= self._unknown_until
        return is_unknown or not self._words.isdisjoint(words(read.query))


def _words_under(folder: Path) -> set[str]:
    """Empty unless all of it can be read."""
    found: set[str] = set()
    try:
        for path in folder.rglob("*"):
            found.update(words(path.name))
            if path.suffix in _TEXT_SUFFIXES and path.is_file():
                with untrusted_files.open_regular(path) as file:
                    found.update(words(_as_text(file.read())))
    except OSError:
        return set()
    return found if folder.exists() else set()  # the owner may be deleting it


def _as_text(content: bytes) -> str:
    """Of JSON, only the values: its keys are ours, and its escapes would join two words."""
    try:
        return " ".join(_strings_in(json.loads(content)))
    except (ValueError, RecursionError):
        return content.decode(errors="replace")


def _strings_in(value: object) -> Iterator[str]:
    if isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _strings_in(each)
    else:
        yield str(value)
