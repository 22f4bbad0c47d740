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

_REQUEST_PREFIX = "doctor."
_POLL_SECONDS = 0.05
_MAX_ANSWER_BYTES = 1 << 20


class Check(NamedTuple):
    name: str
    ok: bool
    detail: str
    folder: str | None = None  # for a check of rights, the folder that was tried


class Answer(NamedTuple):
    """What a worker writes in its doctor.json, as a JSON list."""

    request: str  # the name of the request's file
    checks: list[Check]
    inbox: str | None = None  # the one that it watches; a worker of version 1 does not say


def attempted(name: str, action: Callable[[], str]) -> Check:
    """A check that passes with the text that `action` returns, or fails with its error."""
    try:
        return Check(name, True, action())
    except (Failure, OSError) as error:
        return Check(name, False, str(as_failure(error)))


def ask(home: Home, side: str, seconds: float) -> Answer | None:
    """Have the worker run its checks. Return None if it does not answer in time."""
    request = home.requests / f"{_REQUEST_PREFIX}{side}.{time.time_ns()}"
    request.touch()
    deadline = time.monotonic() + seconds
    try:
        while time.monotonic() < deadline:
            answer = _last_answer(home, side)
            # The answer to a later request, made by another doctor, is as good as ours.
            if answer and answer.request >= request.name:
                return answer
            time.sleep(_POLL_SECONDS)
        return None
    finally:
        request.unlink(missing_ok=True)


def answer_if_asked(home: Home, side: str, checks: Callable[[], Iterable[Check]]) -> None:
    """In a worker: answer the newest request, unless that was already done."""
    with contextlib.suppress(OSError):  # the doctor will report that it got no answer
        prefix = _REQUEST_PREFIX + side
        requests = [name for name in os.listdir(home.requests) if name.startswith(prefix)]
        if not requests:
            return
        newest, last = max(requests), _last_answer(home, side)
        if not last or last.request != newest:
            data = json.dumps(Answer(newest, list(checks()), str(home.inbox))).encode()
            durable.publish(_answer_file(home, side), data, key="doctor", replace=True)


def _sanitised(check: Check) -> Check:
    folder = str(check.folder) if check.folder else None
    return Check(one_line(check.name), check.ok is True, one_line(check.detail), folder)


def _answer_file(home: Home, side: str) -> Path:
    return home.state(side) / "doctor.json"


def _last_answer(home: Home, side: str) -> Answer | None:
    try:
        with untrusted_files.open_regular(_answer_file(home, side)) as file:
            request, rows, inbox = Answer(*json.loads(file.read(_MAX_ANSWER_BYTES)))
        checks = [_sanitised(Check(*row)) for row in rows]
        return Answer(str(request), checks, str(inbox) if inbox else None)
    except (FileNotFoundError, ValueError, TypeError):
        return None
