"""How `retenu doctor` asks a running worker what it can really do, and gets the answer."""

import contextlib
import json
import os
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

from retenu.home import Home
from retenu.system import durable, untrusted_files
from retenu.system.errors import Failure, as_failure
from retenu.system.text import one_line

_PREFIX = "doctor."


class Check(NamedTuple):
    name: str
    ok: bool
    detail: str


def attempted(name: str, action: Callable[[], str]) -> Check:
    try:
        return Check(name, True, action())
    except (Failure, OSError) as error:
        return Check(name, False, str(as_failure(error)))


def ask(home: Home, side: str, seconds: float) -> list[Check] | None:
    """None if the worker does not answer in time."""
    request = home.requests / f"{_PREFIX}{side}.{time.time_ns()}"
    request.touch()
    deadline = time.monotonic() + seconds
    try:
        while time.monotonic() < deadline:
            answered, checks = _last_answer(home, side)
            if answered >= request.name:
                return checks
            time.sleep(0.05)
        return None
    finally:
        request.unlink(missing_ok=True)


def answer_if_asked(home: Home, side: str, checks: Callable[[], Iterable[Check]]) -> None:
    with contextlib.suppress(OSError):  # the doctor reports our silence
        asked = [name for name in os.listdir(home.requests) if name.startswith(_PREFIX + side)]
        if asked and max(asked) != _last_answer(home, side)[0]:
            data = json.dumps([max(asked), list(checks())]).encode()
            durable.publish(_answer(home, side), data, key="doctor", replace=True)


def _answer(home: Home, side: str) -> Path:
    return home.state(side) / "doctor.json"


def _last_answer(home: Home, side: str) -> tuple[str, list[Check]]:
    try:
        with untrusted_files.open_regular(_answer(home, side)) as file:
            request, rows = json.loads(file.read(1 << 20))
        return str(request), [Check(one_line(n), ok is True, one_line(d)) for n, ok, d in rows]
    except (FileNotFoundError, ValueError, TypeError):
        return "", []
