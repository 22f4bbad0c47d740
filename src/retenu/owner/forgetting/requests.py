"""Asks the filer to forget or restore a deposit, after checking that it can."""

import re
from pathlib import Path
from typing import NamedTuple

from retenu.home import Home
from retenu.owner.changes import request_change
from retenu.owner.note_ids import find_note_id
from retenu.owner.status import State, status
from retenu.records.forgetting.belongings import belongings, words_left_elsewhere
from retenu.records.forgetting.manifest import Manifest
from retenu.records.history import History
from retenu.records.outcome import Outcome
from retenu.spool.change_requests import ChangeKind, ChangeRequest, list_changes
from retenu.spool.failure_records import FailureRecords
from retenu.spool.links.recognise_url import as_url
from retenu.spool.result_kinds import OutcomeKind
from retenu.system.errors import Code, Failure
from retenu.text.url_key import link_key

_WITHOUT_NOTE = (OutcomeKind.FORGOTTEN, OutcomeKind.DISMISSED)


class Asked(NamedTuple):
    outcome: Outcome  # a tombstone, if it is forgotten
    folder: Path  # under `forgotten/`
    request: ChangeRequest | None  # none if there is nothing to do
    left: list[str]  # see `Manifest.left`


def ask_to_forget(home: Home, outcome: Outcome) -> Asked:
    folder = home.forgotten / outcome.id
    if outcome.kind == OutcomeKind.FORGOTTEN:
        manifest = Manifest.read(folder)
        is_half_done = manifest and (home.archive / manifest.main.archive).exists()
        left = manifest.left if manifest else []
        if not (is_half_done or _is_queued(home, outcome)):
            return Asked(outcome, folder, None, left)
    else:
        with History.open(home) as history:
            outcomes = history.everything()
        going = belongings(home, outcome, outcomes)
        _refuse_if_its_list_waits(home, going)
        left = words_left_elsewhere(home, going, outcomes)
    return Asked(outcome, folder, request_change(home, ChangeKind.FORGET, outcome.id), left)


def ask_to_restore(home: Home, outcome: Outcome) -> Asked:
    folder = home.forgotten / outcome.id
    if not (Manifest.read(folder) or _is_queued(home, outcome)):
        if outcome.kind == OutcomeKind.FORGOTTEN:
            message = f"{outcome.id} cannot be restored, since {folder} was deleted or moved"
            raise Failure(Code.NOT_FOUND, message)
        return Asked(outcome, folder, None, [])
    return Asked(outcome, folder, request_change(home, ChangeKind.RESTORE, outcome.id), [])


def is_forgotten(home: Home, id: str) -> bool:
    with History.open(home) as history:
        outcome = history.get(id)
    return bool(outcome and outcome.kind == OutcomeKind.FORGOTTEN)


def find_to_restore(home: Home, typed: str) -> Outcome:
    """A link or a path stands for what was forgotten, even if it has been filed again."""
    return find_to_forget(home, _id_of_folder(home, typed) or typed)


def find_to_forget(home: Home, typed: str) -> Outcome:
    """Unlike other commands, these two also take deposits that have no note."""
    typed = typed.strip()
    is_id = re.fullmatch("[0-9a-f]{1,12}", typed, re.I)
    with History.open(home) as history:
        found = history.with_id_prefix(typed.lower()) if is_id else []
        if len(found) == 1 and found[0].kind in _WITHOUT_NOTE:
            id = found[0].forgotten_with or found[0].id
        else:
            id = _note_id(home, typed)
        outcome = history.get(id)
    if not outcome:
        raise Failure(Code.UNKNOWN_ID, "no note has this id")
    return outcome


def _note_id(home: Home, typed: str) -> str:
    try:
        return find_note_id(home, typed)
    except Failure as failure:
        if failure.code != Code.UNKNOWN_ID:
            raise
        if id := _id_of_folder(home, typed):
            return id
        _refuse_if_not_filed(home, typed)
        raise


def _id_of_folder(home: Home, typed: str) -> str | None:
    """Of the deposit forgotten last that had this link or note, or lies in this folder."""
    url, path = as_url(typed), Path(typed).absolute()
    found = []
    for folder in home.forgotten.glob("[!.]*"):
        try:
            manifest = Manifest.read(folder)
        except Failure:  # it is reported when its own id is given
            continue
        if (
            typed
            and manifest
            and (
                path.is_relative_to(folder)
                or manifest.main.note_in(home.root) in (typed, str(path), str(home.vault / typed))
                or (url and any(link_key(url) in each.links for each in manifest.outcomes))
            )
        ):
            found.append((manifest.at, manifest.main.id))
    return max(found)[1] if found else None


def _refuse_if_not_filed(home: Home, typed: str) -> None:
    for item in status(home).items:
        if typed and (item.id.startswith(typed.lower()) or item.name == typed):
            state = "held" if item.state is State.HELD else "waiting"
            advice = f"`retenu dismiss {item.id}` archives it, and it can then be forgotten"
            raise Failure(Code.UNFINISHED, f"{item.id} is {state}, and not filed: {advice}")


def _refuse_if_its_list_waits(home: Home, going: list[Outcome]) -> None:
    records = FailureRecords(home.failures("filer"))
    for outcome in going:
        if records.get(outcome.deposit).waits_for_other_links:
            message = f"{outcome.id} came in a file whose other links are still waiting or held"
            advice = "retry or dismiss those first. `retenu status` lists them"
            raise Failure(Code.UNFINISHED, f"{message}: {advice}")


def _is_queued(home: Home, outcome: Outcome) -> bool:
    """A `forget` or a `restore` that waits may change the answer, so the filer must give it."""
    changes = list_changes(home.changes)
    return any(each.note == outcome.id and each.kind != ChangeKind.AMEND for each in changes)
