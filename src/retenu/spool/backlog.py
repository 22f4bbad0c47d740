"""What is unfinished: the inbox, the cards, the requests and one side's failure records."""

import os
from dataclasses import dataclass
from enum import Enum, auto

from retenu.home import Home
from retenu.spool.deposit import Deposit
from retenu.spool.drain.lane import Job
from retenu.spool.exchange import list_cards
from retenu.spool.failure_records import NO_RECORD, FailureRecord, FailureRecords
from retenu.spool.inbox import Inbox, Scan, folder_id
from retenu.spool.retry_dismiss_requests import Requests


class Scope(Enum):
    """Which deposits to read. Thousands may be held, and a lane has no work on those."""

    EVERYTHING = auto()
    READER = auto()  # all but the held ones
    FILER = auto()  # of the rest, those with a card, a record or a request


@dataclass(frozen=True)
class Backlog:
    records: dict[str, FailureRecord]
    requests: Requests
    cards: dict[str, str]
    scan: Scan

    @classmethod
    def read(
        cls, home: Home, inbox: Inbox, failures: FailureRecords, scope: Scope = Scope.EVERYTHING
    ) -> "Backlog":
        """The inbox is listed last, so a record or a card with no deposit has really lost it."""
        home.check_inbox()
        records, requests = failures.read(), Requests.read(home.requests)
        cards = list_cards(home.exchange)
        skip: set[str] = set()
        if scope is not Scope.EVERYTHING:
            skip = {
                id
                for id, record in records.items()
                if record.held and not record.is_due(requests.latest.get(id, 0), by_hand=True)
            }
        if scope is Scope.FILER:
            with os.scandir(inbox.folder) as listing:
                folders = set(filter(None, map(folder_id, listing)))
            wanted = cards.keys() | records.keys() | requests.latest.keys()
            if wanted <= folders:  # any other id may be that of a link, in any folder's list
                skip |= folders - wanted
        return cls(records, requests, cards, inbox.scan(skip))

    def is_due(self, id: str, by_hand: bool) -> bool:
        return self.records.get(id, NO_RECORD).is_due(self.requests.latest.get(id, 0), by_hand)

    def job(self, deposit: Deposit, site: str | None = None, downloads: bool = False) -> Job:
        id, stamp = deposit.id, self.scan.stamps[deposit.entry]
        return Job(id, deposit.name, deposit, stamp, *self._state_of(id), site, downloads)

    def orphan(self, id: str, name: str) -> Job:
        """The job of a card, or of a record, whose deposit is not in the inbox."""
        return Job(id, name, None, "", *self._state_of(id))

    def _state_of(self, id: str) -> tuple[FailureRecord, int, bool, str | None]:
        record, asked = self.records.get(id, NO_RECORD), self.requests.latest.get(id, 0)
        return record, asked, id in self.requests.dismissed, self.cards.get(id)
