"""Checks the ledger, the archive and the notes against each other.

It takes no lock, so the filer may add rows and rename folders while it runs.
"""

import contextlib
import os
from collections.abc import Callable, Iterator
from enum import StrEnum, auto
from pathlib import Path
from typing import NamedTuple, TypeVar

from retenu.filer import destinations
from retenu.filer.destinations import NoteChange
from retenu.home import Home
from retenu.records import scan_archive
from retenu.records.forgetting.tombstone import being_moved
from retenu.records.history import History
from retenu.records.ledger import IndexEntry, Ledger, Row
from retenu.records.open_ledger import open_ledger
from retenu.records.outcome import NOTE_FILE, OUTCOME_FILE, Outcome, UnreadableOutcome
from retenu.records.schema import RowState
from retenu.settings import Settings
from retenu.system import untrusted_files
from retenu.system.errors import Code, Failure, as_failure

T = TypeVar("T")


class FindingKind(StrEnum):
    ARCHIVE = auto()  # the archive is damaged
    LEDGER = auto()  # the ledger is damaged, and a rebuild repairs it
    INFO = auto()  # no damage: for example, the owner moved a note


class Finding(NamedTuple):
    kind: FindingKind
    message: str


def verify_home(settings: Settings) -> tuple[int, list[Finding]]:
    """Return the number of archive folders, and the findings."""
    home = Home.of(settings)
    # A folder gets its final name only after its row is in the ledger. So if the folders are
    # listed before the ledger is read, each of them must have a row.
    folders = [
        folder
        for folder in scan_archive.folders(home.archive)
        if not scan_archive.is_staged(folder)
    ]
    try:
        rows, index_entries = _read_ledger(home)
    except Failure as failure:
        if failure.code != Code.LEDGER_DAMAGED:
            raise
        findings = [Finding(FindingKind.LEDGER, failure.message)]
        for folder in folders:
            findings += _check_folder_without_row(folder, report_missing_row=False)
        return len(folders), findings

    folders_with_row = {home.archive / row.outcome.archive for row in rows}
    without_row = [folder for folder in folders if folder not in folders_with_row]
    moving = being_moved(without_row, [row.outcome for row in rows])
    rows = [
        row for row in rows if {row.outcome.id, row.outcome.earlier}.isdisjoint(moving.values())
    ]
    findings = [finding for row in rows for finding in _check_row(home, row)]
    for folder in without_row:
        if folder in moving:
            message = f"{moving[folder]} is not forgotten or restored to the end yet"
            findings.append(Finding(FindingKind.INFO, message))
        else:
            findings += _check_folder_without_row(folder, report_missing_row=True)
    findings += _check_indexes(home.archive, rows, index_entries)
    filed = [row.outcome for row in rows if row.state != RowState.PENDING]
    findings += _check_notes(settings, filed)
    return len(folders), findings


def _read_ledger(home: Home) -> tuple[list[Row], set[IndexEntry]]:
    """Return the rows, oldest first, and the index entries.

    They are read from a copy in memory, so the filer is blocked only while the copy is made.
    """
    with open_ledger(home) as database:
        copy = Ledger.in_memory(database)
        if problem := copy.corruption():
            raise Failure(Code.LEDGER_DAMAGED, f"{home.ledger}: {problem}")
        copy.migrate(home.archive)  # the filer may not have upgraded the real one yet
        return copy.everything()[::-1], copy.index_entries()


def _check_row(home: Home, row: Row) -> Iterator[Finding]:
    archive = home.archive
    outcome, folder = row.outcome, archive / row.outcome.archive
    is_pending = row.state == RowState.PENDING

    def read_folder(read: Callable[[Path], T]) -> T:
        """Try the staged name first, since the filer may rename it to the final one meanwhile."""
        if row.state != RowState.FINISHED:
            with contextlib.suppress(FileNotFoundError):
                return read(scan_archive.staged_folder(archive, outcome))
        return read(folder)

    def sha256_of(name: str) -> str:
        return read_folder(lambda current: untrusted_files.sha256_at(current / name))

    try:
        read_folder(Path.stat)
    except FileNotFoundError:
        yield Finding(FindingKind.ARCHIVE, f"{folder} is in the ledger, but missing")
        return
    try:
        archived = read_folder(scan_archive.outcome_in)
        if archived.version > outcome.version and _is_being_changed(home, archived):
            yield Finding(FindingKind.INFO, f"a change to {outcome.id} was under way")
        elif archived != outcome and not is_pending:
            yield Finding(FindingKind.LEDGER, f"the ledger disagrees with {folder / OUTCOME_FILE}")
    except (OSError, UnreadableOutcome) as error:
        yield _unreadable(folder / outcome.outcome_file, error)
    hashes = dict(outcome.files)
    if is_pending:
        hashes.pop(NOTE_FILE, None)  # the filer may still write the note's copy
    yield from _check_files(folder, hashes, sha256_of)
    if row.state == RowState.UNKNOWN:
        yield Finding(FindingKind.LEDGER, f"the ledger has an unknown state for {folder}")
    elif is_pending:
        yield Finding(
            FindingKind.INFO, f"{outcome.title} ({outcome.id}) is not filed to the end yet"
        )


