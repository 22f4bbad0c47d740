"""Read and file all that is waiting, once, with no server. Exit 1 if a deposit failed."""

import argparse
import os
import signal
import threading
import time
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor, wait

from retenu.cli._output import result_line, say, warn
from retenu.cli._protections import refuse_if_installed, warn_of_gaps
from retenu.filer import permissions as filer_steps
from retenu.home import Home
from retenu.owner.status import State, status
from retenu.reader import permissions as reader_steps
from retenu.settings import SIDES, Settings, load
from retenu.spool import moved_aside
from retenu.spool.drain.lane import Lane, Result
from retenu.spool.drain.loop import Attempted, drain
from retenu.spool.drain.side_lock import Busy
from retenu.spool.kinds import ReaderLane, ResultKind
from retenu.system.errors import ADVICE
from retenu.system.invocation import runnable

_FILING_PAUSE_SECONDS, _MAX_PAUSE_SECONDS = 0.5, 5
_PAUSE_PER_LOOK = 50


def declare(parser: argparse.ArgumentParser) -> None:
    pass


def main(arguments: argparse.Namespace) -> int:
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # stopping dead is safe at any point
    settings = load(*SIDES)
    refuse_if_installed(settings)
    warn_of_gaps(settings)
    home = Home.of(settings).prepare()
    home.check_inbox()
    if os.listdir(home.inbox):  # they warm up while we import
        reader_steps.server()
        filer_steps.server()
    run = Run()
    while run.both_sides(settings):
        pass
    counts = [f"{count} {kind}" for kind, count in run.counts.items()]
    if run.turned_away:
        say(f"Another {' and another '.join(run.turned_away)} is at work, and will do the rest.")
    elif not counts:
        say("Nothing to do.")
    if counts:
        say(", ".join(counts) + ".")
    left = status(home)
    # Do not warn of queued deposits that another process is about to handle.
    waiting = left.in_state(State.WILL_RETRY) if run.turned_away else left.waiting
    if left.held or waiting:
        advice = runnable("`retenu status` says why.")
        warn(f"{len(waiting)} waiting and {len(left.held)} held in all: {advice}")
    return int(bool(run.counts[ResultKind.HELD] or run.counts[ResultKind.WAITING]))


class Run:
    def __init__(self) -> None:
        self.counts: Counter[str] = Counter()
        self.turned_away: dict[str, None] = {}
        self._attempted: dict[str, Attempted] = defaultdict(Attempted)
        self._printing = threading.Lock()

    def both_sides(self, settings: Settings) -> bool:
        """File while reading. True if a card was set aside, so that its deposit is unread again."""
        from retenu.filer.lane import Filer

        skipped, filer = self.counts[ResultKind.SKIPPED], Filer(settings)
        moved_aside.bring_back_changed(filer.home.inbox)  # before the reader looks
        with ThreadPoolExecutor(1) as thread:
            reading = thread.submit(self._read, settings)
            pause = _FILING_PAUSE_SECONDS
            while wait([reading], pause).not_done:
                began = time.thread_time()
                self._drain("filer", filer)
                # Beside a long list, each look at the folders is costly, so look less often.
                spent = time.thread_time() - began
                pause = min(max(_FILING_PAUSE_SECONDS, _PAUSE_PER_LOOK * spent), _MAX_PAUSE_SECONDS)
        self._drain("filer", filer)
        reading.result()
        return self.counts[ResultKind.SKIPPED] > skipped

    def _read(self, settings: Settings) -> None:
        """The lanes share one lock, so they take turns until none of them has work."""
        from retenu.reader.lane import Reader

        order = (ReaderLane.QUICK, ReaderLane.MODEL, ReaderLane.SLOW)
        lanes = [Reader(settings, lane) for lane in order]
        while all(self._drain("reader", lane) for lane in lanes):
            if not any(self._attempted[each.name].survey(each, by_hand=True).due for each in lanes):
                return

    def _drain(self, side: str, lane: Lane) -> bool:
        """False if another writer holds the side's lock."""
        try:
            for result in drain(lane, by_hand=True, attempted=self._attempted[lane.name]):
                self._tell(result)
        except Busy:
            self.turned_away[side] = None
            return False
        self.turned_away.pop(side, None)
        return True

    def _tell(self, result: Result) -> None:
        if result.is_routine:
            return
        with self._printing:
            self.counts[result.kind] += 1
            say(result_line(result))
            if result.code and (advice := ADVICE.get(result.code)):
                say(f"{'':10}{runnable(advice)}")
