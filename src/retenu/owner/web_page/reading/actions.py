"""What the owner asks for a note, through the functions that the commands use, and how it went."""

import re
from typing import Any

from pydantic import BaseModel

from retenu.home import Home
from retenu.owner.amend import request_amendment
from retenu.owner.forgetting.requests import ask_to_forget, ask_to_restore, find_to_forget
from retenu.owner.recall.memory import remembered
from retenu.owner.redo.batch import Batch
from retenu.owner.status import State, status
from retenu.owner.web_page.french import explain_item
from retenu.owner.web_page.reading.note_views import text_checksum
from retenu.records.history import History
from retenu.spool.change_requests import Amendment, list_changes
from retenu.system.errors import Code, Failure
from retenu.text.find_passage import Span, find_passage, widened

_MAX_ADDED_WORDS = 12
_NEXT_WORD = re.compile(r"\W*\w+")


class Selection(BaseModel, extra="forbid"):
    start: int
    end: int
    checksum: int


def amend(home: Home, id: str, words: Amendment) -> str | None:
    """Like the other actions, return the request's id, or None if there is nothing to do."""
    request = request_amendment(home, id, words)
    return request.id if request else None


def highlight(home: Home, id: str, selection: Selection) -> str | None:
    text = remembered(home, id).text
    if selection.checksum != text_checksum(text):
        raise Failure(Code.BAD_REQUEST, "the source was read again meanwhile: reload the page")
    if not 0 <= selection.start < min(selection.end, len(text)):
        raise Failure(Code.BAD_REQUEST, "the selection is not in the kept text")
    span = Span(selection.start, min(selection.end, len(text)))
    return amend(home, id, Amendment(highlights=[_unambiguous(text, span)]))


def _unambiguous(text: str, span: Span) -> str:
    """A highlight is found by its words, so one that also comes earlier takes in the next words."""
    longer = span = widened(text, span)
    for _ in range(_MAX_ADDED_WORDS):
        found = find_passage(text, text[longer.start : longer.end])
        if found and found.end > span.start:
            return text[longer.start : longer.end]
        if not (found and (word := _NEXT_WORD.match(text, longer.end))):
            break
        longer = widened(text, Span(longer.start, word.end()))
    return text[span.start : span.end]


def redo(home: Home, id: str) -> str | None:
    home.check_archive()
    note = remembered(home, id).outcome
    batch = Batch(home, [note.id], name=repr([note.id]))
    for handed in batch.top_up():
        if handed.failure:
            raise handed.failure
    # A quick service may have finished already. The id is then among those that were applied.
    if queued := [*batch.in_progress, *batch.failed]:
        return queued[0].id
    new_changes = remembered(home, id).outcome.applied[len(note.applied) :]
    return new_changes[-1].id if new_changes else None


def forget(home: Home, id: str) -> str | None:
    request = ask_to_forget(home, find_to_forget(home, id)).request
    return request.id if request else None


def restore(home: Home, id: str) -> str | None:
    request = ask_to_restore(home, find_to_forget(home, id)).request
    return request.id if request else None


def progress(home: Home, id: str) -> dict[str, Any]:
    # The queue is read before the ledger, so that a request is seen in one or in the other.
    kinds = {each.id: each.kind for each in list_changes(home.changes) if each.note == id}
    items = [item for item in status(home).items if item.id in kinds or item.redoes == id]
    with History.open(home) as history:
        outcome = history.get(id)
    return {
        "served": home.is_served(),
        "forgotten": bool(outcome and outcome.forgotten_with),
        "applied": {each.id: each.effect for each in outcome.applied} if outcome else {},
        "pending": [
            {
                "id": item.id,
                "kind": kinds.get(item.id, "redo"),
                "failed": item.state is not State.QUEUED,
                **explain_item(item),
            }
            for item in items
            if not item.dismissed
        ],
    }
