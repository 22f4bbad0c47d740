"""Indexes new notes as they are filed, in a thread of the page's process."""

import contextlib
import sys
import threading
import time

from retenu.owner.recall.meaning import store
from retenu.owner.recall.meaning.embedder import Embedder
from retenu.owner.recall.meaning.indexer import file_versions, index
from retenu.owner.recall.meaning.model import Model, has_packages
from retenu.settings import Settings
from retenu.system.errors import Failure, as_failure

_POLL_SECONDS = 1.0
_KEEP_MODEL_SECONDS = 20
_RETRY_SECONDS = 300
_MAX_PAUSE_SECONDS = 15
# Only the model runs at low priority. Listing the notes does not, so it is done sparingly.
_REST_PER_SECOND_OF_WORK = 20


def start(settings: Settings) -> None:
    with contextlib.suppress(Failure):  # each search reports a bad setting
        if has_packages() and (model := Model.of(settings)):
            may_fetch = "EMBEDDING_MODEL" in settings.given
            arguments = (model, may_fetch, threading.Event())
            threading.Thread(target=follow, args=arguments, daemon=True).start()


def follow(model: Model, may_fetch: bool, stop: threading.Event) -> None:
    """Without `may_fetch`, wait until `retenu search --rebuild` has fetched the model."""
    watched = (model.home.ledger, model.folder, store.path_in(model.home))
    indexed: list[object] | None = None
    pause, last_error = 0.0, ""
    embedder = Embedder(model, low_priority=True, idle_seconds=_KEEP_MODEL_SECONDS)
    while not stop.wait(pause):
        pause, versions = _POLL_SECONDS, file_versions(*watched)
        if versions == indexed or not (may_fetch or model.folder.exists()):
            continue
        started = time.thread_time()
        try:
            if not model.folder.exists():
                model.fetch()
            index(model, embedder.embed)
        except Exception as error:  # the page goes on, and searches by words
            if (message := str(as_failure(error))) != last_error:
                print(f"retenu: cannot index by meaning: {message}", file=sys.stderr)
            last_error = message
            _wait_for_another_model(model, stop)
        else:
            indexed, last_error = versions, ""
            rest = (time.thread_time() - started) * _REST_PER_SECOND_OF_WORK
            pause = min(max(pause, rest), _MAX_PAUSE_SECONDS)


def _wait_for_another_model(model: Model, stop: threading.Event) -> None:
    """Or for the time to try again, since the cause may lie elsewhere."""
    failed, deadline = file_versions(model.folder), time.monotonic() + _RETRY_SECONDS
    while not stop.wait(_POLL_SECONDS):
        if time.monotonic() > deadline or file_versions(model.folder) != failed:
            return
