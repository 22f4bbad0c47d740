"""The filer's steps, as they run in their child processes. Only these open a card."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

from retenu.filer import destinations
from retenu.filer.archived_card import load_archived_card
from retenu.filer.changes import run_change
from retenu.filer.filing import Filing
from retenu.filer.note.check_template import load_checked, try_note
from retenu.filer.note.compose import Note
from retenu.filer.run_job import FilerJob
from retenu.filer.step_messages import Attempt, Report
from retenu.home import Home
from retenu.records.ledger import Ledger
from retenu.records.open_ledger import sqlite_errors_as_failures
from retenu.settings import parse
from retenu.spool.change_requests import list_changes


def warm_up() -> None:
    load_checked(None)  # compiles the default template
    import retenu.filer.destinations.joplin
    import retenu.filer.destinations.vault  # noqa: F401


def check_destination(*, root: str, given: dict[str, str]) -> None:
    settings = parse(Path(root), given)
    destinations.connect(settings.destination, settings).check()


def check_template(*, root: str, given: dict[str, str]) -> None:
    load_checked(parse(Path(root), given).note_template)


def check_ready_to_file(*, root: str, given: dict[str, str]) -> None:
    """A note is finished or changed where it was begun, even if the setting has changed since."""
    settings = parse(Path(root), given)
    with Ledger.open(Home.of(settings)) as ledger:
        filing, begun = Filing(settings, ledger), [row.outcome for row in ledger.pending()]
        rows = (ledger.get(change.note) for change in list_changes(filing.home.changes))
        to_change = [row.outcome for row in rows if row]
    names = {outcome.destination or "vault" for outcome in (*begun, *to_change)}
    for name in names | {settings.destination}:
        destinations.connect(name, settings).check()
    template = load_checked(settings.note_template)
    for outcome in begun:  # a template may fail on one note's values only
        try_note(Note(outcome, load_archived_card(filing.archive.folder(outcome)), None, template))
    for note in filter(None, map(filing.versions.staged_note, to_change)):
        try_note(note)


def verify(*, root: str, given: dict[str, str]) -> object:
    from retenu.filer.verify.check import verify_home

    return verify_home(parse(Path(root), given))


def rebuild(lock: int, *, root: str, given: dict[str, str]) -> object:
    from retenu.filer.verify.rebuild_ledger import rebuild

    return rebuild(Home.of(parse(Path(root), given)))


def work(
    lock: int,  # held open for as long as this process can write
    *,
    root: str,
    given: dict[str, str],
    id: str,
    entry: str | None,
    card: str | None,
    attempt: str,
) -> Report:
    with _open_filing.use(root, given) as filing:
        return FilerJob(filing, id, entry, card, Attempt(attempt)).run()


def change(
    lock: int, *, root: str, given: dict[str, str], file: str, id: str, note: str, dismissed: bool
) -> Report:
    with _open_filing.use(root, given) as filing:
        path = filing.home.changes / file
        if dismissed:
            return run_change.dismiss(filing, path, id, note)
        return run_change.carry_out(filing, path)


def finish(lock: int, *, root: str, given: dict[str, str], outcomes: list[str]) -> None:
    """Mark these outcomes as finished, after the parent has moved their file out of the inbox."""
    with _open_filing.use(root, given) as filing:
        rows = [filing.ledger.get(id) for id in outcomes]
        filing.finish([row.outcome for row in rows if row])


class _OpenFiling:
    """Keeps the settings and the ledger open from one card to the next.

    The process ends at its first failure and when the filer releases its lock, so a rebuild
    never replaces the ledger under it. Destinations are not kept: they cache where notes lie.
    """

    def __init__(self) -> None:
        self._resources = contextlib.ExitStack()
        self._opened_for: tuple[str, dict[str, str]] | None = None
        self._filing: Filing | None = None

    @contextlib.contextmanager
    def use(self, root: str, given: dict[str, str]) -> Iterator[Filing]:
        filing = self._filing
        # If the owner has deleted the ledger meanwhile, opening it again reports that.
        if not filing or self._opened_for != (root, given) or not filing.home.ledger.exists():
            self._filing = None
            self._resources.close()
            settings = parse(Path(root), given)
            ledger = self._resources.enter_context(Ledger.open(Home.of(settings)))
            filing = self._filing = Filing(settings, ledger)
            self._opened_for = (root, given)
        with sqlite_errors_as_failures(filing.home.ledger):
            yield filing


_open_filing = _OpenFiling()
