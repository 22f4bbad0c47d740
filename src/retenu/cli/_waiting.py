"""For `add --wait`: follows deposits until each has an outcome or has failed."""

import time

from retenu.cli._output import counted, outcome_detail, say, warn
from retenu.cli.status import describe
from retenu.home import Home
from retenu.owner.status import State, status
from retenu.records.history import History
from retenu.spool.deposit import Deposit
from retenu.spool.inbox import Inbox

_POLL_SECONDS = 0.03
_PROGRESS_SECONDS = 10
# A long queue is slow to list, so pause for this many times as long as the listing took.
_PAUSE_FACTOR = 10


def wait_for(home: Home, deposits: list[Deposit]) -> bool:
    """Print what becomes of each deposit. Return True if none failed."""
    pending = {deposit.id: deposit for deposit in deposits}
    inbox = Inbox(home.inbox)
    succeeded = True
    last_progress = time.monotonic()
    while True:
        started = time.monotonic()
        items = {item.id: item for item in status(home, inbox).items}
        for id in list(pending):
            if id not in items:
                succeeded &= _print_outcome(home, pending.pop(id))
            elif items[id].state is not State.QUEUED:
                say(describe(items[id]))
                del pending[id]
                succeeded = False
        if not pending:
            return succeeded
        if not home.is_served():
            warn(f"The service has stopped, with {counted(len(pending), 'deposit')} still waiting.")
            return False
        if started - last_progress > _PROGRESS_SECONDS:
            first = items[next(iter(pending))]
            warn(f"… {len(pending)} to go. {first.name}: {first.message}")
            last_progress = started
        time.sleep(max(_POLL_SECONDS, _PAUSE_FACTOR * (time.monotonic() - started)))


def _print_outcome(home: Home, deposit: Deposit) -> bool:
    """Return False if it left the inbox with no outcome."""
    with History.open(home) as history:
        outcome = history.of_deposit(deposit.id)
    if outcome:
        say(f"{outcome.kind:9} {deposit.name}: {outcome_detail(outcome, home.root)}")
    else:
        warn(f"{deposit.name} was taken out of the inbox before it was filed.")
    return bool(outcome)
