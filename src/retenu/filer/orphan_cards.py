"""Cards that will not be filed. Each is refused, or archived before it is removed."""

import hashlib
import os
import time
from pathlib import Path

from retenu.filer import check_card, exchange_files
from retenu.filer.archive import Archive, Contents, folder_for
from retenu.filer.exchange_files import invalid
from retenu.filer.inbox_entry import InboxEntry
from retenu.filer.vanished_deposits import VanishedDeposit
from retenu.home import Home
from retenu.records.ledger import Ledger
from retenu.records.outcome import Outcome
from retenu.records.schema import RowState
from retenu.spool.card import Card
from retenu.spool.deposit import moment, readable_name, short_id
from retenu.spool.exchange import find_card
from retenu.spool.result_kinds import OutcomeKind
from retenu.system import durable, untrusted_files
from retenu.system.errors import Failure
from retenu.system.text import one_line


class OrphanCards:
    def __init__(self, home: Home, ledger: Ledger, archive: Archive) -> None:
        self.home, self.ledger, self.archive = home, ledger, archive

    def resolve(self, id: str, path: Path, *, was_accepted: bool) -> str:
        """Clear away or refuse a card whose deposit is not in the inbox, and say what it was.

        `was_accepted` means that an earlier attempt checked the card against its deposit.
        """
        if self._is_archived(id, path):
            exchange_files.remove(path)
            return "already archived"
        card = check_card.parse(exchange_files.read(path))
        if card.deposit != id:
            raise invalid(f"it is a second card for the deposit {card.deposit}")
        kinds = [row.outcome.kind for row in self.ledger.of_deposit(id)]
        latest_kind = next((kind for kind in kinds if kind != OutcomeKind.ASIDE), None)
        if latest_kind == OutcomeKind.DISMISSED:
            return self.set_aside(id, path, "its deposit was dismissed")
        read_at = path.lstat().st_mtime
        deposit = VanishedDeposit(card, read_at, self.home.inbox, self.ledger, self.archive)
        if explanation := deposit.explanation():
            return self.set_aside(id, path, explanation)
        if was_accepted:
            return self.set_aside(id, path, "its deposit left the inbox while it waited")
        refusal = _answers_no_deposit(card)
        refusal.temporary = deposit.may_be_explained_later()
        raise refusal

    def is_half_removed(self, id: str, path: Path) -> bool:
        """Whether this is what a crash left of a card that was archived and being removed."""
        try:
            return self._is_archived(id, path) and check_card.lacks_a_file(
                exchange_files.read(path)
            )
        except Failure:  # its manifest is unreadable, which filing will report
            return False

    def set_aside(self, id: str, path: Path, why: str) -> str:
        if not self._is_archived(id, path):
            with exchange_files.open_all(path) as opened:
                remark = one_line("; ".join([why, *opened.not_copied]), 2_000)
                self._archive_aside(id, path, remark, opened.files)
        exchange_files.remove(path)
        # A refused card that came back after a power cut would be refused again.
        durable.sync_folder(path.parent)
        return f"card set aside in the archive: {why}"

    def keep_list(self, entry: InboxEntry) -> set[str]:
        """Archive a file of links as it is now, and return the hashes of what was archived."""
        contents = {f"links {path.name}"[:200]: path for path in entry.files()}
        outcome = self._archive_aside(short_id(entry.name), entry.path, "a file of links", contents)
        return set(outcome.files.values())

    def remove_card_if_archived(self, outcome: Outcome) -> None:
        """Any other card stays, and is later reported as an orphan."""
        path = find_card(self.home.exchange, outcome.deposit)
        if not os.path.lexists(path):
            return
        if outcome.kind == OutcomeKind.DISMISSED:
            self.set_aside(outcome.deposit, path, "its deposit was dismissed")
        elif _is_contained_in(path, [outcome]):
            # No fsync: whatever a power cut brings back is found in the archive and removed.
            exchange_files.remove(path)

    def _is_archived(self, id: str, path: Path) -> bool:
        finished = [
            row.outcome for row in self.ledger.of_deposit(id) if row.state == RowState.FINISHED
        ]
        return bool(finished) and _is_contained_in(path, finished)

    def _archive_aside(self, deposit: str, path: Path, remark: str, contents: Contents) -> Outcome:
        id = short_id("aside", untrusted_files.stamp(path.lstat()))  # the same after a crash
        if row := self.ledger.get(id):
            outcome = row.outcome
        else:
            name = readable_name(path.name)
            outcome = Outcome(
                id=id,
                deposit=deposit,
                entry="",
                kind=OutcomeKind.ASIDE,
                at=moment(time.time()),
                door="",
                source=name,
                title=name,
                archive=folder_for(f"Set aside - {name}", id),
                remark=remark,
            )
            self.archive.unstage(id)
            outcome = self.archive.stage(outcome, contents)
            self.ledger.begin(outcome, RowState.DONE, "")
        self.archive.commit([outcome])
        self.ledger.advance([outcome], RowState.FINISHED)
        return outcome


def _is_contained_in(card: Path, outcomes: list[Outcome]) -> bool:
    """Whether one of these archive folders has every file that is left of the card."""
    try:
        files = exchange_files.read(card)
    except Failure:  # links, pipes and the like are never in the archive
        return False
    hashes = {hashlib.sha256(content).hexdigest() for content in files.contents.values()}
    return not files.has_extra_files and any(
        hashes.issubset(outcome.files.values()) for outcome in outcomes
    )


def _answers_no_deposit(card: Card) -> Failure:
    source = one_line(card.source or card.document.title, 200) or "a source with no name"
    return invalid(
        f'it answers no deposit in the inbox, and says that it was read from "{source}". '
        "If you removed or renamed that, dismiss this card"
    )
