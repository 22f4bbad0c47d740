"""Deposits anew what ended with no note: a duplicate to file anyway, or a dismissal to undo."""

import json
import threading
from dataclasses import replace
from pathlib import Path

from retenu.home import Home
from retenu.owner.deposit import Door
from retenu.records import scan_archive
from retenu.records.history import History
from retenu.records.outcome import Outcome
from retenu.records.redo_files import damaged
from retenu.spool.deposit import DEPOSIT_FILE, short_id
from retenu.spool.door_names import DoorName
from retenu.spool.links.lists import Link
from retenu.spool.result_kinds import OutcomeKind
from retenu.system import untrusted_files
from retenu.system.errors import Code, Failure

_one_at_a_time = threading.Lock()


def deposit_again(home: Home, id: str) -> None:
    """Asking twice makes one deposit."""
    with _one_at_a_time:
        with History.open(home) as history:
            outcome = history.get(id)
            if not outcome or outcome.kind not in (OutcomeKind.DUPLICATE, OutcomeKind.DISMISSED):
                raise Failure(Code.UNKNOWN_ID, "no duplicate or dismissed deposit has this id")
            if was_deposited_again(home, history, outcome):
                return
        _deposit(home, outcome)


def was_deposited_again(home: Home, history: History, outcome: Outcome) -> bool:
    id = _new_id(outcome)
    # The inbox is read before the ledger, so that a deposit filed in between is not missed.
    return (home.inbox / f"{id}.deposit").exists() or bool(history.of_deposit(id))


def _new_id(outcome: Outcome) -> str:
    return short_id("again", outcome.id)


def _deposit(home: Home, outcome: Outcome) -> None:
    folder = scan_archive.folder_of(home.archive, outcome)
    door = Door(
        home,
        DoorName.PAGE,
        outcome.why,
        tuple(outcome.owner_tags or ()),
        again=outcome.kind == OutcomeKind.DUPLICATE,
        id=_new_id(outcome),
    )
    name = None if outcome.url else outcome.source
    is_from_list = any(each.startswith("links") for each in outcome.files)
    if DEPOSIT_FILE in outcome.files and not is_from_list:
        door, name = _as_recorded(door, folder / DEPOSIT_FILE)
    if not name:
        door.link(Link(outcome.url or ""))
        return
    original = next((each for each in outcome.files if each.startswith("original")), None)
    if not original:  # a line of a list that was no web link, or a file that was no regular one
        raise Failure(Code.NOT_FOUND, "it had no content to keep: deposit it anew")
    try:
        file = untrusted_files.open_regular(folder / original)
    except FileNotFoundError:
        raise damaged(folder / original) from None
    with file:
        door.file(file, name, outcome.url)


def _as_recorded(door: Door, path: Path) -> tuple[Door, str | None]:
    """The door with the first deposit's tags and highlight, and the name of its file, if any."""
    try:
        with untrusted_files.open_regular(path) as file:
            record = json.load(file)
        door = replace(
            door,
            tags=tuple(map(str, record["tags"])),
            again=door.again or record["again"] is True,
            highlight=str(record.get("highlight", "")),
            is_passage=record.get("is_passage") is True,
        )
        return door, record["file"] and str(record["file" if record["url"] else "source"])
    except (FileNotFoundError, ValueError, TypeError, KeyError):
        raise damaged(path) from None
