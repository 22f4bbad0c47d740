"""The records of the vault's files that were replaced, and lie under a hidden name meanwhile."""

import json
import os
import re
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path

from retenu.home import Home
from retenu.home.signs_of_use import note_id
from retenu.system import durable, untrusted_files

HIDDEN_SUFFIX = ".replaced"
_KEY = re.compile(r"[0-9a-f]{12}-[0-9a-f]{8}")


@dataclass
class Replaced:
    key: str  # the note's id, a dash, and a random part
    path: Path  # where the file lay
    is_note: bool
    safe: list[str]  # the hashes of the contents that are kept elsewhere

    @property
    def id(self) -> str:
        return self.key.partition("-")[0]

    @property
    def hidden(self) -> Path:
        """The new file until the exchange, and the old one after it."""
        return self.path.with_name(f".retenu-{self.key}{HIDDEN_SUFFIX}")

    @property
    def aside(self) -> Path:
        """The old file, on a file system that has no exchange."""
        return self.path.with_name(f".retenu-{self.key}-old{HIDDEN_SUFFIX}")


class ReplacedFiles:
    def __init__(self, home: Home) -> None:
        self._vault, self.folder = home.vault, home.ledger.with_name("replaced")

    def begin(self, id: str, path: Path, safe: list[str]) -> Replaced:
        record = Replaced(f"{id}-{os.urandom(4).hex()}", path, note_id(path) == id, safe)
        durable.make_folder(self.folder)
        self.save(record)
        return record

    def save(self, record: Replaced) -> None:
        fields = asdict(record) | {"path": str(record.path.relative_to(self._vault))}
        content = json.dumps(fields).encode()
        durable.publish(self._file(record), content, key=f"{record.id}-record", replace=True)

    def end(self, record: Replaced) -> None:
        self._file(record).unlink()
        durable.sync_folder(self.folder)

    def files_of(self, id: str) -> list[Path]:
        """With any scratch file, since it names the note too."""
        return sorted(self.folder.glob(f"*{id}-*"))

    def read(self, id: str = "") -> Iterator[Replaced]:
        """One that is damaged, or leads out of the vault, is passed over and its file stays."""
        for file in sorted(self.folder.glob(f"{id}*.json")):
            try:
                with untrusted_files.open_regular(file) as content:
                    fields = json.load(content)
                record = Replaced(**fields | {"path": self._vault / fields["path"]})
            except (ValueError, TypeError, KeyError, FileNotFoundError):
                continue
            is_in_vault = record.path.parent.resolve().is_relative_to(self._vault.resolve())
            if is_in_vault and record.key == file.stem and _KEY.fullmatch(record.key):
                self._follow_folder(record)
                yield record

    def _follow_folder(self, record: Replaced) -> None:
        """The owner may have moved the folder that holds the hidden file."""
        if not (os.path.lexists(record.hidden) or os.path.lexists(record.aside)):
            moved = next(self._vault.rglob(f".retenu-{record.key}*"), None)
            record.path = moved.with_name(record.path.name) if moved else record.path

    def _file(self, record: Replaced) -> Path:
        return self.folder / f"{record.key}.json"
