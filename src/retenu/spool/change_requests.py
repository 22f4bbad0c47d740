"""The owner's requests to change a note: JSON files that the reader can neither read nor write."""

import json
import os
import re
import time
from dataclasses import asdict, dataclass, field
from datetime import datetime
from enum import StrEnum, auto
from pathlib import Path
from typing import NamedTuple

from retenu.spool.deposit import MAX_RECORD_BYTES, moment
from retenu.system import durable, untrusted_files
from retenu.system.errors import Code, Failure

FORMAT = 1
_ID = "[0-9a-f]{12}"
# NANOSECONDS.ID.KIND.NOTE.json, so that the queue can be listed without opening a file.
_FILE_NAME = re.compile(rf"(\d+)\.({_ID})\.([a-z]+)\.({_ID})\.json")


class ChangeKind(StrEnum):
    AMEND = auto()
    FORGET = auto()
    RESTORE = auto()


@dataclass(frozen=True)
class Amendment:
    """The words that the owner adds to a note."""

    title: str = ""
    reasons: list[str] = field(default_factory=list)
    tags: list[str] = field(default_factory=list)
    untags: list[str] = field(default_factory=list)
    highlights: list[str] = field(default_factory=list)
    dropped_reasons: list[str] = field(default_factory=list)  # taken off before `reasons` are added


@dataclass(frozen=True)
class ChangeRequest:
    id: str  # its own, by which `status`, `retry` and `dismiss` know it
    kind: ChangeKind
    note: str  # the id of the note's outcome
    at: str  # ISO 8601, with the offset
    amendment: Amendment = field(default_factory=Amendment)

    def to_json(self) -> bytes:
        return json.dumps({"format": FORMAT, **asdict(self)}, indent=1).encode()


class QueuedChange(NamedTuple):
    """What the name of a request's file says."""

    order: int
    id: str
    kind: str
    note: str
    path: Path

    @property
    def name(self) -> str:
        """For messages and for Prefect, so it has none of the owner's words."""
        return f"{self.kind} {self.note}"


def list_changes(folder: Path) -> list[QueuedChange]:
    """Oldest first."""
    try:
        matches = filter(None, map(_FILE_NAME.fullmatch, os.listdir(folder)))
    except FileNotFoundError:  # an earlier version made this home
        return []
    return sorted(QueuedChange(int(m[1]), m[2], m[3], m[4], folder / m[0]) for m in matches)


def write_change(
    folder: Path, kind: ChangeKind, note: str, amendment: Amendment | None = None
) -> ChangeRequest:
    id, at = os.urandom(6).hex(), moment(time.time())
    request = ChangeRequest(id, kind, note, at, amendment or Amendment())
    data = request.to_json()
    if len(data) > MAX_RECORD_BYTES:
        raise Failure(Code.TOO_LARGE, "its title, reasons, tags and highlights are over 1 MB")
    # It goes after those that wait, even if the clock was put back.
    order = max([time.time_ns(), *(each.order + 1 for each in list_changes(folder))])
    durable.publish(folder / f"{order}.{id}.{kind}.{note}.json", data, key=id)
    return request


def read_change(path: Path) -> ChangeRequest:
    """Refuses a field that it does not know, since that may be something the owner typed."""
    with untrusted_files.open_regular(path) as file:
        data = file.read(MAX_RECORD_BYTES)
    try:
        fields = json.loads(data)
        if (version := fields.pop("format")) > FORMAT:
            raise Failure(Code.NEWER_FORMAT, f"{path} has format {version}, not {FORMAT}")
        kind, amendment = ChangeKind(fields.pop("kind")), Amendment(**fields.pop("amendment"))
        request = ChangeRequest(kind=kind, amendment=amendment, **fields)
        _check(request, path.name)
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
        # The error's own message might quote the owner's words, and Prefect stores this one.
        raise Failure(Code.BAD_REQUEST, f"{path} is damaged: dismiss it, and ask again") from None
    return request


def _check(request: ChangeRequest, file_name: str) -> None:
    datetime.fromisoformat(request.at)
    words = request.amendment
    lists = (words.reasons, words.dropped_reasons, words.tags, words.untags, words.highlights)
    for texts in ([words.title], *lists):
        if not (isinstance(texts, list) and all(isinstance(text, str) for text in texts)):
            raise TypeError("a field has the wrong type")
    if not file_name.endswith(f".{request.id}.{request.kind}.{request.note}.json"):
        raise ValueError("the file's name disagrees with its content")
