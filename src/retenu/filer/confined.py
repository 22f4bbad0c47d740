"""The filer's steps, as they run in their child processes. Only these open a card."""

import os
from pathlib import Path

from retenu.filer import destinations
from retenu.filer.entries import Entry
from retenu.filer.filing import Filing
from retenu.filer.ledger import Ledger
from retenu.spool.home import Home
from retenu.spool.outcome import Outcome
from retenu.spool.settings import parse
from retenu.system.errors import Failure

Report = tuple[str, str, bool]  # a Result's kind and detail, and whether it is cleared away


def warm_up() -> None:
    import retenu.filer.destinations.joplin
    import retenu.filer.destinations.vault  # noqa: F401


def check_destination(*, root: str, given: dict[str, str]) -> None:
    settings = parse(Path(root), given)
    destinations.connect(settings.destination, settings).check()


def check_destinations_in_use(*, root: str, given: dict[str, str]) -> None:
    """A filing that was cut short ends where it began, even if the setting has changed since."""
    settings = parse(Path(root), given)
    with Ledger.open(Home.of(settings)) as ledger:
        begun = {row.outcome.destination or "vault" for row in ledger.pending()}
    for name in begun | {settings.destination}:
        destinations.connect(name, settings).check()


def verify(*, root: str, given: dict[str, str]) -> object:
    from retenu.filer.audit import audit

    return audit(parse(Path(root), given))


def rebuild(lock: int, *, root: str, given: dict[str, str]) -> object:
    from retenu.filer.rebuild import rebuild

    return rebuild(Home.of(parse(Path(root), given)))


def work(
    lock: int,  # held open for as long as this process can write
    *,
    root: str,
    given: dict[str, str],
    id: str,
    entry: str | None,
    card: str | None,
    dismissed: bool,
    tried_before: bool,
    read_again: bool,
) -> Report:
    settings = parse(Path(root), given)
    home = Home.of(settings)
    with Ledger.open(home) as ledger:
        filing = Filing(settings, ledger)
        if row := ledger.unfinished(id):
            return _finish(filing, filing.resume(row, dismissed))
        was_staged = tried_before and filing.archive.unstage(ledger.free_id(id))
        inbox_entry = Entry(home.inbox, entry) if entry else None
        deposit = inbox_entry.deposit(id) if inbox_entry else None
        if inbox_entry and deposit and dismissed:
            return _finish(filing, filing.dismiss(deposit, inbox_entry))
        if not card or not os.path.lexists(home.exchange / card) or (entry and not deposit):
            return "skipped", "it has changed or gone", True
        if not (inbox_entry and deposit):
            if dismissed:
                return "dismissed", filing.strays.set_aside(id, card, "it was dismissed"), True
            return "skipped", filing.strays.settle(id, card), True
        try:
            outcome = filing.file(deposit, inbox_entry, resumed=was_staged)
        except Failure as failure:
            if failure.code == "invalid-card" and not Entry(home.inbox, deposit.entry).deposit(id):
                return "skipped", "it changed while it was filed", True
            if not (read_again and failure.code == "invalid-card"):
                raise
            return "skipped", filing.strays.set_aside(id, card, failure.message), True
        return _finish(filing, outcome)


def _finish(filing: Filing, outcome: Outcome) -> Report:
    cleared = filing.finish(outcome)
    return outcome.outcome, outcome.detail(filing.home.root), cleared
