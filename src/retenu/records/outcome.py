"""What became of a deposit: kept in its archive folder, and indexed by the ledger."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum, auto
from itertools import takewhile
from pathlib import Path

from retenu.spool.result_kinds import OutcomeKind
from retenu.system.errors import Code, Failure
from retenu.text.tags import same_tag

FORMAT = 2  # format 1 has no `changes`, and no `sha256` for a download

# The names of the files in an archive folder.
OUTCOME_FILE = "outcome.json"
TEXT_FILE = "text.txt"
CARD_FILE = "card.json"
NOTE_FILE = "note.md"


class UnreadableOutcome(ValueError):
    """The JSON of an outcome is damaged."""


def version_folder(version: int) -> str:
    """The sub-folder of an archive folder that holds a later version of its note."""
    return f"version-{version}"


def outcome_file(version: int) -> str:
    return f"{version_folder(version)}/{OUTCOME_FILE}" if version > 1 else OUTCOME_FILE


@dataclass(frozen=True)
class Highlight:
    text: str  # the kept text from `offset` on, character for character
    offset: int | None  # None if the kept text does not have it, as after a new reading


class NoteEffect(StrEnum):
    """What a change did to the owner's note."""

    REPLACED = auto()
    APPENDED = auto()  # the owner had edited it
    UNTOUCHED = auto()  # the owner had edited it, and there was nothing to append
    NOT_FOUND = auto()  # the change is only recorded


_EFFECT_REMARKS = {
    NoteEffect.APPENDED: "you had edited it, so this is added at its end",
    NoteEffect.UNTOUCHED: "you had edited it, and there is nothing to add",
    NoteEffect.NOT_FOUND: "that note was not found, so this is only recorded; "
    "`retenu redo` writes it again",
}


@dataclass(frozen=True)
class AppliedChange:
    id: str  # of the request or the deposit that asked for it
    kind: str  # such as "amend" or "redo"
    at: str  # when it was asked for, in ISO 8601
    restores_note: bool = False  # a note that is not found is to be written again
    what: list[str] = field(default_factory=list)  # of: title, reason, tags, highlight
    effect: NoteEffect = NoteEffect.REPLACED


