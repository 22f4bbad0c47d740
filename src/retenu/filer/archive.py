"""The archive: a folder per deposit, made under a hidden name and renamed once it is filed."""

import hashlib
import os
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import BinaryIO

from retenu.filer.exchange_files import invalid
from retenu.filer.note.file_names import legal_name
from retenu.records import scan_archive
from retenu.records.outcome import NOTE_FILE, OUTCOME_FILE, Outcome
from retenu.system import durable, untrusted_files
from retenu.system.errors import Code, Failure

ORIGINAL = "original"
Contents = Mapping[str, bytes | BinaryIO | Path]


def folder_for(title: str, id: str) -> str:
    return f"{date.today()}/{legal_name(title)} ({id})"


def original_name(suffix: str) -> str:
    is_harmless = suffix[1:].isascii() and suffix[1:].isalnum() and len(suffix) <= 9
    return ORIGINAL + (suffix.lower() if is_harmless else "")


class Archive:
    def __init__(self, root: Path) -> None:
        self.root = root

    def staged(self, outcome: Outcome) -> Path:
        return scan_archive.staged_folder(self.root, outcome)

    def folder(self, outcome: Outcome) -> Path:
        return scan_archive.folder_of(self.root, outcome)

    def original(self, outcome: Outcome) -> Path | None:
        names = (name for name in outcome.files if name.startswith(ORIGINAL))
        return next((self.folder(outcome) / name for name in names), None)

    def stage(self, outcome: Outcome, contents: Contents) -> Outcome:
        """Write the hidden folder. Its outcome comes last, so a folder that has one is whole."""
        if os.path.lexists(final := self.root / outcome.archive):
            raise Failure(Code.LEDGER_DAMAGED, f"the ledger does not know {final}", temporary=True)
        folder = self.staged(outcome)
        durable.make_folder_once(folder.parent)
        durable.discard(folder)
        with durable.discarded_on_error(folder):
            durable.make_folder(folder)
            hashes = durable.write_all(folder, _opened(contents))
            if outcome.sha256 not in (None, *hashes.values()):
                raise invalid("it was made from other bytes than its deposit has now")
            outcome = replace(outcome, files=hashes, archived_at=time.time_ns())
            durable.write(folder / OUTCOME_FILE, outcome.to_json())
            durable.sync_folder(folder)
        return outcome

    def unstage(self, id: str) -> bool:
        """Drop what was staged, on whatever day, for an id that the ledger does not have."""
        folders = list(self.root.glob(str(durable.scratch(Path("*"), id))))
        for folder in folders:
            (folder / OUTCOME_FILE).unlink(missing_ok=True)
            durable.discard(folder)
        return bool(folders)

    def amend(self, outcome: Outcome, note: str | None = None) -> Outcome:
        """Record in the staged folder how the filing ended, with the note as it was written."""
        folder = self.folder(outcome)
        if note is not None:
            durable.publish(folder / NOTE_FILE, note.encode(), key=outcome.id, replace=True)
            sha256 = hashlib.sha256(note.encode()).hexdigest()
            outcome = replace(
                outcome, note_sha256=sha256, files=outcome.files | {NOTE_FILE: sha256}
            )
        durable.publish(folder / OUTCOME_FILE, outcome.to_json(), key=outcome.id, replace=True)
        return outcome

    def commit(self, outcomes: Sequence[Outcome]) -> None:
        """Give staged folders their final names. It is safe to repeat."""
        for outcome in outcomes:
            final = self.root / outcome.archive
            if not final.exists():
                os.rename(self.staged(outcome), final)
        for day in {(self.root / outcome.archive).parent for outcome in outcomes}:
            durable.sync_folder(day)


def _opened(contents: Contents) -> Iterator[tuple[str, bytes | BinaryIO]]:
    for name, content in contents.items():
        if isinstance(content, Path):
            with untrusted_files.open_regular(content) as file:
                yield name, file
        else:
            yield name, content
