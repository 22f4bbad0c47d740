"""What assistants read: a line of JSON for each call, in the owner's private folder."""

import contextlib
import fcntl
import os
from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, Field, StringConstraints

from retenu.home import Home
from retenu.owner.private_folder import private_folder

MAX_TEXT_LENGTH = 1_000
_Text = Annotated[str, StringConstraints(max_length=MAX_TEXT_LENGTH)]


class Call(BaseModel, frozen=True, extra="forbid"):
    client: _Text  # the name that the client gave itself
    tool: _Text
    query: _Text  # the words searched for, or the id asked for
    ids: Annotated[list[_Text], Field(max_length=100)]
    sealed: bool = False
    error: _Text | None = None


class Read(Call, frozen=True):
    at: datetime


def append(home: Home, reported: object) -> None:
    """Raises ValueError if `reported` is not a Call. The time is ours, not the server's."""
    now = datetime.now().astimezone()
    line = Read(at=now, **Call.model_validate(reported).model_dump()).model_dump_json() + "\n"
    with open(_path(home), "a+b", opener=lambda path, flags: os.open(path, flags, 0o600)) as log:
        fcntl.flock(log, fcntl.LOCK_EX)  # each assistant has a server of its own
        size = log.seek(0, os.SEEK_END)
        if size and os.pread(log.fileno(), 1, size - 1) != b"\n":  # cut short by a full disk
            line = "\n" + line
        log.write(line.encode())
        log.flush()
        os.fsync(log.fileno())


def reads(home: Home, since: float = 0) -> list[Read]:
    """Oldest first. A line that was cut short is left out: its call got no answer."""
    found = []
    with contextlib.suppress(FileNotFoundError), open(_path(home), "rb") as log:
        for line in log:
            with contextlib.suppress(ValueError):
                found.append(Read.model_validate_json(line))
    return [read for read in found if read.at.timestamp() >= since]


def blank_queries(home: Home, ids: set[str], is_about_them: Callable[[Read], bool]) -> None:
    """Erase the query of each call that returned or was about these notes. Its line stays."""
    with contextlib.suppress(FileNotFoundError), open(_path(home), "r+b") as log:
        fcntl.flock(log, fcntl.LOCK_EX)
        offset = 0
        for line in log.readlines():
            # Padded to the same length, so that a crash can harm no other line.
            if (
                blank := _without_query(line, ids, is_about_them).ljust(len(line) - 1) + b"\n"
            ) != line:
                os.pwrite(log.fileno(), blank, offset)
            offset += len(line)
        os.fsync(log.fileno())


def _without_query(line: bytes, ids: set[str], is_about_them: Callable[[Read], bool]) -> bytes:
    try:
        read = Read.model_validate_json(line)
    except ValueError:  # it was cut short, so nothing tells which notes its words are about
        return b""
    if read.query in ids or (ids.isdisjoint(read.ids) and not is_about_them(read)):
        return line[:-1]
    return read.model_copy(update={"query": ""}).model_dump_json(exclude_defaults=True).encode()


def _path(home: Home) -> Path:
    return private_folder(home) / "reads.jsonl"
