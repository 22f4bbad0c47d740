"""What a redo takes from the archive. The owner's command copies it, and the filer checks it."""

import json
from pathlib import Path
from typing import NamedTuple

from retenu.records import scan_archive
from retenu.records.outcome import CARD_FILE, OUTCOME_FILE, TEXT_FILE, Outcome, UnreadableOutcome
from retenu.spool.deposit import DEPOSIT_FILE, STANDARD_INPUT, Redo
from retenu.system import untrusted_files
from retenu.system.errors import Code, Failure


class RedoFiles(NamedTuple):
    """Always those of the first filing: it alone has the original, and all the web's pictures."""

    redo: Redo
    folder: Path
    original: str
    hashes: dict[str, str]  # by name, the original's among them

    def size(self) -> int:
        return sum((self.folder / name).stat().st_size for name in self.hashes)


def redo_files(archive: Path, note: Outcome) -> RedoFiles:
    folder = scan_archive.folder_of(archive, note)
    try:
        with untrusted_files.open_regular(folder / OUTCOME_FILE) as file:
            first = Outcome.from_json(file.read())
    except (FileNotFoundError, UnreadableOutcome):
        raise damaged(folder / OUTCOME_FILE) from None
    hashes = {
        name: sha256
        for name, sha256 in first.files.items()
        if name in (CARD_FILE, TEXT_FILE) or name.startswith(("original", "figure-"))
    }
    original = next((name for name in hashes if name.startswith("original")), None)
    if not original or any("/" in name for name in hashes):
        raise damaged(folder / OUTCOME_FILE)
    return RedoFiles(Redo(note.id, _file_name(folder, first)), folder, original, hashes)


def damaged(path: Path) -> Failure:
    return Failure(Code.CORRUPT, f"{path} is missing or has changed: see `retenu verify`")


def _file_name(folder: Path, first: Outcome) -> str:
    """A parser may need its suffix, and a source with no title is named after it."""
    name = "" if first.url else first.source
    if DEPOSIT_FILE in first.files:
        try:
            with untrusted_files.open_regular(folder / DEPOSIT_FILE) as file:
                stored = json.load(file)["file"]
        except (FileNotFoundError, ValueError, TypeError, KeyError):
            raise damaged(folder / DEPOSIT_FILE) from None
        is_file_of_links = any(each.startswith("links") for each in first.files)
        name = "" if is_file_of_links else str(stored or "")
    return "" if name == STANDARD_INPUT else name