def _is_being_changed(home: Home, archived: Outcome) -> bool:
    """Whether the filer has yet to give the ledger this version, or did so since it was read."""
    if scan_archive.staging_folder(home.archive / archived.archive).exists():
        return True
    with History.open(home) as history:
        now = history.get(archived.id)
    return bool(now and now.version >= archived.version)


def _check_folder_without_row(folder: Path, *, report_missing_row: bool) -> Iterator[Finding]:
    """Check a folder's files against the hashes in its own outcome.json."""
    try:
        outcome = scan_archive.outcome_in(folder)
    except (OSError, UnreadableOutcome) as error:
        is_there = os.access(folder, os.R_OK)
        path = scan_archive.newest_outcome_file(folder) if is_there else folder / OUTCOME_FILE
        yield _unreadable(path, error)
        return
    if report_missing_row:
        yield Finding(FindingKind.LEDGER, f"the ledger does not know {folder}")
    yield from _check_files(
        folder, outcome.files, lambda name: untrusted_files.sha256_at(folder / name)
    )


def _check_files(
    folder: Path, hashes: dict[str, str], sha256_of: Callable[[str], str]
) -> Iterator[Finding]:
    for name, sha256 in hashes.items():
        try:
            if sha256_of(name) != sha256:
                yield Finding(
                    FindingKind.ARCHIVE, f"{folder / name} has changed since it was archived"
                )
        except OSError as error:
            yield _unreadable(folder / name, error)


def _unreadable(path: Path, error: Exception) -> Finding:
    if isinstance(error, PermissionError):  # this account lacks a right; the file may be intact
        raise error
    is_missing = isinstance(error, FileNotFoundError)
    return Finding(FindingKind.ARCHIVE, f"{path} is missing" if is_missing else f"{path}: {error}")


def _check_indexes(
    archive: Path, rows: list[Row], index_entries: set[IndexEntry]
) -> Iterator[Finding]:
    """Index the rows afresh and compare: with an entry missing, a repeat would be filed again."""
    expected = Ledger.in_memory()
    rows_by_id = {row.outcome.id: row for row in rows}  # a damaged ledger may repeat an id
    for state, outcome in rows_by_id.values():
        folder = scan_archive.folder_of(archive, outcome)
        expected.add(outcome, state, scan_archive.text_to_index(folder, outcome))
    missing = expected.index_entries() - index_entries
    for id in sorted({str(id) for id, *_ in missing}):
        yield Finding(FindingKind.LEDGER, f"the ledger would not recognise a repeat of {id}")


def _check_notes(settings: Settings, outcomes: list[Outcome]) -> Iterator[Finding]:
    """Report the notes that the owner has edited or moved, and those that are not found."""
    by_destination: dict[str, list[Outcome]] = {}
    for outcome in outcomes:
        if outcome.has_own_note:
            by_destination.setdefault(outcome.destination or "vault", []).append(outcome)
    for name in sorted(by_destination):
        try:
            destination = _connect_if_present(name, settings)
            for outcome in by_destination[name]:
                location, change = destination.look_up(outcome)
                if change != NoteChange.UNCHANGED:
                    what = _what_happened(change, location)
                    yield Finding(FindingKind.INFO, f"{outcome.note_in(settings.root)} was {what}")
                if change != NoteChange.DELETED:
                    yield from _check_missed_changes(outcome, location)
                    yield from _check_sources(destination, outcome)
        except (Failure, OSError) as error:
            yield Finding(
                FindingKind.INFO,
                f"the notes were not checked ({name}): {as_failure(error).message}",
            )


def _check_missed_changes(outcome: Outcome, location: str | None) -> Iterator[Finding]:
    if outcome.missed_changes:
        advice = f"`retenu redo {outcome.id}` adds it"
        yield Finding(
            FindingKind.INFO, f"{location} lacks what was added while it was away; {advice}"
        )


def _check_sources(destination: destinations.Destination, outcome: Outcome) -> Iterator[Finding]:
    for location, change in destination.changed_sources(outcome):
        what = _what_happened(change)
        yield Finding(FindingKind.INFO, f"{location}, kept with {outcome.id}, was {what}")


def _what_happened(change: NoteChange, location: str | None = None) -> str:
    if change == NoteChange.DELETED:  # it may only have been moved out of our sight
        return "not found"
    return f"moved to {location}" if change == NoteChange.MOVED and location else change


def _connect_if_present(name: str, settings: Settings) -> destinations.Destination:
    """Raise if it is absent, or every note of an unmounted vault would be reported as gone."""
    destination = destinations.connect(name, settings)
    try:
        destination.check()
    except (Failure, OSError) as error:
        # A destination that refuses new notes can still be read.
        if as_failure(error).code == Code.DESTINATION_ABSENT:
            raise
    return destination
