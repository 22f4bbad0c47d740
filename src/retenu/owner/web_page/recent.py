"""The deposits that wait and those that have just ended, as data. All of it is shown as text."""

import re
from typing import Any

from retenu.home import Home
from retenu.owner.status import Item, State, status
from retenu.records.history import History
from retenu.records.outcome import Outcome
from retenu.spool.inbox import Inbox
from retenu.spool.result_kinds import OutcomeKind
from retenu.system.text import one_line

_MAX_RECENT = 30
_MAX_QUEUED = 10


def recent(home: Home, inbox: Inbox) -> dict[str, Any]:
    # Read the queue before the ledger, so that a deposit filed in between is not missed.
    items = status(home, inbox).items[::-1]
    queued = [item for item in items if item.state is State.QUEUED]
    shown = [item for item in items if item.state is not State.QUEUED] + queued[:_MAX_QUEUED]
    with History.open(home) as history:
        ended = [_recent_row(history, outcome) for outcome in history.latest(_MAX_RECENT)]
    return {
        "served": home.is_served(),
        "open": [_item_row(item) for item in shown],
        "more": len(items) - len(shown),
        "ended": ended,
    }


def _item_row(item: Item) -> dict[str, Any]:
    return {
        "id": item.id,
        "name": item.name,
        "code": item.code,
        "message": item.message,
        "advice": item.advice,
        "held": item.state is State.HELD,
    }


def _recent_row(history: History, outcome: Outcome) -> dict[str, Any]:
    """A repeat goes by the present title of the note that it opens."""
    note = history.get(outcome.earlier or "") if outcome.kind == OutcomeKind.DUPLICATE else None
    if not note:
        return _outcome_row(outcome)
    about_note = {"title": one_line(note.title, 200), "amended": note.has_applied(outcome.id)}
    return _outcome_row(outcome) | about_note


def _outcome_row(outcome: Outcome) -> dict[str, Any]:
    site = re.match(r"https?://(?:[^/]*@)?(?:www\.)?([^/?#]*)", outcome.url or "", re.I)
    return {
        "id": outcome.id,
        "note": outcome.id if outcome.has_own_note else outcome.earlier,
        "outcome": outcome.kind,
        "title": one_line(outcome.title, 200),
        "summary": one_line(outcome.summary, 240),
        "site": one_line(site[1], 80) if site else "",
        "at": outcome.at,
        "tags": outcome.tags if outcome.has_own_note else [],
    }
