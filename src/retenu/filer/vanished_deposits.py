"""Looks for evidence that a card with no deposit did answer one, which the owner then changed.

The evidence lies in the inbox or the ledger, where the reader cannot write.
"""

import contextlib
import os
from datetime import datetime
from pathlib import Path

from retenu.filer.archive import Archive
from retenu.records import scan_archive
from retenu.records.ledger import Ledger
from retenu.spool import filed_drops
from retenu.spool.card import Card
from retenu.spool.deposit import Deposit, read_entry, short_id
from retenu.spool.door_names import DoorName
from retenu.spool.inbox import Inbox
from retenu.system import untrusted_files
from retenu.text import resemblance
from retenu.text.url_key import link_key

_RECENT_OUTCOMES = 1000


class VanishedDeposit:
    def __init__(
        self, card: Card, read_at: float, inbox: Path, ledger: Ledger, archive: Archive
    ) -> None:
        self._card, self._read_at = card, read_at
        self._inbox, self._ledger, self._archive = inbox, ledger, archive
        deposits = Inbox.shared(inbox).scan().deposits
        self._dropped: list[Deposit] = [each for each in deposits if each.file == each.entry]

    def explanation(self) -> str | None:
        """What became of the deposit, or None if nothing shows that there was one."""
        if self._card.sha256 and self._was_edited():
            return "its file changed after it was read"
        if self._link_is_in_another_list() or self._bytes_are_in_another_file():
            return "its file was renamed after it was read"
        if self._is_in_a_subfolder():
            return "its file was moved into a sub-folder after it was read"
        if self._card.sha256 and self._resembles_a_later_file():
            return "its file was renamed and edited after it was read"
        return None

    def may_be_explained_later(self) -> bool:
        """Whether a file that is not filed yet may turn out to be this deposit, renamed."""
        if self._card.download:  # any link of a list may redirect to the card's address
            return any(deposit.listed for deposit in self._dropped)
        return any(self._is_later(deposit.at) for deposit in self._dropped)

    def _was_edited(self) -> bool:
        """Its file has other bytes in the inbox, or was filed with other bytes lately."""
        card = self._card
        for entry in os.listdir(self._inbox):
            if short_id(entry) == card.entry:
                with contextlib.suppress(OSError):
                    return untrusted_files.sha256_at(self._inbox / entry) != card.sha256
        recent = (row.outcome for row in self._ledger.latest(_RECENT_OUTCOMES))
        return any(
            short_id(outcome.entry) == card.entry and outcome.deposit != card.deposit
            for outcome in recent
        )

    def _link_is_in_another_list(self) -> bool:
        if not self._card.download:
            return False
        key = link_key(self._card.download.url)
        if any(each.listed and each.url and link_key(each.url) == key for each in self._dropped):
            return True
        return any(row.outcome.door == DoorName.INBOX for row in self._ledger.with_link([key]))

    def _bytes_are_in_another_file(self) -> bool:
        sha256 = self._card.sha256
        if not sha256:
            return False
        for deposit in self._dropped:
            with contextlib.suppress(OSError):
                path = self._inbox / deposit.entry
                if not deposit.listed and untrusted_files.sha256_at(path) == sha256:
                    return True
        return any(row.outcome.door == DoorName.INBOX for row in self._ledger.with_bytes(sha256))

    def _is_in_a_subfolder(self) -> bool:
        """An entry of the same name, which would have the card's id if it lay in the inbox."""
        for folder, subfolders, files in os.walk(self._inbox):
            subfolders[:] = [name for name in subfolders if name != filed_drops.FOLDER]
            for name in subfolders + files:
                if Path(folder) != self._inbox and short_id(name) == self._card.entry:
                    deposits = read_entry(Path(folder), name)
                    if any(deposit.id == self._card.deposit for deposit in deposits):
                        return True
        return False

    def _resembles_a_later_file(self) -> bool:
        """A file with much the same text was dropped, or renamed, after the card was made."""
        text = self._card.document.text
        for row in self._ledger.resembling(text):
            outcome = row.outcome
            if outcome.door == DoorName.INBOX and self._is_later(outcome.at):
                filed_text = scan_archive.kept_text(self._archive.folder(outcome), outcome)
                if resemblance.resemble(text, filed_text):
                    return True
        return False

    def _is_later(self, moment: str) -> bool:
        """A dropped file's moment is that of its last change or rename."""
        return datetime.fromisoformat(moment).timestamp() >= self._read_at
