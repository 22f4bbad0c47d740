"""The deposits that have not become notes yet, and why."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from enum import Enum, auto

from retenu.home import Home
from retenu.spool import filed_drops
from retenu.spool.backlog import Backlog
from retenu.spool.change_requests import list_changes
from retenu.spool.deposit import Deposit, readable_name, short_id
from retenu.spool.failure_records import NO_RECORD, FailureRecord, FailureRecords
from retenu.spool.inbox import Inbox
from retenu.spool.links.recognise_url import as_url, without_password
from retenu.spool.owed_syntheses import OwedSyntheses, SynthesisRequests
from retenu.spool.reader_lanes import ReaderLane
from retenu.spool.retry_dismiss_requests import RequestKind, Requests, write_requests
from retenu.system.errors import ADVICE, WAIT_UNTIL_MENDED, Code, Failure
from retenu.system.text import one_line
from retenu.text.url_key import link_key

_LATEST_TIME = 2**33  # a damaged record may hold a time that datetime cannot represent


class State(Enum):
    QUEUED = auto()  # on its way, with no failure to report
    WILL_RETRY = auto()  # failed, and will be tried again by itself
    HELD = auto()  # failed, and waits for the owner


@dataclass(frozen=True)
class Item:
    """A deposit, a change request or a card with no deposit, as the owner is shown it."""

    id: str
    name: str
    state: State
    message: str
    code: str = Code.QUEUED  # not always a Code: another version may have written the record
    remedy: str = ""  # what the owner can do
    retry_at: float | None = None  # when it is tried again by itself; 0 if that is due
    dismissed: bool = False  # the owner has asked to dismiss it
    waits_for_failed: str = ""  # the id of an earlier request for the same note, if that failed
    redoes: str | None = None  # for a redo, its note's id
    changes: str | None = None  # for a change request, its note's id
    is_owed_synthesis: bool = False  # its note is filed, and awaits the model
    deposit: Deposit | None = None

    @property
    def url(self) -> str | None:
        return self.deposit.url if self.deposit else None

    @property
    def advice(self) -> str:
        if self.retry_at is None:
            return self.remedy
        return f"It will be tried again {_local_time(self.retry_at)}. {self.remedy}".strip()


@dataclass(frozen=True)
class Status:
    items: list[Item]
    folders: list[str]  # folders in the inbox, which are left alone
    hidden: list[str]  # hidden files in the inbox, which are left alone too

    def in_state(self, *states: State) -> list[Item]:
        return [item for item in self.items if item.state in states]

    @property
    def held(self) -> list[Item]:
        return self.in_state(State.HELD)

    @property
    def waiting(self) -> list[Item]:
        return self.in_state(State.QUEUED, State.WILL_RETRY)


def status(home: Home, inbox: Inbox | None = None) -> Status:
    reader_records = FailureRecords(home.failures("reader")).read()
    inbox = inbox or Inbox.shared(home.inbox)
    backlog = Backlog.read(home, inbox, FailureRecords(home.failures("filer")))
    deposits = {deposit.id: deposit for deposit in backlog.scan.deposits}
    orphan_cards = [id for id in backlog.cards if id not in deposits]
    items = []
    for id in (*deposits, *orphan_cards):
        is_with_filer = id in backlog.cards or id in backlog.requests.dismissed
        records = backlog.records if is_with_filer else reader_records
        record = records.get(id, NO_RECORD)
        if not record.waits_for_other_links:
            items.append(_item(id, deposits.get(id), record, backlog))
    items += change_status(home)
    items += _owed_syntheses(home, reader_records, {*deposits, *backlog.cards})
    for file in filed_drops.changed(home.inbox):
        name = _display_name(file.path.name)
        items.append(Item(short_id(name), name, State.QUEUED, "it changed after it was filed"))
    return Status(
        items,
        folders=[_display_name(name) for name in backlog.scan.folders],
        hidden=[_display_name(name) for name in backlog.scan.hidden],
    )


def change_status(home: Home) -> list[Item]:
    """The requests to change a note that are not carried out yet, oldest first."""
    changes = list_changes(home.changes)
    failures, requests = FailureRecords(home.failures("filer")), Requests.read(home.requests)
    items: list[Item] = []
    failed_of_note: dict[str, str] = {}
    for change in changes:
        id, record = change.id, failures.get(change.id)
        state, dismissed = _state(record, requests.latest.get(id, 0)), id in requests.dismissed
        item = Item(id, change.name, state, "", dismissed=dismissed, changes=change.note)
        if state is not State.QUEUED:
            failed_of_note.setdefault(change.note, id)
            items.append(_failed(item, record))
        elif dismissed:
            items.append(replace(item, message="to be dismissed"))
        else:
            failed = failed_of_note.get(change.note, "")
            message = f"to be carried out after {failed}" if failed else "to be carried out"
            items.append(replace(item, message=message, waits_for_failed=failed))
    return items


def request(home: Home, kind: RequestKind, ids: list[str]) -> list[Item]:
    """Ask to retry or dismiss these items, or all if `ids` is empty.

    An id may be cut short. A link stands for every waiting or held deposit of it.
    """
    items = status(home).items
    chosen = list(dict.fromkeys(item for id in ids for item in _find(items, id))) if ids else items
    write_requests(home.requests, kind, [x.id for x in chosen if not x.is_owed_synthesis])
    if owed := [item.id for item in chosen if item.is_owed_synthesis]:
        SynthesisRequests(home).write(kind, owed)
    return chosen


def _find(items: list[Item], typed: str) -> list[Item]:
    url = as_url(typed.strip())
    return _from_link(items, url) if url else [_with_id_prefix(items, typed)]


def _from_link(items: list[Item], url: str) -> list[Item]:
    matches = [item for item in items if item.url and link_key(item.url) == link_key(url)]
    if not matches:
        shown = one_line(without_password(url), 200)
        raise Failure(Code.UNKNOWN_ID, f"nothing waiting or held has the link {shown}")
    return matches


def _with_id_prefix(items: list[Item], prefix: str) -> Item:
    matches = [item for item in items if prefix and item.id.startswith(prefix.lower())]
    if len(matches) != 1:
        problem = "several ids begin with" if matches else "nothing waiting or held has the id"
        raise Failure(Code.UNKNOWN_ID, f"{problem} {one_line(prefix, 40)}")
    return matches[0]


def _display_name(file_name: str) -> str:
    return one_line(readable_name(file_name))


def _item(id: str, deposit: Deposit | None, record: FailureRecord, backlog: Backlog) -> Item:
    name = deposit.name if deposit else one_line(f"card {backlog.cards[id]}", 200)
    dismissed = id in backlog.requests.dismissed
    state = _state(record, requested_at=backlog.requests.latest.get(id, 0))
    redoes = deposit.redo.note if deposit and deposit.redo else None
    item = Item(id, name, state, "", dismissed=dismissed, redoes=redoes, deposit=deposit)
    if state is State.QUEUED:
        return replace(item, message=_next_step(id, deposit, record, backlog))
    item = _failed(item, record)
    if redoes and record.held:
        left = f"This redo left the note {one_line(redoes, 40)} as it was."
        return replace(item, remedy=f"{left} Retry it, or dismiss it.")
    return item


def _owed_syntheses(
    home: Home, records: dict[str, FailureRecord], in_queue: set[str]
) -> Iterator[Item]:
    requests = SynthesisRequests(home).read()
    for owed in OwedSyntheses(home).all():
        record, dismissed = records.get(owed.id, NO_RECORD), owed.id in requests.dismissed
        state = _state(record, requested_at=requests.latest.get(owed.id, 0))
        item = Item(owed.id, owed.name, state, "", dismissed=dismissed, is_owed_synthesis=True)
        if state is not State.QUEUED:
            item = _failed(item, record)
            remedy = f"{item.remedy} If you dismiss it, the note keeps its excerpts."
            yield replace(item, remedy=remedy.strip())
        elif in_queue.isdisjoint((owed.id, owed.deposit)):  # or else it is listed already
            coming = "the note has excerpts until the model has finished"
            yield replace(item, message="to be dismissed" if dismissed else coming)


def _state(record: FailureRecord, requested_at: int) -> State:
    has_new_request = requested_at > record.handled_request_at
    if not record.code or has_new_request:
        return State.QUEUED
    if record.held:
        return State.QUEUED if record.running else State.HELD  # running: the owner had it retried
    return State.WILL_RETRY


def _next_step(id: str, deposit: Deposit | None, record: FailureRecord, backlog: Backlog) -> str:
    if id in backlog.requests.dismissed:
        return "to be dismissed"
    if id in backlog.cards:
        return "read, and to be filed"
    if deposit and deposit.entry in backlog.scan.open:
        return "a program is still writing it"
    if record.lane is ReaderLane.MODEL:
        return "read, and to be summarised by the model"
    if record.lane is ReaderLane.SLOW:
        return "long work: a transcription or a scan"
    if deposit and deposit.redo:
        return "being read again, for a redo" if record.running else "to be read again, for a redo"
    return "being read" if record.running else "to be read"


def _failed(item: Item, record: FailureRecord) -> Item:
    message, code = one_line(record.message), one_line(record.code, 40)
    item = replace(item, message=message, code=code, remedy=ADVICE.get(record.code, ""))
    if record.held or record.code in WAIT_UNTIL_MENDED:
        return item
    if record.code == Code.FETCH_FAILED:  # a site usually comes back, so the owner need not act
        item = replace(item, remedy="")
    is_due = record.is_due(requested_at=0, by_hand=False)
    return replace(item, retry_at=0 if is_due else min(record.due, _LATEST_TIME))


def _local_time(seconds: float) -> str:
    now = datetime.now()
    due = datetime.fromtimestamp(seconds) if seconds else now
    return f"at {due:%H:%M}" if due.date() == now.date() else f"on {due:%A %Y-%m-%d at %H:%M}"
