"""The owner's `retry` and `dismiss` requests: empty files that both sides read."""

import contextlib
import os
import re
import time
from collections.abc import Container, Iterable
from dataclasses import dataclass, field
from pathlib import Path

from retenu.system import durable

_REQUEST = re.compile(r"([0-9a-f]{12})\.(retry|dismiss)\.(\d+)")


@dataclass
class Requests:
    folder: Path
    latest: dict[str, int] = field(default_factory=dict)  # when each id was last asked for
    dismissed: set[str] = field(default_factory=set)
    _names: list[tuple[str, str]] = field(default_factory=list)

    @classmethod
    def read(cls, folder: Path) -> "Requests":
        requests = cls(folder)
        for match in filter(None, map(_REQUEST.fullmatch, os.listdir(folder))):
            id, kind, when = match.groups()
            requests.latest[id] = max(int(when), requests.latest.get(id, 0))
            requests._names.append((id, match[0]))
            if kind == "dismiss":
                requests.dismissed.add(id)
        return requests

    def remove_all_but(self, ids: Container[str]) -> None:
        for id, name in self._names:
            if id not in ids:
                (self.folder / name).unlink(missing_ok=True)


def ask(folder: Path, kind: str, ids: Iterable[str]) -> None:
    earlier = Requests.read(folder).latest
    for id in ids:
        # A request counts only if it is later than the last, even after the clock was put back.
        when = max(time.time_ns(), earlier.get(id, 0) + 1)
        with contextlib.suppress(FileExistsError):  # the same request, made at the same moment
            durable.write(folder / f"{id}.{kind}.{when}", b"")
    durable.sync_folder(folder)
