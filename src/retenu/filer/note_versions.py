"""Records a new version of a note, all or nothing. docs/internals.md says why a crash is safe."""

import contextlib
import functools
import hashlib
import os
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path

from retenu.filer import destinations
from retenu.filer.archive import Archive
from retenu.filer.archived_card import load_card
from retenu.filer.destinations import NoteUpdate, Section
from retenu.filer.note.compose import Note
from retenu.filer.note.locator_links import NoteLinks
from retenu.filer.note.template import NoteTemplate
from retenu.records import scan_archive
from retenu.records.amendments import differences, relocated
from retenu.records.ledger import Ledger
from retenu.records.outcome import (
    NOTE_FILE,
    OUTCOME_FILE,
    TEXT_FILE,
    AppliedChange,
    NoteEffect,
    Outcome,
    outcome_file,
    version_folder,
)
from retenu.settings import Settings
from retenu.system import durable
from retenu.system.errors import Code, Failure

_EFFECTS = {
    NoteUpdate.REPLACED: NoteEffect.REPLACED,
    NoteUpdate.APPENDED: NoteEffect.APPENDED,
    NoteUpdate.GONE: NoteEffect.NOT_FOUND,
}


class Versions:
    """Take `current(outcome)`, change it with `replace`, and give the result to `record`."""

    def __init__(
        self,
        settings: Settings,
        ledger: Ledger,
        archive: Archive,
        template: Callable[[], NoteTemplate],
    ) -> None:
        self._settings, self._ledger, self._archive = settings, ledger, archive
        self._template = template

    def current(self, outcome: Outcome) -> Outcome:
        """The note's newest version, after finishing one that was cut short."""
        outcome = self._catch_up(outcome)
        if (self._staged(outcome) / OUTCOME_FILE).exists():
            outcome = self._finish(outcome)
        self._unstage(outcome)
        return self._with_owner_tags(outcome)

    def record(
        self, new: Outcome, change: AppliedChange, card: Mapping[str, bytes] | None = None
    ) -> Outcome:
        """Make `new` the next version. It does nothing if a change with this id was applied.

        A version that would differ in nothing from the last, nor would its note, is not kept.

        `card` is a new card's `archive_contents`; the highlights are then looked for in its text.
        """
        old = self._stored(new.id)
        if old.has_applied(change.id):
            return old
        if new.version != old.version or (self._staged(old) / OUTCOME_FILE).exists():
            raise Failure(Code.CRASHED, f"a change to {old.id} began from an earlier version")
        destinations.connect(old.destination or "vault", self._settings).check()
        self._template()  # a broken one stops the change before anything is written
        change = replace(change, what=differences(self._with_owner_tags(old), new))
        new = replace(new, version=old.version + 1, applied=[*old.applied, change])
        if card:
            text = card[TEXT_FILE].decode()
            new = replace(new, highlights=[relocated(each, text) for each in new.highlights])
        self._stage(old, new, card or {})
        return self._finish(old)

    def abandon(self, outcome: Outcome, change: str) -> None:
        """Drop the staged version of a change that the owner has dismissed."""
        outcome = self._catch_up(outcome)
        staged = self._staged(outcome)
        if (staged / OUTCOME_FILE).exists() and _read(staged).has_applied(change):
            self._unstage(outcome)

    def abandon_anywhere(self, change: str) -> None:
        """The same, if the note is not known. It looks in every folder of the archive."""
        for staging in list(self._archive.root.glob(str(scan_archive.staging_folder(Path("*/*"))))):
            if row := self._ledger.get(scan_archive.outcome_in(staging.parent).id):
                self.abandon(row.outcome, change)

    def staged_note(self, outcome: Outcome) -> Note | None:
        """The note of a version that was cut short, if there is one."""
        staged = self._staged(outcome)
        return self._note(outcome, _read(staged)) if (staged / OUTCOME_FILE).exists() else None

    def _stage(self, old: Outcome, new: Outcome, card: Mapping[str, bytes]) -> None:
        """The outcome comes last, so a staged version that has one is whole."""
        self._unstage(old)
        staged, files = self._staged(old), dict(old.files)
        with durable.discarded_on_error(self._marker(old)), durable.discarded_on_error(staged):
            durable.make_folder(self._marker(old))
            durable.make_folder(staged)
            for name, content in card.items():
                sha256 = hashlib.sha256(content).hexdigest()
                if old.files.get(old.current_file(name)) != sha256:
                    files[f"{_next_name(old)}/{name}"] = durable.write(staged / name, content)
            durable.sync_folder(staged)
            durable.publish(staged / OUTCOME_FILE, replace(new, files=files).to_json(), key=new.id)

    def _finish(self, old: Outcome) -> Outcome:
        staged = self._staged(old)
        new = replace(_read(staged), archive=old.archive)
        if f"{_next_name(old)}/{NOTE_FILE}" not in new.files:
            new, markdown = self._write_note(old, new)
            if self._is_nothing_new(old, new):
                self._unstage(old)  # such as a redo that found nothing new
                return old
            durable.publish(staged / NOTE_FILE, markdown, key=new.id, replace=True)
            sha256 = hashlib.sha256(markdown).hexdigest()
            new = replace(new, files=new.files | {f"{_next_name(old)}/{NOTE_FILE}": sha256})
            durable.publish(staged / OUTCOME_FILE, new.to_json(), key=new.id, replace=True)
        folder = self._archive.folder(old)
        os.rename(staged, folder / _next_name(old))
        durable.sync_folder(folder)
        return self._catch_up(old)

    def _note(self, old: Outcome, new: Outcome) -> Note:
        folder, staged = self._archive.folder(old), self._staged(old)

        def locate(name: str) -> Path:
            is_new = f"{_next_name(old)}/{name}" in new.files
            return staged / name if is_new else folder / old.current_file(name)

        return Note(new, load_card(locate), self._archive.original(old), self._template())

    def _write_note(self, old: Outcome, new: Outcome) -> tuple[Outcome, bytes]:
        """Bring the owner's note up to date. Return the outcome, and the note for the archive."""
        note = self._note(old, new)
        destination = destinations.connect(old.destination or "vault", self._settings)
        destination.check()
        change = new.applied[-1]
        section = Section(change.id, functools.partial(note.addition, self._last_written(old)))
        how, filed = destination.update(note, old, section, bring_back=change.restores_note)
        markdown = filed.markdown.encode()
        effect = _EFFECTS[how]
        if how is NoteUpdate.APPENDED and not section.markdown(NoteLinks(kept="")):
            effect = NoteEffect.UNTOUCHED
        new = replace(new, applied=[*new.applied[:-1], replace(change, effect=effect)])
        if how is not NoteUpdate.GONE:
            sha256 = hashlib.sha256(markdown).hexdigest()
            new = replace(new, note=filed.location, note_sha256=sha256, written=filed.written)
        return new, markdown

    def _last_written(self, old: Outcome) -> Outcome:
        """The last version that reached the note. One that was away gets all that it missed."""
        if old.missed_changes:
            path = self._archive.folder(old) / outcome_file(old.version - old.missed_changes)
            with contextlib.suppress(FileNotFoundError):  # the owner deleted that version
                old = replace(Outcome.from_json(path.read_bytes()), archive=old.archive)
        return self._with_owner_tags(old)

    def _is_nothing_new(self, old: Outcome, new: Outcome) -> bool:
        has_returned = old.missed_changes and not new.missed_changes
        same_version = replace(new, version=old.version, applied=old.applied)
        return not has_returned and same_version == self._with_owner_tags(old)

    def _catch_up(self, outcome: Outcome) -> Outcome:
        """Give the ledger a version that is in the archive already."""
        old, folder = self._stored(outcome.id), self._archive.folder(outcome)
        if not (folder / version_folder(old.version + 1)).exists():
            return old
        durable.sync_folder(folder)
        new = replace(scan_archive.outcome_in(folder), archive=old.archive)
        self._ledger.replace_version(old, new, self._archive.root)
        if not (self._staged(new) / OUTCOME_FILE).exists():
            self._unstage(new)
        return new

    def _stored(self, id: str) -> Outcome:
        row = self._ledger.get(id)
        if not row:
            raise Failure(Code.UNKNOWN_ID, f"no note has the id {id}")
        return row.outcome

    def _with_owner_tags(self, outcome: Outcome) -> Outcome:
        tags = scan_archive.owner_tags(self._archive.folder(outcome), outcome)
        return replace(outcome, owner_tags=tags)

    def _staged(self, old: Outcome) -> Path:
        """Beside its final place: before Linux 5.19, a step cannot rename across folders."""
        return durable.scratch(self._archive.folder(old), _next_name(old))

    def _marker(self, old: Outcome) -> Path:
        return scan_archive.staging_folder(self._archive.folder(old))

    def _unstage(self, old: Outcome) -> None:
        (self._staged(old) / OUTCOME_FILE).unlink(missing_ok=True)
        durable.discard(self._staged(old))
        durable.discard(self._marker(old))


def _next_name(old: Outcome) -> str:
    return version_folder(old.version + 1)


def _read(staged: Path) -> Outcome:
    return Outcome.from_json((staged / OUTCOME_FILE).read_bytes())
