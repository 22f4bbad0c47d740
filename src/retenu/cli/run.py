"""Read and file all that is waiting, once, with no server. Exit 1 if a deposit failed."""

import argparse
import os
import signal
import threading
import time
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor, wait

from retenu.cli._output import result_line, say, warn, warn_of_failure
from retenu.cli._protections import refuse_if_installed, warn_of_gaps
from retenu.filer import sandbox_rights as filer_permissions
from retenu.home import Home
from retenu.owner.forgetting.scrub import scrub
from retenu.owner.status import State, status
from retenu.reader import sandbox_rights as reader_permissions
from retenu.settings import SIDES, Settings, load
from retenu.spool import filed_drops
from retenu.spool.drain.lane import Lane, Result
from retenu.spool.drain.loop import Attempted, drain
from retenu.spool.drain.writer_lock import Busy
from retenu.spool.owed_syntheses import OwedSyntheses
from retenu.spool.reader_lanes import ReaderLane
from retenu.spool.result_kinds import OutcomeKind, ResultKind
from retenu.system.errors import ADVICE, Code, Failure
from retenu.system.invocation import runnable

# The pause between the filer's passes, while the reader works.
_MIN_PAUSE_SECONDS = 0.5
_MAX_PAUSE_SECONDS = 5
_PAUSE_FACTOR = 50  # times the processor time of the last pass


def declare(parser: argparse.ArgumentParser) -> None:
    pass


def start() -> Settings:
    """Check that both sides may run in this process, and prepare them."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # being killed is safe at any point
    settings = load(*SIDES)
    refuse_if_installed(settings)
    warn_of_gaps(settings)
    home = Home.of(settings).prepare()
    home.check_inbox()
    if os.listdir(home.inbox):
        # Start the fork servers now, so that they load while the lanes are imported.
        reader_permissions.server()
        filer_permissions.server()
    return settings


def main(arguments: argparse.Namespace) -> int:
    settings, run = start(), Run()
    run.until_idle(settings)
    counts = [f"{count} {kind}" for kind, count in run.counts.items()]
    if run.busy_sides:
        sides = " and another ".join(side for side in SIDES if side in run.busy_sides)
        say(f"Another {sides} is at work, and will do the rest.")
    elif not counts:
        say("Nothing to do.")
    if counts:
        say(", ".join(counts) + ".")
    unfinished = status(Home.of(settings))
    # Do not warn of queued deposits that another process is about to handle.
    waiting = unfinished.in_state(State.WILL_RETRY) if run.busy_sides else unfinished.waiting
    if unfinished.held or waiting:
        advice = runnable("`retenu status` says why.")
        warn(f"{len(waiting)} waiting and {len(unfinished.held)} held in all: {advice}")
    return int(bool(run.counts[ResultKind.HELD] or run.counts[ResultKind.WAITING]))


def _scrub(home: Home) -> None:
    try:
        scrub(home)
    except Failure as failure:
        # Nothing is forgotten while the ledger cannot be read, and the filer reports that.
        if failure.code not in (Code.LEDGER_DAMAGED, Code.NEWER_FORMAT):
            warn_of_failure(failure, "the indexes may still hold what was forgotten")


class Run:
    """Drains the lanes of both sides, and prints and counts the results."""

    def __init__(self, only_failures: bool = False) -> None:
        """With `only_failures`, the results of the other jobs are counted, but not printed."""
        self._only_failures = only_failures
        self.counts: Counter[str] = Counter()
        self.busy_sides: set[str] = set()  # the sides whose lock another process holds
        self._attempted: dict[str, Attempted] = defaultdict(Attempted)
        self._print_lock = threading.Lock()

    def until_idle(self, settings: Settings) -> None:
        """Owed syntheses come last, once the filer has cancelled those for duplicates."""
        while self.read_and_file(settings, with_owed=False):
            pass
        _scrub(Home.of(settings))
        while OwedSyntheses(Home.of(settings)).ids() and self.read_and_file(
            settings, with_owed=True
        ):
            pass

    def read_and_file(self, settings: Settings, *, with_owed: bool) -> bool:
        """Read and file at the same time. Return True if another pass is needed."""
        from retenu.filer.lane import Filer

        before = self._count_of_loose_ends()
        # First, so that the reader's first scan sees them.
        filed_drops.bring_back_changed(Home.of(settings).inbox)
        with ThreadPoolExecutor(1) as thread:
            reading = thread.submit(self._read, settings, with_owed)
            filer = Filer(settings, is_reading=reading.running)
            pause = _MIN_PAUSE_SECONDS
            while wait([reading], pause).not_done:
                began = time.thread_time()
                self._drain("filer", filer)
                # With many deposits waiting a scan is slow, so scan less often.
                spent = time.thread_time() - began
                pause = min(max(_MIN_PAUSE_SECONDS, _PAUSE_FACTOR * spent), _MAX_PAUSE_SECONDS)
        self._drain("filer", filer)
        reading.result()
        return self._count_of_loose_ends() > before

    def _count_of_loose_ends(self) -> int:
        """A skipped deposit is read again. After a `forget`, the reader drops what it has kept."""
        return self.counts[ResultKind.SKIPPED] + self.counts[OutcomeKind.FORGOTTEN]

    def _read(self, settings: Settings, with_owed: bool) -> None:
        """The lanes share one lock, so they take turns until none of them has work."""
        from retenu.reader.lane import Reader

        order = (ReaderLane.QUICK, ReaderLane.MODEL, ReaderLane.SLOW)
        lanes = [Reader(settings, lane, with_owed=with_owed) for lane in order]
        while all(self._drain("reader", lane) for lane in lanes):
            if not any(self._attempted[each.name].survey(each, by_hand=True).due for each in lanes):
                return

    def _drain(self, side: str, lane: Lane) -> bool:
        """Return False if another process holds the side's lock."""
        try:
            for result in drain(lane, by_hand=True, attempted=self._attempted[lane.name]):
                self._report(result)
        except Busy:
            self.busy_sides.add(side)
            return False
        self.busy_sides.discard(side)
        return True

    def _report(self, result: Result) -> None:
        if result.is_routine:
            return
        with self._print_lock:
            self.counts[result.kind] += 1
            if self._only_failures and not result.failed:
                return
            say(result_line(result))
            if result.code and (advice := ADVICE.get(result.code)):
                say(f"{'':10}{runnable(advice)}")