@dataclass(frozen=True)
class Outcome:
    id: str
    deposit: str  # the deposit's id; a file dropped twice gives two outcomes that share it
    entry: str  # its file or folder name in the inbox
    kind: OutcomeKind  # `outcome` in the JSON
    at: str  # when it was deposited, in ISO 8601
    door: str  # how it was deposited
    source: str
    title: str
    archive: str  # its folder, under the archive
    why: str = ""  # every reason that the owner gave, joined
    url: str | None = None
    destination: str | None = None
    note: str | None = None  # a path (relative to the home if inside it), or a service's link
    note_sha256: str | None = None
    # The SHA-256 of all that was written with the note, itself included. A key is a path, as in
    # `note`, or an item in Joplin: `notes/ID` or `resources/ID`. Format 1 does not say.
    written: dict[str, str] = field(default_factory=dict)
    earlier: str | None = None  # the id of the outcome that it repeats, revises or resembles
    earlier_note: str | None = None
    changes: list[list[str]] = field(default_factory=list)  # of a revision: before, after
    remark: str = ""
    summary: str = ""
    tags: list[str] = field(default_factory=list)
    keywords: list[str] = field(default_factory=list)  # proposed tags that AUTO_TAGS left out
    owner_tags: list[str] | None = None  # those typed with the deposit; format 1 does not say
    fingerprint: str | None = None
    is_web_page: bool = False
    is_passage: bool = False  # a short text that was sent with the address of its source
    links: list[str] = field(default_factory=list)  # its URLs, normalised by `link_key`
    sha256: str | None = None  # of the file that was deposited or downloaded
    files: dict[str, str] = field(default_factory=dict)  # SHA-256 by name in its folder
    archived_at: int = 0  # in nanoseconds; gives a rebuilt ledger its order
    # These three are set only in a tombstone.
    forgotten_with: str | None = None  # the id that names its folder under `forgotten/`
    was_version_of: str | None = None  # the id that it repeated or revised
    forgotten_at: int = 0  # in nanoseconds
    # The rest is set by later changes. Each makes a version, whose files are added to `files`.
    version: int = 1
    applied: list[AppliedChange] = field(default_factory=list)
    has_owners_title: bool = False
    reasons: list[str] = field(default_factory=list)  # see `all_reasons`
    untagged: list[str] = field(default_factory=list)  # tags that the owner took off
    highlights: list[Highlight] = field(default_factory=list)

    @property
    def all_reasons(self) -> list[str]:
        """The owner's reasons one by one, oldest first."""
        return self.reasons or ([self.why] if self.why else [])

    @property
    def outcome_file(self) -> str:
        """Where this version of the outcome lies, relative to the archive folder."""
        return outcome_file(self.version)

    @property
    def missed_changes(self) -> int:
        """How many of the latest changes were only recorded, because the note was not found."""
        effects = (each.effect for each in reversed(self.applied))
        return len(list(takewhile(lambda effect: effect is NoteEffect.NOT_FOUND, effects)))

    def has_applied(self, change: str) -> bool:
        return any(each.id == change for each in self.applied)

    def was_untagged(self, tag: str) -> bool:
        """A repeat keeps the tags that it came with, even once they are taken off its note."""
        return any(same_tag(tag, each) for each in self.untagged)

    def current_file(self, name: str) -> str:
        """Where the newest card, text, figure or note lies, relative to the archive folder."""
        later = (f"{version_folder(version)}/{name}" for version in range(self.version, 1, -1))
        return next((path for path in later if path in self.files), name)

    @property
    def has_own_note(self) -> bool:
        return self.kind in (OutcomeKind.FILED, OutcomeKind.REVISION)

    @property
    def tags_and_keywords(self) -> list[str]:
        """What a search by tag matches. A source or a model may have chosen any of them."""
        return [*self.tags, *self.keywords]

    @property
    def source_sha256(self) -> str | None:
        """The hash of the source's bytes. For a download, format 1 has it only in `files`."""
        if self.sha256 or not self.fingerprint:
            return self.sha256
        originals = (sha256 for name, sha256 in self.files.items() if name.startswith("original."))
        return next(originals, None)

    def note_in(self, home: Path) -> str | None:
        """The note's absolute path, or its link if it is in a service such as Joplin."""
        if not self.note or "://" in self.note:
            return self.note
        return str(home / self.note)

    def detail(self, home: Path) -> str:
        """The text shown after the outcome's kind: where the note is, and any remark."""
        if self.kind == OutcomeKind.FORGOTTEN:
            return self.id
        where = self.note_in(home) or f"kept in {home / 'archive' / self.archive}"
        text = f"already filed as {where}" if self.kind == OutcomeKind.DUPLICATE else where
        return f"{text} ({self.remark})" if self.remark else text

    def change_detail(self, change: str, home: Path, reword: Callable[[str], str] = str) -> str:
        """The text shown after a change: where the note is, and what became of it."""
        effect = next(each.effect for each in self.applied if each.id == change)
        remark = _EFFECT_REMARKS.get(effect)
        return f"{self.note_in(home)} ({reword(remark)})" if remark else str(self.note_in(home))

    def to_json(self, indent: int | None = 1) -> bytes:
        """With no indent, Python uses an encoder that is several times faster."""
        fields = {"outcome" if key == "kind" else key: value for key, value in vars(self).items()}
        text = json.dumps(
            {"format": FORMAT, **fields}, indent=indent, ensure_ascii=False, default=vars
        )
        # A file name may hold a lone surrogate. Its backslash escape is also valid JSON.
        return text.encode("utf-8", "backslashreplace")

    @classmethod
    def from_json(cls, data: bytes) -> "Outcome":
        try:
            fields = json.loads(data)
            if (version := fields.pop("format")) > FORMAT:
                raise Failure(Code.NEWER_FORMAT, f"an outcome has format {version}, not {FORMAT}")
            fields["highlights"] = [Highlight(**each) for each in fields.get("highlights", ())]
            fields["applied"] = [
                AppliedChange(**each | {"effect": NoteEffect(each["effect"])})
                for each in fields.get("applied", ())
            ]
            outcome = cls(kind=OutcomeKind(fields.pop("outcome")), **fields)
            datetime.fromisoformat(outcome.at)  # raises ValueError for a damaged date
        except (ValueError, TypeError, KeyError, AttributeError) as error:
            raise UnreadableOutcome(f"an outcome cannot be read: {error}") from None
        return outcome
