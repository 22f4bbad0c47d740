"""What became of a deposit: kept in its archive folder, and indexed by the ledger."""

import json
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from retenu.spool.kinds import OutcomeKind
from retenu.system.errors import Code, Failure

FORMAT = 2  # format 1 has no `changes`, and no `sha256` for a download
NAME = "outcome.json"
TEXT = "text.txt"
CARD = "card.json"
NOTE = "note.md"


class Unreadable(ValueError):
    """These bytes are not an outcome."""


@dataclass(frozen=True)
class Outcome:
    id: str
    deposit: str  # the id it had in the inbox: a file dropped twice has the same one twice
    entry: str
    kind: OutcomeKind  # `outcome` in the JSON
    at: str
    door: str
    source: str
    title: str
    archive: str  # its folder, under the archive
    why: str = ""
    url: str | None = None
    destination: str | None = None
    note: str | None = None  # a path (relative to the home if inside it), or a service's link
    note_sha256: str | None = None
    earlier: str | None = None  # the id that it repeats, revises or resembles
    earlier_note: str | None = None
    changes: list[list[str]] = field(default_factory=list)  # of a revision: before, after
    remark: str = ""
    summary: str = ""
    tags: list[str] = field(default_factory=list)
    fingerprint: str | None = None
    is_web_page: bool = False
    links: list[str] = field(default_factory=list)  # its addresses, without tracking and aliases
    sha256: str | None = None  # of the file that was deposited or downloaded
    files: dict[str, str] = field(default_factory=dict)  # SHA-256 by name in its folder
    archived_at: int = 0  # in nanoseconds; gives a rebuilt ledger its order

    @property
    def has_own_note(self) -> bool:
        return self.kind in (OutcomeKind.FILED, OutcomeKind.REVISION)

    @property
    def source_sha256(self) -> str | None:
        """Of the bytes that were read. Format 1 has a download's only in `files`."""
        if self.sha256 or not self.fingerprint:
            return self.sha256
        return next((v for name, v in self.files.items() if name.startswith("original.")), None)

    def note_in(self, home: Path) -> str | None:
        return self.note if not self.note or "://" in self.note else str(home / self.note)

    def detail(self, home: Path) -> str:
        """What to tell the owner after the outcome's word."""
        where = self.note_in(home) or f"kept in {home / 'archive' / self.archive}"
        text = f"already filed as {where}" if self.kind == OutcomeKind.DUPLICATE else where
        return f"{text} ({self.remark})" if self.remark else text

    def to_json(self) -> bytes:
        fields = {"outcome" if key == "kind" else key: value for key, value in vars(self).items()}
        text = json.dumps({"format": FORMAT, **fields}, indent=1, ensure_ascii=False)
        return text.encode("utf-8", "backslashreplace")  # JSON's own escape for a lone surrogate

    @classmethod
    def from_json(cls, data: bytes) -> "Outcome":
        try:
            fields = json.loads(data)
            if (version := fields.pop("format")) > FORMAT:
                raise Failure(Code.NEWER_FORMAT, f"an outcome has format {version}, not {FORMAT}")
            outcome = cls(kind=OutcomeKind(fields.pop("outcome")), **fields)
            datetime.fromisoformat(outcome.at)
        except (ValueError, TypeError, KeyError, AttributeError) as error:
            raise Unreadable(f"an outcome cannot be read: {error}") from None
        return outcome
