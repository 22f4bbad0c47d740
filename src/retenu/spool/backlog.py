"""One look at the folders: all that is not finished, as one side's records see it."""

from dataclasses import dataclass

from retenu.spool.attempts import Attempts, Record
from retenu.spool.deposit import Deposit
from retenu.spool.exchange import list_cards
from retenu.spool.home import Home
from retenu.spool.inbox import Inbox, Scan
from retenu.spool.lane import Job
from retenu.spool.requests import Requests

_NO_RECORD = Record()


@dataclass(frozen=True)
class Backlog:
    records: dict[str, Record]
    requests: Requests
    cards: dict[str, str]
    scan: Scan

    @classmethod
    def read(cls, home: Home, inbox: Inbox, attempts: Attempts) -> "Backlog":
        """In this order: what is listed early and absent from a later list is really gone."""
        home.check_inbox()
        return cls(
            attempts.read(), Requests.read(home.requests), list_cards(home.exchange), inbox.scan()
        )

    def job(self, deposit: Deposit) -> Job:
        return self._job(deposit.id, deposit.name, deposit, self.scan.stamps[deposit.entry])

    def stray(self, id: str, name: str) -> Job:
        """The job of a card, or of a record, whose deposit is not in the inbox."""
        return self._job(id, name, None, "")

    def _job(self, id: str, name: str, deposit: Deposit | None, stamp: str) -> Job:
        record, asked = self.records.get(id, _NO_RECORD), self.requests.latest.get(id, 0)
        dismissed = id in self.requests.dismissed
        return Job(id, name, deposit, stamp, record, asked, dismissed, self.cards.get(id))
