"""Files one deposit, all or nothing. docs/internals.md says why a crash is safe at each line."""

import os
from dataclasses import replace
from pathlib import Path

from retenu.filer import cards, destinations
from retenu.filer.archive import Archive, Contents, folder_for, original_name
from retenu.filer.describe import compared, describe
from retenu.filer.entries import Entry
from retenu.filer.ledger import DONE, FINISHED, PENDING, Ledger, Row
from retenu.filer.note import Note
from retenu.filer.strays import Strays
from retenu.spool.card import Card
from retenu.spool.deposit import Deposit
from retenu.spool.exchange import card_name
from retenu.spool.home import Home
from retenu.spool.outcome import CARD, TEXT, Outcome
from retenu.spool.settings import Settings
from retenu.system.text import one_line


class Filing:
    def __init__(self, settings: Settings, ledger: Ledger) -> None:
        self.settings, self.ledger = settings, ledger
        self.home = Home.of(settings)
        self.archive = Archive(self.home.archive)
        self.strays = Strays(self.home, ledger, self.archive)

    def file(self, deposit: Deposit, entry: Entry, *, resumed: bool) -> Outcome:
        """`resumed` if an attempt staged it, and so may have written its note."""
        data = cards.read_bytes(self.home.exchange / card_name(deposit.id))
        card = cards.parse(data)
        cards.check(card, deposit)
        text = card.document.text
        destination = destinations.connect(self.settings.destination, self.settings)
        destination.check()
        title = one_line(card.document.title) or deposit.name
        outcome = self._blank(deposit, "filed", title)
        outcome = replace(outcome, destination=self.settings.destination)
        outcome = describe(outcome, deposit, card, self.ledger)
        if not deposit.again:
            outcome = compared(outcome, card, self.ledger, self.archive, destination, self.resume)
        contents = {**self._originals(deposit, entry), TEXT: text.encode(), CARD: data}
        if card.download:
            contents[original_name(card.download.suffix)] = card.download.content
        outcome = self.archive.stage(outcome, contents)
        self.ledger.begin(outcome, PENDING if outcome.has_own_note else DONE, text)
        return self._write_note(outcome, card, resumed=resumed) if outcome.has_own_note else outcome

    def dismiss(self, deposit: Deposit, entry: Entry) -> Outcome:
        outcome = self._blank(deposit, "dismissed", deposit.name)
        outcome = replace(outcome, remark=entry.oddities())
        outcome = self.archive.stage(outcome, self._originals(deposit, entry))
        self.ledger.begin(outcome, DONE, "")
        return outcome

    def resume(self, row: Row, dismissed: bool = False) -> Outcome:
        outcome = row.outcome
        if row.state != PENDING:
            return outcome
        if not dismissed:
            card = cards.parse((self.archive.folder(outcome) / CARD).read_bytes())
            return self._write_note(outcome, card, resumed=True)
        remark = "dismissed while being filed: its note may exist"
        outcome = self.archive.amend(replace(outcome, outcome="dismissed", remark=remark))
        self.ledger.advance([outcome], DONE)
        return outcome

    def finish(self, outcome: Outcome) -> bool:
        """Archive it and clear it away. False while its file of links waits for the others."""
        self.archive.commit(outcome)
        entry, together = Entry(self.home.inbox, outcome.entry), [outcome]
        deposit = entry.deposit(outcome.deposit)
        if deposit and deposit.listed and not self._is_last(deposit, entry):
            return False
        if (deposit and deposit.listed) or not entry.deposits:
            # From the ledger: after a crash, the file that named the other links may be gone.
            together += [x for x in self.ledger.done_in(entry.name) if x.id != outcome.id]
        for other in together[1:]:
            self.archive.commit(other)
        kept = {sha256 for each in together for sha256 in each.files.values()}
        if deposit and deposit.listed and not entry.is_within(kept):  # edited since
            kept |= self.strays.keep_list(entry)
        entry.remove_if_within(kept, oddities=outcome.outcome == "dismissed")
        self.ledger.advance(together, FINISHED)
        for each in together:
            self.strays.remove_card_if_archived(each)
        return True

    def _write_note(self, outcome: Outcome, card: Card, *, resumed: bool) -> Outcome:
        # Where it began, even if the setting has changed since: part of it may be there.
        destination = destinations.connect(outcome.destination or "vault", self.settings)
        if resumed:
            destination.check()
        filed = destination.file(Note(outcome, card, self.archive.original(outcome)), resumed)
        outcome = self.archive.amend(replace(outcome, note=filed.location), filed.markdown)
        self.ledger.advance([outcome], DONE)
        return outcome

    def _blank(self, deposit: Deposit, word: str, title: str) -> Outcome:
        id = self.ledger.free_id(deposit.id)
        given = {key: getattr(deposit, key) for key in ("entry", "at", "door", "source", "why")}
        given |= {"archive": folder_for(title, id), "url": deposit.url}
        return Outcome(id, deposit.id, outcome=word, title=title, **given)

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
        others = (each.id for each in reversed(entry.deposits) if each.id != deposit.id)
        return all(row and row.state != PENDING for row in map(self.ledger.unfinished, others))
