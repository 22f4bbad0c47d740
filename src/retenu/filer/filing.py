"""Files one deposit, all or nothing. docs/internals.md says why a crash is safe at each line."""

import functools
import os
from dataclasses import replace
from pathlib import Path

from retenu.filer import check_card, deposit_words, destinations, exchange_files
from retenu.filer.archive import Archive, Contents, folder_for, original_name
from retenu.filer.archived_card import archive_contents, load_archived_card
from retenu.filer.build_outcome import check_for_duplicate, describe
from retenu.filer.inbox_entry import InboxEntry
from retenu.filer.note.check_template import load_checked
from retenu.filer.note.compose import Note
from retenu.filer.note.template import NoteTemplate
from retenu.filer.note_versions import Versions
from retenu.filer.orphan_cards import OrphanCards
from retenu.filer.step_messages import MoveAside, Progress
from retenu.home import Home
from retenu.records.ledger import Ledger, Row
from retenu.records.outcome import Outcome
from retenu.records.schema import RowState
from retenu.settings import Settings
from retenu.spool.card import Card
from retenu.spool.deposit import DEPOSIT_FILE, Deposit
from retenu.spool.exchange import find_card
from retenu.spool.owed_syntheses import SynthesisRequests, synthesis_id
from retenu.spool.result_kinds import OutcomeKind
from retenu.spool.retry_dismiss_requests import RequestKind
from retenu.system import untrusted_files
from retenu.system.text import one_line


