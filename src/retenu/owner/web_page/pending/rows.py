"""The rows of the pending list, as data. All of it is shown as text."""

import time
from typing import Any

from retenu.home import Home
from retenu.owner.deposit_again import was_deposited_again
from retenu.owner.status import Item, State, status
from retenu.owner.web_page.french import explain_item
from retenu.owner.web_page.pending.superseded import superseding_note, without_superseded
from retenu.records.history import History
from retenu.records.outcome import Outcome
from retenu.spool.inbox import Inbox
from retenu.spool.links.recognise_url import without_password
from retenu.spool.result_kinds import OutcomeKind
from retenu.system.text import one_line

_MAX_QUEUED = 10
_LATEST_OUTCOMES = 100
_SHOWN_SECONDS = 24 * 3600


def rows(home: Home, inbox: Inbox) -> dict[str, Any]:
    # Read the queue before the ledger, so that a deposit filed in between is not missed.
    items = status(home, inbox).items[::-1]
    with History.open(home) as history:
        items = without_superseded(home, history, items)
        ended = [
            _ended_row(history, outcome)
            for outcome in history.latest(_LATEST_OUTCOMES)
            if _is_shown(home, history, outcome)
        ]
        # A dismissed row keeps its place among those that failed, so that Undo is at hand.
        failed = [item for item in items if item.state is not State.QUEUED or item.dismissed]
        queued = [item for item in items if item.state is State.QUEUED and not item.dismissed]
        open_rows = [_open_row(history, item) for item in failed + queued[:_MAX_QUEUED]]
    return {
        "served": home.is_served(),
        "open": open_rows,
        "more": len(queued[_MAX_QUEUED:]),
        "ended": ended,
    }


def _open_row(history: History, item: Item) -> dict[str, Any]:
    """A change or a redo goes by the title of its note."""
    note_id = item.changes or item.redoes
    note = history.get(note_id) if note_id else None
    return explain_item(item) | {
        "id": item.id,
        "name": one_line(note.title, 200) if note and note.title else item.name,
        "note": note_id,
        "url": item.url and without_password(item.url),
        "held": item.state is State.HELD,
        "dismissed": item.dismissed,
        "isDeposit": bool(item.deposit and not item.redoes),
    }


def _is_shown(home: Home, history: History, outcome: Outcome) -> bool:
    if outcome.has_own_note or outcome.archived_at / 1e9 < time.time() - _SHOWN_SECONDS:
        return False
    if outcome.kind == OutcomeKind.DISMISSED and superseding_note(history, outcome.url, outcome.at):
        return False
    return not was_deposited_again(home, history, outcome)


def _ended_row(history: History, outcome: Outcome) -> dict[str, Any]:
    """A repeat goes by the present title of the note that it opens."""
    note = history.get(outcome.earlier or "") if outcome.kind == OutcomeKind.DUPLICATE else None
    return {
        "id": outcome.id,
        "note": note and note.id,
        "outcome": outcome.kind,
        "amended": bool(note and note.has_applied(outcome.id)),
        "title": one_line((note or outcome).title, 200),
        "at": outcome.at,
    }
