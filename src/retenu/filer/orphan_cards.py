"""Cards that will never be filed. They are refused, or else archived: never just removed."""

import contextlib
import hashlib
import os
import stat
import time
from pathlib import Path

from retenu.filer import check_card
from retenu.filer.archive import Archive, Contents, folder_for
from retenu.filer.inbox_entry import Entry
from retenu.home import Home
from retenu.records.ledger import DONE, FINISHED, Ledger
from retenu.records.outcome import CARD, Outcome
from retenu.spool.card import Card
from retenu.spool.deposit import Deposit, moment, readable_name, short_id
from retenu.spool.exchange import card_name
from retenu.spool.inbox import Inbox
from retenu.spool.kinds import OutcomeKind
from retenu.system import durable, untrusted_files
from retenu.system.errors import Failure
from retenu.text.url_key import link_key

_RECENT = 1000


class OrphanCards:
    def __init__(self, home: Home, ledger: Ledger, archive: Archive) -> None:
        self.home, self.ledger, self.archive = home, ledger, archive

    def resolve(self, id: str, name: str) -> str:
        """Deal with a card whose deposit is not in the inbox, and say what it was."""
        data = check_card.read_bytes(self.home.exchange / name)
        rows = [
            row.outcome
            for row in self.ledger.of_deposit(id)
            if row.outcome.kind != OutcomeKind.ASIDE
        ]
        if hashlib.sha256(data).hexdigest() in (outcome.files.get(CARD) for outcome in rows):
            self._remove(self.home.exchange / name)
            return "already archived"
        card = check_card.parse(data)
        if card.deposit != id:
            raise check_card.invalid(f"it is a second card for the deposit {card.deposit}")
        if rows and rows[0].kind == "dismissed":
            return self.set_aside(id, name, "its deposit was dismissed")
        if card.sha256 and self._has_changed(card):
            return self.set_aside(id, name, "its file changed after it was read")
        if self._was_renamed(card):
            return self.set_aside(id, name, "its file was renamed after it was read")
        refusal = check_card.invalid("it answers no deposit in the inbox")
        # A link of a renamed list may redirect to this card's address: we know once it is filed.
        refusal.temporary = bool(card.download) and any(x.listed for x in self._dropped())
        raise refusal

    def _was_renamed(self, card: Card) -> bool:
        """Another deposit, in the inbox or in the archive, has the card's bytes or its link."""
        if card.download:
            key = link_key(card.download.url)
            listed = (each.url for each in self._dropped() if each.listed and each.url)
            filed = (row.outcome for row in self.ledger.with_link([key]))
            return key in map(link_key, listed) or any(x.door == "inbox" for x in filed)
        for deposit in self._dropped():
            with contextlib.suppress(OSError):
                path = self.home.inbox / deposit.entry
                if not deposit.listed and untrusted_files.sha256_at(path) == card.sha256:
                    return True
        return any(row.outcome.door == "inbox" for row in self.ledger.with_bytes(card.sha256 or ""))

    def _dropped(self) -> list[Deposit]:
        deposits = Inbox.shared(self.home.inbox).scan().deposits
        return [each for each in deposits if each.file == each.entry]

    def _has_changed(self, card: Card) -> bool:
        """Its file has other bytes in the inbox, or was filed with them a short while ago."""
        for entry in os.listdir(self.home.inbox):
            with contextlib.suppress(OSError):
                if short_id(entry) == card.entry:
                    return untrusted_files.sha256_at(self.home.inbox / entry) != card.sha256
        recent = (row.outcome for row in self.ledger.latest(_RECENT))
        return any(short_id(x.entry) == card.entry and x.deposit != card.deposit for x in recent)

    def set_aside(self, id: str, name: str, why: str) -> str:
        path = self.home.exchange / name
        status = path.lstat()
        # A second name of some other file is not ours to copy, and nothing is lost with it.
        is_plain = stat.S_ISREG(status.st_mode) and status.st_nlink == 1
        remark = why if is_plain else f"{why}; {untrusted_files.describe_oddity(path)}"
        self._keep(id, path, remark, {CARD: path} if is_plain else {})
        self._remove(path)
        return f"card set aside in the archive: {why}"

    def keep_list(self, entry: Entry) -> set[str]:
        contents = {f"links {path.name}"[:200]: path for path in entry.files()}
        outcome = self._keep(short_id(entry.name), entry.path, "a file of links", contents)
        return set(outcome.files.values())

    def remove_card_if_archived(self, outcome: Outcome) -> None:
        path = self.home.exchange / card_name(outcome.deposit)
        if outcome.kind == OutcomeKind.DISMISSED and os.path.lexists(path):
            self.set_aside(outcome.deposit, path.name, "its deposit was dismissed")
        with contextlib.suppress(FileNotFoundError, Failure):  # any other is reported as a stray
            if hashlib.sha256(check_card.read_bytes(path)).hexdigest() == outcome.files.get(CARD):
                self._remove(path)

    def _keep(self, deposit: str, path: Path, remark: str, contents: Contents) -> Outcome:
        id = short_id("aside", untrusted_files.stamp(path.lstat()))  # the same after a crash
        if row := self.ledger.get(id):
            outcome = row.outcome
        else:
            name, now = readable_name(path.name), moment(time.time())
            folder = folder_for(f"Set aside - {name}", id)
            outcome = Outcome(
                id, deposit, "", OutcomeKind.ASIDE, now, "", name, name, folder, remark=remark
            )
            self.archive.unstage(id)
            outcome = self.archive.stage(outcome, contents)
            self.ledger.begin(outcome, DONE, "")
        self.archive.commit([outcome])
        self.ledger.advance([outcome], FINISHED)
        return outcome

    def _remove(self, path: Path) -> None:
        (os.rmdir if path.is_dir() and not path.is_symlink() else os.unlink)(path)
        durable.sync_folder(path.parent)