class Filing:
    def __init__(self, settings: Settings, ledger: Ledger) -> None:
        self.settings, self.ledger = settings, ledger
        self.home = Home.of(settings)
        self.archive = Archive(self.home.archive)
        self.orphan_cards = OrphanCards(self.home, ledger, self.archive)
        self.versions = Versions(settings, ledger, self.archive, lambda: self._template)

    def file(self, deposit: Deposit, entry: InboxEntry, *, resumed: bool) -> Outcome:
        """`resumed` means that an earlier attempt staged it, and so may have written its note."""
        files = exchange_files.read(find_card(self.home.exchange, deposit.id))
        card = check_card.parse(files)
        check_card.check(card, deposit)
        text = card.document.text
        destination = destinations.connect(self.settings.destination, self.settings)
        destination.check()
        title = one_line(card.document.title) or deposit.name
        outcome = self._new_outcome(deposit, OutcomeKind.FILED, title)
        outcome = replace(outcome, destination=self.settings.destination)
        outcome = describe(outcome, deposit, card, self.ledger, self.settings.auto_tags)
        if not deposit.again:
            outcome = check_for_duplicate(
                outcome, card, self.ledger, self.archive, destination, self.resume
            )
        if outcome.has_own_note:
            _ = self._template  # a broken one stops the filing before anything is written
            outcome = deposit_words.with_own_highlight(outcome, deposit, text)
        elif repeated := self.ledger.get(outcome.earlier or ""):
            # Amend the note first: once the repeat is in the ledger, a retry skips this.
            outcome = deposit_words.amend_repeated_note(
                outcome, deposit, repeated.outcome, self.versions, self.archive
            )
        contents = {**self._originals(deposit, entry), **archive_contents(card, files)}
        if card.synthesis.awaits_model:
            self._cancel_unneeded_synthesis(outcome)
        outcome = self.archive.stage(outcome, contents)
        self.ledger.begin(
            outcome, RowState.PENDING if outcome.has_own_note else RowState.DONE, text
        )
        return self._write_note(outcome, card, resumed=resumed) if outcome.has_own_note else outcome

    @functools.cached_property
    def _template(self) -> NoteTemplate:
        return load_checked(self.settings.note_template)

    def dismiss(self, deposit: Deposit, entry: InboxEntry) -> Outcome:
        outcome = self._new_outcome(deposit, OutcomeKind.DISMISSED, deposit.name)
        outcome = replace(outcome, remark=entry.describe_special_files())
        if deposit_words.has_words(deposit) and find_card(self.home.exchange, deposit.id).exists():
            self.versions.abandon_anywhere(outcome.id)  # it may have begun to amend a note
        outcome = self.archive.stage(outcome, self._originals(deposit, entry))
        self.ledger.begin(outcome, RowState.DONE, "")
        return outcome

    def resume(self, row: Row, dismissed: bool = False) -> Outcome:
        """Carry on with a filing that was cut short, from its staged folder."""
        outcome = row.outcome
        if row.state != RowState.PENDING:
            return outcome
        if not dismissed:
            card = load_archived_card(self.archive.folder(outcome))
            return self._write_note(outcome, card, resumed=True)
        remark = "dismissed while being filed: its note may exist"
        outcome = self.archive.amend(replace(outcome, kind=OutcomeKind.DISMISSED, remark=remark))
        self.ledger.advance([outcome], RowState.DONE)
        return outcome

    def archive_and_clear(self, outcome: Outcome) -> Progress | MoveAside:
        """Give its archive folder its final name, then clear its inbox entry if nothing waits."""
        self.archive.commit([outcome])
        entry, together = InboxEntry(self.home.inbox, outcome.entry), [outcome]
        deposit = entry.deposit(outcome.deposit)
        if deposit and deposit.listed and not self._is_last_link(deposit, entry):
            return Progress.WAITS_FOR_OTHER_LINKS
        if (deposit and deposit.listed) or not entry.deposits:
            # From the ledger: after a crash, the file that named the other links may be gone.
            together += [each for each in self.ledger.done_in(entry.name) if each.id != outcome.id]
        self.archive.commit(together[1:])
        kept = {sha256 for each in together for sha256 in each.files.values()}
        if deposit and deposit.listed and not entry.is_archived(kept):  # it was edited meanwhile
            kept |= self.orphan_cards.keep_list(entry)
        if not entry.is_dropped_file():
            entry.remove_if_archived(kept, with_special_files=outcome.kind == OutcomeKind.DISMISSED)
        elif (sha256 := untrusted_files.sha256_at(entry.path)) in kept:
            return MoveAside(entry.name, sha256, [each.id for each in together])
        self.finish(together)
        return Progress.FINISHED

    def finish(self, outcomes: list[Outcome]) -> None:
        """Remove their cards. Their entry must have left the inbox, or it would be read again."""
        self.ledger.advance(outcomes, RowState.FINISHED)
        for each in outcomes:
            self.orphan_cards.remove_card_if_archived(each)

    def _write_note(self, outcome: Outcome, card: Card, *, resumed: bool) -> Outcome:
        # Use the destination where the filing began, since part of the note may be there.
        destination = destinations.connect(outcome.destination or "vault", self.settings)
        if resumed:
            destination.check()
        filed = destination.file(
            Note(outcome, card, self.archive.original(outcome), self._template), resumed
        )
        outcome = replace(outcome, note=filed.location, written=filed.written)
        outcome = self.archive.amend(outcome, filed.markdown)
        self.ledger.advance([outcome], RowState.DONE)
        return outcome

    def _cancel_unneeded_synthesis(self, outcome: Outcome) -> None:
        """A repeat needs none, unless it is the same file as a note that still awaits one."""
        requests, id = SynthesisRequests(self.home), synthesis_id(outcome.deposit)
        if outcome.has_own_note:
            requests.remove(id)  # left from when this same deposit was forgotten
            return
        for row in self.ledger.of_deposit(outcome.deposit):
            if row.outcome.has_own_note:
                card = load_archived_card(self.archive.folder(row.outcome), row.outcome)
                if card.synthesis.awaits_model:
                    return
        requests.write(RequestKind.DISMISS, [id])

    def _new_outcome(self, deposit: Deposit, kind: OutcomeKind, title: str) -> Outcome:
        id = self.ledger.free_id(deposit.id)
        return Outcome(
            id=id,
            deposit=deposit.id,
            entry=deposit.entry,
            kind=kind,
            at=deposit.at,
            door=deposit.door,
            source=deposit.source,
            title=title,
            archive=folder_for(title, id),
            why=deposit.why,
            url=deposit.url,
        )

    def _originals(self, deposit: Deposit, entry: InboxEntry) -> Contents:
        if deposit.listed and not self._is_last_link(deposit, entry):
            return {}  # the file of links goes with its last link
        deposited_file = deposit.file and self.home.inbox / deposit.file

        def name_in_archive(path: Path) -> str:
            if path != deposited_file:
                return path.name if path.name == DEPOSIT_FILE else f"extra {path.name}"[:200]
            kept = original_name(os.path.splitext(path.name)[1])
            return kept.replace("original", "links") if deposit.listed else kept

        return {name_in_archive(path): path for path in entry.files()}

    def _is_last_link(self, deposit: Deposit, entry: InboxEntry) -> bool:
        """Whether every other link of its file has been filed or dismissed."""
        others = (id for id in reversed(entry.deposits) if id != deposit.id)
        # Links are filed roughly in order, so one look at the final link usually answers.
        final = next(others, None)
        if not final:
            return True
        row = self.ledger.unfinished(final)
        return bool(
            row and row.state == RowState.DONE and self.ledger.done_deposits().issuperset(others)
        )
