"""Read and summarise notes again from the archive, with today's parsers and model.

Nothing is fetched, and your own words are kept. With more notes than fit in the queue, the command
stays until the end. You may interrupt it: the same command then carries on.
"""

import argparse
import time
from collections.abc import Callable
from concurrent.futures import Executor, ThreadPoolExecutor

from retenu.cli._options import owner_home
from retenu.cli._output import counted, say, warn, warn_of_failure
from retenu.cli.status import describe
from retenu.home import Home
from retenu.owner.note_ids import ID_HELP, find_note_id
from retenu.owner.redo.batch import Batch, notes_tagged
from retenu.system.errors import Code, Failure
from retenu.system.invocation import runnable
from retenu.system.text import one_line
from retenu.text.tags import split_tags

_MAX_LISTED = 10
_POLL_SECONDS, _PROGRESS_SECONDS = 0.5, 5
_NOT_RUNNING = "The service is not running. `retenu up` or `retenu run` will do it."


def declare(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("ids", nargs="*", metavar="ID", help=ID_HELP)
    add("--tag", action="append", default=[], metavar="T", help="the notes with this tag")
    add("--all", action="store_true", help="every note")
    add("--wait", action="store_true", help="wait until they are redone, and show the progress")
    parser.set_defaults(usage_error=parser.error)


def main(arguments: argparse.Namespace) -> int:
    tags = split_tags(arguments.tag)
    if sum(map(bool, (arguments.ids, tags, arguments.all))) != 1:
        arguments.usage_error("give either IDs, --tag or --all")
    home = owner_home()
    home.check_archive()
    ids = [_find(home, typed) for typed in arguments.ids] or notes_tagged(home, tags)
    if not ids:
        say("No note has this tag." if tags else "There is no note yet.")
        return int(bool(tags))
    batch = Batch(home, ids, name=repr(ids if arguments.ids else tags))
    if batch.handed_earlier:
        say(f"Carrying on after the {counted(batch.handed_earlier, 'note')} handed over earlier.")
    refused = _top_up(batch, listed=_MAX_LISTED)
    if batch.to_hand_over or (arguments.wait and home.is_served()):
        with ThreadPoolExecutor(1) as threads:
            wait = _wait_for_service if home.is_served() else _OwnRun(threads).wait
            return _follow(home, batch, refused, wait)
    if batch.in_progress and not home.is_served():
        warn(runnable(_NOT_RUNNING))
        return int(bool(refused or arguments.wait))
    return int(bool(refused))


def _find(home: Home, typed: str) -> str:
    try:
        return find_note_id(home, typed)
    except Failure as failure:
        if failure.code != Code.UNKNOWN_ID or typed in failure.message:
            raise
        raise Failure(failure.code, f"{one_line(typed, 200)}: {failure.message}") from None


def _top_up(batch: Batch, listed: int = 0) -> int:
    """Name the first notes that are handed over. Return how many could not be."""
    accepted = refused = 0
    for note, failure in batch.top_up():
        name = f"{one_line(note.title, 200)} ({note.id})"
        if failure:
            warn_of_failure(failure, f"cannot redo {name}", advise=False)
            refused += 1
        elif (accepted := accepted + 1) <= listed:
            say(f"will redo {name}")
    if listed and (others := max(0, accepted - listed) + len(batch.to_hand_over)):
        say(f"will redo {counted(others, 'more note')}")
    return refused


def _follow(home: Home, batch: Batch, refused: int, wait: Callable[[Home], bool]) -> int:
    shown_at = time.monotonic()
    while batch.in_progress:
        if not wait(home):
            warn(runnable("The work has stopped. Start `retenu up`, then repeat this command."))
            return 1
        refused += _top_up(batch)
        if time.monotonic() - shown_at >= _PROGRESS_SECONDS:
            failed = f", {len(batch.failed):,} failed" if batch.failed else ""
            warn(f"… {batch.done - refused:,} of {batch.total:,} redone{failed}")
            shown_at = time.monotonic()
    for item in batch.failed[:_MAX_LISTED]:
        say(describe(item))
    say(f"{batch.done - refused:,} of {counted(batch.total, 'note')} redone.")
    if batch.failed:
        warn(runnable(f"{len(batch.failed):,} failed: `retenu status` says why."))
    if batch.to_hand_over:
        warn("The failed ones fill the queue. Retry or dismiss them, then repeat this command.")
    return int(bool(refused or batch.failed))


def _wait_for_service(home: Home) -> bool:
    time.sleep(_POLL_SECONDS)
    return home.is_served()


class _OwnRun:
    """With no service to empty the queue, this does as `retenu run` does, in a thread."""

    def __init__(self, threads: Executor) -> None:
        from retenu.cli import run

        self._settings, self._run = run.start(), run.Run(only_failures=True)
        self._threads = threads
        self._pass = threads.submit(self._drain)
        self._idle_passes = 0

    def wait(self, home: Home) -> bool:
        """Return False if the queue's redos can no longer be worked on."""
        if self._pass.done():
            self._idle_passes = 0 if self._pass.result() else self._idle_passes + 1
            if self._idle_passes > 1:  # one pass may have looked just before the queue was refilled
                return False
            self._pass = self._threads.submit(self._drain)
        time.sleep(_POLL_SECONDS)
        return True

    def _drain(self) -> bool:
        before = self._run.counts.total()
        self._run.until_idle(self._settings)
        return bool(self._run.busy_sides) or self._run.counts.total() > before
