"""Takes all that belongs to a note out of the vault."""

import contextlib
import os
from pathlib import Path
from urllib.parse import quote

from retenu.filer.destinations.appending import read_if_present
from retenu.filer.destinations.replaced_files import ReplacedFiles
from retenu.filer.destinations.vault_forgetting import (
    files_under,
    move,
    remove_empty,
)
from retenu.filer.destinations.vault_kept_files import PICTURES_SUFFIX, SUFFIXES
from retenu.filer.destinations.vault_update_kept_files import kept_files
from retenu.home import Home
from retenu.home.signs_of_use import COPY_SUFFIX, copy_id, note_id
from retenu.records.outcome import Outcome
from retenu.system import durable, untrusted_files

TRASH = ".trash"  # Obsidian's
RECORDS = ".retenu-records"  # in the folder: those of the replaced files that went with the note


def take_out(home: Home, outcome: Outcome, folder: Path) -> None:
    """It looks again until nothing is left, since the owner may move or save a file meanwhile."""
    kept = kept_files(home, outcome)
    while paths := _belongings(home, outcome, kept):
        for path in paths:
            with contextlib.suppress(FileNotFoundError):
                if durable.is_scratch(path.name):
                    durable.discard(path)
                    durable.sync_folder(path.parent)
                else:
                    move(path, folder / path.relative_to(home.vault), outcome.id, os.rename)
    for record in ReplacedFiles(home).files_of(outcome.id):
        move(record, folder / RECORDS / record.name, outcome.id)
    emptied = {home.vault / path.parent.relative_to(folder) for path in files_under(folder)}
    remove_empty(path for path in emptied if path.name.endswith(PICTURES_SUFFIX))
    apart = folder_apart(home, outcome.id)
    remove_empty(Path(parent) for parent, _, _ in os.walk(apart))
    for path in emptied:  # an interrupted attempt may not have flushed them
        for each in (folder / path.relative_to(home.vault), path):
            with contextlib.suppress(FileNotFoundError):
                durable.sync_folder(each)


def folder_apart(home: Home, id: str) -> Path:
    """Where a note and its files are put back if another source has taken their names."""
    return home.vault / f"Restored {id}"


def _belongings(home: Home, outcome: Outcome, kept: dict[Path, str]) -> list[Path]:
    """The note first, so that it never lacks its copy. Copies last: their id claims the rest."""
    id, notes, copies, hidden = outcome.id, [], [], []
    for parent, folders, names in os.walk(home.vault):
        paths = [Path(parent, name) for name in (*folders, *names)]
        hidden += [path for path in paths if path.name.startswith(f".retenu-{id}")]
        folders[:] = [name for name in folders if name == TRASH or not name.startswith(".")]
        markdown = [path for path in paths if path.suffix == ".md"]
        notes += [path for path in markdown if note_id(path) == id]
        copies += [path for path in markdown if copy_id(path) == id]
    filed_at = home.root / (outcome.note or "")
    if filed_at.is_relative_to(home.vault) and _lost_its_id(filed_at, kept):
        notes.append(filed_at)
    others = [path for path in kept if _is_still_ours(path, id)]
    for copy in (path for path in copies if path.name.endswith(COPY_SUFFIX)):
        others += _files_named_after(copy, outcome)
    others = [path for path in others if path not in copies]
    return list(dict.fromkeys([*notes, *hidden, *others, *copies]))


def _lost_its_id(path: Path, kept: dict[Path, str]) -> bool:
    """A note whose properties were removed still links to its copy. The owner's own does not."""
    if note_id(path) or path.is_symlink() or not path.is_file():
        return False
    content = read_if_present(path) or b""
    return any(quote(os.fsencode(each.name)).encode() in content for each in kept)


def _is_still_ours(path: Path, id: str) -> bool:
    """If the owner removed the file, another note may have taken its name."""
    if path.is_symlink() or not path.is_file():
        return False
    named = path.parent if path.parent.name.endswith(PICTURES_SUFFIX) else path
    suffix = next((each for each in SUFFIXES if named.name.endswith(each)), None)
    if not suffix:  # the text of format 1, whose name no other note can take
        return True
    claimant = copy_id(named.with_name(named.name.removesuffix(suffix) + COPY_SUFFIX))
    return claimant in (id, None)


def _files_named_after(copy: Path, outcome: Outcome) -> list[Path]:
    """An update that was interrupted may have written files that no outcome lists."""
    name = copy.name.removesuffix(COPY_SUFFIX)
    paths = [x for x in files_under(copy.with_name(name + PICTURES_SUFFIX)) if not x.is_symlink()]
    documents = (copy.with_name(name + suffix) for suffix in SUFFIXES)
    originals = set(outcome.files.values())
    for path in documents:
        with contextlib.suppress(OSError):
            if untrusted_files.sha256_at(path) in originals:
                paths.append(path)
    return paths
