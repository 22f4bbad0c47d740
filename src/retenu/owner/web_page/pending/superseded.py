"""Dismisses a held link once its page has come in another way, as by the bookmarklet."""

import contextlib
from datetime import datetime

from retenu.home import Home
from retenu.owner.amend import request_amendment
from retenu.owner.status import Item, State
from retenu.records.history import History
from retenu.spool.change_requests import Amendment
from retenu.spool.retry_dismiss_requests import RequestKind, write_requests
from retenu.system.errors import Failure
from retenu.text.url_key import link_key


def superseding_note(history: History, url: str | None, deposited_at: str) -> str | None:
    """The id of the note that has this link's page, if the page came in since then."""
    if not url or not history.latest_from_link(key := link_key(url)):
        return None
    for later in history.since(datetime.fromisoformat(deposited_at).timestamp()):
        if key in later.links and not later.is_passage:
            return later.id if later.has_own_note else later.earlier
    return None


def without_superseded(home: Home, history: History, items: list[Item]) -> list[Item]:
    return [item for item in items if not _dismiss_if_superseded(home, history, item)]


def _dismiss_if_superseded(home: Home, history: History, item: Item) -> bool:
    deposit = item.deposit
    if not (deposit and deposit.is_link and (item.state is State.HELD or item.dismissed)):
        return False
    if not (note := superseding_note(history, deposit.url, deposit.at)):
        return False
    if item.dismissed:
        return True
    # If the note cannot take the link's reason and tags, the row stays, and so do they.
    with contextlib.suppress(Failure, OSError):
        words = Amendment(reasons=[deposit.why] if deposit.why else [], tags=list(deposit.tags))
        if words != Amendment():
            request_amendment(home, note, words)
        write_requests(home.requests, RequestKind.DISMISS, [item.id])
        return True
    return False
