"""The owner's `retry` and `dismiss` requests: empty files that both sides read."""

import contextlib
import os
import re
import time
from collections.abc import Container, Iterable
from dataclasses import dataclass, field
from enum import StrEnum, auto
from pathlib import Path

from retenu.system import durable


class RequestKind(StrEnum):
    RETRY = auto()
    DISMISS = auto()


# A request's file is named ID.KIND.NANOSECONDS.
_FILE_NAME = re.compile(rf"([0-9a-f]{{12}})\.({'|'.join(RequestKind)})\.(\d+)")


@dataclass
class Requests:
    folder: Path
    latest: dict[str, int] = field(default_factory=dict)  # the time of each id's last request
    dismissed: set[str] = field(default_factory=set)
    _files: list[tuple[str, str]] = field(default_factory=list)  # each file's id and name

    @classmethod
    def read(cls, folder: Path, prefix: str = "") -> "Requests":
        requests = cls(folder)
        names = (
            name.removeprefix(prefix) for name in os.listdir(folder) if name.startswith(prefix)
        )
        for match in filter(None, map(_FILE_NAME.fullmatch, names)):
            id, kind, when = match.groups()
            requests.latest[id] = max(int(when), requests.latest.get(id, 0))
            requests._files.append((id, prefix + match[0]))
            if kind == RequestKind.DISMISS:
                requests.dismissed.add(id)
        return requests

    def remove_all_but(self, ids: Container[str]) -> None:
        for id, name in self._files:
            if id not in ids:
                (self.folder / name).unlink(missing_ok=True)


def withdraw_dismissal(folder: Path, id: str) -> None:
    """A dismissal that the filer has begun goes on."""
    for name in os.listdir(folder):
        if name.startswith(f"{id}.{RequestKind.DISMISS}."):
            (folder / name).unlink(missing_ok=True)
    durable.sync_folder(folder)


def write_requests(folder: Path, kind: RequestKind, ids: Iterable[str], prefix: str = "") -> None:
    earlier = Requests.read(folder, prefix).latest
    for id in ids:
        # A request counts only if it is later than the last, even after the clock was put back.
        when = max(time.time_ns(), earlier.get(id, 0) + 1)
        with contextlib.suppress(FileExistsError):  # the same request, made at the same moment
            durable.write(folder / f"{prefix}{id}.{kind}.{when}", b"")
    durable.sync_folder(folder)
