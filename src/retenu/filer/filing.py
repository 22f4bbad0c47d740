"""Files one deposit, all or nothing. docs/internals.md says why a crash is safe at each line."""

import os
from dataclasses import replace
from pathlib import Path

from retenu.filer import check_card, destinations, exchange_files
from retenu.filer.archive import Archive, Contents, folder_for, original_name
from retenu.filer.archived_card import archive_contents, load_archived_card
from retenu.filer.inbox_entry import Entry
from retenu.filer.new_outcome import compared, describe
from retenu.filer.note.compose import Note
from retenu.filer.orphan_cards import OrphanCards
from retenu.filer.step_report import MoveAside, Progress
from retenu.home import Home
from retenu.records.ledger import DONE, FINISHED, PENDING, Ledger, Row
from retenu.records.outcome import Outcome
from retenu.settings import Settings
from retenu.spool.card import Card
from retenu.spool.deposit import Deposit
from retenu.spool.exchange import find_card
from retenu.spool.kinds import OutcomeKind
from retenu.system import untrusted_files
from retenu.system.text import one_line


class Filing:
    def __init__(self, settings: Settings, ledger: Ledger) -> None:
        self.settings, self.ledger = settings, ledger
        self.home = Home.of(settings)
        self.archive = Archive(self.home.archive)
        self.orphan_cards = OrphanCards(self.home, ledger, self.archive)

    def file(self, deposit: Deposit, entry: Entry, *, resumed: bool) -> Outcome:
        """`resumed` if an attempt staged it, and so may have written its note."""
        files = exchange_files.read(find_card(self.home.exchange, deposit.id))
        card = check_card.parse(files)
        check_card.check(card, deposit)
        text = card.document.text
        destination = destinations.connect(self.settings.destination, self.settings)
        destination.check()
        title = one_line(card.document.title) or deposit.name
        outcome = self._blank(deposit, OutcomeKind.FILED, title)
        outcome = replace(outcome, destination=self.settings.destination)
        outcome = describe(outcome, deposit, card, self.ledger)
        if not deposit.again:
            outcome = compared(outcome, card, self.ledger, self.archive, destination, self.resume)
        contents = {**self._originals(deposit, entry), **archive_contents(card, files)}
        outcome = self.archive.stage(outcome, contents)
        self.ledger.begin(outcome, PENDING if outcome.has_own_note else DONE, text)
        return self._write_note(outcome, card, resumed=resumed) if outcome.has_own_note else outcome

    def dismiss(self, deposit: Deposit, entry: Entry) -> Outcome:
        outcome = self._blank(deposit, OutcomeKind.DISMISSED, deposit.name)
        outcome = replace(outcome, remark=entry.oddities())
        outcome = self.archive.stage(outcome, self._originals(deposit, entry))
        self.ledger.begin(outcome, DONE, "")
        return outcome

    def resume(self, row: Row, dismissed: bool = False) -> Outcome:
        outcome = row.outcome
        if row.state != PENDING:
            return outcome
        if not dismissed:
            card = load_archived_card(self.archive.folder(outcome))
            return self._write_note(outcome, card, resumed=True)
        remark = "dismissed while being filed: its note may exist"
        outcome = self.archive.amend(replace(outcome, kind=OutcomeKind.DISMISSED, remark=remark))
        self.ledger.advance([outcome], DONE)
        return outcome

    def archive_and_clear(self, outcome: Outcome) -> Progress | MoveAside:
        """Give its folder its name, and take its entry out of the inbox if that is ours to do."""
        self.archive.commit([outcome])
        entry, together = Entry(self.home.inbox, outcome.entry), [outcome]
        deposit = entry.deposit(outcome.deposit)
        if deposit and deposit.listed and not self._is_last(deposit, entry):
            return Progress.WAITS_FOR_OTHER_LINKS
        if (deposit and deposit.listed) or not entry.deposits:
            # From the ledger: after a crash, the file that named the other links may be gone.
            together += [x for x in self.ledger.done_in(entry.name) if x.id != outcome.id]
        self.archive.commit(together[1:])
        kept = {sha256 for each in together for sha256 in each.files.values()}
        if deposit and deposit.listed and not entry.is_within(kept):  # edited since
            kept |= self.orphan_cards.keep_list(entry)
        if not entry.is_dropped_file():
            entry.remove_if_within(kept, oddities=outcome.kind == OutcomeKind.DISMISSED)
        elif (sha256 := untrusted_files.sha256_at(entry.path)) in kept:
            return MoveAside(entry.name, sha256, [each.id for each in together])
        self.finish(together)
        return Progress.FINISHED

    def finish(self, outcomes: list[Outcome]) -> None:
        """Once their entry has left the inbox, so that the reader never reads it again."""
        self.ledger.advance(outcomes, FINISHED)
        for each in outcomes:
            self.orphan_cards.remove_card_if_archived(each)

    def _write_note(self, outcome: Outcome, card: Card, *, resumed: bool) -> Outcome:
        # Where it began, even if the setting has changed since: part of it may be there.
        destination = destinations.connect(outcome.destination or "vault", self.settings)
        if resumed:
            destination.check()
        filed = destination.file(Note(outcome, card, self.archive.original(outcome)), resumed)
        outcome = self.archive.amend(replace(outcome, note=filed.location), filed.markdown)
        self.ledger.advance([outcome], DONE)
        return outcome

    def _blank(self, deposit: Deposit, kind: OutcomeKind, title: str) -> Outcome:
        id = self.ledger.free_id(deposit.id)
        given = {key: getattr(deposit, key) for key in ("entry", "at", "door", "source", "why")}
        given |= {"archive": folder_for(title, id), "url": deposit.url}
        return Outcome(id, deposit.id, kind=kind, title=title, **given)

    def _originals(self, deposit: Deposit, entry: Entry) -> Contents:
        if deposit.listed and not self._is_last(deposit, entry):
            return {}  # the file of links goes with its last link
        main = deposit.file and self.home.inbox / deposit.file

        def name(path: Path) -> str:
            if path != main:
                return path.name if path.name == "deposit.json" else f"extra {path.name}"[:200]
            kept = original_name(os.path.splitext(path.name)[1])
            return kept.replace("original", "links") if deposit.listed else kept

        return {name(path): path for path in entry.files()}

    def _is_last(self, deposit: Deposit, entry: Entry) -> bool:
        """Whether every other link of its file is done with."""
        others = (id for id in reversed(entry.deposits) if id != deposit.id)
        # Links are filed roughly in order, so the final one nearly always settles the question.
        final = next(others, None)
        if final and not ((row := self.ledger.unfinished(final)) and row.state == DONE):
            return False
        return not final or self.ledger.done_deposits().issuperset(others)
