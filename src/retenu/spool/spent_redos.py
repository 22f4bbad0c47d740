"""Removes a redo from the queue. Its files are copies of archived ones, so they are scratch."""

import contextlib
import os
from pathlib import Path

from retenu.home import Home
from retenu.spool.exchange import card_name
from retenu.spool.inbox import Inbox
from retenu.system import durable

_KEY_PREFIX = "spent-"


def discard(home: Home, id: str) -> None:
    """The inbox entry goes before the card, or the reader would read it again."""
    _discard(home.inbox / f"{id}.deposit", id)
    discard_card(home, id, card_name(id))


def discard_card(home: Home, id: str, name: str) -> None:
    """Also for the card of a late synthesis, once its note has it."""
    _discard(home.exchange / name, id)


def discard_all_of(home: Home, note_id: str) -> None:
    """For a note that is being forgotten."""
    for deposit in Inbox.shared(home.inbox).scan().deposits:
        if deposit.redo and deposit.redo.note == note_id:
            discard(home, deposit.id)
    for folder in home.inbox.glob(being_written(home, note_id, "*").name):
        durable.discard(folder)


def being_written(home: Home, note_id: str, id: str) -> Path:
    """The scratch name tells whose copies it holds, in case a crash leaves it there."""
    return durable.scratch(home.inbox, f"redo-{note_id}-{id}")


def sweep(home: Home) -> None:
    """Remove what a crash left of them, at once: their note may be forgotten next."""
    for folder in (home.inbox, home.exchange):
        for path in folder.glob(durable.scratch(folder, f"{_KEY_PREFIX}*").name):
            with contextlib.suppress(OSError):
                durable.discard(path)


def _discard(folder: Path, id: str) -> None:
    """It is hidden first, in one rename, so that neither side ever sees half of it."""
    hidden = durable.scratch(folder.parent, _KEY_PREFIX + id)
    durable.discard(hidden)
    if os.path.lexists(folder):
        os.rename(folder, hidden)
        durable.sync_folder(folder.parent)
        durable.discard(hidden)
