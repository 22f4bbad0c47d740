"""Puts a note and its files back in the vault, from the folder that they were taken to."""

import os
from dataclasses import replace
from pathlib import Path

from retenu.filer.destinations.appending import read_if_present
from retenu.filer.destinations.replaced_files import HIDDEN_SUFFIX, ReplacedFiles
from retenu.filer.destinations.replacing import Replacer
from retenu.filer.destinations.vault_forgetting import MOVING_SUFFIX, files_under, is_same, move
from retenu.filer.destinations.vault_take_out import RECORDS, TRASH, folder_apart
from retenu.filer.destinations.vault_update_kept_files import kept_files
from retenu.home import Home
from retenu.home.signs_of_use import copy_id, find_note, note_id
from retenu.records.outcome import Outcome
from retenu.system import durable
from retenu.system.errors import Code, Failure

_MERGE_HEADING = "Another version of this note"


def put_back(home: Home, replacer: Replacer, outcome: Outcome, folder: Path) -> Outcome:
    id, records = outcome.id, files_under(folder / RECORDS)
    files = [path for path in files_under(folder) if path not in records]
    moving = [path for path in files if path.suffix == MOVING_SUFFIX]
    notes = [path for path in files if path.suffix == ".md" and note_id(path) == id]
    others = [path for path in files if path not in (*moving, *notes)]
    others.sort(key=lambda path: copy_id(path) != id)  # its id claims the name for the rest

    # If another source has taken a name, all goes into a new folder, so that no link changes.
    apart = folder_apart(home, id)
    is_taken = any(_is_taken(home.vault / x.relative_to(folder), x, id) for x in others)
    base = apart if is_taken or apart.is_dir() else home.vault

    def target_of(path: Path) -> Path:
        in_vault = home.vault / path.relative_to(folder)
        return in_vault if in_vault.is_relative_to(base) else base / path.relative_to(folder)

    def put_note(path: Path, target: Path, *, is_version: bool) -> None:
        if is_version and (present := find_note(home.vault, id)):
            _merge(replacer, path, present, id)
        else:
            move(path, target, id)

    for path in others:
        move(path, target_of(path), id)
    for path in sorted(notes, key=lambda path: len(path.name)):
        # A note that was saved or moved while it was being copied out is there twice.
        put_note(path, target_of(path), is_version=TRASH not in path.relative_to(folder).parts)
    for path in moving:  # left by an interrupted move: a spare copy, unless it was saved meanwhile
        target = target_of(path).with_name(f"Saved while being moved ({id}).md")
        if note_id(path) == id:
            put_note(path, target, is_version=True)
        elif not any(is_same(path, each) for each in files_under(target.parent)):
            move(path, target, id)
    for path in records:
        move(path, ReplacedFiles(home).folder / path.name, id)
    replacer.settle(id)
    return outcome if base == home.vault else _relocated(home, outcome, base)


def _is_taken(target: Path, source: Path, id: str) -> bool:
    if not os.path.lexists(target) or source.suffix == HIDDEN_SUFFIX:
        return False
    return copy_id(target) != id and not is_same(source, target)


def _merge(replacer: Replacer, source: Path, present: Path, id: str) -> None:
    """An editor that had the note open has saved it again. The two become one."""
    if not replacer.merge(id, present, read_if_present(source) or b"", _MERGE_HEADING):
        message = f"{present} was saved while its other version was being added to it"
        raise Failure(Code.IO_ERROR, message, temporary=True)
    source.unlink()
    durable.sync_folder(source.parent)


def _relocated(home: Home, outcome: Outcome, base: Path) -> Outcome:
    def relocate(path: Path) -> str:
        path = base / path.relative_to(home.vault) if not path.is_relative_to(base) else path
        return str(path.relative_to(home.root) if path.is_relative_to(home.root) else path)

    written = {relocate(path): sha256 for path, sha256 in kept_files(home, outcome).items()}
    found = find_note(base, outcome.id)
    note = relocate(found) if found else outcome.note
    if note and outcome.note_sha256:
        written[note] = outcome.note_sha256
    return replace(outcome, note=note, written=written)
