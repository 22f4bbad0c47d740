"""One job inside the filer's step: decide what it needs, then do that."""

import os
from enum import Enum, auto
from pathlib import Path

from retenu.filer import check_card, exchange_files
from retenu.filer.changes import late_synthesis, redo
from retenu.filer.filing import Filing
from retenu.filer.inbox_entry import InboxEntry
from retenu.filer.step_messages import Attempt, Progress, Report
from retenu.records.outcome import Outcome
from retenu.spool.deposit import Deposit
from retenu.spool.result_kinds import OutcomeKind, ResultKind
from retenu.system import untrusted_files
from retenu.system.errors import Code, Failure


class Action(Enum):
    FILE = auto()
    DISMISS_DEPOSIT = auto()
    DISMISS_REDO = auto()
    DISMISS_ORPHAN_CARD = auto()
    RESOLVE_ORPHAN_CARD = auto()
    CLEAR_HALF_REMOVED_CARD = auto()  # its file was dropped again, and the reader will read it
    SKIP = auto()  # the deposit or the card has changed or gone since the survey


class AfterRefusal(Enum):
    """What to do about an invalid card whose deposit was in the inbox."""

    HOLD = auto()
    SKIP = auto()  # the deposit changed meanwhile, so the card is not at fault
    READ_AGAIN = auto()  # set the card aside, so that the reader makes another


class FilerJob:
    def __init__(
        self, filing: Filing, id: str, entry: str | None, card: str | None, attempt: Attempt
    ) -> None:
        self._filing, self._id, self._attempt = filing, id, attempt
        self._entry = InboxEntry(filing.home.inbox, entry) if entry else None
        self._card = filing.home.exchange / card if card else None

    def run(self) -> Report:
        filing, id = self._filing, self._id
        if row := filing.ledger.unfinished(id):
            return self._finish(filing.resume(row, self._attempt is Attempt.DISMISSAL))
        was_staged = False
        if self._attempt is not Attempt.FIRST:
            was_staged = filing.archive.unstage(filing.ledger.free_id(id))
        if not self._entry and self._card and (report := self._without_deposit(self._card)):
            return report
        deposit = self._entry.deposit(id) if self._entry else None
        return self._act(self._decide(deposit), deposit, was_staged)

    def _without_deposit(self, path: Path) -> Report | None:
        """For the two kinds of card that rightly have no deposit in the inbox."""
        if not os.path.lexists(path):
            return None
        if card := late_synthesis.read_synthesis_card(self._id, path):
            dismissed = self._attempt is Attempt.DISMISSAL
            return late_synthesis.file_synthesis(self._filing, self._id, card, dismissed=dismissed)
        if redo.is_spent_card(path):
            return Report(ResultKind.SKIPPED, "its redo is over", Progress.DISCARD_CARD)
        return None

    def _decide(self, deposit: Deposit | None) -> Action:
        is_dismissal = self._attempt is Attempt.DISMISSAL
        if deposit and self._entry and is_dismissal:
            is_redo = deposit.redo and redo.holds_only_copies(self._filing, deposit, self._entry)
            return Action.DISMISS_REDO if is_redo else Action.DISMISS_DEPOSIT
        if not self._card or not os.path.lexists(self._card):
            return Action.SKIP
        if not self._entry:
            return Action.DISMISS_ORPHAN_CARD if is_dismissal else Action.RESOLVE_ORPHAN_CARD
        if not deposit:
            return Action.SKIP
        if self._filing.orphan_cards.is_half_removed(self._id, self._card):
            return Action.CLEAR_HALF_REMOVED_CARD
        return Action.FILE

    def _act(self, action: Action, deposit: Deposit | None, was_staged: bool) -> Report:
        id, entry, card, orphans = self._id, self._entry, self._card, self._filing.orphan_cards
        match action:
            case Action.FILE if deposit and entry and card:
                return self._file(deposit, entry, card, was_staged)
            case Action.DISMISS_DEPOSIT if deposit and entry:
                return self._finish(self._filing.dismiss(deposit, entry))
            case Action.DISMISS_REDO if deposit:
                return redo.dismiss_redo(self._filing, deposit)
            case Action.DISMISS_ORPHAN_CARD if card:
                detail = orphans.set_aside(id, card, "it was dismissed")
                return Report(OutcomeKind.DISMISSED, detail)
            case Action.RESOLVE_ORPHAN_CARD if card:
                was_accepted = self._attempt is Attempt.AFTER_DESTINATION_FAILURE
                detail = orphans.resolve(id, card, was_accepted=was_accepted)
                return Report(ResultKind.SKIPPED, detail)
            case Action.CLEAR_HALF_REMOVED_CARD if card:
                exchange_files.remove(card)
                return Report(ResultKind.SKIPPED, "what was left of its earlier card is removed")
            case _:
                return Report(ResultKind.SKIPPED, "it has changed or gone")

    def _file(self, deposit: Deposit, entry: InboxEntry, card: Path, was_staged: bool) -> Report:
        try:
            if deposit.redo:
                return redo.file_redo(self._filing, deposit, entry, card)
            outcome = self._filing.file(deposit, entry, resumed=was_staged)
        except Failure as failure:
            if failure.code != Code.INVALID_CARD:
                raise
            match self._decide_after_refusal(deposit, card):
                case AfterRefusal.HOLD:
                    raise
                case AfterRefusal.SKIP:
                    detail = "it changed while it was filed"
                case AfterRefusal.READ_AGAIN if deposit.redo:
                    return Report(ResultKind.SKIPPED, "to be read again", Progress.DISCARD_CARD)
                case AfterRefusal.READ_AGAIN:
                    detail = self._filing.orphan_cards.set_aside(self._id, card, failure.message)
            return Report(ResultKind.SKIPPED, detail)
        return self._finish(outcome)

    def _decide_after_refusal(self, deposit: Deposit, card: Path) -> AfterRefusal:
        inbox = self._filing.home.inbox
        if not InboxEntry(inbox, deposit.entry).deposit(deposit.id):
            return AfterRefusal.SKIP
        was_asked = self._attempt is Attempt.RETRY_OF_INVALID_CARD
        if was_asked or _list_was_read_as_text(inbox, deposit, card):
            return AfterRefusal.READ_AGAIN
        return AfterRefusal.HOLD

    def _finish(self, outcome: Outcome) -> Report:
        next_step = self._filing.archive_and_clear(outcome)
        return Report(outcome.kind, outcome.detail(self._filing.home.root), next_step)


def _list_was_read_as_text(inbox: Path, deposit: Deposit, path: Path) -> bool:
    """An earlier version took a link with a remark for a text, and gave it the same id."""
    if not (deposit.listed and deposit.file):
        return False
    try:
        card = check_card.parse(exchange_files.read(path))
    except Failure:
        return False
    return card.sha256 == untrusted_files.sha256_at(inbox / deposit.file)
