"""What assistants have read, newest first, a page at a time."""

from typing import Any

from retenu.home import Home
from retenu.owner.assistant.read_log import reads
from retenu.records.history import History
from retenu.system.text import one_line

_PAGE_SIZE = 50


def reads_page(home: Home, before: int | None) -> dict[str, Any]:
    """`before` counts from the oldest call, so that new calls do not shift the pages."""
    calls = reads(home)
    end = len(calls) if before is None else min(before, len(calls))
    start = max(0, end - _PAGE_SIZE)
    with History.open(home) as history:
        rows = [
            call.model_dump(mode="json", exclude={"ids"})
            | {"notes": [_note(history, id) for id in call.ids]}
            for call in reversed(calls[start:end])
        ]
    return {"total": len(calls), "older": start, "reads": rows}


def _note(history: History, id: str) -> dict[str, str]:
    outcome = history.get(id)
    return {"id": id, "title": one_line(outcome.title, 200) if outcome else ""}
