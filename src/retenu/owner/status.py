"""What has not become a note yet, and why."""

from dataclasses import dataclass, field
from datetime import datetime

from retenu.home import Home
from retenu.spool import moved_aside
from retenu.spool.backlog import Backlog
from retenu.spool.deposit import Deposit, readable_name, short_id
from retenu.spool.failure_records import NO_RECORD, FailureRecord, FailureRecords
from retenu.spool.inbox import Inbox
from retenu.spool.kinds import ReaderLane
from retenu.spool.requests import ask
from retenu.system.errors import ADVICE, Code, Failure
from retenu.system.text import one_line


@dataclass(frozen=True)
class Item:
    id: str
    name: str
    code: str
    message: str
    advice: str = ""
    held: bool = False
    door: str = ""
    dismissed: bool = False


@dataclass
class Status:
    items: list[Item] = field(default_factory=list)
    folders: list[str] = field(default_factory=list)  # in the inbox, and left alone
    hidden: list[str] = field(default_factory=list)  # files that are left alone too

    @property
    def held(self) -> list[Item]:
        return [item for item in self.items if item.held]

    @property
    def waiting(self) -> list[Item]:
        return [item for item in self.items if not item.held]


def status(home: Home, inbox: Inbox | None = None) -> Status:
    readers = FailureRecords(home.failures("reader")).read()
    inbox = inbox or Inbox.shared(home.inbox)
    backlog = Backlog.read(home, inbox, FailureRecords(home.failures("filer")))
    found = Status(folders=_names(backlog.scan.folders), hidden=_names(backlog.scan.hidden))
    deposits: dict[str, Deposit | None] = {each.id: each for each in backlog.scan.deposits}
    for id in deposits | dict.fromkeys(backlog.cards.keys() - deposits.keys()):
        deposit = deposits.get(id)
        dismissed = id in backlog.requests.dismissed
        with_filer = id in backlog.cards or dismissed
        record = (backlog.records if with_filer else readers).get(id, NO_RECORD)
        if not record.settled:
            name = deposit.name if deposit else one_line(f"card {backlog.cards[id]}", 200)
            code, message, advice = _reason(id, deposit, record, backlog)
            held = record.held and code != Code.QUEUED
            door = deposit.door if deposit else ""
            found.items.append(Item(id, name, code, message, advice, held, door, dismissed))
    for file in moved_aside.changed(home.inbox):
        (name,) = _names([file.path.name])
        found.items.append(Item(short_id(name), name, Code.QUEUED, "it changed after it was filed"))
    return found


def _names(entries: list[str]) -> list[str]:
    return [one_line(readable_name(name)) for name in entries]


def request(home: Home, kind: str, ids: list[str]) -> list[Item]:
    """Ask for a `retry` or a `dismiss` of these; the start of an id will do. None means all."""
    items = status(home).items
    chosen = list(dict.fromkeys(_find(items, id) for id in ids)) if ids else items
    ask(home.requests, kind, [item.id for item in chosen])
    return chosen


def _find(items: list[Item], id: str) -> Item:
    found = [item for item in items if id and item.id.startswith(id.lower())]
    if len(found) != 1:
        count = "several ids begin with" if found else "nothing waiting or held has the id"
        raise Failure(Code.UNKNOWN_ID, f"{count} {one_line(id, 40)}")
    return found[0]


def _when(record: FailureRecord) -> str:
    now = datetime.now()
    is_due = record.is_due(requested_at=0, by_hand=False)
    due = now if is_due else datetime.fromtimestamp(min(record.due, 2**33))
    return f"at {due:%H:%M}" if due.date() == now.date() else f"on {due:%A %Y-%m-%d at %H:%M}"


def _reason(
    id: str, deposit: Deposit | None, record: FailureRecord, backlog: Backlog
) -> tuple[str, str, str]:
    asked = backlog.requests.latest.get(id, 0) > record.answered
    if record.code and not asked and not (record.running and record.held):
        code, message = one_line(record.code, 40), one_line(record.message)
        if record.held or code == Code.DESTINATION_ABSENT:
            return code, message, ADVICE.get(code, "")
        advice = "" if code == Code.FETCH_FAILED else ADVICE.get(code, "")  # a site mends itself
        return code, message, f"It will be tried again {_when(record)}. {advice}".strip()
    if id in backlog.requests.dismissed:
        return Code.QUEUED, "to be dismissed", ""
    if id in backlog.cards:
        return Code.QUEUED, "read, and to be filed", ""
    if deposit and deposit.entry in backlog.scan.open:
        return Code.QUEUED, "a program is still writing it", ""
    if record.lane is ReaderLane.MODEL:
        return Code.QUEUED, "read, and to be summarised by the model", ""
    if record.lane is ReaderLane.SLOW:
        return Code.QUEUED, "long work: a transcription or a scan", ""
    return Code.QUEUED, "being read" if record.running else "to be read", ""
