"""Search by meaning as the commands use it: with its progress and its troubles on the terminal."""

import contextlib
import sys
import time
from collections.abc import Iterator

from retenu.cli._output import warn
from retenu.owner.recall.meaning.indexer import Progress
from retenu.owner.recall.meaning.model import Model, has_packages
from retenu.owner.recall.meaning.rebuild import rebuild
from retenu.owner.recall.meaning.similarity import Meaning
from retenu.settings import load_readable
from retenu.system.errors import Failure, as_failure
from retenu.system.extras import install_command

_QUIET_SECONDS = 3
_SECONDS_BETWEEN_LINES = 10  # when it is not a terminal, where a line can be rewritten


@contextlib.contextmanager
def owner_meaning() -> Iterator[Meaning | None]:
    with _progress(_QUIET_SECONDS) as progress:
        yield Meaning.of(load_readable(), progress)


def rebuild_meaning() -> bool:
    """Returns False, after saying why, if it was wanted and failed. Words then do alone."""
    settings = load_readable()
    if not (model := Model.of(settings)):
        return True
    if not has_packages():
        if "EMBEDDING_MODEL" in settings.given:
            warn(f"Search by meaning needs its extra: {install_command('meaning')}")
        return True
    try:
        with _progress(0) as progress:
            rebuild(model, warn, progress)
    except (Failure, OSError) as error:
        warn(f"Search works by words only, for now: {as_failure(error).message}")
        return False
    return True


@contextlib.contextmanager
def _progress(quiet_seconds: float) -> Iterator[Progress]:
    next_at, is_line_open = time.monotonic() + quiet_seconds, False

    def show(done: int, total: int) -> None:
        nonlocal next_at, is_line_open
        if time.monotonic() < next_at:
            return
        line = f"Indexing by meaning: {done:,} of {total:,} notes. If stopped, it resumes here."
        if sys.stderr.isatty():
            is_line_open = True
            print(f"\r{line}", end="", file=sys.stderr, flush=True)
        else:
            next_at = time.monotonic() + _SECONDS_BETWEEN_LINES
            warn(line)

    try:
        yield show
    finally:
        if is_line_open:
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)
