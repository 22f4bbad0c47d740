"""Follows deposits until each has its outcome or a reason to wait."""

import time

from retenu.cli._output import counted, outcome_detail, say, warn
from retenu.cli.status import describe
from retenu.home import Home
from retenu.owner.status import status
from retenu.records.history import History
from retenu.spool.deposit import Deposit
from retenu.spool.inbox import Inbox
from retenu.system.errors import Code

_TICK, _PROGRESS_SECONDS = 0.03, 10


def wait_for(home: Home, deposits: list[Deposit]) -> bool:
    """Print what became of each. True if none failed."""
    left, inbox, all_well = {each.id: each for each in deposits}, Inbox(home.inbox), True
    told = time.monotonic()
    while left:
        began = time.monotonic()
        items = {item.id: item for item in status(home, inbox).items}
        for id in [id for id in left if id not in items or items[id].code != Code.QUEUED]:
            deposit = left.pop(id)
            if id in items:
                say(describe(items[id]))
            all_well &= id not in items and _tell_outcome(home, deposit)
        if left and not home.is_served():
            warn(f"The service has stopped, with {counted(len(left), 'deposit')} still waiting.")
            return False
        if left and began - told > _PROGRESS_SECONDS:
            told, first = began, items[next(iter(left))]
            warn(f"… {len(left)} to go. {first.name}: {first.message}")
        time.sleep(max(_TICK, 10 * (time.monotonic() - began)) if left else 0)
    return all_well


def _tell_outcome(home: Home, deposit: Deposit) -> bool:
    with History.open(home) as history:
        outcome = history.of_deposit(deposit.id)
    if outcome:
        say(f"{outcome.kind:9} {deposit.name}: {outcome_detail(outcome, home.root)}")
    else:
        warn(f"{deposit.name} was taken out of the inbox before it was filed.")
    return bool(outcome)
