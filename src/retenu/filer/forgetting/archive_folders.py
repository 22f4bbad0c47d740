"""The archive's part in forgetting and restoring. Each function is safe to repeat.

A folder appears and goes in one rename. Where a tombstone and its deposit's folder are both
there, the tombstone counts.
"""

import contextlib
import os
from collections.abc import Callable
from pathlib import Path

from retenu.records import scan_archive
from retenu.records.outcome import OUTCOME_FILE, Outcome
from retenu.system import durable
from retenu.system.copy_tree import copy_tree

_ARCHIVE = "archive"  # in a folder under `forgotten/`


def copy_out(archive: Path, outcome: Outcome, forgotten: Path) -> None:
    if (archive / outcome.archive).is_dir():
        copy = forgotten / _ARCHIVE / outcome.archive
        durable.make_folder(copy.parent.parent)
        durable.make_folder(copy.parent)
        copy_tree(archive / outcome.archive, copy)


def copy_back(archive: Path, outcome: Outcome, forgotten: Path) -> None:
    copy = kept_copy(outcome, forgotten)
    _publish(archive / outcome.archive, outcome.id, lambda staged: copy_tree(copy, staged))


def kept_copy(outcome: Outcome, forgotten: Path) -> Path:
    return forgotten / _ARCHIVE / outcome.archive


def write_tombstone(archive: Path, tombstone: Outcome) -> None:
    def fill(staged: Path) -> None:
        staged.mkdir()
        durable.write(staged / OUTCOME_FILE, tombstone.to_json())
        durable.sync_folder(staged)

    _publish(archive / tombstone.archive, tombstone.id, fill)


def remove(archive: Path, outcome: Outcome) -> None:
    """Only for a tombstone, or a folder that was copied out."""
    folder = archive / outcome.archive
    hidden = _hidden(folder, outcome.id)
    durable.discard(hidden)
    with contextlib.suppress(FileNotFoundError):
        os.rename(folder, hidden)
        durable.sync_folder(folder.parent)
        durable.discard(hidden)
    durable.sync_folder(folder.parent)


def rewrite_outcomes(folder: Path, change: Callable[[Outcome], Outcome]) -> None:
    """Apply `change` to the outcome of each of a note's versions."""
    for parent, _, names in os.walk(folder):
        if OUTCOME_FILE in names:
            rewrite_outcome(Path(parent, OUTCOME_FILE), change)


def rewrite_newest_outcome(folder: Path, outcome: Outcome) -> None:
    rewrite_outcome(scan_archive.newest_outcome_file(folder), lambda _: outcome)


def rewrite_outcome(path: Path, change: Callable[[Outcome], Outcome]) -> None:
    old = Outcome.from_json(path.read_bytes())
    if (new := change(old)) != old:
        durable.publish(path, new.to_json(), key=old.id, replace=True)
    else:  # an interrupted attempt may not have flushed it
        durable.sync_folder(path.parent)


def _publish(folder: Path, id: str, fill: Callable[[Path], None]) -> None:
    durable.make_folder(folder.parent)
    staged = _hidden(folder, id)
    durable.discard(staged)
    if not folder.exists():
        with durable.discarded_on_error(staged):
            fill(staged)
            os.rename(staged, folder)
    durable.sync_folder(folder.parent)


def _hidden(folder: Path, id: str) -> Path:
    return durable.scratch(folder.parent, f"forgetting-{id}")
