"""Holds the ledger, the archive and the notes against each other. It takes no lock."""

import contextlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple, TypeVar

from retenu.filer import destinations
from retenu.filer.archive import Archive
from retenu.home import Home
from retenu.records import scan_archive
from retenu.records.ledger import DONE, FINISHED, PENDING, Ledger, Row
from retenu.records.open_ledger import open_ledger
from retenu.records.outcome import NAME, NOTE, Outcome, Unreadable
from retenu.settings import Settings
from retenu.system import untrusted_files
from retenu.system.errors import Code, Failure, as_failure

ARCHIVE, LEDGER, INFO = "archive", "ledger", "info"
_INDEXES = (
    "SELECT id, deposit, kind, at, fingerprint, sha256 FROM outcomes",
    "SELECT id, link FROM links",
    "SELECT id, anchor FROM anchors",
)
T = TypeVar("T")


class Finding(NamedTuple):
    kind: str  # what is damaged, or INFO
    message: str


def audit(settings: Settings) -> tuple[int, list[Finding]]:
    """How many archive folders there are, and what was found."""
    home = Home.of(settings)
    archive = Archive(home.archive)
    # Listed first: a folder gets its final name only once its row is in the ledger.
    final = [
        folder
        for folder in scan_archive.folders(home.archive)
        if not scan_archive.is_staged(folder)
    ]
    try:
        rows, indexed = _snapshot(home)
    except Failure as failure:
        if failure.code != Code.LEDGER_DAMAGED:
            raise
        alone = [each for folder in final for each in _check_alone(folder, say_so=False)]
        return len(final), [Finding(LEDGER, failure.message), *alone]
    found = [each for row in rows for each in _check_row(archive, row)]
    known = {home.archive / row.outcome.archive for row in rows}
    found += [each for folder in final if folder not in known for each in _check_alone(folder)]
    found += _check_indexes(archive, rows, indexed)
    found += _look_for_notes(settings, [row.outcome for row in rows if row.state != PENDING])
    return len(final), found


def _snapshot(home: Home) -> tuple[list[Row], set[tuple[object, ...]]]:
    """Checked on a copy, so that the filer waits for us no longer than copying takes."""
    with open_ledger(home) as database:
        copy = Ledger.in_memory(database)
        (verdict,) = copy.database.execute("PRAGMA integrity_check(1)").fetchone()
        if verdict != "ok":
            raise Failure(Code.LEDGER_DAMAGED, f"{home.ledger}: {verdict}")
        copy.migrate(home.archive)  # as the filer will, if it has not yet
        return copy.everything()[::-1], _index_of(copy)


def _index_of(ledger: Ledger) -> set[tuple[object, ...]]:
    return {entry for query in _INDEXES for entry in ledger.database.execute(query)}


def _check_row(archive: Archive, row: Row) -> Iterator[Finding]:
    outcome, final = row.outcome, archive.root / row.outcome.archive

    def look(read: Callable[[Path], T]) -> T:
        """In the order in which the filer renames it."""
        if row.state != FINISHED:
            with contextlib.suppress(FileNotFoundError):
                return read(archive.staged(outcome))
        return read(final)

    try:
        look(Path.stat)
    except FileNotFoundError:
        yield Finding(ARCHIVE, f"{final} is in the ledger, but missing")
        return
    try:
        if look(scan_archive.outcome_in) != outcome and row.state != PENDING:
            yield Finding(LEDGER, f"the ledger disagrees with {final / NAME}")
    except (OSError, Unreadable) as error:
        yield _unreadable(final / NAME, error)
    sums = {k: v for k, v in outcome.files.items() if k != NOTE or row.state != PENDING}
    yield from _check_files(
        final, sums, lambda name: look(lambda at: untrusted_files.sha256_at(at / name))
    )
    if row.state not in (PENDING, DONE, FINISHED):
        yield Finding(LEDGER, f"the ledger has an unknown state for {final}")
    elif row.state == PENDING:
        yield Finding(INFO, f"{outcome.title} ({outcome.id}) is not filed to the end yet")


def _check_alone(folder: Path, *, say_so: bool = True) -> Iterator[Finding]:
    try:
        outcome = scan_archive.outcome_in(folder)
    except (OSError, Unreadable) as error:
        yield _unreadable(folder / NAME, error)
        return
    if say_so:
        yield Finding(LEDGER, f"the ledger does not know {folder}")
    yield from _check_files(
        folder, outcome.files, lambda name: untrusted_files.sha256_at(folder / name)
    )


def _check_files(
    folder: Path, sums: dict[str, str], sha256_of: Callable[[str], str]
) -> Iterator[Finding]:
    for name, sha256 in sums.items():
        try:
            if sha256_of(name) != sha256:
                yield Finding(ARCHIVE, f"{folder / name} has changed since it was archived")
        except OSError as error:
            yield _unreadable(folder / name, error)


def _unreadable(path: Path, error: Exception) -> Finding:
    if isinstance(error, PermissionError):  # says nothing of the file, only of who is asking
        raise error
    is_missing = isinstance(error, FileNotFoundError)
    return Finding(ARCHIVE, f"{path} is missing" if is_missing else f"{path}: {error}")


def _check_indexes(
    archive: Archive, rows: list[Row], indexed: set[tuple[object, ...]]
) -> Iterator[Finding]:
    """With an entry missing from these, a repeat would be filed a second time."""
    expected = Ledger.in_memory()
    for state, outcome in {row.outcome.id: row for row in rows}.values():
        expected.add(outcome, state, scan_archive.text_to_index(archive.folder(outcome), outcome))
    for id in sorted({str(entry[0]) for entry in _index_of(expected) - indexed}):
        yield Finding(LEDGER, f"the ledger would not recognise a repeat of {id}")


def _look_for_notes(settings: Settings, outcomes: list[Outcome]) -> Iterator[Finding]:
    written = [outcome for outcome in outcomes if outcome.has_own_note]
    for name in sorted({outcome.destination or "vault" for outcome in written}):
        try:
            destination = _reach(name, settings)
            for outcome in (each for each in written if (each.destination or "vault") == name):
                now, change = destination.look_up(outcome)
                where = f" to {now}" if change == "moved" else ""
                if change:
                    yield Finding(INFO, f"{outcome.note_in(settings.root)} was {change}{where}")
        except (Failure, OSError) as error:
            yield Finding(INFO, f"the notes were not checked ({name}): {as_failure(error).message}")


def _reach(name: str, settings: Settings) -> destinations.Destination:
    """A vault that is not mounted must not read as a vault whose notes were all deleted."""
    destination = destinations.connect(name, settings)
    try:
        destination.check()
    except (Failure, OSError) as error:  # that it would refuse a new note is no matter here
        if as_failure(error).code == Code.DESTINATION_ABSENT:
            raise
    return destination
