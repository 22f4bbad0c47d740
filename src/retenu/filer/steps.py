"""The filer's steps, as they run in their child processes. Only these open a card."""

import contextlib
import os
from pathlib import Path

from retenu.filer import check_card, destinations
from retenu.filer.filing import Filing
from retenu.filer.inbox_entry import Entry
from retenu.filer.step_report import Report
from retenu.home import Home
from retenu.records.ledger import Ledger
from retenu.records.outcome import Outcome
from retenu.settings import parse
from retenu.spool.deposit import Deposit
from retenu.spool.exchange import card_name
from retenu.spool.kinds import OutcomeKind, ResultKind
from retenu.system import untrusted_files
from retenu.system.errors import Code, Failure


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
    from retenu.filer.verify.check import audit

    return audit(parse(Path(root), given))


def rebuild(lock: int, *, root: str, given: dict[str, str]) -> object:
    from retenu.filer.verify.rebuild import rebuild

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
            return _archive(filing, filing.resume(row, dismissed))
        was_staged = tried_before and filing.archive.unstage(ledger.free_id(id))
        inbox_entry = Entry(home.inbox, entry) if entry else None
        deposit = inbox_entry.deposit(id) if inbox_entry else None
        if inbox_entry and deposit and dismissed:
            return _archive(filing, filing.dismiss(deposit, inbox_entry))
        if not card or not os.path.lexists(home.exchange / card) or (entry and not deposit):
            return Report(ResultKind.SKIPPED, "it has changed or gone")
        if not (inbox_entry and deposit):
            if dismissed:
                return Report(
                    OutcomeKind.DISMISSED,
                    filing.orphan_cards.set_aside(id, card, "it was dismissed"),
                )
            return Report(ResultKind.SKIPPED, filing.orphan_cards.resolve(id, card))
        try:
            outcome = filing.file(deposit, inbox_entry, resumed=was_staged)
        except Failure as failure:
            if failure.code == Code.INVALID_CARD and not Entry(home.inbox, deposit.entry).deposit(
                id
            ):
                return Report(ResultKind.SKIPPED, "it changed while it was filed")
            if not (
                (read_again or _was_read_as_a_text(home, deposit))
                and failure.code == Code.INVALID_CARD
            ):
                raise
            return Report(
                ResultKind.SKIPPED, filing.orphan_cards.set_aside(id, card, failure.message)
            )
        return _archive(filing, outcome)


def _was_read_as_a_text(home: Home, deposit: Deposit) -> bool:
    """An earlier version took a link with a remark for a text, and gave it the same id."""
    with contextlib.suppress(Failure):
        card = check_card.parse(check_card.read_bytes(home.exchange / card_name(deposit.id)))
        return deposit.listed and card.sha256 == untrusted_files.sha256_at(
            home.inbox / (deposit.file or "")
        )
    return False


def finish(lock: int, *, root: str, given: dict[str, str], outcomes: list[str]) -> None:
    """After the parent has moved their file out of the inbox."""
    settings = parse(Path(root), given)
    with Ledger.open(Home.of(settings)) as ledger:
        rows = filter(None, map(ledger.get, outcomes))
        Filing(settings, ledger).finish([row.outcome for row in rows])


def _archive(filing: Filing, outcome: Outcome) -> Report:
    next_step = filing.archive_and_clear(outcome)
    return Report(outcome.kind, outcome.detail(filing.home.root), next_step)
