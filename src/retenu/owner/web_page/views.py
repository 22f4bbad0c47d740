"""What the page shows, as data. Only a note's `html` is markup; the rest is shown as text."""

import re
from typing import Any

from markdown_it import MarkdownIt

from retenu.home import Home
from retenu.owner.recall import search
from retenu.owner.recall.meaning.similarity import Meaning
from retenu.owner.recall.scope import EVERYTHING
from retenu.owner.status import Item, State, status
from retenu.records import read_archive
from retenu.records.history import History
from retenu.records.outcome import Outcome
from retenu.spool.inbox import Inbox
from retenu.spool.result_kinds import OutcomeKind
from retenu.system.errors import Code, Failure
from retenu.system.text import one_line

_MAX_RECENT = 30
_MAX_QUEUED = 10
_MARKDOWN = MarkdownIt("commonmark", {"html": False}).disable(["image", "autolink"])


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


def search_results(home: Home, query: str, meaning: Meaning | None = None) -> dict[str, Any]:
    results = search(home, query, meaning=meaning)
    rows = [_outcome_row(hit.outcome) | {"summary": hit.snippet} for hit in results.hits]
    return {"ended": rows, "notices": results.notices}


def note(home: Home, id: str, meaning: Meaning | None = None) -> dict[str, Any]:
    with History.open(home) as history:
        outcome = history.get(id)
    if not outcome or not (body := read_archive.note_body(home, outcome)):
        raise Failure(Code.UNKNOWN_ID, "the archive has no such note")
    related = meaning.related(outcome.id, EVERYTHING) if meaning else []
    return _outcome_row(outcome) | {
        "html": _html(body),
        "related": [_outcome_row(each) for each in related],
        "place": one_line(outcome.detail(home.root)),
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


def _html(markdown: str) -> str:
    tokens = _MARKDOWN.parse(markdown)
    inline_tokens = [child for token in tokens for child in token.children or ()]
    links = [token for token in inline_tokens if token.type == "link_open"]
    for link in links:
        href = str(link.attrs["href"])
        # A link into the vault or to Joplin does not work in a browser, so keep only its text.
        is_web = href.lower().startswith(("http://", "https://"))
        link.attrs = {"href": href, "target": "_blank", "rel": "noreferrer"} if is_web else {}
    return str(_MARKDOWN.renderer.render(tokens, _MARKDOWN.options, {}))
