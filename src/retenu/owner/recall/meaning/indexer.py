"""Brings the stored vectors up to date with the ledger."""

import contextlib
import math
import os
import time
from collections.abc import Callable
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from retenu.owner.recall.meaning.embedder import Embed
from retenu.owner.recall.meaning.model import Model
from retenu.owner.recall.meaning.store import Store, drop_store
from retenu.owner.recall.meaning.texts import stamp, texts_of
from retenu.owner.recall.memory import load
from retenu.records.history import History
from retenu.records.outcome import Outcome
from retenu.records.schema import RowState
from retenu.system.errors import Code, Failure

Progress = Callable[[int, int], None]  # told how many notes are indexed, and of how many
_ALL_ROWS = -1
_CLOCK_TICK_SECONDS = 0.02


class Note(NamedTuple):
    outcome: Outcome
    stamp: str  # changes with the note, and with the model


class Incomplete(Exception):
    def __init__(self, done: int, total: int) -> None:
        super().__init__(f"{done:,} of {total:,} notes are indexed by meaning")


def filed_notes(model: Model) -> dict[str, Note]:
    home, checksum = model.home, model.manifest().checksum
    with History.open(home) as history:
        rows = history.notes_from(0, _ALL_ROWS)
    return {
        outcome.id: Note(outcome, f"{checksum}-{stamp(outcome)}")
        for _, state, outcome in rows
        # The archive folder is renamed into place just after the ledger's row is marked done.
        if state is RowState.FINISHED or (home.archive / outcome.archive).is_dir()
    }


def index(
    model: Model, embed: Embed, progress: Progress | None = None, max_texts: float = math.inf
) -> dict[str, Note]:
    """Index the notes that need it, and return them all.

    Each is saved as it is done, so that an interrupted run keeps its progress. With more than
    `max_texts` to embed, do nothing but raise Incomplete.
    """
    notes = filed_notes(model)

    def update() -> dict[str, Note]:
        with Store.open(model.home) as store:
            stored = store.stamps()
            for id in stored.keys() - notes.keys():
                store.drop(id)
            missing = [note for id, note in notes.items() if stored.get(id) != note.stamp]
            done = len(notes) - len(missing)
            counts = accumulate(len(_texts(model, note)) for note in missing)
            if max_texts < math.inf and any(count > max_texts for count in counts):
                raise Incomplete(done, len(notes))
            for note in missing:
                if progress:
                    progress(done, len(notes))
                store.put(note.outcome.id, note.stamp, embed(_texts(model, note)))
                done += 1
        return notes

    try:
        return update()
    except Failure as failure:
        if failure.code != Code.LEDGER_DAMAGED:
            raise
    drop_store(model.home)  # the ledger was read above, so the damage is in the store
    return update()


def _texts(model: Model, note: Note) -> list[str]:
    return texts_of(load(model.home, note.outcome))


def file_versions(*paths: Path) -> list[object]:
    """A value that differs whenever one of these files may have changed."""
    versions: list[object] = []
    for path in paths:
        with contextlib.suppress(OSError):
            status = os.stat(path)
            # A second write within the same tick of the clock would leave the time as it is.
            is_fresh = abs(time.time() - status.st_mtime) < _CLOCK_TICK_SECONDS
            versions.append(object() if is_fresh else (path, status.st_mtime_ns, status.st_size))
    return versions
